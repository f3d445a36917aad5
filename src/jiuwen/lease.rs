//! What a session holds on the gateway between turns: its MCP server, and its claim in the ledger.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::{CancellationToken, DropGuard};
use uuid::Uuid;

use super::{
    Shared,
    gateway::Gateway,
    ledger::{Entry, Wants},
    mcp::Desk,
    messages::ToolSchema,
};
use crate::{
    call::Call,
    config::JiuwenSettings,
    error::{GatewayFault, Result},
    lock::Locked,
    net::proxy,
};

/// How much longer the gateway waits for a tool than we do.
const TIMEOUT_MARGIN_S: u64 = 60;

#[derive(Clone)]
pub struct Registration {
    pub name: String,
    pub desk: Arc<Desk>,
}

pub struct Lease {
    /// Names the gateway, which the settings may no longer do.
    call: Call,
    registration: Option<Registration>,
    wants: Wants,
    _stop_watching: DropGuard,
}

/// What the names of our servers start with.
pub fn server_prefix(settings: &JiuwenSettings) -> String {
    settings.tools.mcp_server_name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-") + "-"
}

/// Each of these needs the session's lock.
impl Shared {
    /// Starts the session's lease, or puts off its end.
    pub(super) async fn renew(self: &Arc<Self>, call: &Call, session: &str) {
        let gateway = |call: &Call| call.settings.jiuwen.gateway_url.url().clone();
        if self.leases.locked().get(session).is_some_and(|lease| gateway(&lease.call) != gateway(call)) {
            self.release_or_note(session).await;
        }
        let expires = Instant::now() + Duration::from_millis(call.settings.jiuwen.tools.mcp_session_idle_ms);
        let ended = CancellationToken::new();
        let mut leases = self.leases.locked();
        let (registration, wants) = leases.remove(session).map(|old| (old.registration, old.wants)).unwrap_or_default();
        let lease = Lease { call: call.clone(), registration, wants, _stop_watching: ended.clone().drop_guard() };
        leases.insert(session.into(), lease);
        call.tasks.spawn(self.clone().watch(call.clone(), session.into(), expires, ended));
    }

    async fn watch(self: Arc<Self>, call: Call, session: String, expires: Instant, ended: CancellationToken) {
        let (closing, idle) = (call.tasks.token(), async {
            sleep_until(expires).await;
            self.sessions.lock(&session).await
        });
        tokio::select! {
            biased;
            () = ended.cancelled() => {}
            () = closing.cancelled() => {
                // The desk stays open until its server is deleted. If this fails, the next start sweeps.
                let _lease = self.leases.locked().remove(&session);
                let _ = self.ledger.enter(&call, Entry::ReleaseAll).await;
            }
            _lock = idle => self.release_or_note(&session).await,
        }
    }

    pub(super) async fn release(&self, session: &str) -> Result<()> {
        let Some(lease) = self.leases.locked().remove(session) else { return Ok(()) };
        self.ledger.enter(&lease.call, Entry::Release(session)).await
    }

    pub(super) async fn release_or_note(&self, session: &str) {
        let outcome = self.release(session).await;
        self.note_failure(session, "Undoing this session's changes to the gateway", outcome);
    }

    pub(super) fn registration(&self, session: &str) -> Option<Registration> {
        self.leases.locked().get(session)?.registration.clone()
    }

    pub(super) async fn claim(&self, call: &Call, session: &str, change: impl FnOnce(&mut Wants)) -> Result<()> {
        let held = self.leases.locked().get(session).map(|lease| lease.wants.clone()).unwrap_or_default();
        let mut wants = held.clone();
        change(&mut wants);
        if wants != held {
            self.ledger.enter(call, Entry::Claim(session, &wants)).await?;
            self.leases.locked().entry(session.into()).and_modify(|lease| lease.wants = wants);
        }
        Ok(())
    }

    /// Keeps the session's server if its tools are the same and the gateway still has it.
    pub(super) async fn register(
        &self,
        call: &Call,
        gateway: &mut Gateway,
        session: &str,
        tools: Vec<ToolSchema>,
    ) -> Result<Option<Registration>> {
        let settings = &call.settings.jiuwen;
        let (cap, own) = (settings.tools.mcp_call_timeout_ms, settings.tools.tool_call_timeout_ms);
        let patience = Duration::from_millis(if own == 0 { cap } else { own.min(cap) });
        let held = self.registration(session);
        if let Some(held) = held.as_ref().filter(|held| held.desk.tools == tools && held.desk.patience == patience) {
            let listed = gateway.demand("mcp.list", &json!({ "filter": "local" })).await?;
            let is_up = |server: &Value| server["name"] == held.name && server["connection_state"] == "connected";
            if listed["items"].as_array().is_some_and(|servers| servers.iter().any(is_up)) {
                return Ok(Some(held.clone()));
            }
        }
        let is_near = proxy::is_this_machine(settings.gateway_url.url());
        let is_wanted = !tools.is_empty();
        // Registering a name again would take the tools from its session, so each name is new.
        let name = format!("{}{}", server_prefix(settings), &Uuid::new_v4().simple().to_string()[..8]);
        self.leases.locked().entry(session.into()).and_modify(|lease| lease.registration = None);
        self.claim(call, session, |wants| wants.server = (is_wanted && is_near).then(|| name.clone())).await?;
        if !is_wanted {
            return Ok(None);
        }
        if !is_near {
            return Err(GatewayFault::Unreachable
                .error("The gateway is on another machine, and cannot reach this one's loopback."));
        }
        let desk = self.mcp.open_desk(&call.tasks, tools, patience).await?;
        let server = json!({
            "name": name,
            "transport": "streamable-http",
            "url": desk.url,
            "headers": { "Authorization": desk.authorization },
            "timeout_s": patience.as_secs() + TIMEOUT_MARGIN_S,
        });
        // Until the gateway has built its first agent, it ignores `timeout_s` and allows 30 s. This read builds one.
        let _ = gateway.ask("command.goal", &json!({ "session_id": "dsh-uplink-warm-up", "action": "get" })).await?;
        gateway.demand("mcp.register_custom", &server).await?;
        gateway.ask("mcp.connect", &json!({ "name": name })).await?.map_err(|_| {
            GatewayFault::Unreachable.error(
                "The gateway cannot reach this machine's loopback. It may be in a container or behind a tunnel, \
                 or its NO_PROXY may lack 127.0.0.1.",
            )
        })?;
        let registration = Registration { name, desk };
        self.leases.locked().entry(session.into()).and_modify(|lease| lease.registration = Some(registration.clone()));
        Ok(Some(registration))
    }
}
