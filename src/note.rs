//! What a result says of itself: a sentence for the model, and a code with values by which the Web
//! UI words it in the person's language.

use std::fmt;

use crate::error::Error;

/// That of a note which is of use to a model alone.
const HINT: &str = "hint";

#[derive(Debug, Clone, PartialEq)]
pub struct Note {
    /// Its key under `notes` in `locale/zh.json`.
    pub code: &'static str,
    pub values: Vec<(&'static str, String)>,
    pub text: String,
    /// The failure that led to it.
    pub cause: Option<Box<Error>>,
}

/// `note!("code", "A sentence with {name}.", name)` also keeps each name's value.
macro_rules! note {
    ($code:literal, $text:literal $(, $name:ident)* $(,)?) => {
        $crate::note::Note {
            code: $code,
            values: vec![$((stringify!($name), $name.to_string())),*],
            text: format!($text $(, $name = $name)*),
            cause: None,
        }
    };
}
pub(crate) use note;

impl Note {
    pub fn new(code: &'static str, text: impl Into<String>) -> Self {
        Self {
            code,
            values: Vec::new(),
            text: text.into(),
            cause: None,
        }
    }

    /// Where a model should look next. No person is shown it.
    pub fn hint(text: impl Into<String>) -> Self {
        Self::new(HINT, text)
    }

    pub fn is_hint(&self) -> bool {
        self.code == HINT
    }

    pub fn with(mut self, name: &'static str, value: impl fmt::Display) -> Self {
        self.values.push((name, value.to_string()));
        self
    }

    /// The error's message follows the note's own.
    pub fn because(mut self, error: &Error) -> Self {
        self.text = format!("{} {error}", self.text);
        self.cause = Some(Box::new(error.clone()));
        self
    }
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

pub fn texts(notes: Vec<Note>) -> Vec<String> {
    notes.into_iter().map(|note| note.text).collect()
}
