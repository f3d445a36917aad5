//! One plugin instance: its settings, clients, sources and tasks. Nothing starts until a call needs it.

use std::{
    path::Path,
    sync::{Arc, Mutex, MutexGuard},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::{
    call::Call,
    checks,
    config::{self, Settings},
    converter::{self, Converter},
    document::{self, Document, Input, Mode},
    environment::Environment,
    error::{Error, Result},
    fetch::{self, Fetcher, Readings},
    input,
    jiuwen::{self, Caller, ChatRequest, Host, Notice, Shared},
    lock::Locked,
    net::{self, Network, Policy, address, guard::Guard},
    search,
    tasks::Tasks,
    tools::{self, Tool},
};

/// A call that takes JSON and answers with JSON.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Operation {
    Fetch,
    Search,
    ProvideFetch,
    ProvideSearch,
    Command,
    Models,
    Check,
    Preview,
    Validate,
    ReadProfile,
    Login,
    Logout,
    #[serde(untagged)]
    Tool(Tool),
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ConvertOptions {
    url: Option<String>,
    content_type: Option<String>,
    mode: Option<Mode>,
}

#[derive(Default, Serialize)]
pub struct Converted {
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    markdown: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pages: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    image: Option<fetch::Image>,
}

#[derive(Default)]
struct Current {
    settings: Arc<Settings>,
    /// Replaced together, so that no page outlives the policy that admitted it.
    connections: Option<(Arc<Network>, Arc<Fetcher>)>,
}

pub struct Engine {
    pub tasks: Tasks,
    current: Mutex<Current>,
    jiuwen: Arc<Shared>,
    converter: Converter,
    data_folder: Arc<Path>,
    readings: Readings,
}

impl Engine {
    pub fn new(data_folder: &Path, addon: &Path) -> Self {
        let (jiuwen, converter) = (Arc::new(Shared::new(data_folder)), Converter::beside(addon));
        let (data_folder, readings) = (data_folder.into(), Readings::default());
        Self { tasks: Tasks::default(), current: Mutex::default(), jiuwen, converter, data_folder, readings }
    }

    /// The environment variables that the host should look up.
    pub fn variable_names() -> Vec<String> {
        net::VARIABLES.into_iter().chain(fetch::VARIABLES).map(String::from).chain(config::variable_names()).collect()
    }

    /// The keys that the host should look up for a call.
    pub fn key_names(&self) -> Vec<String> {
        config::credentials::names(&self.current().settings).map(|(_, name)| name).into()
    }

    /// Applies settings to all later calls, and returns the warnings.
    pub fn configure(&self, given: &Value, environment: &Environment) -> Vec<String> {
        let settings = config::read(given, environment);
        let warnings = settings.warnings.clone();
        *self.current() = Current { settings: Arc::new(settings), connections: None };
        warnings
    }

    pub fn models(&self) -> Vec<Value> {
        jiuwen::choice::models(&self.current().settings.jiuwen)
    }

    pub fn tools(&self, environment: Environment) -> Vec<tools::Definition> {
        let (call, fetcher) = self.begin(environment);
        tools::offered(&call, &fetcher)
    }

    pub fn run(
        &self,
        operation: Operation,
        arguments: Value,
        environment: Environment,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let ((call, fetcher), shared) = (self.begin(environment), self.jiuwen.clone());
        async move {
            match operation {
                Operation::Fetch => Ok(json!(fetch::fetch(&call, &fetcher, &input::arguments(&arguments)?).await?)),
                Operation::Search => Ok(json!(search::search(&call, &input::arguments(&arguments)?).await?)),
                Operation::ProvideFetch => tools::provide_fetch(&call, &fetcher, &arguments).await,
                Operation::ProvideSearch => tools::provide_search(&call, &arguments).await,
                Operation::Command => {
                    let text = jiuwen::commands::run(&call, &shared, &input::arguments(&arguments)?).await;
                    Ok(text.map_or_else(
                        |error| json!({ "kind": "error", "text": error.to_string() }),
                        |text| json!({ "kind": "success", "text": text }),
                    ))
                }
                Operation::Models => Ok(json!(jiuwen::choice::discover(&call).await)),
                Operation::Check => Ok(json!(checks::run(&call, &fetcher, &input::arguments(&arguments)?).await)),
                Operation::Preview => Ok(checks::preview(&call, &fetcher, &input::arguments(&arguments)?).await),
                Operation::Validate => Ok(json!(config::validate(&arguments))),
                Operation::ReadProfile => Ok(json!(checks::profile::read(&input::arguments(&arguments)?).await?)),
                Operation::Login => Ok(json!(fetch::login(&call, &input::arguments(&arguments)?).await?)),
                Operation::Logout => Ok(json!(fetch::logout(&call, &input::arguments(&arguments)?).await?)),
                Operation::Tool(tool) => tools::run(&call, &fetcher, tool, &arguments).await,
            }
        }
    }

    pub fn convert(
        &self,
        bytes: Vec<u8>,
        is_decoded: bool,
        options: Value,
    ) -> impl Future<Output = Result<Converted>> + use<> {
        let (tasks, limit) = (self.tasks.clone(), self.current().settings.fetch.max_bytes);
        let converter = self.converter.clone();
        let lane = converter::lane(&Input { bytes: &bytes, is_decoded, content_type: None, url: None });
        let convert = move |cancel: &CancellationToken| {
            let ConvertOptions { url, content_type, mode } = input::arguments(&options)?;
            if bytes.len() > limit {
                return Err(Error::over_max_bytes(limit));
            }
            let url = url.as_deref().map(address::parse_typed).transpose()?;
            let content_type = Some(content_type.as_deref().unwrap_or("text/html"));
            let input = Input { bytes: &bytes, is_decoded, content_type, url: url.as_ref() };
            if mode == Some(Mode::Image) {
                return drawn(&converter, &input, cancel);
            }
            let mut document = converter.convert(&input, mode.unwrap_or_default(), cancel)?;
            document.notes.extend(document.obstacle.map(|obstacle| obstacle.to_string()));
            let Document { title, markdown, notes, pages, .. } = document;
            Ok(Converted { title, markdown, notes, pages, image: None })
        };
        async move { tasks.compute(lane, convert).await }
    }

    /// The caller's side of a turn, and the work that must be spawned to serve it.
    pub fn chat(
        &self,
        request: Result<ChatRequest>,
        environment: Environment,
    ) -> (Caller, impl Future<Output = ()> + use<>) {
        let ((call, _), shared, tasks) = (self.begin(environment), self.jiuwen.clone(), self.tasks.clone());
        let (mut host, caller) = Host::new(tasks.token());
        let report = host.failure_reporter();
        let turn = async move {
            host.request = request?;
            jiuwen::chat(&call, &shared, host).await;
            Ok(())
        };
        (caller, async move { tasks.run_to_end(turn).await.unwrap_or_else(report) })
    }

    /// Takes note of something that happened in DSH. Any work that follows must be spawned.
    pub fn notice(&self, notice: Notice, environment: Environment) -> Option<impl Future<Output = ()> + use<>> {
        let (work, tasks) = (self.jiuwen.notice(self.begin(environment).0, notice)?, self.tasks.clone());
        Some(async move { drop(tasks.spawn(work)) })
    }

    pub fn close(&self) -> impl Future<Output = ()> + use<> {
        self.current().connections = None;
        let tasks = self.tasks.clone();
        async move { tasks.close().await }
    }

    fn begin(&self, environment: Environment) -> (Call, Arc<Fetcher>) {
        let mut current = self.current();
        let settings = current.settings.clone();
        let guard = Guard {
            allow_hosts: settings.fetch.allow_hosts.clone(),
            fake_ip_ranges: settings.fetch.fake_ip_ranges.clone(),
        };
        let policy = Policy::new(guard, &environment);
        current.connections.take_if(|(network, _)| network.policy != policy);
        let fresh = || (Arc::new(Network::new(policy)), Arc::new(Fetcher::new(&settings.fetch, self.readings.clone())));
        let (network, fetcher) = current.connections.get_or_insert_with(fresh).clone();
        let (tasks, converter, data_folder) = (self.tasks.clone(), self.converter.clone(), self.data_folder.clone());
        (Call { settings, environment, network, tasks, converter, data_folder }, fetcher)
    }

    fn current(&self) -> MutexGuard<'_, Current> {
        self.current.locked()
    }
}

fn drawn(converter: &Converter, input: &Input, cancel: &CancellationToken) -> Result<Converted> {
    let page = input.url.and_then(|url| document::page_in(url.fragment()?)).unwrap_or(1);
    let Some(picture) = converter.draw(input, page, cancel)? else {
        return Err(Error::InvalidArgument(
            "convert draws only a picture or a PDF. For a screenshot, use fetch.".into(),
        ));
    };
    let mut result = Converted { pages: picture.pages, ..Converted::default() };
    result.image = Some(fetch::Image::of(picture, page, &mut result.notes));
    Ok(result)
}
