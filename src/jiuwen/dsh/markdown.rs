//! Escapes untrusted text, so that it stays plain text in the Markdown that DSH shows or in a
//! prompt.

use serde_json::Value;

use crate::text;

const MAX_LINE_CHARS: usize = 160;

/// Formats untrusted text as one short line of inline code.
pub fn code(outside: &str) -> String {
    let line = short_line(outside);
    let fence = text::fence_for(&line, 1);
    if fence.len() > 1 {
        format!("{fence} {line} {fence}")
    } else {
        format!("`{line}`")
    }
}

/// Formats untrusted text as one short line, with its Markdown syntax escaped.
pub fn label(outside: &str) -> String {
    let mut escaped = String::new();
    for character in short_line(outside).chars() {
        if matches!(character, '[' | '<' | '*' | '`' | '\\') {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Formats a tool's arguments as indented JSON, whether they are an object or JSON text.
pub fn pretty(arguments: &Value) -> String {
    match arguments {
        Value::Null => String::new(),
        Value::String(raw) => match serde_json::from_str::<Value>(raw) {
            Ok(parsed) => format!("{parsed:#}"),
            Err(_) => raw.clone(),
        },
        other => format!("{other:#}"),
    }
}

/// Cuts text after `limit` characters, and appends the number of characters that were left out.
pub fn abridge(whole: &str, limit: usize) -> String {
    match whole.chars().count().saturating_sub(limit) {
        0 => whole.into(),
        more => format!("{}… ({more} more characters)", text::head(whole, limit)),
    }
}

/// Wraps text in a pair of tags, and escapes any closing tag inside it.
pub fn tagged(tag: &str, body: &str) -> String {
    format!(
        "<{tag}>\n{}\n</{tag}>",
        body.replace(&format!("</{tag}"), &format!("<\\/{tag}"))
    )
}

fn short_line(outside: &str) -> String {
    text::shorten(&text::one_line(outside), MAX_LINE_CHARS)
}
