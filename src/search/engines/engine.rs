//! The trait that every search engine implements, and the context that a search gives it.

use std::time::Duration;

use futures_util::future::BoxFuture;

use crate::{
    api::{self, Client, Key, RetryPolicy},
    call::Call,
    config::{EngineId, VariableName},
    error::{Error, MissingKey, Result},
    note::{Note, SearchNote},
    search::{
        domains::DomainFilter,
        request::{SearchRequest, SearchTopic},
        results::EngineReply,
    },
};

pub trait SearchEngine: Sync {
    fn id(&self) -> EngineId;

    /// The engine's name, as a person writes it.
    fn name(&self) -> &'static str;

    /// The shortest time between two searches that the engine's rate limit allows.
    fn interval(&self) -> Duration;

    /// Finds the engine's key, which is `None` if the engine needs no key. An error says which key
    /// or setting is missing.
    fn key(&self, call: &Call) -> Result<Option<Key>>;

    fn search<'a>(&'a self, context: &'a SearchContext) -> BoxFuture<'a, Result<EngineReply>>;
}

/// Everything that an engine needs for one search.
pub struct SearchContext<'a> {
    pub call: &'a Call,
    pub request: &'a SearchRequest,
    pub domains: &'a DomainFilter,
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
    /// The number of results that the caller wants.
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

    /// Cuts the query to an engine's limit, with a note if it was longer.
    pub fn query(&self, engine: &'static str, limit: usize, notes: &mut Vec<Note>) -> &'a str {
        api::query_within(&self.request.query, engine, limit, notes)
    }

    pub fn is_for_news(&self) -> bool {
        self.request.topic == Some(SearchTopic::News)
    }

    /// Makes a note for each filter that the engine cannot apply. The engine supports no `depth`,
    /// and only the given topics.
    pub fn unapplied(&self, engine: &'static str, topics: &[SearchTopic]) -> Vec<Note> {
        let topic = self
            .request
            .topic
            .filter(|topic| *topic != SearchTopic::General);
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
