//! Finds out which parts of the plugin work, for the settings card and for `dsh-uplink doctor`.
//!
//! [`run`] checks one group of settings, such as fetch or search. It either reports their state or
//! tests them with real requests. [`preview`] reads one page for the card, and [`profile::read`]
//! reads a DSH profile from its files for `doctor`.
//!
//! Each of them returns a list of [`Finding`]s. A finding has a level and a typed fact, which is an
//! [`Observation`] about the setup, the phrase of an error, or a note on a result. The
//! binding gives it to JavaScript as `{ level, key, values }`, where the key picks its words from
//! the catalogue of the person's language in `locale/`. The tests in `catalogue_tests` fail until
//! a new fact has words in every catalogue.

#[cfg(test)]
mod catalogue_tests;
mod engines;

mod finding;
mod observation;
pub mod profile;
mod sign_ins;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use tokio::time::Instant;
use url::Url;

pub use self::finding::Finding;
use self::{
    finding::{Level, elapsed_ms},
    observation::Observation,
};
use crate::{
    call::Call,
    config::{SyncFeature, credentials},
    deadline::Deadline,
    error::{Error, GatewayFault},
    fetch::{self, FetchRequest, Fetcher, SourceChoice},
    jiuwen::commands::{Enforcement, gateway_state},
    locale::{Phrase, phrase},
    log,
    net::{address, proxy},
    tools,
};

/// This domain is reserved for examples, and it can be reached from mainland China.
const TEST_PAGE: &str = "https://example.com/";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum CheckGroup {
    Settings,
    Fetch,
    Search,
    Jiuwen,
    Log,
}

#[derive(Deserialize, JsonSchema)]
pub struct CheckRequest {
    group: CheckGroup,
    /// Whether to test with real requests. Without a test, only the gateway is contacted.
    #[serde(default)]
    test: bool,
    /// The page that a test of the fetch sources reads.
    url: Option<String>,
}

pub struct Report {
    pub findings: Vec<Finding>,
    /// The name of the credential in which the card stores each secret setting.
    pub credentials: BTreeMap<&'static str, String>,
    /// The settings whose saved value the card must not show.
    pub misplaced_secrets: Vec<String>,
}

pub async fn run(call: &Call, fetcher: &Fetcher, check: &CheckRequest) -> Report {
    let warning = |text: &Phrase| {
        Level::Warning.of(Observation::Verbatim {
            text: call.say(text),
        })
    };
    let findings = match (&check.group, check.test) {
        (CheckGroup::Settings, _) => call.settings.warnings.iter().map(warning).collect(),
        (CheckGroup::Fetch, false) => [fetch_state(call).await, sign_ins::state(call).await]
            .into_iter()
            .flatten()
            .collect(),
        (CheckGroup::Fetch, true) => {
            try_sources(call, fetcher, check.url.as_deref().unwrap_or(TEST_PAGE)).await
        }
        (CheckGroup::Search, false) => engines::state(call).await,
        (CheckGroup::Search, true) => engines::test(call).await,
        (CheckGroup::Jiuwen, is_test) => gateway(call, is_test).await,
        (CheckGroup::Log, _) => vec![log_state(call)],
    };
    Report {
        findings,
        credentials: credentials::names(&call.settings).into_iter().collect(),
        misplaced_secrets: call.settings.misplaced_secrets.clone(),
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct PreviewRequest {
    url: String,
    offset: Option<usize>,
}

#[derive(Default)]
pub struct Preview {
    pub findings: Vec<Finding>,
    pub markdown: Option<String>,
    pub offset: usize,
    pub next_offset: Option<usize>,
    pub total_chars: usize,
}

/// Reads a page as `web_fetch` would read it for the model.
pub async fn preview(
    call: &Call,
    fetcher: &Fetcher,
    PreviewRequest { url, offset }: PreviewRequest,
) -> Preview {
    let request = FetchRequest {
        fresh: Some(offset.is_none()),
        offset: offset.map(usize::cast_signed),
        ..tools::request_for(call, url)
    };
    let started = Instant::now();
    let page = match fetch::fetch(call, fetcher, &request, Deadline::for_fetch()).await {
        Ok(page) => page,
        Err(error) => {
            return Preview {
                findings: Finding::failures(&error),
                ..Preview::default()
            };
        }
    };
    let mut findings = vec![page_read(&page, started)];
    findings.extend(Finding::from_notes(&page.notes));
    Preview {
        findings,
        markdown: Some(page.view.markdown),
        offset: page.view.offset,
        next_offset: page.view.next_offset,
        total_chars: page.view.total_chars,
    }
}

fn log_state(call: &Call) -> Finding {
    let path = log::file_in(&call.data_folder);
    let exists = path.exists();
    let path = path.display().to_string();
    Level::Note.of(if exists {
        Observation::LogWritten { path }
    } else {
        Observation::LogAbsent { path }
    })
}

async fn fetch_state(call: &Call) -> Vec<Finding> {
    let settings = &call.settings.fetch;
    let browser = match (&settings.cdp_endpoint, fetch::local_browser(call)) {
        _ if !settings.cdp_enabled => Level::Note.of(Observation::BrowserOff),
        (Some(endpoint), _) => Level::Ok.of(Observation::BrowserRemote {
            address: address::authority(endpoint.url()).into(),
        }),
        (None, Ok(path)) => Level::Ok.of(Observation::BrowserFound {
            path: path.display().to_string(),
        }),
        (None, Err(_)) if settings.cdp_executable.is_empty() => {
            Level::Warning.of(Observation::BrowserMissing)
        }
        (None, Err(_)) => Level::Error.of(Observation::BrowserMisnamed),
    };
    let tavily = match fetch::tavily::use_record(call) {
        _ if !settings.tavily_enabled => Level::Note.of(Observation::ExtractOff),
        Some(_) if !call.locale.has_card => Level::Note.of(Observation::ExtractOn),
        Some(record) => Level::Note
            .of(Observation::ExtractOn)
            .after_use(record.read().await, "Tavily"),
        None => Level::Warning.of(Observation::ExtractKeyless),
    };
    let proxy = Url::parse(TEST_PAGE).ok().and_then(|page| {
        match call.network.policy.proxies.for_url(&page) {
            Ok(through) => Some(Level::Note.of(Observation::Proxy {
                address: proxy::label(through?),
            })),
            Err(error) => Some(Finding::failure(&error)),
        }
    });
    [browser, tavily].into_iter().chain(proxy).collect()
}

/// Reads the page once with each source that is switched on.
async fn try_sources(call: &Call, fetcher: &Fetcher, url: &str) -> Vec<Finding> {
    let settings = &call.settings.fetch;
    let mut findings = Vec::new();
    let sources = [
        (SourceChoice::Http, "http", true),
        (SourceChoice::Cdp, "cdp", settings.cdp_enabled),
        (SourceChoice::Tavily, "tavily", settings.tavily_enabled),
    ];
    for (source, id, _) in sources.into_iter().filter(|(.., is_on)| *is_on) {
        let request = FetchRequest {
            source: Some(source),
            fresh: Some(true),
            ..tools::request_for(call, url.into())
        };
        let started = Instant::now();
        let finding = match fetch::fetch(call, fetcher, &request, Deadline::for_fetch()).await {
            Ok(page) => page_read(&page, started),
            Err(error @ (Error::PrivateUrl | Error::SignedInUrl)) => Level::Note.of(error.phrase()),
            Err(Error::Unavailable(_)) if source == SourceChoice::Cdp => {
                Level::Warning.of(Observation::BrowserMissing)
            }
            Err(error) => Finding::failure(&error),
        };
        findings.push(finding.with_source(id));
    }
    findings
}

fn page_read(page: &fetch::Fetched, started: Instant) -> Finding {
    let level = if page.status < 400 {
        Level::Ok
    } else {
        Level::Warning
    };
    let read = Observation::PageRead {
        status: page.status,
        size: page.view.total_chars,
        ms: elapsed_ms(started),
    };
    level.of(read).with_source(page.source)
}

fn permissions(call: &Call, enforcement: &Enforcement) -> Finding {
    match enforcement {
        _ if !call.settings.jiuwen.sync.has(SyncFeature::Permissions) => {
            Level::Warning.of(Observation::PermissionsNotSynced)
        }
        Enforcement::On => Level::Ok.of(Observation::PermissionsOn),
        Enforcement::Off => Level::Ok.of(Observation::PermissionsOff),
        Enforcement::Other(_) | Enforcement::Unsupported => {
            Level::Warning.of(Observation::PermissionsUnusable)
        }
    }
}

async fn gateway(call: &Call, is_test: bool) -> Vec<Finding> {
    let address = address::authority(call.settings.jiuwen.gateway_url.url()).to_owned();
    let started = Instant::now();
    match gateway_state(call).await {
        Ok(_) if is_test => vec![Level::Ok.of(Observation::GatewayAnswered {
            ms: elapsed_ms(started),
        })],
        Ok(state) => vec![
            Level::Ok.of(Observation::Gateway {
                address,
                version: state.version,
            }),
            permissions(call, &state.enforcement),
        ],
        // Many people use no gateway at all, so its absence is an error only in a test.
        Err(Error::Gateway {
            fault: GatewayFault::Unreachable,
            ..
        }) if !is_test => {
            vec![Level::Note.of(Observation::GatewayAbsent { address })]
        }
        Err(Error::Gateway {
            fault: GatewayFault::Unauthorized,
            ..
        }) => vec![Level::Error.of(phrase!("findings.gatewayRefused"))],
        Err(error) => vec![
            Level::Error
                .of(phrase!("findings.gatewayDown"))
                .with_detail(call.say(&error.phrase())),
        ],
    }
}
