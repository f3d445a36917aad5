//! One running copy of the plugin.
//!
//! An [`Instance`] owns all that outlives a call: the settings, the network clients, the page
//! cache, the state of the chat and the background tasks. [`Instance::begin`] gives each call its
//! [`CallResources`]. Nothing starts until a call needs it, and [`Instance::close`] ends all of it.

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use serde_json::Value;

use crate::{
    call::Call,
    config::{self, Settings},
    diagnostic::FrontEnd,
    environment::Environment,
    error::Result,
    fetch::{self, Fetcher, OffsetLog},
    jiuwen::{
        self, Notice, SharedState,
        dsh::{Caller, ChatRequest, Host},
    },
    log,
    net::{self, Network, NetworkPolicy, guard::Guard},
    runtime::{lock::MutexExt, tasks::Tasks},
};

/// Everything that one call may use.
pub struct CallResources {
    pub call: Call,
    pub fetcher: Arc<Fetcher>,
    pub jiuwen: Arc<SharedState>,
}

/// The network and the fetcher are replaced together, so that no cached page outlives the policy
/// that admitted it.
#[derive(Clone)]
struct Connections {
    network: Arc<Network>,
    fetcher: Arc<Fetcher>,
}

#[derive(Default)]
struct InstanceState {
    settings: Arc<Settings>,
    connections: Option<Connections>,
}

pub struct Instance {
    pub tasks: Tasks,
    pub front_end: FrontEnd,
    state: Mutex<InstanceState>,
    jiuwen: Arc<SharedState>,
    addon: Arc<Path>,
    data_folder: Arc<Path>,
    offsets: OffsetLog,
    /// The reason why no log could be opened, if the user asked for one.
    log_warning: Option<String>,
}

impl Instance {
    pub fn new(
        data_folder: &Path,
        addon: &Path,
        environment: &Environment,
        destination: log::Destination,
        front_end: FrontEnd,
    ) -> Self {
        let log = log::open(
            environment.variable(log::VARIABLE).unwrap_or(""),
            destination,
            data_folder,
        );
        Self {
            log_warning: log.as_ref().err().cloned(),
            tasks: Tasks::new(log.unwrap_or_default()),
            front_end,
            state: Mutex::default(),
            jiuwen: Arc::new(SharedState::new(data_folder)),
            addon: addon.into(),
            data_folder: data_folder.into(),
            offsets: OffsetLog::default(),
        }
    }

    /// The environment variables that the host should look up.
    pub fn variable_names() -> Vec<String> {
        let fixed = net::VARIABLES
            .into_iter()
            .chain(fetch::VARIABLES)
            .chain([log::VARIABLE]);
        fixed
            .map(String::from)
            .chain(config::variable_names())
            .collect()
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.state.locked().settings.clone()
    }

    /// The names of the keys that the host should look up for a call.
    pub fn key_names(&self) -> Vec<String> {
        let names = config::credentials::names(&self.settings());
        names.into_iter().map(|(_, name)| name).collect()
    }

    /// Applies settings to all later calls, and returns the warnings.
    pub fn configure(&self, given: &Value, environment: &Environment) -> Vec<String> {
        let mut settings = config::read(given, environment);
        settings.warnings.extend(self.log_warning.clone());
        let warnings = settings.warnings.clone();
        *self.state.locked() = InstanceState {
            settings: Arc::new(settings),
            connections: None,
        };
        warnings
    }

    /// Prepares one call. Connections are reused for as long as the network policy stays the same.
    pub fn begin(&self, environment: Environment) -> CallResources {
        let mut state = self.state.locked();
        let settings = state.settings.clone();
        let guard = Guard {
            allow_hosts: settings.fetch.allow_hosts.clone(),
            fake_ip_ranges: settings.fetch.fake_ip_ranges.clone(),
        };
        let policy = NetworkPolicy::new(guard, &environment);
        state
            .connections
            .take_if(|kept| kept.network.policy != policy);
        let connect = || Connections {
            network: Arc::new(Network::new(policy)),
            fetcher: Arc::new(Fetcher::new(&settings.fetch, self.offsets.clone())),
        };
        let Connections { network, fetcher } =
            state.connections.get_or_insert_with(connect).clone();
        let call = Call {
            settings,
            environment,
            front_end: self.front_end,
            may_act_signed_in: false,
            network,
            tasks: self.tasks.clone(),
            addon: self.addon.clone(),
            data_folder: self.data_folder.clone(),
        };
        CallResources {
            call,
            fetcher,
            jiuwen: self.jiuwen.clone(),
        }
    }

    /// Starts a chat turn. Returns the caller's end of the turn, and a future that must be spawned
    /// to serve it.
    pub fn chat(
        &self,
        request: Result<ChatRequest>,
        environment: Environment,
    ) -> (Caller, impl Future<Output = ()> + use<>) {
        let CallResources {
            call,
            jiuwen: shared,
            ..
        } = self.begin(environment);
        let tasks = self.tasks.clone();
        let (mut host, caller) = Host::new(tasks.token());
        let report = host.failure_reporter();
        let turn = async move {
            host.request = request?;
            jiuwen::chat(&call, &shared, host).await;
            Ok(())
        };
        (caller, async move {
            tasks.run_to_end(turn).await.unwrap_or_else(report);
        })
    }

    /// Records an event in DSH. If the event calls for work, returns a future that must be spawned.
    pub fn notice(
        &self,
        notice: Notice,
        environment: Environment,
    ) -> Option<impl Future<Output = ()> + use<>> {
        let work = self
            .jiuwen
            .notices
            .receive(self.begin(environment).call, notice)?;
        let tasks = self.tasks.clone();
        Some(async move { drop(tasks.spawn(work)) })
    }

    pub fn close(&self) -> impl Future<Output = ()> + use<> {
        self.state.locked().connections = None;
        let tasks = self.tasks.clone();
        async move { tasks.close().await }
    }
}
