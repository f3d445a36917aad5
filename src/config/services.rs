//! The settings of the search engines other than Tavily, and of GitHub.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Endpoint, VariableName};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EngineId {
    Tavily,
    Searxng,
    Deepseek,
    Bocha,
    Brave,
    Exa,
}

impl EngineId {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Tavily => "tavily",
            Self::Searxng => "searxng",
            Self::Deepseek => "deepseek",
            Self::Bocha => "bocha",
            Self::Brave => "brave",
            Self::Exa => "exa",
        }
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("role" = "section"))]
pub struct SearxngSettings {
    /// The address of your own instance, with `json` in its `search.formats`.
    #[serde(rename = "baseURL")]
    pub base_url: Option<Endpoint>,
}

/// Declares the settings of an engine that takes a key. Each has defaults of its own.
macro_rules! keyed_engine {
    ($name:ident, $address:literal, $variable:literal) => {
        #[derive(Serialize, Deserialize, JsonSchema)]
        #[serde(default, rename_all = "camelCase")]
        #[schemars(extend("role" = "section"))]
        pub struct $name {
            /// The address of the engine's API.
            #[serde(rename = "baseURL")]
            pub base_url: Endpoint,
            /// The name of the engine's key in DSH's credentials, or else in the environment.
            pub api_key_env: VariableName,
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    base_url: Endpoint::from_static($address),
                    api_key_env: VariableName::from_static($variable),
                }
            }
        }
    };
}

keyed_engine!(
    DeepseekSettings,
    "https://api.deepseek.com",
    "DEEPSEEK_API_KEY"
);
keyed_engine!(BochaSettings, "https://api.bocha.cn", "BOCHA_API_KEY");
keyed_engine!(
    BraveSettings,
    "https://api.search.brave.com",
    "BRAVE_API_KEY"
);
keyed_engine!(ExaSettings, "https://api.exa.ai", "EXA_API_KEY");

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("role" = "section"))]
pub struct GithubSettings {
    /// Read issues, pull requests, files, folders and releases through GitHub's API.
    pub enabled: bool,
    /// The site whose pages are read through the API.
    #[serde(rename = "webURL")]
    pub web_url: Endpoint,
    /// The address of GitHub's API. The token is sent nowhere else.
    #[serde(rename = "apiURL")]
    pub api_url: Endpoint,
    /// The name of a token in DSH's credentials or the environment. Empty means
    /// `UPLINK_GITHUB_TOKEN`. A token opens your private repositories to the model, so
    /// `GITHUB_TOKEN` is used only if it is named here.
    pub token_env: Option<VariableName>,
}

impl Default for GithubSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            web_url: Endpoint::from_static("https://github.com"),
            api_url: Endpoint::from_static("https://api.github.com"),
            token_env: None,
        }
    }
}
