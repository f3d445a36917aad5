//! The `jiuwen` settings that keep Jiuwen in sync with DSH.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SyncSettings {
    /// Keep Jiuwen in sync with DSH. This is the default for each switch below.
    #[schemars(extend("default" = true))]
    host_sync: Option<bool>,
    /// The default for `syncTitle`, `syncFork` and `syncDelete`.
    session_sync: Option<bool>,
    /// Turn off a gateway skill if DSH hides a skill of the same name from the model.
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

/// A kind of state that can be synced. `Anything` stands for the master switch, `hostSync`.
#[derive(Clone, Copy)]
pub enum SyncFeature {
    Anything,
    Skills,
    SkillInstall,
    Mcp,
    ModelEntry,
    WorkDir,
    PlanMode,
    PlanBridge,
    Title,
    Fork,
    Archive,
    Goal,
    Stop,
    Permissions,
    Schedule,
}

impl SyncSettings {
    /// Checks whether a feature is on. A switch that is not set follows its parent switch.
    pub fn has(&self, item: SyncFeature) -> bool {
        let own = match item {
            SyncFeature::Anything => None,
            SyncFeature::Skills => self.sync_skills,
            SyncFeature::SkillInstall => self.sync_skill_install,
            SyncFeature::Mcp => self.sync_mcp,
            SyncFeature::ModelEntry => self.sync_model,
            SyncFeature::WorkDir => self.sync_work_dir,
            SyncFeature::PlanMode => self.sync_plan_mode,
            SyncFeature::PlanBridge => self.plan_bridge,
            SyncFeature::Title => self.sync_title.or(self.session_sync),
            SyncFeature::Fork => self.sync_fork.or(self.session_sync),
            SyncFeature::Archive => self.sync_delete.or(self.session_sync),
            SyncFeature::Goal => self.sync_goal,
            SyncFeature::Stop => self.sync_pause.or(Some(true)),
            SyncFeature::Permissions => self.sync_permissions,
            SyncFeature::Schedule => self.sync_schedule,
        };
        own.or(self.host_sync).unwrap_or(true)
    }
}
