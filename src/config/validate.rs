//! Checks what was typed on the card, before it is saved.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::{
    credentials,
    read::{clean_value, field_at},
    settings::Settings,
};
use crate::{
    input,
    locale::{Phrase, phrase},
};

/// The result of checking the card's values. The keys of both maps are the paths of settings.
#[derive(Default)]
pub struct Validation {
    /// The values to save. Null restores the default. Secrets are left out.
    pub values: Map<String, Value>,
    /// For each rejected value, the message to show under its field.
    pub errors: BTreeMap<String, Phrase>,
}

pub fn validate(typed: &Value) -> Validation {
    let schema = input::schema_of::<Settings>();
    let secrets = credentials::names(&Settings::default());
    let mut validation = Validation::default();
    for (path, value) in typed.as_object().into_iter().flatten() {
        // Some secrets exist only as credentials and have no schema, so every secret is checked
        // against the schema of Tavily's key.
        let is_secret = secrets.iter().any(|(secret, _)| secret == path);
        let setting = if is_secret { "search.apiKey" } else { path };
        let field = field_at(&schema, setting);
        // The user types a block, or a list of blocks, as JSON.
        let may_be_json = field["type"] == "object" || field["type"] == "array";
        let structured = value
            .as_str()
            .filter(|_| may_be_json)
            .and_then(|text| serde_json::from_str(text).ok());
        let is_broken_json = may_be_json
            && structured.is_none()
            && value.as_str().is_some_and(|text| text.contains("{\""));
        let clean = if input::is_blank(value) {
            Some(Value::Null)
        } else {
            clean_value(setting, structured.as_ref().unwrap_or(value), field)
        };
        match clean.filter(|_| !is_broken_json && field.is_object()) {
            Some(_) if field["role"] == "secret" => {}
            Some(clean) => drop(validation.values.insert(path.clone(), clean)),
            None => drop(validation.errors.insert(
                path.clone(),
                mistake(setting, structured.as_ref().unwrap_or(value), field),
            )),
        }
    }
    validation
}

/// Says what a setting accepts. In a list of hosts it also names the bad entries, which the person
/// has just typed and can see.
fn mistake(path: &str, value: &Value, field: &Value) -> Phrase {
    let entry = field.get("items").unwrap_or(field);
    let expected = input::expected(entry);
    if entry["isOneWord"] != true {
        return phrase!("settings.expected", expected);
    }
    let items = input::list_items(value, field);
    let bad = items
        .iter()
        .filter(|item| clean_value(path, &json!([item]), field).is_none());
    let entries: Vec<_> = bad.map(Value::to_string).collect();
    phrase!(
        "settings.badEntries",
        entries = entries.join(", "),
        expected
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn typed_text_becomes_a_clean_value_or_an_error_at_its_field() {
        let typed = json!({
            "fetch.maxChars": " 5_000 ",
            "fetch.allowHosts": "a.corp，b.corp",
            "fetch.timeoutMs": "",
            "search.apiKey": "k",
            "jiuwen.models": r#"[{"id":"a"}]"#, "jiuwen.skills": "[]",
            "search.maxResults": "21",
            "fetch.fakeIpRanges": "10.0.0.0/8, x",
            "jiuwen.authToken": "密钥",
            "jiuwen.sessionOverrides": r#"[{"preset":"#,
        });
        let Validation { values, errors } = validate(&typed);
        let clean = json!({
            "fetch.maxChars": 5000,
            "fetch.allowHosts": ["a.corp", "b.corp"],
            "fetch.timeoutMs": null,
            "jiuwen.models": [{ "id": "a" }], "jiuwen.skills": [],
        });
        assert_eq!(Value::Object(values), clean);
        assert_eq!(
            errors["search.maxResults"].to_string(),
            "Expected: a whole number from 1 to 20."
        );
        assert_eq!(errors.len(), 4, "{errors:?}");
    }

    #[test]
    fn hosts_may_be_separated_by_spaces_and_a_bad_one_is_named() {
        let hosts = |typed: &str| validate(&json!({ "fetch.allowHosts": typed }));
        let clean = json!(["localhost:3000", "wiki.corp", "10.0.0.0/8"]);
        for typed in [
            "localhost:3000 wiki.corp 10.0.0.0/8",
            " localhost:3000\u{3000}wiki.corp，\t10.0.0.0/8,",
        ] {
            assert_eq!(hosts(typed).values["fetch.allowHosts"], clean);
        }
        for (typed, named) in [
            ("a.corp b.corp/wiki c.corp", r#""b.corp/wiki" cannot"#),
            ("a.corp: 8080", r#""a.corp:", "8080" cannot"#),
        ] {
            let message = hosts(typed).errors["fetch.allowHosts"].to_string();
            assert!(message.starts_with(named), "{message}");
        }
    }
}
