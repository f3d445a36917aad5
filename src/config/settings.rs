//! The root of the settings, and its `fetch`, `search` and `research` sections.

use document::LinkStyle;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    jiuwen::JiuwenSettings,
    services::{
        BochaSettings, BraveSettings, DeepseekSettings, EngineId, ExaSettings, GithubSettings,
        SearxngSettings,
    },
    values::{Endpoint, HOUR_MS, HeaderText, Secret, VariableName},
};
use crate::{
    locale::Phrase,
    net::{AddressRange, HostRule},
};

const USUAL_MAX_BYTES: usize = 32 << 20;
const MAX_DOCUMENT_BYTES: usize = 256 << 20;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    /// Reading pages.
    pub fetch: FetchSettings,
    /// Searching.
    pub search: SearchSettings,
    /// Answering a question from a whole site.
    pub research: ResearchSettings,
    /// JiuwenSwarm as a model provider.
    pub jiuwen: JiuwenSettings,
    /// A warning for each value that was not used as written. No warning repeats a value.
    #[serde(skip)]
    pub warnings: Vec<Phrase>,
    /// The paths of the settings that hold a key where the name of a variable belongs.
    #[serde(skip)]
    pub misplaced_secrets: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct FetchSettings {
    /// Private hosts that may be fetched without asking, such as `localhost:3000, wiki.corp,
    /// 10.0.0.0/8`. Separate them with commas or spaces.
    pub allow_hosts: Vec<HostRule>,
    /// Hosts whose pages are read with the sign-in that `dsh-uplink login` saved, such as
    /// `wiki.corp, *.zhihu.com`.
    pub signed_in_hosts: Vec<HostRule>,
    /// Pools from which a fake-IP proxy such as Clash answers DNS. Names may resolve into them;
    /// literals stay refused.
    pub fake_ip_ranges: Vec<AddressRange>,
    /// Characters in one window of a document. The tools give at most 45,000, because DSH cuts
    /// a longer result.
    #[schemars(range(min = 1))]
    pub max_chars: usize,
    /// How the tools write a link's address. `short` makes those of the same site relative, and
    /// drops tracking parameters.
    pub link_style: LinkStyle,
    /// Largest download, in bytes after decompression. Unless this is lowered, a PDF, an Office
    /// file or an e-book may have 256 MiB.
    #[schemars(range(min = 1, max = 1 << 30))]
    pub max_bytes: usize,
    /// Time allowed for one HTTP fetch, with its redirects.
    #[schemars(range(min = 1, max = HOUR_MS))]
    pub timeout_ms: u64,
    /// How long a page stays in the memory cache, from which its later windows are read. 0 turns
    /// the cache off.
    #[schemars(range(max = 24 * HOUR_MS))]
    pub cache_ttl_ms: u64,
    /// The User-Agent header.
    pub user_agent: HeaderText,
    /// Use a browser for pages that need one.
    pub cdp_enabled: bool,
    /// A running browser: `http(s)://` for discovery, or its `ws(s)://` socket. Empty launches a
    /// local one.
    pub cdp_endpoint: Option<Endpoint>,
    /// The browser to launch. Empty looks for Chrome, Chromium or Edge.
    pub cdp_executable: String,
    /// Time allowed for one fetch through the browser.
    #[schemars(range(min = 1, max = HOUR_MS))]
    pub cdp_timeout_ms: u64,
    /// An extra wait once a page has settled.
    #[schemars(range(max = HOUR_MS))]
    pub cdp_wait_ms: u64,
    /// How long an unused browser is kept.
    #[schemars(range(min = 100, max = 24 * HOUR_MS))]
    pub cdp_idle_ms: u64,
    /// Let Tavily fetch public pages. It then learns their addresses, and charges credits.
    pub tavily_enabled: bool,
    /// Tavily's Extract address. Empty means `search.baseURL` with `/extract`.
    pub tavily_endpoint: Option<Endpoint>,
    /// A key for fetching alone. Empty means the search key.
    pub tavily_api_key: Secret,
    /// Time allowed for one fetch through Tavily.
    #[schemars(range(min = 1, max = HOUR_MS))]
    pub tavily_timeout_ms: u64,
    /// The provider of `web_fetch` that comes back when "Use Uplink" is switched off. The card sets
    /// it. Empty means DSH's own choice.
    pub previous_provider: String,
    /// GitHub.
    pub github: GithubSettings,
}

impl FetchSettings {
    /// The limit for a PDF, an Office file or an e-book. One who lowers `max_bytes` means those too.
    pub fn max_document_bytes(&self) -> usize {
        if self.max_bytes < USUAL_MAX_BYTES {
            self.max_bytes
        } else {
            self.max_bytes.max(MAX_DOCUMENT_BYTES)
        }
    }
}

impl Default for FetchSettings {
    fn default() -> Self {
        Self {
            allow_hosts: Vec::new(),
            signed_in_hosts: Vec::new(),
            fake_ip_ranges: AddressRange::usual_fake_ip_pools(),
            max_chars: 30_000,
            link_style: LinkStyle::Short,
            max_bytes: USUAL_MAX_BYTES,
            timeout_ms: 30_000,
            cache_ttl_ms: 300_000,
            user_agent: HeaderText::from_static("Mozilla/5.0 (compatible; dsh-uplink)"),
            cdp_enabled: true,
            cdp_endpoint: None,
            cdp_executable: String::new(),
            cdp_timeout_ms: 60_000,
            cdp_wait_ms: 0,
            cdp_idle_ms: 120_000,
            tavily_enabled: false,
            tavily_endpoint: None,
            tavily_api_key: Secret::default(),
            tavily_timeout_ms: 30_000,
            previous_provider: String::new(),
            github: GithubSettings::default(),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SearchSettings {
    /// The engines to try, in order. A query goes to no other.
    pub engines: Vec<EngineId>,
    /// A literal Tavily key. Prefer DSH's credentials, as settings are stored in clear text.
    pub api_key: Secret,
    /// The name under which the key is looked up in DSH's credentials, then in the environment.
    pub api_key_env: VariableName,
    /// Tavily's address. A login in it is sent only when there is no key.
    #[serde(rename = "baseURL")]
    pub base_url: Endpoint,
    /// Depth of a search that names none. `advanced` costs two credits.
    pub search_depth: SearchDepth,
    /// Results of a search that names no number. DSH's own `web_search` takes this many for each
    /// query, but never shows more than 8 in all. `web_search_tavily` and the command go up to 20.
    #[schemars(range(min = 1, max = 20))]
    pub max_results: usize,
    /// With no key, use Tavily's free keyless mode.
    pub keyless: bool,
    /// The provider of `web_search` that comes back when "Use Uplink" is switched off. The card
    /// sets it. Empty means DSH's own choice.
    pub previous_provider: String,
    /// SearXNG.
    pub searxng: SearxngSettings,
    /// DeepSeek.
    pub deepseek: DeepseekSettings,
    /// Bocha.
    pub bocha: BochaSettings,
    /// Brave.
    pub brave: BraveSettings,
    /// Exa.
    pub exa: ExaSettings,
}

impl SearchSettings {
    /// Returns the engines to try, in order and without duplicates. An empty setting means Tavily.
    pub fn order(&self) -> Vec<EngineId> {
        let mut order = Vec::new();
        for engine in &self.engines {
            if !order.contains(engine) {
                order.push(*engine);
            }
        }
        if order.is_empty() {
            order.push(EngineId::Tavily);
        }
        order
    }

    pub fn address(&self, engine: EngineId) -> Option<&Endpoint> {
        match engine {
            EngineId::Tavily => Some(&self.base_url),
            EngineId::Searxng => self.searxng.base_url.as_ref(),
            EngineId::Deepseek => Some(&self.deepseek.base_url),
            EngineId::Bocha => Some(&self.bocha.base_url),
            EngineId::Brave => Some(&self.brave.base_url),
            EngineId::Exa => Some(&self.exa.base_url),
        }
    }

    /// Returns the name under which the engine's key is looked up, or `None` if the engine takes no
    /// key.
    pub fn key_name(&self, engine: EngineId) -> Option<&str> {
        let name = match engine {
            EngineId::Tavily => &self.api_key_env,
            EngineId::Searxng => return None,
            EngineId::Deepseek => &self.deepseek.api_key_env,
            EngineId::Bocha => &self.bocha.api_key_env,
            EngineId::Brave => &self.brave.api_key_env,
            EngineId::Exa => &self.exa.api_key_env,
        };
        Some(name.as_str())
    }
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self {
            api_key: Secret::default(),
            api_key_env: VariableName::from_static("TAVILY_API_KEY"),
            base_url: Endpoint::from_static("https://api.tavily.com"),
            search_depth: SearchDepth::Basic,
            max_results: 8,
            keyless: true,
            engines: vec![EngineId::Tavily],
            previous_provider: String::new(),
            searxng: SearxngSettings::default(),
            deepseek: DeepseekSettings::default(),
            bocha: BochaSettings::default(),
            brave: BraveSettings::default(),
            exa: ExaSettings::default(),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ResearchSettings {
    /// Disk space for the indexes of all sites, in bytes. 0 keeps nothing on disk.
    #[schemars(range(max = 1_u64 << 40))]
    pub index_max_bytes: u64,
    /// How long an indexed page is used before the site is asked whether it has changed.
    #[schemars(range(max = 3650 * 24 * HOUR_MS))]
    pub index_ttl_ms: u64,
}

impl Default for ResearchSettings {
    fn default() -> Self {
        Self {
            index_max_bytes: 512 << 20,
            index_ttl_ms: 24 * HOUR_MS,
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SearchDepth {
    UltraFast,
    Fast,
    Basic,
    Advanced,
}
