//! Reads as much as is whole of a JSON text that breaks off. Pure.

use serde_json::Value;

pub struct Salvaged {
    /// Null if nothing is whole.
    pub value: Value,
    /// How many objects and arrays were still open after the last whole one. `None` if the text is
    /// whole.
    pub open_depth: Option<usize>,
}

pub fn read(text: &str) -> Salvaged {
    // Whatever follows the value, such as the zeros that a crash leaves, costs nothing.
    let first = serde_json::Deserializer::from_str(text).into_iter().next();
    let sound = match first {
        Some(Ok(value)) => {
            return Salvaged {
                value,
                open_depth: None,
            };
        }
        Some(Err(error)) if !error.is_eof() => before(text, &error),
        _ => text.as_bytes(),
    };
    let (length, closers) = last_whole_part(sound);
    Salvaged {
        value: serde_json::from_slice(&[&sound[..length], &closers].concat()).unwrap_or_default(),
        open_depth: Some(closers.len()),
    }
}

fn before<'a>(text: &'a str, error: &serde_json::Error) -> &'a [u8] {
    let lines = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let end = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    &text.as_bytes()[..end.min(text.len())]
}

/// The length up to the last closing bracket, and the brackets that would close the rest. A cut
/// anywhere else could keep a cookie without its `secure`.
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
