//! The `jiuwen` section of the settings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    choice::{ModelChoice, ModelEntry, SWARM_MODEL, SessionOverride},
    passthrough::PassthroughSettings,
    sync::SyncSettings,
    values::{Endpoint, HOUR_MS, Pattern, Secret},
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[expect(clippy::struct_excessive_bools, reason = "each is a switch of its own")]
pub struct JiuwenSettings {
    /// The gateway's WebSocket. With no path, `/ws` is added.
    #[serde(rename = "gatewayURL")]
    pub gateway_url: Endpoint,
    /// The user id that is sent to the gateway.
    pub user_id: String,
    /// Handshake token, sent as `Authorization: Bearer`.
    pub auth_token: Secret,
    /// Handshake token for the query `access_token`. Falls back to `authToken`.
    pub access_token: Secret,
    /// The handshake's `Cookie` header.
    pub cookie: Secret,
    /// The handshake's whole `Authorization` header. It overrides `authToken`.
    pub authorization: Secret,
    /// The handshake's `X-Token` header.
    pub x_token: Secret,
    /// The models that DSH lists.
    pub models: Vec<ModelEntry>,
    /// The model listed first, and used when a call names none.
    pub default_model: String,
    /// The gateway mode, where `chatMode` is empty.
    pub work_mode: String,
    /// The gateway mode of a model that sets none, such as `agent.code.normal`.
    pub chat_mode: String,
    /// Where Jiuwen's tools work. Empty means the DSH session's directory.
    pub project_dir: String,
    /// How long the gateway may be silent in a turn while none of its tools runs.
    #[schemars(range(min = 1, max = 24 * HOUR_MS), extend("env" = "JIUWEN_TIMEOUT_MS"))]
    pub request_timeout_ms: u64,
    /// Send a model id that is not in `models` to the gateway, as the name of one of its own.
    #[schemars(extend("env" = "JIUWEN_FORWARD_MODEL"))]
    pub forward_model_name: bool,
    /// Also list the gateway's own models.
    pub model_discovery: bool,
    /// The prefix of the ids of the gateway's models.
    pub discovery_prefix: String,
    /// The gateway's expert template.
    #[schemars(extend("env" = "JIUWEN_AGENT_TEMPLATE"))]
    pub agent_template_name: String,
    /// The gateway's expert group.
    #[schemars(extend("env" = "JIUWEN_AGENT_GROUP"))]
    pub agent_group_name: String,
    /// Gateway skills to suggest in every turn.
    pub skills: Vec<String>,
    /// `modelName`, `chatMode` or `agentTemplateName` for some sessions. The first that matches
    /// applies.
    pub session_overrides: Vec<SessionOverride>,
    /// A person's message ends the running turn (`interrupt`), waits (`queue`), or joins it
    /// (`steer`).
    pub on_busy_message: OnBusy,
    /// Reconnect to a running turn when the connection is lost.
    pub recover_on_drop: bool,
    /// How long to keep trying to reconnect.
    #[schemars(range(max = HOUR_MS))]
    pub recover_window_ms: u64,
    /// Show each step with its arguments and result, or on one line.
    pub trajectory_detail: TrajectoryDetail,
    /// Also emit `jiuwen/tool`, `jiuwen/plan`, `jiuwen/approval` and `jiuwen/swarm`.
    pub typed_events: bool,
    /// Whether Jiuwen gets its `ask_user` tool. `auto` means where someone can answer.
    pub supports_user_interaction: Interaction,
    /// How long a permission prompt waits for an answer before it is refused. 0 means no limit.
    #[schemars(range(max = 24 * HOUR_MS))]
    pub approval_timeout_ms: u64,
    /// How long a question or a plan review waits for an answer before it is refused. 0 means no
    /// limit.
    #[schemars(range(max = 24 * HOUR_MS))]
    pub question_timeout_ms: u64,
    /// What Jiuwen is told when nobody can answer.
    pub no_ui_answer: String,
    /// How much of DSH's system prompt Jiuwen gets.
    pub inject_system: Injection,
    /// Send a change as only the sections that differ, or as the full text.
    pub inject_system_update: InjectionUpdate,
    /// The most bytes of DSH's system prompt that Jiuwen is sent.
    #[schemars(range(min = 1, max = 1 << 20))]
    pub inject_system_max_bytes: usize,
    /// Send only these sections, by heading or by DSH's name, besides the opening.
    pub host_system_sections_allow: Vec<Pattern>,
    /// Never send these sections.
    pub host_system_sections_deny: Vec<Pattern>,
    /// Which sections make up the persona.
    pub host_profile: HostProfile,
    /// How Jiuwen gets DSH's skills that it lacks.
    pub host_skill_inject: SkillInjection,
    /// The most skills of DSH that Jiuwen is offered. The reply names any that are left out.
    #[schemars(range(max = 5000))]
    pub skill_sync_max: usize,
    /// The most characters of a skill's text that Jiuwen is sent.
    #[schemars(range(min = 1, max = 100_000))]
    pub skill_body_max_chars: usize,
    /// Mask keys and passwords in skills.
    pub redact_skill_output: bool,
    #[serde(flatten)]
    pub tools: PassthroughSettings,
    #[serde(flatten)]
    pub sync: SyncSettings,
}

impl Default for JiuwenSettings {
    fn default() -> Self {
        Self {
            gateway_url: Endpoint::from_static("ws://127.0.0.1:19000/ws"),
            user_id: "dsh-adapter".into(),
            auth_token: Secret::default(),
            access_token: Secret::default(),
            cookie: Secret::default(),
            authorization: Secret::default(),
            x_token: Secret::default(),
            models: vec![
                ModelEntry::named("jiuwen-default"),
                ModelEntry::named(SWARM_MODEL),
            ],
            default_model: String::new(),
            work_mode: "agent".into(),
            chat_mode: String::new(),
            project_dir: String::new(),
            request_timeout_ms: 180_000,
            forward_model_name: true,
            model_discovery: false,
            discovery_prefix: "jiuwen-model:".into(),
            agent_template_name: String::new(),
            agent_group_name: String::new(),
            skills: Vec::new(),
            session_overrides: Vec::new(),
            on_busy_message: OnBusy::Interrupt,
            recover_on_drop: true,
            recover_window_ms: 15_000,
            trajectory_detail: TrajectoryDetail::Full,
            typed_events: false,
            supports_user_interaction: Interaction::Auto,
            approval_timeout_ms: 0,
            question_timeout_ms: 600_000,
            no_ui_answer: "Nobody could be asked, or the user gave no answer.".into(),
            inject_system: Injection::Full,
            inject_system_update: InjectionUpdate::Diff,
            inject_system_max_bytes: 65_536,
            host_system_sections_allow: Vec::new(),
            host_system_sections_deny: Vec::new(),
            host_profile: HostProfile::default(),
            host_skill_inject: SkillInjection::Index,
            skill_sync_max: 500,
            skill_body_max_chars: 4000,
            redact_skill_output: true,
            tools: PassthroughSettings::default(),
            sync: SyncSettings::default(),
        }
    }
}

impl JiuwenSettings {
    /// Returns the models to list, with the default model first. The list is never empty, because
    /// DSH can select only a listed model.
    pub fn catalog(&self) -> Vec<ModelEntry> {
        let mut models = if self.models.is_empty() {
            Self::default().models
        } else {
            self.models.clone()
        };
        models.sort_by_key(|model| !model.id.eq_ignore_ascii_case(&self.default_model));
        let mut seen = std::collections::HashSet::new();
        models.retain(|model| seen.insert(model.id.clone()));
        models
    }

    /// Returns the model choice that a turn uses when nothing overrides it.
    pub fn choice(&self) -> ModelChoice {
        let filled = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        ModelChoice {
            model_name: None,
            chat_mode: filled(&self.chat_mode).or_else(|| filled(&self.work_mode)),
            agent_template_name: filled(&self.agent_template_name),
            agent_group_name: filled(&self.agent_group_name),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("expected" = "a block with personaSections, personaStop and personaAlways"))]
#[schemars(extend("expectedCode" = "hostProfile"))]
#[expect(
    clippy::struct_field_names,
    reason = "the replaced adapter's key names"
)]
pub struct HostProfile {
    pub persona_sections: Vec<Pattern>,
    pub persona_stop: Vec<Pattern>,
    pub persona_always: Vec<Pattern>,
}

impl Default for HostProfile {
    fn default() -> Self {
        let persona = Pattern::try_from("persona|identity|人设|角色".to_owned());
        Self {
            persona_sections: persona.into_iter().collect(),
            persona_stop: Vec::new(),
            persona_always: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnBusy {
    Interrupt,
    Queue,
    Steer,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TrajectoryDetail {
    Full,
    Summary,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Interaction {
    Auto,
    On,
    Off,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Injection {
    Full,
    Persona,
    Off,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum InjectionUpdate {
    Diff,
    Full,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SkillInjection {
    Index,
    Body,
    Off,
}
