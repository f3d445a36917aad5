//! Checks what was typed on the card, before it is saved.

use serde_json::{Map, Value};

use super::{
    credentials,
    read::{clean_value, field_at},
    settings::Settings,
};
use crate::input;

/// The result of checking the card's values. The keys of both maps are the paths of settings.
#[derive(Default)]
pub struct Validation {
    /// The values to save. Null restores the default. Secrets are left out.
    pub values: Map<String, Value>,
    /// For each rejected value, a description of what the setting accepts.
    pub errors: Map<String, Value>,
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
            Some(_) if field["role"] == "secret" => None,
            Some(clean) => validation.values.insert(path.clone(), clean),
            None => validation.errors.insert(
                path.clone(),
                input::expected(field.get("items").unwrap_or(field)).into(),
            ),
        };
    }
    validation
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
        assert_eq!(errors["search.maxResults"], "a whole number from 1 to 20");
        assert_eq!(errors.len(), 4, "{errors:?}");
    }
}
