//! The `jiuwen` keys that keep Jiuwen in step with DSH.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SyncSettings {
    /// Keep Jiuwen in step with DSH. Each switch below follows this one unless it is set.
    #[schemars(extend("default" = true))]
    host_sync: Option<bool>,
    /// The same for `syncTitle`, `syncFork` and `syncDelete`.
    session_sync: Option<bool>,
    /// Switch off a gateway skill whose namesake DSH keeps from the model.
    sync_skills: Option<bool>,
    /// Give Jiuwen the skills that only DSH has.
    sync_skill_install: Option<bool>,
    /// Pass on the tools of DSH's MCP servers.
    sync_mcp: Option<bool>,
    /// Let DSH's model picker choose among the gateway's models.
    sync_model: Option<bool>,
    /// Jiuwen works in the DSH session's directory.
    sync_work_dir: Option<bool>,
    /// DSH's plan mode puts Jiuwen in plan mode.
    sync_plan_mode: Option<bool>,
    /// DSH follows when Jiuwen enters or leaves plan mode.
    plan_bridge: Option<bool>,
    /// The Jiuwen session takes the DSH session's title.
    sync_title: Option<bool>,
    /// A fork in DSH forks the Jiuwen session.
    sync_fork: Option<bool>,
    /// Archiving or restoring a session in DSH does the same in Jiuwen.
    sync_delete: Option<bool>,
    /// Pass on DSH's goal tools, and clear the gateway's goal while DSH has one.
    sync_goal: Option<bool>,
    /// Stop cancels the gateway's turn. This one does not follow `hostSync`.
    #[schemars(extend("default" = true))]
    sync_pause: Option<bool>,
    /// Hold Jiuwen's own tools to the session's permission preset. Without it they run unasked.
    sync_permissions: Option<bool>,
    /// Pass on DSH's schedule tools.
    sync_schedule: Option<bool>,
}

#[derive(Clone, Copy)]
pub enum Synced {
    Anything,
    Skills,
    SkillInstall,
    Mcp,
    Model,
    WorkDir,
    PlanMode,
    PlanBack,
    Title,
    Fork,
    Archive,
    Goal,
    Stop,
    Permissions,
    Schedule,
}

impl SyncSettings {
    pub fn has(&self, item: Synced) -> bool {
        let own = match item {
            Synced::Anything => None,
            Synced::Skills => self.sync_skills,
            Synced::SkillInstall => self.sync_skill_install,
            Synced::Mcp => self.sync_mcp,
            Synced::Model => self.sync_model,
            Synced::WorkDir => self.sync_work_dir,
            Synced::PlanMode => self.sync_plan_mode,
            Synced::PlanBack => self.plan_bridge,
            Synced::Title => self.sync_title.or(self.session_sync),
            Synced::Fork => self.sync_fork.or(self.session_sync),
            Synced::Archive => self.sync_delete.or(self.session_sync),
            Synced::Goal => self.sync_goal,
            Synced::Stop => self.sync_pause.or(Some(true)),
            Synced::Permissions => self.sync_permissions,
            Synced::Schedule => self.sync_schedule,
        };
        own.or(self.host_sync).unwrap_or(true)
    }
}
