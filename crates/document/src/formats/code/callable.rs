//! Knows a function by its parameters, in the languages that put no keyword before its name.

use std::ops::Range;

use super::mask::is_in_name;

/// The parameters and what follows them are examined this far.
const MAX_SIGNATURE_BYTES: usize = 2000;
const MAX_ATTRIBUTES: usize = 4;
/// A line with one of these words before its bracket is a statement.
const STATEMENTS: &str = "if for foreach while switch catch with return else do try throw await \
    yield case sizeof typeof function synchronized using lock super this import export static_assert \
    requires noexcept async";
/// These are written like a call, and may stand before a function's name.
const ATTRIBUTES: &str = "__attribute__ __attribute __declspec decltype alignas explicit __nonnull";

pub struct Callable {
    pub name: Range<usize>,
    pub owner: Option<Range<usize>>,
    pub has_body: bool,
}

/// `code` is masked, and starts with a line of this length. A declaration with no body counts only
/// for a member.
pub fn at_start_of(code: &[u8], line_length: usize, is_member: bool) -> Option<Callable> {
    let code = &code[..code.len().min(MAX_SIGNATURE_BYTES)];
    // The parameters may start on the line after the name.
    let rest = code
        .get(line_length..)
        .unwrap_or_default()
        .trim_ascii_start();
    let line = &code[..code.len() - rest.len() + usize::from(is_member && rest.starts_with(b"("))];
    if !line
        .first()
        .is_some_and(|first| is_in_name(*first) || b"~*@#<[".contains(first))
    {
        return None;
    }
    let mut from = 0;
    for _ in 0..MAX_ATTRIBUTES {
        let mut open = from + memchr::memchr(b'(', line.get(from..)?)?;
        if line[..open].ends_with(b"operator") && line[open..].starts_with(b"()") {
            open += 2;
        }
        let name = name_before(line, open)?;
        let close = open + bracketed_length(&code[open..])?;
        let after = code[close..].trim_ascii_start();
        let own = &line[name.clone()];
        let is_macro = own.len() > 2 && !own.iter().any(u8::is_ascii_lowercase);
        let goes_on_with_name = after
            .first()
            .is_some_and(|next| is_in_name(*next) || *next == b'*');
        let is_attribute = is_listed(ATTRIBUTES, own)
            || line[..name.start].ends_with(b"@")
            || is_macro
                && goes_on_with_name
                && !after.starts_with(b"throws")
                && !after.starts_with(b"const ")
            || own.starts_with(b"Py") && own.ends_with(b"_FUNC");
        if is_attribute {
            from = close;
            continue;
        }
        let lead = &line[from..name.start];
        let has_body = has_body(&code[close..], is_member)?;
        // A call at the top of a script looks like a declaration, but for the type before it.
        let is_typed = lead.iter().any(|byte| is_in_name(*byte)) || after.starts_with(b":");
        let is_definition = has_body || is_member && (is_typed && !is_macro || from > 0);
        return (is_definition && is_plain_lead(lead, own)).then(|| Callable {
            owner: owner_before(line, name.start),
            name,
            has_body,
        });
    }
    None
}

fn is_listed(list: &str, word: &[u8]) -> bool {
    list.split_whitespace().any(|own| own.as_bytes() == word)
}

/// Whether all before the name is modifiers and a type.
fn is_plain_lead(lead: &[u8], name: &[u8]) -> bool {
    let mut words = lead.split(|byte| !is_in_name(*byte));
    let is_statement =
        |word: &[u8]| is_listed(STATEMENTS, word) && !matches!(word, b"async" | b"synchronized");
    let outside_generics = lead.rsplit(|byte| *byte == b'>').next().unwrap_or(lead);
    !is_listed(STATEMENTS, name)
        && !words.any(is_statement)
        && !lead.ends_with(b".")
        && !lead.ends_with(b"->")
        && !lead.ends_with(b"new ")
        && !outside_generics
            .iter()
            .any(|byte| b"=,;{}!|+-/".contains(byte))
}

/// Finds the name before a bracket, past any type parameters.
fn name_before(line: &[u8], open: usize) -> Option<Range<usize>> {
    let mut end = line[..open].trim_ascii_end().len();
    if let Some(start) = memchr::memmem::rfind(&line[..end], b"operator")
        && !line[start + 8..end]
            .first()
            .is_some_and(|next| is_in_name(*next))
        && !line[..start]
            .last()
            .is_some_and(|previous| is_in_name(*previous))
    {
        return Some(start..end);
    }
    if line[..end].ends_with(b">") {
        let mut depth = 0;
        end = line[..end].iter().rposition(|byte| {
            depth += i32::from(*byte == b'>') - i32::from(*byte == b'<');
            depth == 0
        })?;
    }
    end -= usize::from(line[..end].ends_with(b"?"));
    let length = line[..end]
        .iter()
        .rev()
        .take_while(|byte| is_in_name(**byte))
        .count();
    let start = end - length;
    let start = start - usize::from(line[..start].ends_with(b"~"));
    (length > 0 && !line[end - length].is_ascii_digit()).then_some(start..end)
}

/// Finds the `Owner` of `Owner::name`.
fn owner_before(line: &[u8], start: usize) -> Option<Range<usize>> {
    line[..start]
        .ends_with(b"::")
        .then(|| name_before(line, start - 2))?
}

/// The length of the brackets that the code starts with.
fn bracketed_length(code: &[u8]) -> Option<usize> {
    let mut depth = 0;
    let close = code.iter().position(|byte| {
        depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
        depth == 0
    });
    close.map(|close| close + 1)
}

/// Tells from what follows the parameters whether a body does. It is `None` for an expression.
fn has_body(rest: &[u8], is_member: bool) -> Option<bool> {
    let after = rest.trim_ascii_start();
    // A macro that is called with no semicolon is followed by the next definition, at the margin.
    let is_at_margin = rest[..rest.len() - after.len()].ends_with(b"\n");
    match after {
        [b'{', ..] => Some(true),
        [b';', ..] => Some(false),
        [b'=', b'>', ..] => is_member.then_some(true),
        [b'#', ..] if is_member => opens_block_first(after).then_some(true),
        [b'=' | b':' | b'&' | b'[', ..] | [b'-', b'>', ..] if is_member => {
            Some(opens_block_first(after))
        }
        [b':', ..] => after
            .split(|byte| *byte == b'\n')
            .next()?
            .trim_ascii_end()
            .ends_with(b"{")
            .then_some(true),
        [first, ..] if is_member && is_in_name(*first) && !is_at_margin => {
            Some(opens_block_first(after))
        }
        _ => None,
    }
}

/// Whether a brace comes before the end of the statement, which a blank line also is.
fn opens_block_first(code: &[u8]) -> bool {
    let end = code.iter().position(|byte| b"{;}".contains(byte));
    end.is_some_and(|end| {
        code[end] == b'{' && memchr::memmem::find(&code[..end], b"\n\n").is_none()
    })
}
