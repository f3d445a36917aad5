//! The `web_search_tavily` tool searches with Tavily, and offers filters that `web_search` lacks.

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::{
    search_results,
    tool::{Tool, ToolReply},
};
use crate::{
    api::tavily,
    call::Call,
    config::EngineId,
    deadline::Deadline,
    diagnostic::FrontEnd,
    error::{Error, Result},
    fetch::Fetcher,
    input,
    research::ProgressTracker,
    search::{self, SearchRequest},
};

pub struct WebSearchTavily;

impl Tool for WebSearchTavily {
    fn name(&self) -> &'static str {
        "web_search_tavily"
    }

    fn description(&self, _: FrontEnd) -> String {
        "Search the web with Tavily, with filters that web_search lacks: topic, time range and \
         domains."
            .into()
    }

    fn parameters(&self, _: FrontEnd) -> Value {
        input::schema_of::<SearchRequest>()
    }

    fn is_offered(&self, call: &Call, _: &Fetcher) -> bool {
        // Keyless mode must not send a query to an engine that the user left out.
        if call.settings.search.order().contains(&EngineId::Tavily) {
            !matches!(
                search::readiness(call, EngineId::Tavily),
                Err(Error::CredentialMissing(_))
            )
        } else {
            !matches!(tavily::search_key(call), Ok(None))
        }
    }

    fn run<'a>(
        &self,
        call: &'a Call,
        _: &'a Fetcher,
        arguments: &'a Value,
        _: &'a ProgressTracker,
    ) -> BoxFuture<'a, Result<ToolReply>> {
        Box::pin(async move {
            let request = input::arguments(arguments)?;
            let results =
                search::search_among(call, &[EngineId::Tavily], &request, Deadline::for_search())
                    .await?;
            Ok(search_results::reply(results, call.front_end))
        })
    }
}
