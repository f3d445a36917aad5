//! Reads JSON leniently, as people and models type it.
//!
//! The JSON Schema of the target Rust type guides the reading: `"5_000"` becomes a number,
//! `max_chars` matches `maxChars`, and a comma-separated string becomes a list. [`arguments`] reads
//! the arguments of a call in this way, and the settings use [`coerce`] for each value.

use std::{borrow::Cow, ops::Deref};

use schemars::{
    JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings, json_schema,
    transform::RecursiveTransform,
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Number, Value};

use crate::{
    error::{ArgumentFault, Error, Result},
    locale::{Phrase, phrase},
    net::address_list,
    text,
};

/// No real name is longer than this, so a mistyped name is cut here before it is compared or shown.
const MAX_NAME_CHARS: usize = 64;

/// Texts that each put the same thing in other words. A single string is one of them, whatever
/// commas it has.
#[derive(Default, Clone, PartialEq, Deserialize)]
pub struct Wordings(Vec<String>);

impl Deref for Wordings {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl JsonSchema for Wordings {
    fn schema_name() -> Cow<'static, str> {
        "Wordings".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "array", "items": { "type": "string" } })
    }
}

/// The arguments of type [`Wordings`]. Any other list that comes as one string is of addresses.
const WORDINGS: [&str; 2] = ["find", "keywords"];

/// Models often send an array as its JSON text. `[]` and `[0]` are things to look for.
fn wordings_in(typed: &str) -> Vec<String> {
    let listed = serde_json::from_str::<Vec<String>>(typed).ok();
    listed
        .filter(|all| all.len() > 1)
        .unwrap_or_else(|| vec![typed.into()])
}

/// Returns a self-contained schema for `T`, in which an optional field may be absent but is never
/// null.
pub fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    settings
        .with_transform(RecursiveTransform(simplify))
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value()
}

fn simplify(schema: &mut Schema) {
    schema.remove("title");
    schema.remove("format");
    if let Some(Value::Array(types)) = schema.get("type")
        && let Some(kind) = types.iter().find(|kind| *kind != "null").cloned()
    {
        schema.insert("type".into(), kind);
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    // The line breaks in a doc comment come only from wrapping the source.
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    if schema.get("default") == Some(&Value::Null) {
        schema.remove("default");
    }
}

/// Each of our argument names, with the names that models know for it from other tools.
const SYNONYMS: [(&str, &str); 18] = [
    (
        "maxChars",
        "limit length maxLength maxTokens maxCharacters maxBytes size chars",
    ),
    ("maxResults", "limit count num numResults topK k n"),
    ("maxPages", "limit count pages maxResults"),
    ("offset", "start startIndex from skip cursor position"),
    (
        "find",
        "query q search prompt question pattern keyword keywords grep text",
    ),
    ("question", "query q prompt find topic"),
    ("query", "q search question keywords"),
    ("mode", "format type view raw output"),
    ("url", "uri link href address"),
    ("path", "file filePath filename url"),
    ("member", "entry file attachment path"),
    ("charset", "encoding codec"),
    ("urls", "url links"),
    ("keywords", "keyword terms synonyms queries"),
    ("site", "sites root docs"),
    ("waitFor", "selector wait waitForSelector"),
    ("actions", "action steps click fill press"),
    ("fresh", "refresh reload force cache noCache"),
];

/// Returns the known name that the caller most likely meant by `typed`.
pub fn suggest_name<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    let is_synonym = |name: &&str| {
        SYNONYMS.iter().any(|(own, others)| {
            same_word(own, name) && others.split(' ').any(|other| same_word(other, typed))
        })
    };
    let mut names = known.iter().copied();
    names
        .find(is_synonym)
        .or_else(|| nearest(typed, known.iter().copied()))
}

fn unknown_argument(typed: &str, schema: &Value) -> Error {
    let known: Vec<_> = field_names(schema).collect();
    Error::from(ArgumentFault::Unknown {
        typed: text::shorten(typed, MAX_NAME_CHARS),
        meant: suggest_name(typed, &known).map(String::from),
        known: known.into_iter().map(String::from).collect(),
    })
}

/// Parses a request that DSH made itself. Unknown fields are ignored, because a later version of
/// DSH may add some.
pub fn host_arguments<T: JsonSchema + DeserializeOwned>(given: &Value) -> Result<T> {
    let schema = schema_of::<T>();
    let mut given = given.clone();
    if let Some(fields) = given.as_object_mut() {
        fields.retain(|typed, _| field_names(&schema).any(|name| same_word(name, typed)));
    }
    arguments(&given)
}

/// Parses the arguments of a call. A blank argument counts as absent. An unknown argument is
/// refused, because the caller would otherwise believe that it had an effect.
pub fn arguments<T: JsonSchema + DeserializeOwned>(given: &Value) -> Result<T> {
    let schema = schema_of::<T>();
    let given = given.as_object().ok_or(ArgumentFault::NotAnObject)?;
    let mut clean = Map::new();
    for (typed, value) in given.iter().filter(|(_, value)| !is_blank(value)) {
        let name = field_names(&schema)
            .find(|name| same_word(name, typed))
            .ok_or_else(|| unknown_argument(typed, &schema))?;
        let field = &schema["properties"][name];
        let value = match value {
            // Its own parser reads it, since a text to fill in must stay as it was typed.
            _ if name == "actions" => {
                clean.insert(name.into(), value.clone());
                continue;
            }
            Value::String(text) if WORDINGS.contains(&name) => &wordings_in(text).into(),
            Value::String(list) if field["type"] == "array" => &address_list::split(list).into(),
            other => other,
        };
        let value = coerce(value, field).ok_or_else(|| ArgumentFault::BadValue {
            name: name.into(),
            expected: expected(field),
        })?;
        clean.insert(name.into(), value);
    }
    let mut required = schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    if let Some(missing) = required.find(|name| !clean.contains_key(*name)) {
        return Err(ArgumentFault::Missing {
            name: missing.into(),
        }
        .into());
    }
    serde_json::from_value(Value::Object(clean))
        .map_err(|error| ArgumentFault::Malformed(error.to_string()).into())
}

pub fn field_names(schema: &Value) -> impl Iterator<Item = &str> {
    schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
        .map(String::as_str)
}

pub fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

/// Converts `value` to the type that the schema asks for. Returns `None` if its meaning is unclear
/// or it is out of range.
pub fn coerce(value: &Value, schema: &Value) -> Option<Value> {
    let text = match value {
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    };
    if let Some(choices) = schema["enum"].as_array() {
        // YAML 1.1 reads a bare `off` as false.
        let text = text.map(|text| match text.as_str() {
            "false" => "off".into(),
            "true" => "on".into(),
            _ => text,
        })?;
        return choices
            .iter()
            .find(|choice| {
                choice
                    .as_str()
                    .is_some_and(|choice| same_word(choice, &text))
            })
            .cloned();
    }
    match schema["type"].as_str() {
        Some("string") => text.map(Value::String),
        Some("boolean") => match text?.to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true.into()),
            "false" | "no" | "off" | "0" => Some(false.into()),
            _ => None,
        },
        Some("integer") => {
            let number: i128 = text?.replace('_', "").trim_end_matches(".0").parse().ok()?;
            let bound = |name: &str| schema[name].as_u64().map(i128::from);
            let range =
                bound("minimum").unwrap_or(i128::MIN)..=bound("maximum").unwrap_or(i128::MAX);
            Number::from_i128(number)
                .filter(|_| range.contains(&number))
                .map(Value::Number)
        }
        Some("array") => list_items(value, schema)
            .iter()
            .map(|item| coerce(item, &schema["items"]))
            .collect(),
        Some("object") => match (value, schema["shorthand"].as_str()) {
            (Value::Object(fields), _) => coerce_fields(fields, schema),
            (_, Some(main_field)) => Some(serde_json::json!({ main_field: text? })),
            _ => None,
        },
        _ => Some(value.clone()),
    }
}

fn coerce_fields(fields: &Map<String, Value>, schema: &Value) -> Option<Value> {
    let filled = fields.iter().filter(|(_, value)| !is_blank(value));
    let coerced = filled.map(|(typed, value)| {
        let name = field_names(schema)
            .find(|name| same_word(name, typed))
            .unwrap_or(typed);
        Some((name.to_owned(), coerce(value, &schema["properties"][name])?))
    });
    coerced.collect::<Option<_>>().map(Value::Object)
}

/// Returns the entries of a list, which may have been typed as one comma-separated string. Spaces
/// also separate entries that cannot hold one, such as hosts.
pub fn list_items(value: &Value, schema: &Value) -> Vec<Value> {
    let entry = &schema["items"];
    let is_one_word = entry["isOneWord"] == true;
    let is_gap = |c: char| text::LIST_SEPARATORS.contains(&c) || is_one_word && c.is_whitespace();
    let split = |text: &str| text.split(is_gap).map(Value::from).collect::<Vec<_>>();
    let items = match value {
        Value::Array(items) if is_one_word => {
            let words = |item: &Value| item.as_str().map_or_else(|| vec![item.clone()], split);
            items.iter().flat_map(words).collect()
        }
        Value::Array(items) => items.clone(),
        Value::String(text) => split(text),
        other => vec![other.clone()],
    };
    items.into_iter().filter(|item| !is_blank(item)).collect()
}

/// Describes what the schema accepts, for use in an error message. A schema that has its own
/// `expected` text also has an `expectedCode`, under which that text is translated.
pub fn expected(schema: &Value) -> Phrase {
    if let Some((code, words)) = schema["expectedCode"]
        .as_str()
        .zip(schema["expected"].as_str())
    {
        return Phrase::translating("expected", code, words);
    }
    if let Some(choices) = schema["enum"].as_array() {
        let choices: Vec<_> = choices.iter().filter_map(Value::as_str).collect();
        return phrase!("settings.oneOf", choices = choices.join(", "));
    }
    match (
        schema["type"].as_str(),
        schema["minimum"].as_u64(),
        schema["maximum"].as_u64(),
    ) {
        (Some("boolean"), ..) => phrase!("settings.boolean"),
        (Some("integer"), None, _) => phrase!("settings.integer"),
        (Some("integer"), Some(least), Some(most)) => {
            phrase!("settings.integerWithin", least, most)
        }
        (Some("integer"), Some(least), None) => phrase!("settings.integerFrom", least),
        (Some("array"), ..) => phrase!("settings.list", entry = expected(&schema["items"])),
        (Some("object"), ..) => phrase!("settings.block"),
        _ => phrase!("settings.text"),
    }
}

fn fold(word: &str) -> String {
    word.chars()
        .filter(|c| !matches!(c, '_' | '-' | ' '))
        .flat_map(char::to_lowercase)
        .collect()
}

/// Compares two words, ignoring letter case and word separators.
pub fn same_word(a: &str, b: &str) -> bool {
    fold(a) == fold(b)
}

/// Returns the known word of which `typed` is most likely a misspelling.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = fold(text::head(typed, MAX_NAME_CHARS));
    let allowed = (typed.chars().count() / 4).clamp(1, 3);
    let distances = known
        .into_iter()
        .map(|word| (strsim::damerau_levenshtein(&typed, &fold(word)), word));
    distances
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, word)| word)
}
