//! One running copy of the plugin.
//!
//! An [`Instance`] owns all that outlives a call: the settings, the network clients, the page
//! cache, the state of the chat and the background tasks. [`Instance::begin`] gives each call its
//! [`CallResources`]. Nothing starts until a call needs it, and [`Instance::close`] ends all of it.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, Mutex},
};

use serde_json::Value;
use url::Url;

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
    locale::{Locale, Phrase},
    log,
    net::{self, HostRule, Network, NetworkPolicy, guard::Guard},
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
    /// The private hosts that the person has allowed for one DSH session, by its id.
    approvals: HashMap<String, SessionApprovals>,
}

/// A session's approved hosts have connections of their own, so that no other session reaches them,
/// or reads their pages from the cache.
#[derive(Default)]
struct SessionApprovals {
    hosts: Vec<HostRule>,
    connections: Option<Connections>,
}

impl InstanceState {
    fn disconnect(&mut self) {
        self.connections = None;
        for session in self.approvals.values_mut() {
            session.connections = None;
        }
    }
}

/// What the host says about the circumstances of one call.
#[derive(Clone)]
pub struct Circumstances {
    pub environment: Environment,
    pub locale: Locale,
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
    log_warning: Option<Phrase>,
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
    pub fn configure(&self, given: &Value, environment: &Environment) -> Vec<Phrase> {
        let mut settings = config::read(given, environment);
        settings.warnings.extend(self.log_warning.clone());
        let warnings = settings.warnings.clone();
        let mut state = self.state.locked();
        state.settings = Arc::new(settings);
        state.disconnect();
        warnings
    }

    pub fn approve_host(&self, session: &str, host: HostRule) {
        let mut state = self.state.locked();
        state
            .approvals
            .entry(session.into())
            .or_default()
            .hosts
            .push(host);
    }

    pub fn forget_approvals(&self, session: &str) {
        self.state.locked().approvals.remove(session);
    }

    /// Prepares one call. Connections are reused for as long as the network policy stays the same.
    pub fn begin(&self, circumstances: Circumstances) -> CallResources {
        self.begin_in_session(circumstances, None, &[])
    }

    /// Prepares a tool's call. The session's approved hosts count only if the call names one of them,
    /// so a public page cannot lead to them.
    pub fn begin_in_session(
        &self,
        Circumstances {
            environment,
            locale,
        }: Circumstances,
        session: Option<&str>,
        named: &[Url],
    ) -> CallResources {
        let state = &mut *self.state.locked();
        let settings = state.settings.clone();
        let mut guard = Guard {
            allow_hosts: settings.fetch.allow_hosts.clone(),
            fake_ip_ranges: settings.fetch.fake_ip_ranges.clone(),
        };
        let is_named = |host: &HostRule| named.iter().any(|url| host.admits_url(url));
        let connections = match session.and_then(|id| state.approvals.get_mut(id)) {
            Some(approved) if approved.hosts.iter().any(is_named) => {
                guard.allow_hosts.extend(approved.hosts.iter().cloned());
                &mut approved.connections
            }
            _ => &mut state.connections,
        };
        let policy = NetworkPolicy::new(guard, &environment);
        connections.take_if(|kept| kept.network.policy != policy);
        let connect = || Connections {
            network: Arc::new(Network::new(policy)),
            fetcher: Arc::new(Fetcher::new(&settings.fetch, self.offsets.clone())),
        };
        let Connections { network, fetcher } = connections.get_or_insert_with(connect).clone();
        let call = Call {
            settings,
            environment,
            front_end: self.front_end,
            locale,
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
        circumstances: Circumstances,
    ) -> (Caller, impl Future<Output = ()> + use<>) {
        let CallResources {
            call,
            jiuwen: shared,
            ..
        } = self.begin(circumstances);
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
        circumstances: Circumstances,
    ) -> Option<impl Future<Output = ()> + use<>> {
        let work = self
            .jiuwen
            .notices
            .receive(self.begin(circumstances).call, notice)?;
        let tasks = self.tasks.clone();
        Some(async move { drop(tasks.spawn(work)) })
    }

    pub fn close(&self) -> impl Future<Output = ()> + use<> {
        self.state.locked().disconnect();
        let tasks = self.tasks.clone();
        async move { tasks.close().await }
    }
}
