//! The parts of a note or an error in words, and how they are joined.

use super::{front_end::FrontEnd, remedy::Remedy};

/// A note or an error that can be put into words.
pub trait Diagnostic {
    fn describe(&self, front_end: FrontEnd) -> Description;

    /// The whole text, as this front end shows it.
    fn message(&self, front_end: FrontEnd) -> String {
        let Description {
            fact,
            remedy,
            cause,
        } = self.describe(front_end);
        let remedy = remedy.map(|remedy| format!(" {}", remedy.words(front_end)));
        format!("{fact}{}{cause}", remedy.unwrap_or_default())
    }
}

pub struct Description {
    /// What happened, with no advice.
    pub fact: String,
    pub remedy: Option<Remedy>,
    /// The messages of the failures that led to the fact, each after its separator.
    cause: String,
}

/// Makes a [`Description`] with no remedy yet. It takes the arguments of `format!`.
macro_rules! fact {
    ($($arguments:tt)*) => {
        $crate::diagnostic::Description::new(format!($($arguments)*))
    };
}
pub(crate) use fact;

impl Description {
    pub fn new(fact: String) -> Self {
        Self {
            fact,
            remedy: None,
            cause: String::new(),
        }
    }

    pub fn remedy(self, remedy: impl Into<Option<Remedy>>) -> Self {
        Self {
            remedy: remedy.into(),
            ..self
        }
    }

    /// Adds a remedy that reads the same in every front end.
    pub fn advice(self, advice: &'static str) -> Self {
        self.remedy(Remedy::Advice(advice))
    }

    /// Puts the start of a sentence before the fact.
    pub fn after(mut self, start: &str) -> Self {
        self.fact.insert_str(0, start);
        self
    }

    /// Adds the messages of what led to the fact. The separator stands before each of them.
    pub fn causes(mut self, separator: &str, messages: impl IntoIterator<Item = String>) -> Self {
        for message in messages {
            self.cause.extend([separator, &message]);
        }
        self
    }
}

pub fn messages(all: &[impl Diagnostic], front_end: FrontEnd) -> Vec<String> {
    all.iter().map(|one| one.message(front_end)).collect()
}
