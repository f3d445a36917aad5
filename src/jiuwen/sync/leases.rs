//! A lease is what a session holds on the gateway between turns: its MCP server, and its claim in
//! the ledger.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::time::{Instant, sleep_until};
use tokio_util::sync::{CancellationToken, DropGuard};
use uuid::Uuid;

use super::{
    ledger::{Ledger, LedgerOperation, LimitedSession, Reconciliation, Requirements},
    permissions::ToolLimits,
    warnings::Warnings,
};
use crate::{
    call::Call,
    config::JiuwenSettings,
    error::{GatewayProblem, Result, ToolServerFault},
    jiuwen::{
        dsh::ToolSchema,
        gateway::{Gateway, wire::requests},
        session::SessionStore,
        tools::{McpEndpoint, McpRoute, ToolServer},
    },
    locale::phrase,
    runtime::lock::MutexExt,
};

/// How much longer the gateway waits for a tool than we do.
const TIMEOUT_MARGIN: Duration = Duration::from_mins(1);

/// An MCP server of ours, as the gateway knows it.
#[derive(Clone)]
pub struct Registration {
    pub name: String,
    pub endpoint: Arc<McpEndpoint>,
}

struct Lease {
    /// The call that last renewed the lease. It has the gateway's address, which the settings may
    /// have changed since.
    call: Call,
    registration: Option<Registration>,
    requirements: Requirements,
    _stop_watching: DropGuard,
}

/// The leases of all sessions. A caller that changes a session's lease must hold that session's
/// lock.
pub struct Leases {
    sessions: Arc<SessionStore>,
    warnings: Arc<Warnings>,
    ledger: Ledger,
    server: ToolServer,
    /// The leases, keyed by DSH session.
    held: Mutex<HashMap<String, Lease>>,
}

/// Returns the prefix of the names of our MCP servers.
pub fn server_prefix(settings: &JiuwenSettings) -> String {
    let name = settings.tools.mcp_server_name.to_lowercase();
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "-") + "-"
}

impl Leases {
    pub fn new(data_folder: &Path, sessions: Arc<SessionStore>, warnings: Arc<Warnings>) -> Self {
        Self {
            sessions,
            warnings,
            ledger: Ledger::new(data_folder),
            server: ToolServer::default(),
            held: Mutex::default(),
        }
    }

    pub fn is_held(&self, session: &str) -> bool {
        self.held.locked().contains_key(session)
    }

    pub fn registration(&self, session: &str) -> Option<Registration> {
        self.held.locked().get(session)?.registration.clone()
    }

    /// Undoes the changes that dead processes left on the gateway.
    pub async fn sweep(&self, call: &Call) -> Result<()> {
        self.ledger.execute(call, LedgerOperation::Sweep).await
    }

    /// Keeps the gateway's enforcement on after the last lease has ended.
    pub async fn keep_enforcement(&self, call: &Call) -> Result<()> {
        self.ledger
            .execute(call, LedgerOperation::KeepEnforcement)
            .await
    }

    /// Starts the session's lease, or extends it.
    pub async fn renew(self: &Arc<Self>, call: &Call, session: &str) {
        let settings = &call.settings.jiuwen;
        let is_on_other_gateway = |lease: &Lease| {
            lease.call.settings.jiuwen.gateway_url.url() != settings.gateway_url.url()
        };
        if self
            .held
            .locked()
            .get(session)
            .is_some_and(is_on_other_gateway)
        {
            self.release_or_warn(session).await;
        }
        let expires = Instant::now() + Duration::from_millis(settings.tools.mcp_session_idle_ms);
        let ended = CancellationToken::new();
        let mut lease = Lease {
            call: call.clone(),
            registration: None,
            requirements: Requirements::default(),
            _stop_watching: ended.clone().drop_guard(),
        };
        let mut held = self.held.locked();
        if let Some(old) = held.remove(session) {
            lease.registration = old.registration;
            lease.requirements = old.requirements;
        }
        held.insert(session.into(), lease);
        call.tasks.spawn(
            self.clone()
                .watch(call.clone(), session.into(), expires, ended),
        );
    }

    async fn watch(
        self: Arc<Self>,
        call: Call,
        session: String,
        expires: Instant,
        ended: CancellationToken,
    ) {
        let closing = call.tasks.token();
        let idle = async {
            sleep_until(expires).await;
            self.sessions.lock_in_process(&session).await
        };
        tokio::select! {
            biased;
            () = ended.cancelled() => {}
            () = closing.cancelled() => {
                // The lease is kept alive so that the endpoint stays open until its server is
                // deleted. If the release fails, the next start cleans up.
                let _lease = self.held.locked().remove(&session);
                let _ = self.ledger.execute(&call, LedgerOperation::ReleaseAll).await;
            }
            _lock = idle => self.release_or_warn(&session).await,
        }
    }

    pub async fn release(&self, session: &str) -> Result<()> {
        let Some(lease) = self.held.locked().remove(session) else {
            return Ok(());
        };
        self.ledger
            .execute(&lease.call, LedgerOperation::Release(session))
            .await
    }

    pub async fn release_or_warn(&self, session: &str) {
        let outcome = self.release(session).await;
        self.warnings
            .note_failure(session, &phrase!("notices.undoingChanges"), outcome);
    }

    pub async fn claim(
        &self,
        call: &Call,
        session: &str,
        change: impl FnOnce(&mut Requirements),
    ) -> Result<()> {
        let before = self.requirements(session);
        let mut requirements = before.clone();
        change(&mut requirements);
        if requirements != before {
            self.ledger
                .execute(call, LedgerOperation::Claim(session, &requirements))
                .await?;
            self.edit(session, |lease| lease.requirements = requirements);
        }
        Ok(())
    }

    /// Makes the gateway enforce a session's limits. Unlike [`Self::claim`], this checks the
    /// gateway each time, because anybody may have changed it.
    pub async fn enforce(
        &self,
        call: &Call,
        gateway: &mut Gateway,
        session: &str,
        limits: ToolLimits,
        limited: LimitedSession,
    ) -> Result<Reconciliation> {
        let requirements = Requirements {
            limits,
            limited_session: Some(limited),
            ..self.requirements(session)
        };
        self.edit(session, |lease| lease.requirements = requirements.clone());
        self.ledger
            .enforce(call, gateway, session, &requirements)
            .await
    }

    /// Registers the session's MCP server. The existing server is kept if its tools are the same
    /// and the gateway still has it.
    pub async fn register(
        &self,
        call: &Call,
        gateway: &mut Gateway,
        session: &str,
        tools: Vec<ToolSchema>,
    ) -> Result<Option<Registration>> {
        let settings = &call.settings.jiuwen;
        if tools.is_empty() {
            self.replace_server(call, session, None).await?;
            return Ok(None);
        }
        let listening = async {
            self.server
                .listen(&call.tasks, &McpRoute::of(settings)?)
                .await
        };
        let url = match listening.await {
            Ok(url) => url,
            Err(error) => {
                self.replace_server(call, session, None).await?;
                return Err(error);
            }
        };
        let call_timeout = call_timeout(settings);
        if let Some(held) = self.registration(session)
            && held.endpoint.url == url
            && held.endpoint.tools == tools
            && held.endpoint.call_timeout == call_timeout
            && gateway
                .require(requests::mcp_servers())
                .await?
                .has_connected(&held.name)
        {
            return Ok(Some(held));
        }
        // Registering a name again would remove the tools from its session, so each registration
        // gets a new name.
        let name = server_prefix(settings) + &Uuid::new_v4().simple().to_string()[..8];
        self.replace_server(call, session, Some(name.clone()))
            .await?;
        let endpoint = self.server.open_endpoint(url, tools, call_timeout);
        let registration = Registration { name, endpoint };
        connect_server(gateway, &registration).await?;
        self.edit(session, |lease| {
            lease.registration = Some(registration.clone());
        });
        Ok(Some(registration))
    }

    async fn replace_server(&self, call: &Call, session: &str, name: Option<String>) -> Result<()> {
        self.edit(session, |lease| lease.registration = None);
        self.claim(call, session, |requirements| requirements.server = name)
            .await
    }

    fn requirements(&self, session: &str) -> Requirements {
        let held = self.held.locked();
        let lease = held.get(session);
        lease
            .map(|lease| lease.requirements.clone())
            .unwrap_or_default()
    }

    fn edit(&self, session: &str, change: impl FnOnce(&mut Lease)) {
        self.held.locked().entry(session.into()).and_modify(change);
    }
}

fn call_timeout(settings: &JiuwenSettings) -> Duration {
    let cap = settings.tools.mcp_call_timeout_ms;
    Duration::from_millis(match settings.tools.tool_call_timeout_ms {
        0 => cap,
        own => own.min(cap),
    })
}

async fn connect_server(
    gateway: &mut Gateway,
    Registration { name, endpoint }: &Registration,
) -> Result<()> {
    // Until the gateway has built its first agent, it ignores our timeout and allows 30 s. This
    // read builds one.
    gateway
        .ask_or_default(requests::goal("dsh-uplink-warm-up"))
        .await?;
    let timeout = endpoint.call_timeout + TIMEOUT_MARGIN;
    let request =
        requests::register_mcp_server(name, &endpoint.url, &endpoint.authorization, timeout);
    gateway.require(request).await?;
    gateway
        .ask(requests::connect_mcp_server(name))
        .await?
        .map_err(|_| {
            GatewayProblem::ToolServer(ToolServerFault::Unreachable {
                url: endpoint.url.clone(),
            })
            .into()
        })
}
