//! Looks phrases up in the catalogues, which are compiled into the addon.

use std::{collections::HashMap, sync::LazyLock};

use regex::{Captures, Regex};

use super::sentence::{Phrase, PhraseValue, phrase};

/// The sections of a catalogue, each with its words by key.
type Catalogue = HashMap<String, HashMap<String, String>>;

static ENGLISH: LazyLock<Catalogue> = LazyLock::new(|| parse(include_str!("../../locale/en.json")));
static CHINESE: LazyLock<Catalogue> = LazyLock::new(|| parse(include_str!("../../locale/zh.json")));

/// `{name}` stands for a value, and `{@path}` for the name of a setting.
static MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{(@?)([A-Za-z_.]+)\}").expect("the pattern is valid"));

fn parse(json: &str) -> Catalogue {
    serde_json::from_str(json).expect("a test shows that each catalogue is valid")
}

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum Language {
    #[default]
    English,
    Chinese,
}

/// How words are chosen for the person who reads them.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct Locale {
    pub language: Language,
    /// Whether the person is in the Web UI, and so knows a setting by its label on the card.
    pub has_card: bool,
}

impl Language {
    /// Returns the words under a key such as `chat.interrupted`.
    pub fn words(self, key: &str) -> Option<&'static str> {
        let catalogue = match self {
            Self::English => &*ENGLISH,
            Self::Chinese => &*CHINESE,
        };
        let (section, key) = key.split_once('.')?;
        catalogue.get(section)?.get(key).map(String::as_str)
    }
}

impl Locale {
    /// Words a phrase. A value is never searched for marks, so outside text stays text.
    pub fn say(self, phrase: &Phrase) -> String {
        let words = match (self.language, &phrase.english) {
            (Language::English, Some(_)) => None,
            (language, _) => language.words(&phrase.key),
        };
        let Some(words) = words else {
            return phrase.english.as_deref().unwrap_or(&phrase.key).into();
        };
        let fill = |mark: &Captures| {
            if !mark[1].is_empty() {
                return self.setting(&mark[2]);
            }
            let value = phrase.values.iter().find(|(name, _)| **name == mark[2]);
            value.map_or_else(|| mark[0].into(), |(_, value)| self.value(value))
        };
        MARK.replace_all(words, fill).into()
    }

    pub fn say_all(self, phrases: &[Phrase]) -> Vec<String> {
        phrases.iter().map(|phrase| self.say(phrase)).collect()
    }

    fn value(self, value: &PhraseValue) -> String {
        match value {
            PhraseValue::Text(text) => text.clone(),
            PhraseValue::Number(number) => number.to_string(),
            PhraseValue::Setting(path) => self.setting(path),
            PhraseValue::Phrase(phrase) => self.say(phrase),
            PhraseValue::Lines(lines) => self.say_all(lines).join("\n"),
        }
    }

    fn setting(self, path: &str) -> String {
        match self.language.words(&format!("labels.{path}")) {
            Some(label) if self.has_card => self.say(&phrase!("settings.label", label)),
            _ => self.say(&phrase!("settings.path", path)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_has_its_label_only_where_there_is_a_card() {
        let refused = phrase!("chat.credentialsRefused", url = "ws://a");
        let say = |language, has_card| Locale { language, has_card }.say(&refused);
        assert!(say(Language::English, false).ends_with("Check jiuwen.authToken."));
        assert!(say(Language::English, true).ends_with("“Gateway token” in Uplink's settings."));
        assert!(say(Language::Chinese, true).contains("“网关令牌”"));
    }

    #[test]
    fn a_mark_within_a_value_stays_text() {
        let refused = phrase!(
            "chat.refused",
            method = "{reason}",
            reason = "{@jiuwen.authToken}"
        );
        assert_eq!(
            refused.to_string(),
            "The gateway refused {reason}: {@jiuwen.authToken}"
        );
    }
}
