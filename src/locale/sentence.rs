//! A sentence for a person, before its language is chosen.

use std::{borrow::Cow, fmt};

use super::catalogue::Locale;

#[derive(Debug, Clone, PartialEq)]
pub struct Phrase {
    /// The section of the catalogue and the key within it, joined by a dot.
    pub key: Cow<'static, str>,
    pub values: Vec<(Cow<'static, str>, PhraseValue)>,
    /// The English words, if they stand in the source and not in the catalogue.
    pub(super) english: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum PhraseValue {
    /// Text that is the same in every language, such as a name or another program's words.
    Text(String),
    Number(u64),
    /// The path of a setting. The Web UI shows the setting's label instead, if it has one.
    Setting(String),
    Phrase(Phrase),
    /// Phrases that each get a line.
    Lines(Vec<Phrase>),
}

/// Makes a [`Phrase`] from its key and its values, which are written as `name` or `name = value`.
macro_rules! phrase {
    ($key:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::locale::Phrase::new(
            $key,
            vec![$((
                stringify!($name).into(),
                $crate::locale::PhraseValue::from($crate::locale::phrase!(@value $name $($value)?)),
            )),*],
        )
    };
    (@value $name:ident $value:expr) => { $value };
    (@value $name:ident) => { $name };
}
pub(crate) use phrase;

impl Phrase {
    pub fn new(
        key: impl Into<Cow<'static, str>>,
        values: Vec<(Cow<'static, str>, PhraseValue)>,
    ) -> Self {
        Self {
            key: key.into(),
            values,
            english: None,
        }
    }

    /// Wraps text that is the same in every language.
    pub fn verbatim(text: impl Into<String>) -> Self {
        phrase!("layout.whole", content = text.into())
    }

    /// Joins phrases, each on a line of its own.
    pub fn lines(lines: Vec<Self>) -> Self {
        phrase!("layout.whole", content = lines)
    }

    /// Makes a phrase whose English words stand beside what they describe, such as the help of a
    /// subcommand. The other catalogues have them under `key` in `section`.
    pub fn translating(section: &str, key: &str, english: &str) -> Self {
        Self {
            key: format!("{section}.{key}").into(),
            values: Vec::new(),
            english: Some(english.into()),
        }
    }
}

/// Gives the English words, as the public API has them.
impl fmt::Display for Phrase {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&Locale::default().say(self))
    }
}

macro_rules! value_from {
    ($($kind:ty => $convert:expr),* $(,)?) => {$(
        impl From<$kind> for PhraseValue {
            fn from(value: $kind) -> Self {
                let convert: fn($kind) -> Self = $convert;
                convert(value)
            }
        }
    )*};
}

value_from! {
    String => Self::Text,
    &str => |text| Self::Text(text.into()),
    &String => |text| Self::Text(text.clone()),
    &std::path::PathBuf => |path| Self::Text(path.display().to_string()),
    u16 => |number| Self::Number(number.into()),
    u64 => Self::Number,
    usize => |number| Self::Number(number as u64),
    u128 => |number| Self::Number(number.try_into().unwrap_or(u64::MAX)),
    Phrase => Self::Phrase,
    &Phrase => |phrase| Self::Phrase(phrase.clone()),
    Vec<Phrase> => Self::Lines,
}
