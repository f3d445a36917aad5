//! Parses JSON whose strings may hold half a surrogate pair. Other programs write such strings, and
//! serde_json rejects them.

use serde_json::Value;

/// Parses a message, reading each lone surrogate as U+FFFD.
pub fn parse_lossy(bytes: &[u8]) -> Option<Value> {
    serde_json::from_slice(bytes)
        .or_else(|_| serde_json::from_slice(&without_lone_surrogates(bytes)))
        .ok()
}

fn without_lone_surrogates(bytes: &[u8]) -> Vec<u8> {
    let unit_at = |at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut repaired = bytes.to_vec();
    let mut at = 0;
    while at < bytes.len() {
        at += match (bytes[at], unit_at(at)) {
            (_, Some(0xd800..=0xdbff)) if matches!(unit_at(at + 6), Some(0xdc00..=0xdfff)) => 12,
            (_, Some(0xd800..=0xdfff)) => {
                repaired[at..at + 6].copy_from_slice(b"\\ufffd");
                6
            }
            (b'\\', _) => 2,
            _ => 1,
        };
    }
    repaired
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_lone_surrogates_are_replaced() {
        let parsed = super::parse_lossy(br#""\ud83d\ude00 \ud83d \ude00 \\ud800""#).unwrap();
        assert_eq!(parsed, "😀 \u{fffd} \u{fffd} \\ud800");
    }
}
