//! The tools of one turn: DSH's, which Jiuwen may call, and the limits on its own.

use std::collections::HashSet;

use tokio::sync::OwnedMutexGuard;

use crate::{
    config::JiuwenSettings,
    jiuwen::{
        dsh::{Access, ToolSchema},
        sync::{Registration, permissions::ToolLimits, server_prefix},
        tools::ToolCallQueue,
    },
};

#[derive(Default)]
pub struct TurnTools {
    pub registration: Option<Registration>,
    /// The MCP servers that the Jiuwen session had, ours and the user's.
    pub attached: Vec<String>,
    /// What the session's preset allowed when the request began.
    pub access: Access,
    /// What this session wants of Jiuwen's own tools.
    pub limits: ToolLimits,
    /// The ids of the calls to those that were allowed in this turn.
    pub allowed_calls: HashSet<String>,
    pub side_call_lease: Option<SideCallLease>,
    pub calls: ToolCallQueue,
}

/// Another plugin's call has no session to keep a lease for, so it has one for the turn alone.
pub struct SideCallLease {
    pub key: String,
    /// Keeps the lease from ending as idle.
    pub _lock: OwnedMutexGuard<()>,
}

impl TurnTools {
    pub fn host_tools(&self) -> &[ToolSchema] {
        self.registration
            .as_ref()
            .map_or(&[], |held| &held.endpoint.tools)
    }

    /// What the gateway puts before the name of each of DSH's tools.
    pub fn host_prefix(&self) -> Option<String> {
        self.registration
            .as_ref()
            .map(|held| format!("mcp_{}_", held.name))
    }

    pub fn was_allowed(&self, call_id: Option<&str>) -> bool {
        call_id.is_some_and(|id| self.allowed_calls.contains(id))
    }

    pub fn accept_calls(&mut self) {
        if let Some(held) = &self.registration {
            self.calls = ToolCallQueue::at(&held.endpoint);
        }
    }

    /// No more are accepted after this.
    pub fn take_calls(&mut self) -> ToolCallQueue {
        std::mem::take(&mut self.calls)
    }

    pub fn user_servers(&self, settings: &JiuwenSettings) -> Vec<String> {
        let prefix = server_prefix(settings);
        let mut servers = self.attached.clone();
        servers.retain(|name| !name.starts_with(&prefix));
        servers
    }

    /// The user's servers, and ours in place of any earlier one. `None` if a message need name
    /// none.
    pub fn servers_to_attach(&self, settings: &JiuwenSettings) -> Option<Vec<String>> {
        let mut servers = self.user_servers(settings);
        servers.extend(self.registration.as_ref().map(|held| held.name.clone()));
        (self.registration.is_some() || servers != self.attached).then_some(servers)
    }
}
