//! Finds the values of JSON. It allows what settings files and Python add: comments, a comma after
//! the last item, and `NaN`. It also passes over the fence of a text that was copied from a chat.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memmem};

use super::tree::{Fault, TreeBuilder, ValueKind};

const WORDS: [&[u8]; 6] = [
    b"true",
    b"false",
    b"null",
    b"NaN",
    b"Infinity",
    b"-Infinity",
];

pub fn read(text: &str, tree: &mut TreeBuilder) -> Result<(), Fault> {
    let text = text.as_bytes();
    let mut at = skip_blanks(text, 0);
    let mut is_after_value = false;
    while let Some(&byte) = text.get(at) {
        let end = match (tree.innermost(), byte) {
            (Some(ValueKind::Object), b'}') | (Some(ValueKind::Array), b']') => {
                tree.close(at + 1)?;
                is_after_value = true;
                at + 1
            }
            (Some(_), b',') if is_after_value => {
                is_after_value = false;
                at + 1
            }
            (Some(_), _) if is_after_value => return Err(Fault::Syntax(at)),
            (outer, _) => {
                let mut key = 0..0;
                if outer == Some(ValueKind::Object) {
                    key = at..string_end(text, at)?;
                    at = skip_blanks(text, key.end);
                    if text.get(at) != Some(&b':') {
                        return Err(Fault::Syntax(at));
                    }
                    at = skip_blanks(text, at + 1);
                }
                let (kind, end) = match text.get(at) {
                    Some(b'{') => (ValueKind::Object, at + 1),
                    Some(b'[') => (ValueKind::Array, at + 1),
                    Some(b'"') => (ValueKind::Scalar, string_end(text, at)?),
                    _ => (ValueKind::Scalar, word_end(text, at)?),
                };
                tree.add(kind, key, at..end)?;
                is_after_value = kind == ValueKind::Scalar;
                end
            }
        };
        at = skip_blanks(text, end);
    }
    tree.innermost()
        .map_or(Ok(()), |_| Err(Fault::Syntax(text.trim_ascii_end().len())))
}

fn skip_blanks(text: &[u8], mut at: usize) -> usize {
    loop {
        let rest = text[at..].trim_ascii_start();
        at = text.len() - rest.len();
        let length = match rest {
            [b'/', b'/', ..] | [b'`', b'`', b'`', ..] => memchr(b'\n', rest),
            [b'/', b'*', inside @ ..] => memmem::find(inside, b"*/").map(|end| end + 4),
            _ => return at,
        };
        at += length.unwrap_or(rest.len());
    }
}

fn string_end(text: &[u8], start: usize) -> Result<usize, Fault> {
    let mut at = start + 1;
    while text[start] == b'"'
        && let Some(length) = text.get(at..).and_then(|rest| memchr2(b'"', b'\\', rest))
    {
        if text[at + length] == b'"' {
            return Ok(at + length + 1);
        }
        at += length + 2;
    }
    Err(Fault::Syntax(start))
}

fn word_end(text: &[u8], start: usize) -> Result<usize, Fault> {
    let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    let end = start + text[start..].iter().take_while(is_in_word).count();
    match &text[start..end] {
        [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => Ok(end),
        word if WORDS.contains(&word) => Ok(end),
        _ => Err(Fault::Syntax(start)),
    }
}

/// Replaces the escapes of JSON in any part of a text. One that is wrong or cut stays as it is.
pub fn unescaped(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find('\\') {
        plain.push_str(&rest[..start]);
        rest = &rest[start..];
        // A character beyond the first plane takes two escapes of six bytes.
        let lengths: &[usize] = if rest.starts_with("\\u") {
            &[6, 12]
        } else {
            &[2]
        };
        let decode = |length: &usize| {
            let quoted = format!("\"{}\"", rest.get(..*length)?);
            Some((serde_json::from_str::<String>(&quoted).ok()?, *length))
        };
        let (character, length) = lengths.iter().find_map(decode).unwrap_or(("\\".into(), 1));
        plain.push_str(&character);
        rest = &rest[length..];
    }
    (plain + rest).into()
}
