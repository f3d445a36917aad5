//! Keeps the warnings that each session's user has yet to see, and remembers the ones already
//! shown.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Mutex,
};

use crate::{
    error::Result,
    locale::{Phrase, phrase},
    runtime::lock::MutexExt,
};

/// The warnings, keyed by DSH session.
#[derive(Default)]
pub struct Warnings(Mutex<HashMap<String, SessionWarnings>>);

#[derive(Default)]
struct SessionWarnings {
    /// The last failure of each operation between turns, by the key of that operation's name.
    failures: BTreeMap<String, Phrase>,
    shown: HashSet<String>,
    /// The lines to show at the end of the next reply that completes.
    announcements: Vec<Phrase>,
}

impl Warnings {
    /// Keeps a failure for the session's next turn, and for `/jiuwen status`.
    pub fn note_failure(&self, session: &str, what: &Phrase, outcome: Result<()>) {
        if let Err(error) = outcome {
            let mut all = self.0.locked();
            let own = all.entry(session.into()).or_default();
            own.failures.insert(
                what.key.to_string(),
                phrase!("notices.failed", what, error = error.phrase()),
            );
        }
    }

    pub fn failures(&self, session: &str) -> Vec<Phrase> {
        let all = self.0.locked();
        all.get(session)
            .into_iter()
            .flat_map(|own| own.failures.values().cloned())
            .collect()
    }

    pub fn take_failures(&self, session: &str) -> Vec<Phrase> {
        let mut all = self.0.locked();
        let failures = all
            .get_mut(session)
            .map(|own| std::mem::take(&mut own.failures));
        failures.unwrap_or_default().into_values().collect()
    }

    /// Records that a warning has been shown in the session. Returns true only the first time.
    pub fn mark_warning_shown(&self, session: &str, warning: &Phrase) -> bool {
        self.0
            .locked()
            .entry(session.into())
            .or_default()
            .shown
            .insert(warning.to_string())
    }

    /// Queues a line for the end of the next complete reply, because DSH discards the text of a
    /// failed turn.
    pub fn announce(&self, session: &str, line: Phrase) {
        let mut all = self.0.locked();
        let waiting = &mut all.entry(session.into()).or_default().announcements;
        if !waiting.contains(&line) {
            waiting.push(line);
        }
    }

    pub fn take_announcements(&self, session: &str) -> Vec<Phrase> {
        let mut all = self.0.locked();
        let own = all.get_mut(session);
        own.map(|own| std::mem::take(&mut own.announcements))
            .unwrap_or_default()
    }

    pub fn forget(&self, session: &str) {
        self.0.locked().remove(session);
    }
}
