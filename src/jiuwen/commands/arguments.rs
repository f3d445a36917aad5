//! The arguments that a subcommand can take, and how each is parsed.

use std::{collections::HashMap, fmt, ops::Index};

use serde_json::{Map, Value, json};

use crate::{
    input,
    locale::{Phrase, phrase},
};

const QUOTES: [(char, char); 5] = [
    ('"', '"'),
    ('\'', '\''),
    ('“', '”'),
    ('‘', '’'),
    ('「', '」'),
];

/// A kind of argument. The usage line shows the variant's name in capitals.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    Count,
    Cron,
    Fields,
    Id,
    Level,
    Mode,
    Model,
    Name,
    Objective,
    On,
    Path,
    Pattern,
    Prompt,
    Query,
    Question,
    Run,
    Seconds,
    Session,
    Text,
    Title,
    Tool,
    Topic,
}

#[derive(Clone, Copy)]
pub struct Argument {
    pub slot: Slot,
    pub is_optional: bool,
    /// Whether the argument takes the rest of the line.
    pub takes_rest: bool,
}

pub const fn word(slot: Slot) -> Argument {
    Argument {
        slot,
        is_optional: false,
        takes_rest: false,
    }
}

pub const fn rest(slot: Slot) -> Argument {
    Argument {
        slot,
        is_optional: false,
        takes_rest: true,
    }
}

pub const fn optional(argument: Argument) -> Argument {
    Argument {
        is_optional: true,
        ..argument
    }
}

/// The value of each of a subcommand's arguments. An omitted argument is null.
#[derive(Default)]
pub struct ArgumentValues(pub HashMap<Slot, Value>);

impl ArgumentValues {
    pub fn text(&self, slot: Slot) -> &str {
        self[slot].as_str().unwrap_or("")
    }
}

impl Index<Slot> for ArgumentValues {
    type Output = Value;

    fn index(&self, slot: Slot) -> &Value {
        self.0
            .get(&slot)
            .expect("a test shows that each subcommand reads only its own slots")
    }
}

impl Slot {
    /// Parses the text of an argument. The error describes what is expected.
    pub fn read(self, typed: &str) -> Result<Value, Phrase> {
        let coerced = |schema: Value| input::coerce(&typed.into(), &schema);
        match self {
            Self::On if typed.is_empty() => Ok(true.into()),
            _ if typed.is_empty() => Ok(Value::Null),
            Self::On => {
                coerced(json!({ "type": "boolean" })).ok_or_else(|| phrase!("answers.onOrOff"))
            }
            Self::Count | Self::Seconds => coerced(json!({ "type": "integer", "minimum": 1 }))
                .ok_or_else(|| phrase!("answers.positive")),
            Self::Level => coerced(json!({ "enum": ["allow", "ask", "deny"] }))
                .ok_or_else(|| phrase!("answers.level")),
            Self::Cron => read_cron(typed),
            Self::Fields => read_fields(typed),
            _ => Ok(typed.into()),
        }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_uppercase())
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = format!("{}{}", self.slot, if self.takes_rest { "…" } else { "" });
        if self.is_optional {
            write!(out, "[{name}]")
        } else {
            out.write_str(&name)
        }
    }
}

/// Splits a line into its first word and the rest. Quotes keep a word together if they open at its
/// start or after `key=`.
pub fn split_word(line: &str) -> (String, &str) {
    let bare = line.split(char::is_whitespace).next().unwrap_or("");
    let quoted_from = |start: usize| {
        let unquote =
            |(open, close): &(char, char)| line[start..].strip_prefix(*open)?.split_once(*close);
        let (inside, rest) = QUOTES.iter().find_map(unquote)?;
        Some((format!("{}{inside}", &line[..start]), rest.trim_start()))
    };
    let quoted = quoted_from(0).or_else(|| quoted_from(bare.find('=')? + 1));
    quoted.unwrap_or_else(|| (bare.into(), line[bare.len()..].trim_start()))
}

/// Parses a cron expression. The gateway expands five fields to seven by itself, but not six, so
/// the seventh is added here.
fn read_cron(typed: &str) -> Result<Value, Phrase> {
    match typed.split_whitespace().count() {
        5 | 7 => Ok(typed.into()),
        6 => Ok(format!("{typed} *").into()),
        _ => Err(phrase!("answers.cron")),
    }
}

fn read_fields(mut pairs: &str) -> Result<Value, Phrase> {
    let mut fields = Map::new();
    while !pairs.is_empty() {
        let (pair, rest) = split_word(pairs);
        let (key, typed) = pair
            .split_once('=')
            .ok_or_else(|| phrase!("answers.pairs"))?;
        let slot = if key == "cron_expr" {
            Slot::Cron
        } else {
            Slot::Text
        };
        fields.insert(
            key.into(),
            serde_json::from_str(typed).or_else(|_| slot.read(typed))?,
        );
        pairs = rest;
    }
    Ok(fields.into())
}
