//! Renders a gateway reply as plain text, with its secrets masked.

use serde_json::Value;

use crate::{
    locale::{Locale, Phrase, phrase},
    secrets, text,
};

const MAX_LINES: usize = 1000;
const MAX_CELLS: usize = 6;
const MAX_CELL_CHARS: usize = 100;
/// This limit is higher than the length of any answer from a model, such as the answer to `btw`.
const MAX_VALUE_CHARS: usize = 100_000;
const MAX_DEPTH: usize = 3;
const SECRET_WORDS: [&str; 11] = [
    "key",
    "apikey",
    "token",
    "secret",
    "password",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "headers",
    "env",
];

#[derive(Clone, Copy)]
pub enum ReplyLayout {
    Sentence(fn() -> Phrase),
    /// Shows `columns` of the reply's field `part`. The whole reply is shown if it has no such
    /// part, and all fields are shown if it has none of the columns.
    Reply {
        part: &'static str,
        columns: &'static [&'static str],
    },
}

impl ReplyLayout {
    pub const WHOLE: Self = Self::Reply {
        part: "",
        columns: &[],
    };
}

pub fn render(reply: &Value, layout: ReplyLayout, locale: Locale) -> Phrase {
    let (part, columns) = match layout {
        ReplyLayout::Sentence(sentence) => return sentence(),
        ReplyLayout::Reply { part, columns } => (part, columns),
    };
    let mut lines = Vec::new();
    outline(
        reply.get(part).unwrap_or(reply),
        columns,
        0,
        &mut lines,
        locale,
    );
    if lines.len() > MAX_LINES {
        let more = locale.say(&phrase!(
            "answers.moreLines",
            count = lines.len() - MAX_LINES
        ));
        lines.splice(MAX_LINES.., [more]);
    }
    if lines.is_empty() {
        phrase!("answers.none")
    } else {
        Phrase::verbatim(lines.join("\n"))
    }
}

/// Returns the non-empty fields among `columns`, or all non-empty fields if the item has none of
/// the columns.
fn fields<'v>(item: &'v Value, columns: &[&str]) -> Vec<(&'v String, &'v Value)> {
    let Some(all) = item.as_object() else {
        return Vec::new();
    };
    let chosen: Vec<_> = columns
        .iter()
        .filter_map(|column| all.get_key_value(*column))
        .collect();
    let is_filled = |(_, value): &(_, &Value)| match value {
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        other => !other.is_null(),
    };
    if chosen.is_empty() {
        all.iter().filter(is_filled).collect()
    } else {
        chosen.into_iter().filter(is_filled).collect()
    }
}

fn outline(value: &Value, columns: &[&str], depth: usize, lines: &mut Vec<String>, locale: Locale) {
    let indent = "  ".repeat(depth);
    if let Some(items) = value.as_array() {
        return lines.extend(
            items
                .iter()
                .map(|item| format!("{indent}- {}", row(item, columns, locale))),
        );
    }
    lines.extend(plain("", value, locale));
    for (key, value) in fields(value, columns) {
        let label = format!("{indent}{}:", field_name(key, locale));
        if let Some(text) = plain(key, value, locale) {
            lines.push(format!(
                "{label} {}",
                abridged(&text, locale).replace('\n', &format!("\n{indent}  "))
            ));
        } else if depth < MAX_DEPTH {
            lines.push(label);
            outline(value, &[], depth + 1, lines, locale);
        } else {
            lines.push(locale.say(&phrase!("answers.tooDeep", label)));
        }
    }
}

/// The usual fields have a translation. Any other keeps the gateway's name.
fn field_name(key: &str, locale: Locale) -> String {
    locale.say(&Phrase::translating("fields", key, &text::one_line(key)))
}

fn abridged(whole: &str, locale: Locale) -> String {
    match whole.chars().count().saturating_sub(MAX_VALUE_CHARS) {
        0 => whole.into(),
        more => locale.say(&phrase!(
            "dialogs.shortened",
            start = text::head(whole, MAX_VALUE_CHARS),
            more
        )),
    }
}

/// Renders an item of a list as one line.
fn row(item: &Value, columns: &[&str], locale: Locale) -> String {
    let cell = |(key, value): (&String, &Value)| match value {
        Value::Bool(true) => Some(field_name(key, locale)),
        Value::Bool(false) => (key == "enabled").then(|| locale.say(&phrase!("answers.off"))),
        Value::String(_) if columns.contains(&key.as_str()) => plain(key, value, locale),
        _ => Some(format!(
            "{} {}",
            field_name(key, locale),
            plain(key, value, locale)?
        )),
    };
    let cells = plain("", item, locale)
        .into_iter()
        .chain(fields(item, columns).into_iter().filter_map(cell));
    let mut cells: Vec<_> = cells
        .map(|cell| text::shorten(&text::one_line(&cell), MAX_CELL_CHARS))
        .collect();
    if cells.len() > MAX_CELLS {
        let more = locale.say(&phrase!(
            "answers.moreFields",
            count = cells.len() - MAX_CELLS
        ));
        cells.splice(MAX_CELLS.., [more]);
    }
    cells.join(" · ")
}

/// Renders a value inline. Returns `None` for null, and for a value that needs lines of its own.
fn plain(key: &str, value: &Value, locale: Locale) -> Option<String> {
    let key = key.to_lowercase();
    let is_secret = SECRET_WORDS
        .iter()
        .any(|word| key.ends_with(word) || key.split(['_', '-']).any(|part| part == *word));
    match value {
        Value::Null => None,
        Value::Bool(true) => Some(locale.say(&phrase!("answers.yes"))),
        Value::Bool(false) => Some(locale.say(&phrase!("answers.no"))),
        Value::Number(number) => Some(number.to_string()),
        _ if is_secret => Some("[redacted]".into()),
        Value::String(text) => Some(secrets::redact(text.trim()).into()),
        Value::Array(items) => Some(
            items
                .iter()
                .map(|item| plain("", item, locale))
                .collect::<Option<Vec<_>>>()?
                .join(", "),
        )
        .filter(|_| !items.is_empty()),
        Value::Object(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn render(reply: &Value, layout: ReplyLayout) -> String {
        super::render(reply, layout, Locale::default()).to_string()
    }

    #[test]
    fn lists_become_lines_and_objects_an_outline() {
        let reply = json!({
            "jobs": [{ "id": "a", "name": "x\ny", "runs": 2, "enabled": false, "more": 1 }],
            "none": [],
        });
        assert_eq!(
            render(
                &reply,
                ReplyLayout::Reply {
                    part: "jobs",
                    columns: &["id", "name", "runs", "enabled"]
                }
            ),
            "- a · x y · runs 2 · off"
        );
        assert_eq!(
            render(
                &reply,
                ReplyLayout::Reply {
                    part: "none",
                    columns: &[]
                }
            ),
            "None."
        );
        assert_eq!(
            render(
                &json!({ "a": { "b": true, "c": ["x", "y"], "d": null } }),
                ReplyLayout::WHOLE
            ),
            "a:\n  b: yes\n  c: x, y"
        );
    }

    #[test]
    fn each_cut_is_counted_or_named() {
        let wide = json!([{ "a": 1, "b": 2, "c": 3, "d": 4, "e": 5, "f": 6, "g": 7, "h": 8 }]);
        assert!(render(&wide, ReplyLayout::WHOLE).ends_with("f 6 · … and 2 more fields"));
        let deep = json!({ "a": { "b": { "c": { "d": { "e": 1 } } } } });
        assert!(render(&deep, ReplyLayout::WHOLE).ends_with("d: … (nested too deep to show)"));
        let long = json!({ "answer": "x".repeat(MAX_VALUE_CHARS + 5) });
        assert!(render(&long, ReplyLayout::WHOLE).ends_with("x… (5 more characters)"));
    }

    #[test]
    fn secrets_are_masked_by_their_name_or_their_shape() {
        let holder = json!({
            "api_key": "MARKER",
            "accessToken": "MARKER",
            "headers": { "X": "MARKER" },
            "env": { "A": "MARKER" },
            "url": "https://me:MARKER@host/?key=MARKER", "args": ["--token=MARKERMARKER"],
        });
        for reply in [json!({ "deep": holder }), json!([holder])] {
            let shown = render(&reply, ReplyLayout::WHOLE);
            assert!(
                shown.contains("[redacted]") && !shown.contains("MARKER"),
                "{shown}"
            );
        }
    }
}
