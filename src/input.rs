//! Reads JSON as people and models type it, guided by the schema of the Rust type it should become.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{
    error::{Error, Result},
    net::address_list,
    text,
};

/// No name is longer, so no more of a mistyped one is compared or shown.
const MAX_NAME_CHARS: usize = 64;

/// A self-contained schema in which an optional field is absent, never null.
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
    // A doc comment's line breaks are only where its source was wrapped.
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    if schema.get("default") == Some(&Value::Null) {
        schema.remove("default");
    }
}

/// What models call our arguments in other tools, by our name for each.
const SYNONYMS: [(&str, &str); 12] = [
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
    ("urls", "url links"),
    ("waitFor", "selector wait waitForSelector"),
    ("fresh", "refresh reload force cache noCache"),
];

/// The known name that a caller most likely meant by this one.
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
    let advice = match suggest_name(typed, &known) {
        Some(name) => format!("Did you mean {name}?"),
        None => format!("The arguments are {}.", known.join(", ")),
    };
    let typed = text::shorten(typed, MAX_NAME_CHARS);
    Error::InvalidArgument(format!("There is no argument {typed}. {advice}"))
}

/// Parses a request that DSH made itself. A later DSH adds fields of its own, which are no mistake.
pub fn host_arguments<T: JsonSchema + DeserializeOwned>(given: &Value) -> Result<T> {
    let schema = schema_of::<T>();
    let mut given = given.clone();
    if let Some(fields) = given.as_object_mut() {
        fields.retain(|typed, _| field_names(&schema).any(|name| same_word(name, typed)));
    }
    arguments(&given)
}

/// Parses the arguments of a call. Blank ones count as absent. An unknown one is refused, as the
/// caller would believe that it was obeyed.
pub fn arguments<T: JsonSchema + DeserializeOwned>(given: &Value) -> Result<T> {
    let invalid = Error::InvalidArgument;
    let schema = schema_of::<T>();
    let given = given
        .as_object()
        .ok_or_else(|| invalid("The arguments must be a JSON object.".into()))?;
    let mut clean = Map::new();
    for (typed, value) in given.iter().filter(|(_, value)| !is_blank(value)) {
        let name = field_names(&schema)
            .find(|name| same_word(name, typed))
            .ok_or_else(|| unknown_argument(typed, &schema))?;
        let field = &schema["properties"][name];
        let value = match value {
            Value::String(list) if field["type"] == "array" => &address_list::split(list).into(),
            other => other,
        };
        let value = coerce(value, field)
            .ok_or_else(|| invalid(format!("{name} must be {}.", expected(field))))?;
        clean.insert(name.into(), value);
    }
    let mut required = schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    if let Some(missing) = required.find(|name| !clean.contains_key(*name)) {
        return Err(invalid(format!(
            "{missing} is required and must not be empty."
        )));
    }
    serde_json::from_value(Value::Object(clean))
        .map_err(|error| invalid(format!("Invalid argument: {error}.")))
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

/// The value in the type and range that the schema asks for, if it plainly means one.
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
            let number: u64 = text?.replace('_', "").trim_end_matches(".0").parse().ok()?;
            let range = schema["minimum"].as_u64().unwrap_or(0)
                ..=schema["maximum"].as_u64().unwrap_or(u64::MAX);
            range.contains(&number).then(|| number.into())
        }
        Some("array") => list_items(value)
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

/// The entries of a list, which may be typed as one comma-separated string.
pub fn list_items(value: &Value) -> Vec<Value> {
    let items = match value {
        Value::Array(items) => items.clone(),
        Value::String(text) => text.split(text::LIST_SEPARATORS).map(Value::from).collect(),
        other => vec![other.clone()],
    };
    items.into_iter().filter(|item| !is_blank(item)).collect()
}

/// What the schema accepts, in words.
pub fn expected(schema: &Value) -> String {
    if let Some(words) = schema["expected"].as_str() {
        return words.into();
    }
    if let Some(choices) = schema["enum"].as_array() {
        return format!(
            "one of {}",
            choices
                .iter()
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .join(", ")
        );
    }
    match (
        schema["type"].as_str(),
        schema["minimum"].as_u64().unwrap_or(0),
        schema["maximum"].as_u64(),
    ) {
        (Some("boolean"), ..) => "true or false".into(),
        (Some("integer"), least, Some(most)) => format!("a whole number from {least} to {most}"),
        (Some("integer"), least, None) => format!("a whole number, {least} or more"),
        (Some("array"), ..) => format!("a list, each entry {}", expected(&schema["items"])),
        (Some("object"), ..) => "a block of keys and values".into(),
        _ => "text".into(),
    }
}

fn fold(word: &str) -> String {
    word.chars()
        .filter(|c| !matches!(c, '_' | '-' | ' '))
        .flat_map(char::to_lowercase)
        .collect()
}

/// Equal but for letter case and word separators.
pub fn same_word(a: &str, b: &str) -> bool {
    fold(a) == fold(b)
}

/// The known word that `typed` is most likely a slip for.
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
