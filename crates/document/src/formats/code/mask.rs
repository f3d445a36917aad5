//! Blanks the comments and the strings of source code. Every byte keeps its place.

use memchr::{memchr, memmem};

use super::language::Token;

/// Stands for each byte of a string, its line breaks too, so that a string is a part of one line.
pub const STRING_BYTE: u8 = 1;
const MAX_CHARACTER_BYTES: usize = 12;
const MAX_TAG_BYTES: usize = 64;

/// The bytes that a token takes, counted from its start.
enum Extent {
    Comment(usize),
    String(usize),
    /// The token only announces a string, which starts on the next line and ends with this tag.
    Tag(std::ops::Range<usize>),
}

/// A comment becomes spaces, and keeps its line breaks.
pub fn masked(source: &str, tokens: &[Token]) -> Vec<u8> {
    let source = source.as_bytes();
    let mut may_start = [false; 256];
    for token in tokens {
        may_start[usize::from(token.opener().as_bytes()[0])] = true;
    }
    let mut masked = source.to_vec();
    let mut tag: Option<&[u8]> = None;
    let mut at = 0;
    while let Some(&byte) = source.get(at) {
        let rest = &source[at..];
        let extent = if byte == b'\n'
            && let Some(tag) = tag.take()
        {
            Some(Extent::String(here_document_length(rest, tag)))
        } else if may_start[usize::from(byte)] {
            tokens
                .iter()
                .find_map(|token| token.extent(&masked[..at], rest))
        } else {
            None
        };
        at += match extent {
            Some(Extent::Comment(length)) => {
                let comment = masked[at..at + length].iter_mut();
                comment
                    .filter(|byte| **byte != b'\n')
                    .for_each(|byte| *byte = b' ');
                length
            }
            Some(Extent::String(length)) => {
                masked[at..at + length].fill(STRING_BYTE);
                length
            }
            Some(Extent::Tag(bytes)) => {
                tag = Some(&rest[bytes]);
                2
            }
            None => 1,
        };
    }
    masked
}

pub fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

impl Token {
    fn opener(self) -> &'static str {
        match self {
            Self::LineComment(opener)
            | Self::BlockComment(opener, _)
            | Self::CommentLines(opener, _)
            | Self::Quoted(opener)
            | Self::Multiline(opener)
            | Self::Verbatim(opener, _) => opener,
            Self::ShellComment => "#",
            Self::NestedComment => "/*",
            Self::Character => "'",
            Self::Template => "`",
            Self::Regex => "/",
            Self::HereDocument => "<<",
        }
    }

    /// Returns `None` if no such token starts `rest`. A token that is not closed runs to the end of
    /// its line or of the text, so no byte is examined twice.
    fn extent(self, before: &[u8], rest: &[u8]) -> Option<Extent> {
        let opener = self.opener().as_bytes();
        let inside = rest.strip_prefix(opener)?;
        let previous = before.last().copied().unwrap_or(b'\n');
        let through = |closer: &str| {
            memmem::find(inside, closer.as_bytes())
                .map_or(rest.len(), |at| opener.len() + at + closer.len())
        };
        Some(match self {
            Self::LineComment(_) => Extent::Comment(line_length(rest)),
            Self::ShellComment if previous.is_ascii_whitespace() => {
                Extent::Comment(line_length(rest))
            }
            Self::BlockComment(_, closer) => Extent::Comment(through(closer)),
            Self::NestedComment => Extent::Comment(nested_comment_length(rest)),
            Self::CommentLines(_, closer)
                if previous == b'\n' && rest.get(1).is_some_and(u8::is_ascii_alphabetic) =>
            {
                let is_stray_closer = rest.starts_with(closer.as_bytes());
                Extent::Comment(if is_stray_closer {
                    closer.len()
                } else {
                    through(&format!("\n{closer}"))
                })
            }
            Self::Quoted(_) if previous != b'\\' && previous != b'$' => {
                Extent::String(quoted_length(rest, opener, true))
            }
            Self::Multiline(_) => Extent::String(quoted_length(rest, opener, false)),
            Self::Verbatim(_, closer) => Extent::String(through(closer)),
            Self::Character => Extent::String(character_length(rest)?),
            Self::Template => Extent::String(template_length(rest)),
            Self::Regex if expects_value(before) && !inside.starts_with(b">") => {
                Extent::String(regex_length(rest))
            }
            Self::HereDocument if previous != b'<' => Extent::Tag(tag_in(rest)?),
            _ => return None,
        })
    }
}

fn line_length(text: &[u8]) -> usize {
    memchr(b'\n', text).unwrap_or(text.len())
}

fn quoted_length(text: &[u8], quote: &[u8], ends_with_line: bool) -> usize {
    let mut at = quote.len();
    while let Some(rest @ [first, ..]) = text.get(at..) {
        match first {
            b'\\' => at += if rest.starts_with(b"\\\r\n") { 3 } else { 2 },
            b'\n' if ends_with_line => return at,
            _ if rest.starts_with(quote) => return at + quote.len(),
            _ => at += 1,
        }
    }
    text.len()
}

fn nested_comment_length(text: &[u8]) -> usize {
    let (mut at, mut depth) = (0, 0);
    while at < text.len() {
        match text[at..] {
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] if depth == 1 => return at + 2,
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    text.len()
}

fn character_length(text: &[u8]) -> Option<usize> {
    let text = &text[..text.len().min(MAX_CHARACTER_BYTES)];
    let end = match text.get(1)? {
        b'\\' => 3 + memchr(b'\'', text.get(3..)?)?,
        first => 1 + (first.leading_ones() as usize).max(1),
    };
    (text.get(end) == Some(&b'\'')).then_some(end + 1)
}

fn template_length(text: &[u8]) -> usize {
    // Each item is a backtick for an open template, or a brace for open code.
    let mut open = vec![b'`'];
    let mut at = 1;
    while let (Some(&innermost), Some(rest @ [first, ..])) = (open.last(), text.get(at..)) {
        match (innermost, first) {
            (_, b'\\') => at += 1,
            (b'`', b'`') | (b'{', b'}') => drop(open.pop()),
            (b'`', b'$') if rest.starts_with(b"${") => {
                open.push(b'{');
                at += 1;
            }
            (b'{', b'`' | b'{') => open.push(*first),
            (b'{', b'"' | b'\'') => at += quoted_length(rest, &[*first], true) - 1,
            (b'{', b'/') if expects_value(&text[..at]) => at += regex_length(rest) - 1,
            _ => {}
        }
        at += 1;
    }
    at.min(text.len())
}

/// Whether a slash after this code starts a regular expression, and is no division.
fn expects_value(before: &[u8]) -> bool {
    let near = before[before.len().saturating_sub(MAX_TAG_BYTES)..].trim_ascii_end();
    let words: [&[u8]; 5] = [b"return", b"=>", b" if", b"when", b"split"];
    near.last()
        .is_none_or(|last| b"(,=:[!&|?{;~".contains(last))
        || words.iter().any(|word| near.ends_with(word))
}

fn regex_length(text: &[u8]) -> usize {
    let mut is_in_class = false;
    let mut at = 1;
    while let Some(byte) = text.get(at) {
        match byte {
            b'\\' => at += 1,
            b'[' | b']' => is_in_class = *byte == b'[',
            b'/' if !is_in_class => return at + 1,
            b'\n' => return at,
            _ => {}
        }
        at += 1;
    }
    text.len()
}

/// Finds the tag in `<<EOF`, `<<-'end'` and the like. A shift or an append has none.
fn tag_in(text: &[u8]) -> Option<std::ops::Range<usize>> {
    let text = &text[..text.len().min(MAX_TAG_BYTES)];
    let start = 2 + text[2..]
        .iter()
        .position(|byte| !b"<-~ '\"\\".contains(byte))?;
    let length = text[start..]
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_')
        .count();
    let tag = &text[start..start + length];
    let is_capitals =
        !tag.iter().any(u8::is_ascii_lowercase) && tag.iter().any(u8::is_ascii_uppercase);
    let is_apart = text[2..start].contains(&b' ');
    let is_usual = tag.starts_with(b"EO") || tag.starts_with(b"END") || tag.starts_with(b"_EO");
    let is_tag = length > 1
        && if is_apart {
            is_usual
        } else {
            is_capitals || start > 2
        };
    is_tag.then_some(start..start + length)
}

/// `text` starts with the line break before the document.
fn here_document_length(text: &[u8], tag: &[u8]) -> usize {
    let mut length = 0;
    for line in text.split_inclusive(|byte| *byte == b'\n') {
        let after = line.trim_ascii_start().strip_prefix(tag);
        if let Some(after) =
            after.filter(|after| after.trim_ascii().iter().all(|byte| b";,)".contains(byte)))
        {
            return length + line.len() - after.len();
        }
        length += line.len();
    }
    length
}
