//! Turns whatever the user wrote into settings. Reading cannot fail, and a warning never repeats a
//! value, because the value could be a secret.

use heck::ToShoutySnakeCase;
use serde_json::{Map, Value, json};

use super::{retired, secret_shape, settings::Settings};
use crate::{
    environment::Environment,
    input::{self, field_names},
    locale::{Phrase, PhraseValue, phrase},
};

pub fn read(given: &Value, environment: &Environment) -> Settings {
    let schema = input::schema_of::<Settings>();
    let mut reader = SettingsReader {
        schema: &schema,
        accepted: json!({}),
        warnings: Vec::new(),
        misplaced_secrets: Vec::new(),
    };
    reader.read_block("", given);
    for (key, variable) in jiuwen_variables(&schema) {
        if let Some(value) = environment.variable(&variable) {
            let setting = phrase!("settings.variable", name = &variable).into();
            reader.read_value(&path("jiuwen", key), &value.into(), &setting);
        }
    }
    let SettingsReader {
        accepted,
        mut warnings,
        misplaced_secrets,
        ..
    } = reader;
    let settings: Settings = serde_json::from_value(accepted).unwrap_or_default();
    let default_model = &settings.jiuwen.default_model;
    if !default_model.is_empty()
        && !settings.jiuwen.catalog()[0]
            .id
            .eq_ignore_ascii_case(default_model)
    {
        warnings.push(phrase!("settings.defaultModel"));
    }
    Settings {
        warnings,
        misplaced_secrets,
        ..settings
    }
}

/// Lists the environment variables that override settings.
pub fn variable_names() -> Vec<String> {
    jiuwen_variables(&input::schema_of::<Settings>())
        .map(|(_, variable)| variable)
        .collect()
}

fn jiuwen_variables(schema: &Value) -> impl Iterator<Item = (&str, String)> {
    let section = &schema["properties"]["jiuwen"];
    field_names(section).map(|key| {
        let irregular = section["properties"][key]["env"].as_str();
        (
            key,
            irregular.map_or_else(
                || format!("JIUWEN_{}", key.to_shouty_snake_case()),
                str::to_owned,
            ),
        )
    })
}

/// Returns the schema of the setting or block at a path such as `search.exa.baseURL`. The empty
/// path gives the whole schema.
pub(super) fn field_at<'a>(schema: &'a Value, path: &str) -> &'a Value {
    let steps = path.split_terminator('.');
    steps.fold(schema, |block, key| &block["properties"][key])
}

/// Returns the normalized form of `value`, or `None` if the setting at `path` does not accept it.
pub(super) fn clean_value(path: &str, value: &Value, field: &Value) -> Option<Value> {
    let clean = input::coerce(value, field)?;
    let alone = path
        .rsplit('.')
        .fold(clean.clone(), |inner, key| json!({ key: inner }));
    serde_json::from_value::<Settings>(alone)
        .is_ok()
        .then_some(clean)
}

struct SettingsReader<'a> {
    schema: &'a Value,
    accepted: Value,
    warnings: Vec<Phrase>,
    misplaced_secrets: Vec<String>,
}

impl<'a> SettingsReader<'a> {
    fn read_block(&mut self, block: &str, given: &Value) {
        if !given.is_object() && !input::is_blank(given) {
            let setting = if block.is_empty() {
                phrase!("settings.whole").into()
            } else {
                PhraseValue::Setting(block.into())
            };
            self.warnings.push(phrase!("settings.notABlock", setting));
        }
        for (typed, value) in given.as_object().into_iter().flat_map(Map::iter) {
            let Some(key) = self.known_name(block, typed) else {
                self.warn_unknown(block, typed);
                continue;
            };
            let inner = path(block, key);
            if block.is_empty() || field_at(self.schema, &inner)["role"] == "section" {
                self.read_block(&inner, value);
            } else {
                self.read_value(&inner, value, &PhraseValue::Setting(inner.clone()));
            }
        }
    }

    fn accept(&mut self, path: &str, clean: Value) {
        *path
            .split('.')
            .fold(&mut self.accepted, |block, key| &mut block[key]) = clean;
    }

    fn read_value(&mut self, path: &str, value: &Value, setting: &PhraseValue) {
        if input::is_blank(value) {
            return;
        }
        let field = field_at(self.schema, path);
        let clean_value = |value: &Value| clean_value(path, value, field);
        if field["type"] == "array" {
            // One bad entry must not cost the user the others.
            let mut kept = Vec::new();
            for (index, item) in input::list_items(value, field).into_iter().enumerate() {
                if let Some(Value::Array(clean)) = clean_value(&json!([item])) {
                    kept.extend(clean);
                } else {
                    let expected = input::expected(&field["items"]);
                    self.warnings.push(phrase!(
                        "settings.badEntry",
                        place = index + 1,
                        setting = setting.clone(),
                        expected
                    ));
                }
            }
            if !kept.is_empty() || input::list_items(value, field).is_empty() {
                self.accept(path, kept.into());
            }
        } else if let Some(clean) = clean_value(value) {
            self.accept(path, clean);
        } else if path.ends_with("Env") && value.as_str().is_some_and(secret_shape::is_secret) {
            self.misplaced_secrets.push(path.into());
            self.warnings.push(phrase!(
                "settings.misplacedSecret",
                setting = setting.clone()
            ));
        } else {
            let expected = input::expected(field);
            self.warnings.push(phrase!(
                "settings.badValue",
                setting = setting.clone(),
                expected
            ));
        }
    }

    fn known_name(&mut self, section: &str, typed: &str) -> Option<&'a str> {
        let name = field_names(field_at(self.schema, section))
            .find(|name| input::same_word(name, typed))?;
        if name != typed {
            let typed = path(section, typed);
            let name = path(section, name);
            self.warnings
                .push(phrase!("settings.misspelt", typed, name));
        }
        Some(name)
    }

    fn warn_unknown(&mut self, section: &str, typed: &str) {
        // A mistyped line such as `apiKey tvly-123` puts the secret in the key, so a key that does
        // not look like a name is not shown.
        let is_plain = typed.len() <= 40
            && typed
                .chars()
                .all(|c| c.is_alphabetic() || c == '_' || c == '.');
        let shown: PhraseValue = if is_plain {
            path(section, typed).into()
        } else {
            phrase!("settings.malformedKey", prefix = path(section, "")).into()
        };
        let warning = if let Some(reason) = retired::reason(section, typed) {
            phrase!("settings.retired", typed = shown, reason)
        } else if let Some(name) = self.suggestion(section, typed) {
            phrase!("settings.nearly", typed = shown, name)
        } else {
            phrase!("settings.unknown", typed = shown)
        };
        self.warnings.push(warning);
    }

    /// Suggests a setting for an unknown key. The key's own block is searched first, and then the
    /// other sections, in case the key was put in the wrong one.
    fn suggestion(&self, section: &str, typed: &str) -> Option<String> {
        let bare = typed.rsplit('.').next().unwrap_or(typed);
        let mut levels = std::iter::once(section).chain(field_names(self.schema));
        levels.find_map(|level| {
            input::nearest(bare, field_names(field_at(self.schema, level)))
                .map(|near| path(level, near))
        })
    }
}

fn path(section: &str, key: &str) -> String {
    if section.is_empty() {
        key.into()
    } else {
        format!("{section}.{key}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_json(given: &Value) -> (Value, Vec<String>) {
        let settings = read(given, &Environment::default());
        (
            serde_json::to_value(&settings).unwrap(),
            crate::locale::Locale::default().say_all(&settings.warnings),
        )
    }

    #[test]
    fn values_as_people_type_them_equal_the_clean_ones() {
        let clean = json!({
            "fetch": { "allowHosts": ["wiki.corp", "10.0.0.0/8"], "maxChars": 5000 },
            "search": {
                "baseURL": "https://t.example",
                "searchDepth": "ultra-fast",
                "keyless": false,
            },
            "jiuwen": { "models": [{ "id": "a" }, { "id": "b" }], "userId": "42" },
        });
        let typed = json!({
            "fetch": {
                "allowHosts": " HTTPS://Wiki.Corp/ ，10.0.0.0/8,",
                "maxChars": " 5_000 ",
                "timeoutMs": null,
            },
            "search": {
                "baseURL": " T.example/ ",
                "searchDepth": "Ultra_Fast",
                "keyless": "No",
                "apiKeyEnv": "",
            },
            "jiuwen": { "models": "a, b", "userId": 42 },
        });
        assert_eq!(read_json(&typed), read_json(&clean));
        assert_eq!(read_json(&clean).1, [""; 0]);
        assert_eq!(read_json(&clean).0["fetch"]["maxChars"], 5000);
    }

    #[test]
    fn a_bad_value_of_any_kind_falls_back_and_is_never_repeated() {
        let schema = input::schema_of::<Settings>();
        let defaults = read_json(&json!({})).0;
        for section in field_names(&schema) {
            for key in field_names(&schema["properties"][section]) {
                let (settings, warnings) = read_json(&json!({ section: { key: [["MARKER"]] } }));
                assert_eq!(settings, defaults, "{section}.{key}");
                assert!(
                    matches!(&warnings[..], [only] if only.contains(key) && !only.contains("MARKER")),
                    "{warnings:?}"
                );
            }
        }
    }

    #[test]
    fn warnings_name_the_cause() {
        for (given, warning) in [
            (
                json!({ "search": { "maxResults": 21 } }),
                "search.maxResults must be a whole number from 1 to 20",
            ),
            (
                json!({ "search": { "maxResult": 3 } }),
                "did you mean search.maxResults?",
            ),
            (
                json!({ "search": { "baseUrl": "t.example" } }),
                "did you mean search.baseURL? It is read as that.",
            ),
            (
                json!({ "gatewayURL": "x" }),
                "did you mean jiuwen.gatewayURL?",
            ),
            (
                json!({ "search": { "exa": { "apiKeyEnv": "K", "baseURL": "ftp://x" } } }),
                "search.exa.baseURL must be an http",
            ),
            (
                json!({ "fetch": { "github": { "tokenEnvv": "T" } } }),
                "did you mean fetch.github.tokenEnv?",
            ),
            (
                json!({ "fetch": { "github": { "tokenEnv": format!("ghp_{}", "a".repeat(36)) } } }),
                "fetch.github.tokenEnv holds a key in clear text",
            ),
            (json!({ "serach": {} }), "did you mean search?"),
            (
                json!({ "search": { "apiKey tvly-123": null } }),
                "search.(a malformed key) is not a setting",
            ),
            (json!({ "fetch": "on" }), "fetch must be a block"),
            (
                json!({ "fetch": { "userAgent": "a\r\nX-Extra: 1" } }),
                "one line of ASCII text",
            ),
            (
                json!({ "jiuwen": { "finalGraceMs": 5 } }),
                "jiuwen.finalGraceMs is ignored: ",
            ),
            (
                json!({ "jiuwen": { "defaultModel": "nope" } }),
                "not one of jiuwen.models",
            ),
            (json!([1]), "The configuration must be a block"),
        ] {
            let warnings = read_json(&given).1;
            assert!(
                matches!(&warnings[..], [only] if only.contains(warning)),
                "{given}: {warnings:?}"
            );
        }
    }

    #[test]
    fn one_bad_entry_leaves_the_rest_of_a_list() {
        let (settings, warnings) =
            read_json(&json!({ "fetch": { "allowHosts": ["a.corp", "10.0.0.0/99", "b.corp"] } }));
        assert_eq!(settings["fetch"]["allowHosts"], json!(["a.corp", "b.corp"]));
        assert!(warnings[0].starts_with("Entry 2 of fetch.allowHosts"));
    }

    #[test]
    fn jiuwen_variables_beat_the_configuration_unless_they_are_bad() {
        let environment = Environment::of(&[
            ("JIUWEN_GATEWAY_URL", "ws://gw:1/ws"),
            ("JIUWEN_TIMEOUT_MS", "soon"),
        ]);
        let given = json!({ "jiuwen": { "gatewayURL": "ws://other/ws", "requestTimeoutMs": 7 } });
        let settings = read(&given, &environment);
        assert_eq!(settings.jiuwen.gateway_url.url().as_str(), "ws://gw:1/ws");
        assert_eq!(settings.jiuwen.request_timeout_ms, 7);
        assert!(
            settings.warnings[0]
                .to_string()
                .starts_with("JIUWEN_TIMEOUT_MS must be")
        );
    }
}
