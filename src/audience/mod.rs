//! Words the notes and errors of a result for whoever made the call.
//!
//! A model, a program and a person who runs the command in English get the words of `diagnostic`.
//! In another language the command takes the Web UI's sentences from the catalogue. The catalogue's
//! section `command` replaces those that speak of the card or the model, and has the sentences that
//! only the command needs: `mistakes` for its flags, and `remedies` for its hints and advice.

mod mistakes;
mod remedies;

use serde_json::Value;

use crate::{
    call::Call,
    diagnostic::{self, Diagnostic, FrontEnd},
    error::{CodeFamily, Error},
    locale::{Language, Locale, Phrase, PhraseValue, phrase},
    note::{FetchNote, Note, PageFailure, ResearchNote},
};

#[derive(Clone, Copy)]
pub struct Audience {
    pub front_end: FrontEnd,
    pub locale: Locale,
}

impl Audience {
    pub fn of(call: &Call) -> Self {
        Self {
            front_end: call.front_end,
            locale: call.locale,
        }
    }

    pub fn for_file(self) -> Self {
        Self {
            front_end: self.front_end.for_file(),
            ..self
        }
    }

    pub fn error(self, error: &Error, family: CodeFamily) -> String {
        match family {
            // A person reads the error of a chat, and no model does.
            CodeFamily::Jiuwen if !matches!(error, Error::Argument(_) | Error::Internal(_)) => {
                self.locale.say(&error.phrase())
            }
            CodeFamily::Web if self.needs_translation() => self.translated_error(error),
            _ => error.message(self.front_end),
        }
    }

    pub fn notes(self, notes: &[Note]) -> Vec<String> {
        if !self.needs_translation() {
            return diagnostic::messages(notes, self.front_end);
        }
        notes
            .iter()
            .map(|note| self.translated_note(note))
            .collect()
    }

    pub fn page_failure(self, failure: &PageFailure) -> String {
        match failure {
            _ if !self.needs_translation() => failure.message(self.front_end),
            PageFailure::Error(error) => self.translated_error(error),
            PageFailure::StandIn(notes) => self.notes(notes).concat(),
            PageFailure::Recorded(detail) => self.say(phrase!(
                "command.withDetail",
                fact = phrase!("findings.unreadable"),
                detail
            )),
        }
    }

    fn needs_translation(self) -> bool {
        self.front_end
            .pick(false, self.locale.language != Language::English)
    }

    fn say(self, mut phrase: Phrase) -> String {
        let own_key = format!("command.{}", phrase.key);
        if self.locale.language.words(&own_key).is_some() {
            phrase.key = own_key.into();
        }
        self.locale.say(&phrase)
    }

    fn translated_error(self, error: &Error) -> String {
        let mut fact =
            self.say(mistakes::of(error, self.front_end).unwrap_or_else(|| error.phrase()));
        if let Some(detail) = error.detail() {
            fact = self.say(phrase!("command.withDetail", fact, detail));
        }
        let causes = error
            .causes()
            .into_iter()
            .map(|cause| self.translated_error(cause));
        std::iter::once(fact)
            .chain(causes)
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn translated_note(self, note: &Note) -> String {
        let fact = match note {
            Note::AboutPage { url, note } => {
                return self.say(phrase!(
                    "card.noteAbout",
                    about = url,
                    note = self.translated_note(note)
                ));
            }
            Note::Hint(hint) => remedies::caller_hint(hint),
            Note::Document(document::Note::Hint(hint)) => remedies::document_hint(hint),
            other => catalogue_phrase(other),
        };
        // These have the remedy of their cause, which its own words give.
        let has_own_remedy = !matches!(
            note,
            Note::Attempt(_)
                | Note::Fetch(FetchNote::BrowserNoHelp { .. })
                | Note::Research(ResearchNote::PageFailed { .. })
        );
        let remedy = note
            .describe(self.front_end)
            .remedy
            .filter(|_| has_own_remedy);
        let remedy = remedy.and_then(|remedy| remedies::of(&remedy, self.front_end));
        let mut words: String = std::iter::once(fact)
            .chain(remedy)
            .map(|phrase| self.say(phrase))
            .collect();
        words.extend(note.cause().map(|cause| self.translated_error(cause)));
        words
    }
}

/// Returns the phrase that the Web UI shows for a note.
fn catalogue_phrase(note: &Note) -> Phrase {
    let fields = serde_json::to_value(note).unwrap_or_default();
    let value = |(name, value): (&String, &Value)| {
        let text = value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned);
        (name.clone().into(), PhraseValue::Text(text))
    };
    let values = fields.as_object().into_iter().flatten().map(value);
    Phrase::new(
        format!("notes.{}", fields["code"].as_str().unwrap_or("")),
        values.collect(),
    )
}
