//! One line of a check's report, and the form in which JavaScript gets it.

use serde::Serialize;
use serde_json::{Map, Value};
use tokio::time::Instant;

use super::{failure::FailureReason, observation::Observation};
use crate::{
    diagnostic::{Diagnostic, FrontEnd},
    error::Error,
    note::{Note, PageFailure, ResearchNote},
};

/// The key of every finding that holds a note. The note's own code is among the values.
pub(super) const NOTE_KEY: &str = "note";

#[derive(Clone, Copy)]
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
    /// Untranslated text that is shown after the fact, such as the message of an error.
    detail: Option<String>,
}

pub(super) enum Fact {
    Observation(Observation),
    Failure(FailureReason),
    Note(Note),
}

impl From<Observation> for Fact {
    fn from(observation: Observation) -> Self {
        Self::Observation(observation)
    }
}

impl From<FailureReason> for Fact {
    fn from(reason: FailureReason) -> Self {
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
        }
    }
}

impl Finding {
    /// Makes the finding for an error. The error's own message becomes the detail.
    pub(super) fn failure(error: &Error) -> Self {
        Level::Error
            .of(FailureReason::from(error))
            .with_detail(error.to_string())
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
            Fact::Failure(reason) => split_key(reason),
            Fact::Note(note) => (NOTE_KEY.into(), note_values(note)),
        };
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
        }) => Some(FailureReason::NeedsScripts),
        other => other.cause().map(FailureReason::from),
    };
    if let Some((key, cause_values)) = cause.as_ref().map(split_key) {
        values.extend(cause_values);
        values.insert("cause".into(), key.into());
    }
    values
}

fn split_key(fact: &impl Serialize) -> (String, Map<String, Value>) {
    let mut values = fields(fact);
    match values.remove("key") {
        Some(Value::String(key)) => (key, values),
        _ => unreachable!("observations and failure reasons are tagged with their key"),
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
    fn a_failure_has_its_values_its_source_and_the_error_as_detail() {
        let error = Error::BadStatus(503);
        assert_eq!(
            serialized(&Finding::failure(&error).with_source("cdp")),
            json!(["badStatus", { "status": 503, "source": "cdp", "detail": error.to_string() }])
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
