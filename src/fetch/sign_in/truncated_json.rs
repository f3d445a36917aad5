//! Parses the complete part of a JSON text that breaks off.

use serde_json::Value;

pub struct RecoveredJson {
    /// The recovered value, which is null if no object or array is complete.
    pub value: Value,
    /// How many objects and arrays were still open after the last complete one. It is `None` if the
    /// whole text is valid.
    pub open_depth: Option<usize>,
}

pub fn parse(text: &str) -> RecoveredJson {
    // Anything after the value, such as the zeros that a crash leaves, is ignored.
    let first = serde_json::Deserializer::from_str(text).into_iter().next();
    let valid = match first {
        Some(Ok(value)) => {
            return RecoveredJson {
                value,
                open_depth: None,
            };
        }
        Some(Err(error)) if !error.is_eof() => text_before_error(text, &error),
        _ => text.as_bytes(),
    };
    let (length, closers) = last_whole_part(valid);
    RecoveredJson {
        value: serde_json::from_slice(&[&valid[..length], &closers].concat()).unwrap_or_default(),
        open_depth: Some(closers.len()),
    }
}

fn text_before_error<'a>(text: &'a str, error: &serde_json::Error) -> &'a [u8] {
    let lines = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let end = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    &text.as_bytes()[..end.min(text.len())]
}

/// Returns the length up to the last closing bracket, and the brackets that would close the rest. A
/// cut anywhere else could keep a cookie without its `secure` flag.
fn last_whole_part(json: &[u8]) -> (usize, Vec<u8>) {
    let mut open = Vec::new();
    let mut whole = (0, Vec::new());
    let mut is_in_string = false;
    let mut bytes = json.iter().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (is_in_string, byte) {
            (_, b'"') => is_in_string = !is_in_string,
            (true, b'\\') => drop(bytes.next()),
            (false, b'{') => open.push(b'}'),
            (false, b'[') => open.push(b']'),
            (false, b'}' | b']') => {
                open.pop();
                whole = (at + 1, open.iter().rev().copied().collect());
            }
            _ => {}
        }
    }
    whole
}
