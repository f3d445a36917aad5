//! What every engine has, and what it is given.

use std::time::Duration;

use futures_util::future::BoxFuture;

use crate::{
    api::{self, Client, Key, RetryPolicy},
    call::Call,
    config::{EngineId, VariableName},
    error::{Error, MissingKey, Result},
    note::{Note, SearchNote},
    search::{
        domains::Domains,
        request::{SearchRequest, Topic},
        results::Found,
    },
};

pub trait Engine: Sync {
    fn id(&self) -> EngineId;

    /// As a person writes it.
    fn name(&self) -> &'static str;

    /// The least time between two searches that its rate allows.
    fn interval(&self) -> Duration;

    /// `None` if it needs none. An error says what it lacks to be asked.
    fn key(&self, call: &Call) -> Result<Option<Key>>;

    fn search<'a>(&'a self, context: &'a SearchContext) -> BoxFuture<'a, Result<Found>>;
}

pub struct SearchContext<'a> {
    pub call: &'a Call,
    pub request: &'a SearchRequest,
    pub domains: &'a Domains,
    pub key: Option<&'a Key>,
    pub retry_policy: RetryPolicy,
}

pub fn unapplied_filter(engine: &'static str, filter: &'static str) -> Note {
    SearchNote::FilterUnapplied { engine, filter }.into()
}

pub fn required_key(call: &Call, engine: &'static str, name: &VariableName) -> Result<Option<Key>> {
    let name = name.as_str();
    let key = Key::named(call, engine, name)?.ok_or_else(|| {
        Error::CredentialMissing(MissingKey::Engine {
            engine,
            name: name.into(),
        })
    });
    key.map(Some)
}

impl<'a> SearchContext<'a> {
    pub fn count(&self) -> usize {
        self.request
            .max_results
            .unwrap_or(self.call.settings.search.max_results)
    }

    pub fn client(&self, service: &'static str, address_setting: &'static str) -> Client<'a> {
        Client {
            call: self.call,
            service,
            address_setting,
            key: self.key,
            retry_policy: self.retry_policy,
        }
    }

    pub fn secret(&self) -> &str {
        self.key.map_or("", Key::expose)
    }

    /// The query, within an engine's limit.
    pub fn query(&self, engine: &'static str, limit: usize, notes: &mut Vec<Note>) -> &'a str {
        api::query_within(&self.request.query, engine, limit, notes)
    }

    pub fn is_for_news(&self) -> bool {
        self.request.topic == Some(Topic::News)
    }

    /// For an engine with no `depth`, and no topic but these.
    pub fn unapplied(&self, engine: &'static str, topics: &[Topic]) -> Vec<Note> {
        let topic = self.request.topic.filter(|topic| *topic != Topic::General);
        let filters = [
            ("depth", self.request.depth.is_some()),
            ("topic", topic.is_some_and(|topic| !topics.contains(&topic))),
        ];
        let unapplied = filters
            .into_iter()
            .filter(|(_, is_unapplied)| *is_unapplied);
        unapplied
            .map(|(filter, _)| unapplied_filter(engine, filter))
            .collect()
    }
}
