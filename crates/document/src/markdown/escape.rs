//! Keeps page text from reading as Markdown. Only what could change the meaning is escaped, since a
//! model reads the backslashes too.

use crate::text;

/// The longest name of a character reference, such as `&CounterClockwiseContourIntegral;`.
const MAX_ENTITY_BYTES: usize = 33;

/// The context of a run of text.
#[derive(Clone, Copy)]
pub struct Surroundings {
    /// `before` and `after` are the neighbouring bytes. The edge of a line counts as a space.
    pub before: u8,
    pub after: u8,
    pub in_brackets: bool,
    /// Whether a heading, list or other block could start here.
    pub starts_block: bool,
}

/// Appends a run of text to `out`, with escapes. `has_tilde` says whether the paragraph already
/// holds a tilde, as it takes two to strike text out.
pub fn push(out: &mut String, run: &str, around: Surroundings, has_tilde: &mut bool) {
    let bytes = run.as_bytes();
    let block_syntax = if around.starts_block {
        block_syntax_at(run)
    } else {
        None
    };
    let is_tex = is_tex(run);
    let mut written = 0;
    // The underscores in `snake__case` cannot open emphasis.
    let mut follows_word = false;
    for (at, &byte) in bytes.iter().enumerate() {
        if !byte.is_ascii_punctuation() && block_syntax != Some(at) {
            continue;
        }
        let before = at
            .checked_sub(1)
            .map_or(around.before, |previous| bytes[previous]);
        let after = bytes.get(at + 1).copied().unwrap_or(around.after);
        let needs_escape = match byte {
            b'`' => true,
            b'[' => around.in_brackets || after == b'^' && !is_tex,
            b']' => around.in_brackets || after == b'(',
            b'(' => at == 0 && before == b']',
            b'!' => at + 1 == bytes.len() && after == b'[',
            _ if is_tex => false,
            b'\\' => after.is_ascii_punctuation() || at + 1 == bytes.len(),
            b'*' => before != b' ' || after != b' ',
            b'_' => {
                if before != b'_' || at == 0 {
                    follows_word = run[..at].ends_with(char::is_alphanumeric);
                }
                !follows_word && after != b' '
            }
            b'~' => {
                let touches_markup =
                    at == 0 && before != b' ' || at + 1 == bytes.len() && after != b' ';
                let could_close = std::mem::replace(has_tilde, true) && before != b' ';
                could_close || touches_markup || after == b'~'
            }
            b'<' => after.is_ascii_alphabetic() || matches!(after, b'/' | b'!' | b'?'),
            b'&' => starts_entity(&bytes[at + 1..]),
            _ => false,
        };
        if needs_escape || block_syntax == Some(at) {
            out.push_str(&run[written..at]);
            out.push('\\');
            written = at;
        }
    }
    out.push_str(&run[written..]);
}

/// Escapes a text so that it is safe between square brackets, and puts it on one line.
pub fn bracket_text(text: &str) -> String {
    let mut out = String::new();
    let around = Surroundings {
        before: b'[',
        after: b']',
        in_brackets: true,
        starts_block: false,
    };
    push(&mut out, &text::one_line(text), around, &mut true);
    out
}

/// Whether the run holds TeX that a script would have typeset. TeX must keep its stars, underscores
/// and backslashes.
fn is_tex(run: &str) -> bool {
    let encloses = |opener: &str, closer: &str| {
        run.split_once(opener)
            .is_some_and(|(_, rest)| rest.contains(closer))
    };
    run.contains('\\')
        && !run.ends_with('\\')
        && (encloses("\\(", "\\)")
            || encloses("\\[", "\\]")
            || encloses("$", "$")
            || run.contains("\\begin{"))
}

fn starts_entity(rest: &[u8]) -> bool {
    let name = rest
        .iter()
        .take(MAX_ENTITY_BYTES)
        .take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'#');
    let length = name.count();
    length >= 2 && rest.get(length) == Some(&b';')
}

/// Finds where a backslash must go so that a line that starts with this text stays a paragraph.
fn block_syntax_at(run: &str) -> Option<usize> {
    let word = run.split(' ').next().filter(|word| !word.is_empty())?;
    let only = |signs: &str| word.chars().all(|c| signs.contains(c));
    let is_rule =
        ["#", "+", "*", "=", "_"].into_iter().any(only) || only("-:|") && run.contains('-');
    let is_definition = word.starts_with('[') && run.contains("]:");
    if is_rule || is_definition || word.starts_with(['>', '|']) {
        return Some(0);
    }
    let number = word.strip_suffix(['.', ')'])?;
    (!number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())).then_some(number.len())
}
