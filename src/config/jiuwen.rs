//! The `jiuwen` section, and the model catalog in it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Endpoint, HOUR_MS, Secret};

const SWARM_MODEL: &str = "jiuwen-swarm";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct JiuwenSettings {
    /// The gateway's WebSocket. With no path, `/ws` is added.
    #[serde(rename = "gatewayURL")]
    pub gateway_url: Endpoint,
    /// Who the gateway is told is talking.
    pub user_id: String,
    /// Handshake token, sent as `Authorization: Bearer`.
    pub auth_token: Secret,
    /// Handshake token for the query `access_token`. Falls back to `authToken`.
    pub access_token: Secret,
    /// The handshake's `Cookie` header.
    pub cookie: Secret,
    /// The handshake's whole `Authorization` header. Beats `authToken`.
    pub authorization: Secret,
    /// The handshake's `X-Token` header.
    pub x_token: Secret,
    /// The models that DSH lists.
    pub models: Vec<Model>,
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
}

impl Default for JiuwenSettings {
    fn default() -> Self {
        Self {
            gateway_url: Endpoint::known("ws://127.0.0.1:19000/ws"),
            user_id: "dsh-adapter".into(),
            auth_token: Secret::default(),
            access_token: Secret::default(),
            cookie: Secret::default(),
            authorization: Secret::default(),
            x_token: Secret::default(),
            models: vec![Model::named("jiuwen-default"), Model::named(SWARM_MODEL)],
            default_model: String::new(),
            work_mode: "agent".into(),
            chat_mode: String::new(),
            project_dir: String::new(),
            request_timeout_ms: 180_000,
        }
    }
}

impl JiuwenSettings {
    /// Never empty, since DSH can select only what is listed. The default model comes first.
    pub fn catalog(&self) -> Vec<Model> {
        let mut models = if self.models.is_empty() { Self::default().models } else { self.models.clone() };
        models.sort_by_key(|model| !model.id.eq_ignore_ascii_case(&self.default_model));
        let mut seen = std::collections::HashSet::new();
        models.retain(|model| seen.insert(model.id.clone()));
        models
    }

    /// The gateway mode in which a model's turns run.
    pub fn mode_of(&self, model: &Model) -> String {
        let team = if model.id == SWARM_MODEL { "team.work.normal" } else { "" };
        let choices = [model.chat_mode.as_deref().unwrap_or(""), team, &self.chat_mode, &self.work_mode];
        choices.into_iter().find(|mode| !mode.is_empty()).unwrap_or("agent").to_lowercase()
    }
}

#[derive(Default, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("shorthand" = "id", "expected" = "a model id, or a block with an id"))]
#[expect(clippy::struct_field_names, reason = "the replaced adapter's key names")]
pub struct Model {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The gateway's own name for the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chat_mode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_template_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_group_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_window: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u64>,
}

impl Model {
    fn named(id: &str) -> Self {
        Self { id: id.into(), ..Self::default() }
    }
}
