//! What a caller asks for.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::document::{Form, LinkStyle, Mode};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FetchRequest {
    pub url: String,
    pub source: Option<SourceChoice>,
    pub mode: Option<Mode>,
    pub offset: Option<usize>,
    #[schemars(range(min = 1))]
    pub max_chars: Option<usize>,
    pub find: Option<String>,
    pub link_style: Option<LinkStyle>,
    pub wait_for: Option<String>,
    pub fresh: Option<bool>,
    /// The caller's own limit on the whole fetch.
    #[serde(skip)]
    pub budget: Option<Duration>,
}

impl FetchRequest {
    pub fn form(&self) -> Form {
        Form {
            mode: self.mode.unwrap_or_default(),
            link_style: self.link_style.unwrap_or_default(),
        }
    }
}

#[derive(Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SourceChoice {
    #[default]
    Auto,
    Http,
    Cdp,
    Tavily,
}

impl SourceChoice {
    /// That of the source. `None` leaves the choice to us.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Auto => None,
            Self::Http => Some("http"),
            Self::Cdp => Some("cdp"),
            Self::Tavily => Some("tavily"),
        }
    }
}

/// All of a request that decides which copy of a page answers it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wanted {
    pub url: Url,
    pub source: SourceChoice,
    pub wait_for: Option<String>,
    /// The id of the login that it is read with, so that such a copy answers nobody else.
    pub login: Option<String>,
}
