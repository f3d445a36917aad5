//! The steps that a caller wants the browser to take in a page before it is read.

use std::{borrow::Cow, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{
    error::{ActionFault, Error, Result, StepFailure, StepMistake},
    input, text,
};

const MAX_STEPS: usize = 20;
const MAX_TARGET_CHARS: usize = 500;
const MAX_VALUE_CHARS: usize = 10_000;
const MAX_SHOWN_CHARS: usize = 60;

/// Each key as a page's scripts know it, with its code and its other names.
#[rustfmt::skip]
const KEYS: [(&str, u32, &str); 14] = [
    ("Enter", 13, "return"), ("Escape", 27, "esc"), ("Tab", 9, ""), ("Space", 32, "spacebar"),
    ("Backspace", 8, ""), ("Delete", 46, "del"), ("Home", 36, ""), ("End", 35, ""),
    ("PageUp", 33, "pgup"), ("PageDown", 34, "pgdn"), ("ArrowLeft", 37, "left"), ("ArrowUp", 38, "up"),
    ("ArrowRight", 39, "right"), ("ArrowDown", 40, "down"),
];

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Action {
    /// The value is a visible name or a CSS selector.
    Click(String),
    Fill {
        target: String,
        value: String,
    },
    Press {
        key: &'static str,
        code: u32,
    },
}

/// The argument `actions`, as the caller typed it.
#[derive(Default, Clone, Deserialize)]
pub struct TypedActions(Value);

impl JsonSchema for TypedActions {
    fn schema_name() -> Cow<'static, str> {
        "Actions".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let text = json!({ "type": "string" });
        json_schema!({
            "type": "array",
            "items": { "type": "object", "properties": { "click": text, "fill": text, "value": text, "press": text } },
        })
    }
}

impl TypedActions {
    pub fn parse(&self) -> Result<Vec<Action>> {
        let mut steps = Vec::new();
        flatten(self.0.clone(), 0, &mut steps);
        if steps.len() > MAX_STEPS {
            return Err(ActionFault::TooMany { limit: MAX_STEPS }.into());
        }
        let parse = |(step, typed): (usize, &Value)| {
            Action::parse(typed).map_err(|mistake| ActionFault::Malformed { step, mistake }.into())
        };
        (1..).zip(&steps).map(parse).collect()
    }
}

/// Models often send a list as its JSON text, and the command sends a list of such texts.
fn flatten(typed: Value, depth: usize, steps: &mut Vec<Value>) {
    let decoded = typed
        .as_str()
        .and_then(|text| serde_json::from_str::<Value>(text).ok());
    match decoded.unwrap_or(typed) {
        Value::Array(items) if depth < 2 => {
            for item in items {
                flatten(item, depth + 1, steps);
            }
        }
        step if input::is_blank(&step) => {}
        Value::String(lines) if !looks_like_json(&lines) => {
            let filled = lines.lines().filter(|line| !line.trim().is_empty());
            steps.extend(filled.map(Value::from));
        }
        step => steps.push(step),
    }
}

fn looks_like_json(text: &str) -> bool {
    text.trim_start().starts_with(['[', '{', '`', '\'', '/'])
}

impl Action {
    fn parse(typed: &Value) -> Result<Self, StepMistake> {
        match typed {
            Value::Object(fields) => Self::of_fields(fields),
            Value::String(text) if looks_like_json(text) => Err(StepMistake::NotJson),
            Value::String(words) => Self::of_words(words),
            _ => Err(StepMistake::NoVerb),
        }
    }

    /// Reads `click Load more`, `fill Search=tides` or `press Enter`.
    fn of_words(words: &str) -> Result<Self, StepMistake> {
        let (verb, rest) = words
            .trim()
            .split_once([' ', ':', '：', '='])
            .ok_or(StepMistake::NoVerb)?;
        if !input::same_word(verb, "fill") {
            return Self::new(verb, rest, None);
        }
        // A selector such as `[name=q]` has a sign of its own.
        let mut depth = 0_i32;
        let is_separator = |c: char| {
            depth += i32::from(c == '[') - i32::from(c == ']');
            c == '=' && depth == 0
        };
        let (target, value) = rest.split_once(is_separator).ok_or(StepMistake::NoValue)?;
        Self::new(verb, target, Some(value.trim().into()))
    }

    fn of_fields(fields: &Map<String, Value>) -> Result<Self, StepMistake> {
        let mut value = None;
        let mut named = None;
        for (name, given) in fields.iter().filter(|(_, given)| !given.is_null()) {
            let given = match given {
                Value::String(text) => text.clone(),
                Value::Number(_) | Value::Bool(_) => given.to_string(),
                _ => return Err(StepMistake::NotText(shown(name))),
            };
            if input::same_word(name, "value") {
                value = Some(given);
            } else if !["click", "fill", "press"]
                .iter()
                .any(|verb| input::same_word(verb, name))
            {
                return Err(StepMistake::UnknownField(shown(name)));
            // Some models fill in every field of a schema, and leave the unused ones empty.
            } else if !given.trim().is_empty() && named.replace((name, given)).is_some() {
                return Err(StepMistake::SeveralVerbs);
            }
        }
        let (verb, target) = named.ok_or(StepMistake::NoVerb)?;
        Self::new(verb, &target, value)
    }

    fn new(verb: &str, target: &str, value: Option<String>) -> Result<Self, StepMistake> {
        let target = target.trim();
        let is_long = |text: &str, limit: usize| text.chars().nth(limit).is_some();
        if is_long(target, MAX_TARGET_CHARS)
            || is_long(value.as_deref().unwrap_or(""), MAX_VALUE_CHARS)
        {
            return Err(StepMistake::TooLong);
        }
        match (verb.trim().to_lowercase().as_str(), value) {
            _ if target.is_empty() => Err(StepMistake::NoVerb),
            ("fill", Some(value)) => Ok(Self::Fill {
                target: target.into(),
                value,
            }),
            ("fill", None) => Err(StepMistake::NoValue),
            (_, Some(value)) if !value.is_empty() => Err(StepMistake::StrayValue),
            ("click", _) => Ok(Self::Click(target.into())),
            ("press", _) => {
                let is_named = |(key, _, other): &&(&str, u32, &str)| {
                    input::same_word(key, target)
                        || !other.is_empty() && input::same_word(other, target)
                };
                let unknown = || StepMistake::UnknownKey {
                    typed: shown(target),
                    known: KEYS.map(|(key, ..)| key).join(", "),
                };
                let &(key, code, _) = KEYS.iter().find(is_named).ok_or_else(unknown)?;
                Ok(Self::Press { key, code })
            }
            _ => Err(StepMistake::NoVerb),
        }
    }

    /// The error for this step, which has this index in its list.
    pub fn failed(&self, index: usize, failure: StepFailure) -> Error {
        let (step, action) = (index + 1, self.to_string());
        ActionFault::Failed {
            step,
            action,
            failure,
        }
        .into()
    }

    /// The step as the argument `actions` has it.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Click(target) => json!({ "click": target }),
            Self::Fill { target, value } => json!({ "fill": target, "value": value }),
            Self::Press { key, .. } => json!({ "press": key }),
        }
    }
}

/// Names the step in a message. A value is left out, as it may be a secret.
impl fmt::Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Click(target) => write!(out, "click {}", json!(shown(target))),
            Self::Fill { target, .. } => write!(out, "fill {}", json!(shown(target))),
            Self::Press { key, .. } => write!(out, "press {key}"),
        }
    }
}

fn shown(typed: &str) -> String {
    text::shorten(typed, MAX_SHOWN_CHARS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(typed: Value) -> Result<Vec<Value>, String> {
        let steps = TypedActions(typed)
            .parse()
            .map_err(|error| error.to_string())?;
        Ok(steps.iter().map(Action::to_json).collect())
    }

    #[test]
    fn steps_are_read_as_people_and_models_type_them() {
        let clean =
            json!([{ "fill": "[name=q]", "value": "a=b" }, { "press": "Enter" }, { "click": "2" }]);
        for typed in [
            clean.clone(),
            clean.to_string().into(),
            json!([clean.to_string()]),
            json!(["Fill [name=q] = a=b", "", "press:return", "CLICK  2 "]),
            json!("fill [name=q]=a=b\r\n\r\npress Enter\r\nclick 2"),
            json!([
                { "Fill": "[name=q]", "Value": "a=b", "click": "", "press": null },
                { "press": "enter", "value": "" },
                { "click": 2 },
            ]),
        ] {
            assert_eq!(
                parse(typed.clone()).map(Value::from),
                Ok(clean.clone()),
                "{typed}"
            );
        }
        assert_eq!(
            parse(json!({ "fill": "Search", "value": "" }))
                .unwrap()
                .len(),
            1
        );
    }

    #[test]
    fn a_step_that_is_unclear_is_refused_with_its_cause() {
        for (typed, cause) in [
            (
                json!([{ "click": "a" }, { "hover": "b" }]),
                "Step 2 of actions has the unknown field hover",
            ),
            (json!([{ "fill": "Search" }]), "no value"),
            (json!([{ "click": "a", "press": "Enter" }]), "more than one"),
            (json!([{ "click": "a", "value": "b" }]), "only fill"),
            (json!([{ "press": "Load more" }]), "is no key"),
            (json!("Load more"), "none of click, fill and press"),
            (json!("[{click:Next}]"), "is not valid JSON"),
            (json!(vec!["press Tab"; 21]), "at most 20"),
        ] {
            let message = parse(typed).unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
    }
}
