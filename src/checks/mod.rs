//! What works and what does not, for the settings card and `doctor`.

mod engines;
mod finding;
pub mod profile;
mod sign_ins;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;
use url::Url;

pub use self::finding::Finding;
use self::finding::Level;
use crate::{
    call::Call,
    config::{SyncFeature, credentials},
    deadline::Deadline,
    error::{Error, GatewayFault},
    fetch::{self, FetchRequest, Fetcher, SourceChoice},
    jiuwen::commands::{Enforcement, gateway_state},
    log,
    net::{address, proxy},
    tools,
};

/// Reserved for examples, and reachable from mainland China.
const TEST_PAGE: &str = "https://example.com/";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Group {
    Settings,
    Fetch,
    Search,
    Jiuwen,
    Log,
}

#[derive(Deserialize, JsonSchema)]
pub struct Check {
    group: Group,
    /// Really try it. Otherwise nothing is asked of anyone but the gateway.
    #[serde(default)]
    test: bool,
    url: Option<String>,
}

pub struct Report {
    pub findings: Vec<Finding>,
    /// Where the card stores each secret setting.
    pub credentials: BTreeMap<&'static str, String>,
    /// The settings whose saved value the card must not show.
    pub misplaced_secrets: Vec<String>,
}

pub async fn run(call: &Call, fetcher: &Fetcher, check: &Check) -> Report {
    let warning = |text: &String| Level::Warning.of("verbatim").with("text", text.as_str());
    let findings = match (&check.group, check.test) {
        (Group::Settings, _) => call.settings.warnings.iter().map(warning).collect(),
        (Group::Fetch, false) => [fetch_state(call, fetcher), sign_ins::state(call).await]
            .into_iter()
            .flatten()
            .collect(),
        (Group::Fetch, true) => {
            try_sources(call, fetcher, check.url.as_deref().unwrap_or(TEST_PAGE)).await
        }
        (Group::Search, false) => engines::state(call),
        (Group::Search, true) => engines::test(call).await,
        (Group::Jiuwen, is_test) => gateway(call, is_test).await,
        (Group::Log, _) => vec![log_state(call)],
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

/// What `web_fetch` would give the model.
pub async fn preview(
    call: &Call,
    fetcher: &Fetcher,
    PreviewRequest { url, offset }: PreviewRequest,
) -> Preview {
    let request = FetchRequest {
        fresh: Some(offset.is_none()),
        offset,
        ..tools::request_for(call, url)
    };
    let started = Instant::now();
    let page = match fetch::fetch(call, fetcher, &request, Deadline::for_fetch()).await {
        Ok(page) => page,
        Err(error) => {
            return Preview {
                findings: vec![Finding::failure(&error)],
                ..Preview::default()
            };
        }
    };
    let mut findings = vec![page_read(&page, started)];
    findings.extend(Finding::of_notes(&page.notes));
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
    let finding = if path.exists() {
        Level::Note.of("logWritten")
    } else {
        Level::Note.of("logAbsent")
    };
    finding.with("path", path.to_string_lossy())
}

fn fetch_state(call: &Call, fetcher: &Fetcher) -> Vec<Finding> {
    let settings = &call.settings.fetch;
    let browser = match (&settings.cdp_endpoint, fetch::local_browser(call)) {
        _ if !settings.cdp_enabled => Level::Note.of("browserOff"),
        (Some(endpoint), _) => Level::Ok
            .of("browserRemote")
            .with("address", address::authority(endpoint.url())),
        (None, Ok(path)) => Level::Ok
            .of("browserFound")
            .with("path", path.to_string_lossy()),
        (None, Err(_)) if settings.cdp_executable.is_empty() => Level::Warning.of("browserMissing"),
        (None, Err(_)) => Level::Error.of("browserMisnamed"),
    };
    let tavily = match fetcher.available(call, SourceChoice::Tavily) {
        _ if !settings.tavily_enabled => Level::Note.of("extractOff"),
        Ok(()) => Level::Ok.of("extractOn"),
        Err(_) => Level::Warning.of("extractKeyless"),
    };
    let proxy = Url::parse(TEST_PAGE).ok().and_then(|page| {
        match call.network.policy.proxies.for_url(&page) {
            Ok(through) => Some(
                Level::Note
                    .of("proxy")
                    .with("address", proxy::label(through?)),
            ),
            Err(error) => Some(Finding::failure(&error)),
        }
    });
    [browser, tavily].into_iter().chain(proxy).collect()
}

/// Each source that is switched on reads the page for itself.
async fn try_sources(call: &Call, fetcher: &Fetcher, url: &str) -> Vec<Finding> {
    let settings = &call.settings.fetch;
    let mut findings = Vec::new();
    let sources = [
        (SourceChoice::Http, true),
        (SourceChoice::Cdp, settings.cdp_enabled),
        (SourceChoice::Tavily, settings.tavily_enabled),
    ];
    for (source, _) in sources.into_iter().filter(|(_, is_on)| *is_on) {
        let request = FetchRequest {
            source: Some(source),
            fresh: Some(true),
            ..tools::request_for(call, url.into())
        };
        let started = Instant::now();
        let finding = match fetch::fetch(call, fetcher, &request, Deadline::for_fetch()).await {
            Ok(page) => page_read(&page, started),
            Err(Error::PrivateUrl) => Level::Note.of("extractPrivate"),
            Err(Error::SignedInUrl) => Level::Note.of("extractSignedIn"),
            Err(Error::Unavailable(_)) if source == SourceChoice::Cdp => {
                Level::Warning.of("browserMissing")
            }
            Err(error) => Finding::failure(&error),
        };
        findings.push(finding.with("source", json!(source)));
    }
    findings
}

fn page_read(page: &fetch::Fetched, started: Instant) -> Finding {
    let level = if page.status < 400 {
        Level::Ok
    } else {
        Level::Warning
    };
    let read = level.of("pageRead").timed(started);
    read.with("source", page.source)
        .with("status", page.status)
        .with("size", page.view.total_chars)
}

fn permissions(call: &Call, enforcement: &Enforcement) -> Finding {
    match enforcement {
        _ if !call.settings.jiuwen.sync.has(SyncFeature::Permissions) => {
            Level::Warning.of("permissionsNotSynced")
        }
        Enforcement::On => Level::Ok.of("permissionsOn"),
        Enforcement::Off => Level::Ok.of("permissionsOff"),
        Enforcement::Other(_) | Enforcement::Unsupported => {
            Level::Warning.of("permissionsUnusable")
        }
    }
}

async fn gateway(call: &Call, is_test: bool) -> Vec<Finding> {
    let address = address::authority(call.settings.jiuwen.gateway_url.url());
    let started = Instant::now();
    match gateway_state(call).await {
        Ok(_) if is_test => vec![Level::Ok.of("gatewayAnswered").timed(started)],
        Ok(state) => vec![
            Level::Ok
                .of("gateway")
                .with("version", state.version)
                .with("address", address),
            permissions(call, &state.enforcement),
        ],
        // Many people use no gateway at all.
        Err(Error::Gateway {
            fault: GatewayFault::Unreachable,
            ..
        }) if !is_test => {
            vec![Level::Note.of("gatewayAbsent").with("address", address)]
        }
        Err(error) => vec![Finding::failure(&error)],
    }
}
