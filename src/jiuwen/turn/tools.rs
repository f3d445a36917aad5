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
    /// The access that the session's preset allowed when the request began.
    pub access: Access,
    /// The limits that this session needs on Jiuwen's own tools.
    pub limits: ToolLimits,
    /// The ids of the calls to Jiuwen's own tools that were allowed in this turn.
    pub allowed_calls: HashSet<String>,
    pub side_call_lease: Option<SideCallLease>,
    pub calls: ToolCallQueue,
}

/// A lease that lasts for one turn. A side call needs one, because it has no session to hold a
/// lease.
pub struct SideCallLease {
    pub key: String,
    /// Holding this lock keeps the lease from expiring.
    pub _lock: OwnedMutexGuard<()>,
}

impl TurnTools {
    pub fn host_tools(&self) -> &[ToolSchema] {
        self.registration
            .as_ref()
            .map_or(&[], |held| &held.endpoint.tools)
    }

    /// Returns the prefix that the gateway adds to the name of each of DSH's tools.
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

    /// Takes the pending calls. No more calls are accepted after this.
    pub fn take_calls(&mut self) -> ToolCallQueue {
        std::mem::take(&mut self.calls)
    }

    pub fn user_servers(&self, settings: &JiuwenSettings) -> Vec<String> {
        let prefix = server_prefix(settings);
        let mut servers = self.attached.clone();
        servers.retain(|name| !name.starts_with(&prefix));
        servers
    }

    /// Returns the user's MCP servers, with ours in place of any earlier one of ours. Returns
    /// `None` if the message does not need to name any.
    pub fn servers_to_attach(&self, settings: &JiuwenSettings) -> Option<Vec<String>> {
        let mut servers = self.user_servers(settings);
        servers.extend(self.registration.as_ref().map(|held| held.name.clone()));
        (self.registration.is_some() || servers != self.attached).then_some(servers)
    }
}
