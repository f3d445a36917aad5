//! The arguments of a research call.

use document::LinkStyle;
use schemars::JsonSchema;
use serde::Deserialize;

const DEFAULT_PAGES: usize = 5;
const DEFAULT_CHARS: usize = 4000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResearchRequest {
    pub question: String,
    pub urls: Option<Vec<String>>,
    pub site: Option<String>,
    #[schemars(range(min = 1, max = 20))]
    pub max_pages: Option<usize>,
    #[schemars(range(min = 1))]
    pub max_chars: Option<usize>,
    pub link_style: Option<LinkStyle>,
}

impl ResearchRequest {
    pub fn max_pages(&self) -> usize {
        self.max_pages.unwrap_or(DEFAULT_PAGES)
    }

    pub fn max_chars(&self) -> usize {
        self.max_chars.unwrap_or(DEFAULT_CHARS)
    }
}
