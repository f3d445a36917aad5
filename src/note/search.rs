//! The notes on how a search differs from the one that was asked for.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    diagnostic::{Description, Diagnostic, FrontEnd, fact},
    error::Error,
};

/// An engine is named as a person writes it.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "camelCase")]
pub enum SearchNote {
    QueryShortened {
        engine: &'static str,
        limit: usize,
    },
    /// `filter` is the name of an argument.
    FilterUnapplied {
        engine: &'static str,
        filter: &'static str,
    },
    TimeRangeDropped,
    OtherDomainsDropped {
        dropped: usize,
    },
    UpstreamsDown {
        engines: String,
    },
    EngineFellBack {
        engine: &'static str,
        failed: &'static str,
        #[serde(skip)]
        cause: Box<Error>,
    },
}

impl Diagnostic for SearchNote {
    fn describe(&self, front_end: FrontEnd) -> Description {
        match self {
            Self::QueryShortened { engine, limit } => {
                fact!("The query was shortened to {engine}'s limit of {limit} characters.")
            }
            Self::FilterUnapplied { engine, filter } => {
                let filter = front_end.argument(filter);
                fact!("{engine} cannot apply {filter} here, so these results are without it.")
            }
            Self::TimeRangeDropped => fact!(
                "Nothing was found within {}, so the search was repeated without that filter.",
                front_end.argument("timeRange")
            ),
            Self::OtherDomainsDropped { dropped } => fact!(
                "Results that the engine gave against the domain filter, and that were dropped: {dropped}."
            ),
            Self::UpstreamsDown { engines } => fact!(
                "Engines behind SearXNG did not answer, so results may be missing: {engines}."
            ),
            Self::EngineFellBack {
                engine,
                failed,
                cause,
            } => fact!("{engine} answered in place of {failed}.")
                .causes(" ", [cause.message(front_end)]),
        }
    }
}
