//! The tools of one turn: DSH's, which Jiuwen may call, and the limits on its own.

use crate::{
    config::JiuwenSettings,
    jiuwen::{
        dsh::ToolSchema,
        sync::{
            Registration,
            permissions::{Level, Levels},
            server_prefix,
        },
        tools::Calls,
    },
};

#[derive(Default)]
pub struct Toolbox {
    pub registration: Option<Registration>,
    /// The MCP servers that the Jiuwen session had, ours and the user's.
    pub attached: Vec<String>,
    /// What this session wants of Jiuwen's own tools.
    pub levels: Levels,
    pub calls: Calls,
}

impl Toolbox {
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

    pub fn denies(&self, tool: &str) -> bool {
        self.levels.get(tool) == Some(&Level::Deny)
    }

    pub fn accept_calls(&mut self) {
        if let Some(held) = &self.registration {
            self.calls = Calls::at(&held.endpoint);
        }
    }

    /// No more are accepted after this.
    pub fn take_calls(&mut self) -> Calls {
        std::mem::take(&mut self.calls)
    }

    /// The user's servers, and ours in place of any earlier one. `None` if a message need name
    /// none.
    pub fn servers_to_attach(&self, settings: &JiuwenSettings) -> Option<Vec<String>> {
        let prefix = server_prefix(settings);
        let mut servers = self.attached.clone();
        servers.retain(|name| !name.starts_with(&prefix));
        servers.extend(self.registration.as_ref().map(|held| held.name.clone()));
        (self.registration.is_some() || servers != self.attached).then_some(servers)
    }
}
