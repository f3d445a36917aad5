//! One line of a check's report, and the form in which JavaScript gets it.

use serde::Serialize;
use serde_json::{Map, Value};
use tokio::time::Instant;

use super::observation::Observation;
use crate::{
    api::last_use::LastUse,
    diagnostic::{Diagnostic, FrontEnd},
    error::{Error, ServiceFault},
    locale::{Phrase, PhraseValue, phrase},
    note::{Note, PageFailure, ResearchNote},
};

/// The key of every finding that holds a note. The note's own code is among the values.
pub(super) const NOTE_KEY: &str = "note";

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Ok,
    Note,
    Warning,
    Error,
}

/// A fact for a person, with its severity.
pub struct Finding {
    pub level: Level,
    fact: Fact,
    /// The id of the fetch source or the search engine that the fact is about.
    source: Option<&'static str>,
    /// Text that is shown after the fact, such as the words of the service that failed.
    detail: Option<String>,
    /// The key of a sentence that follows the fact, on how its key or address fared when last used.
    last_use: Option<Observation>,
}

pub(super) enum Fact {
    Observation(Observation),
    Failure(Phrase),
    Note(Note),
}

impl From<Observation> for Fact {
    fn from(observation: Observation) -> Self {
        Self::Observation(observation)
    }
}

impl From<Phrase> for Fact {
    fn from(reason: Phrase) -> Self {
        Self::Failure(reason)
    }
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }

    /// Makes a finding of this level.
    pub(super) fn of(self, fact: impl Into<Fact>) -> Finding {
        Finding {
            level: self,
            fact: fact.into(),
            source: None,
            detail: None,
            last_use: None,
        }
    }
}

impl Finding {
    pub(super) fn failure(error: &Error) -> Self {
        Finding {
            detail: error.detail(),
            ..Level::Error.of(error.phrase())
        }
    }

    /// Makes the finding for an error, and one for each of its causes.
    pub fn failures(error: &Error) -> Vec<Self> {
        std::iter::once(error)
            .chain(error.causes())
            .map(Self::failure)
            .collect()
    }

    /// Lets a finding about a key or an address keep its tick only if that has been seen to work.
    pub(super) fn after_use(mut self, last_use: Option<LastUse>, service: &str) -> Self {
        let (level, sentence) = match last_use {
            Some(LastUse::Failed(
                fault @ (ServiceFault::BadKey
                | ServiceFault::NoCredit
                | ServiceFault::Misconfigured),
            )) => return Level::Error.of(fault.phrase(service)),
            Some(LastUse::Failed(_)) => (Level::Warning, Observation::FailedBefore),
            Some(LastUse::Worked) => (Level::Ok, Observation::Worked),
            None => (Level::Note, Observation::Untested),
        };
        if self.level != Level::Warning {
            self.level = level;
        }
        self.last_use = Some(sentence);
        self
    }

    /// Makes a finding for each note that matters to a person, which leaves out the hints.
    pub fn from_notes(notes: &[Note]) -> Vec<Self> {
        let shown = notes.iter().filter(|note| !note.is_hint());
        shown
            .map(|note| Level::Note.of(Fact::Note(note.clone())))
            .collect()
    }

    pub(super) fn with_source(mut self, source: &'static str) -> Self {
        self.source = Some(source);
        self
    }

    pub(super) fn with_detail(mut self, detail: String) -> Self {
        self.detail = Some(detail);
        self
    }

    /// Returns the key of the finding's words in a catalogue, and the values for their `{marks}`.
    ///
    /// DSH stores this form with the results of our tools, so a key or a value that is renamed is
    /// lost to the rows of earlier sessions.
    pub fn key_and_values(&self) -> (String, Map<String, Value>) {
        let (key, mut values) = match &self.fact {
            Fact::Observation(observation) => split_key(observation),
            Fact::Failure(reason) => split_phrase(reason),
            Fact::Note(note) => (NOTE_KEY.into(), note_values(note)),
        };
        values.extend(
            self.last_use
                .as_ref()
                .map(|sentence| ("lastUse".into(), split_key(sentence).0.into())),
        );
        values.extend(self.source.map(|id| ("source".into(), id.into())));
        values.extend(
            self.detail
                .as_deref()
                .map(|text| ("detail".into(), text.into())),
        );
        (key, values)
    }
}

pub(super) fn elapsed_ms(started: Instant) -> u64 {
    u64::try_from(started.elapsed().as_millis()).unwrap_or(u64::MAX)
}

/// Returns a note's `code` and its own values, together with:
///
/// - `text`, the model's wording, which a row shows if a later catalogue cannot word the note;
/// - `about`, the URL of the page, if the result draws on several pages;
/// - `cause`, the key of the failure that led to the note, and the values of that failure.
fn note_values(note: &Note) -> Map<String, Value> {
    let mut values = Map::new();
    values.insert("text".into(), note.message(FrontEnd::Tools).into());
    let note = match note {
        Note::AboutPage { url, note } => {
            values.insert("about".into(), url.as_str().into());
            note
        }
        other => other,
    };
    values.extend(fields(note));
    let cause = match note {
        Note::Research(ResearchNote::PageFailed {
            failure: PageFailure::StandIn(_),
            ..
        }) => Some(phrase!("findings.needsScripts")),
        other => other.cause().map(Error::phrase),
    };
    if let Some((key, cause_values)) = cause.as_ref().map(split_phrase) {
        values.extend(cause_values);
        values.insert("cause".into(), key.into());
    }
    values
}

/// The Web UI fills the words of a finding in itself, so these have only text and numbers.
fn split_phrase(phrase: &Phrase) -> (String, Map<String, Value>) {
    let Some(key) = phrase.key.strip_prefix("findings.") else {
        return split_key(&Observation::Verbatim {
            text: phrase.to_string(),
        });
    };
    let values = phrase
        .values
        .iter()
        .filter_map(|(name, value)| match value {
            PhraseValue::Text(text) => Some((name.to_string(), text.as_str().into())),
            PhraseValue::Number(number) => Some((name.to_string(), (*number).into())),
            _ => None,
        });
    (key.into(), values.collect())
}

fn split_key(fact: &impl Serialize) -> (String, Map<String, Value>) {
    let mut values = fields(fact);
    match values.remove("key") {
        Some(Value::String(key)) => (key, values),
        _ => unreachable!("observations are tagged with their key"),
    }
}

fn fields(fact: &impl Serialize) -> Map<String, Value> {
    match serde_json::to_value(fact) {
        Ok(Value::Object(fields)) => fields,
        _ => Map::new(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn serialized(finding: &Finding) -> Value {
        json!(finding.key_and_values())
    }

    #[test]
    fn a_failure_has_its_values_its_source_and_none_of_the_model_s_words() {
        let error = Error::Unreachable {
            target: "a.example".into(),
            cause: crate::error::Cause::Other("reset".into()),
        };
        assert_eq!(
            serialized(&Finding::failure(&error).with_source("cdp")),
            json!(["unreachable", { "host": "a.example", "source": "cdp", "detail": "reset" }])
        );
    }

    #[test]
    fn a_note_has_its_code_its_page_and_its_cause() {
        let failed = ResearchNote::PageFailed {
            url: "https://a.example/2".into(),
            failure: PageFailure::Error(Box::new(Error::Overdue(28))),
        };
        let note = Note::AboutPage {
            url: "https://a.example/".into(),
            note: Box::new(failed.into()),
        };
        let values = json!({
            "code": "pageFailed",
            "url": "https://a.example/2",
            "about": "https://a.example/",
            "cause": "overdue",
            "seconds": 28,
            "text": note.message(FrontEnd::Tools),
        });
        assert_eq!(
            serialized(&Finding::from_notes(&[note])[0]),
            json!(["note", values])
        );
    }
}
