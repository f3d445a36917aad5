//! JiuwenSwarm as a model provider.

pub mod commands;
mod driver;
mod gateway;
mod local;
mod messages;
mod prompt;
mod reply;
mod sessions;
mod turn;
mod wire;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use self::{driver::Driver, messages::Message, prompt::Known, reply::Reply, sessions::Stored};
pub use self::{messages::ChatRequest, reply::Chunk, sessions::Sessions};
use crate::{
    call::Call,
    config::{JiuwenSettings, Model},
    error::{GatewayFault, Result},
    input,
};

/// Unbounded, so that a slow reader never stops the socket from answering pings. It holds no more than the reply.
pub struct Output(pub mpsc::UnboundedSender<Result<Chunk>>);

impl Output {
    fn send(&self, reply: &mut Reply) {
        for chunk in reply.take() {
            // A reader that has gone has also stopped the turn.
            let _ = self.0.send(Ok(chunk));
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ChatArguments {
    session_id: Option<String>,
    text: String,
    model: Option<String>,
}

impl ChatRequest {
    /// From the arguments of the public `chat()`.
    pub fn from_arguments(arguments: &Value) -> Result<Self> {
        let ChatArguments { session_id, text, model } = input::arguments(arguments)?;
        // Unlike other arguments, a message keeps its spaces.
        let message = Message::from_user(arguments["text"].as_str().unwrap_or(&text));
        Ok(Self { session_id, model, messages: vec![message], ..Self::default() })
    }
}

/// The catalog in DSH's shape. It needs no gateway.
pub fn models(settings: &JiuwenSettings) -> Vec<Value> {
    let describe = |model: &Model| {
        let name = model.name.as_deref().unwrap_or(match model.id.as_str() {
            "jiuwen-default" => "Jiuwen",
            "jiuwen-swarm" => "Jiuwen Swarm",
            id => id,
        });
        json!({
            "provider": messages::PROVIDER,
            "id": model.id,
            "name": name,
            "context": { "contextWindow": model.context_window.filter(|size| *size > 0).unwrap_or(128_000) },
            "defaultMaxTokens": model.max_tokens.filter(|size| *size > 0).unwrap_or(8192),
            "inputModalities": ["text"],
        })
    };
    settings.catalog().iter().map(describe).collect()
}

pub async fn chat(
    call: &Call,
    sessions: &Sessions,
    mut request: ChatRequest,
    output: &Output,
    stop: &CancellationToken,
) -> Result<()> {
    let answer = match request.purpose.as_deref() {
        Some("session-title") => local::title(&request.messages),
        Some("compaction") => match sessions.load(request.session_id.as_deref().unwrap_or("")).await? {
            Stored::Mapping(mapping) => local::summary(&request.messages, Known::Through(mapping.delivered.as_deref())),
            _ => local::summary(&request.messages, Known::Nothing),
        },
        _ => {
            request.detach_side_call();
            let model = &choose_model(&call.settings.jiuwen, request.model.as_deref())?;
            return Driver { call, sessions, request: &request, model, output, stop }.run().await;
        }
    };
    let mut reply = Reply::default();
    reply.text(&answer);
    reply.finish();
    output.send(&mut reply);
    Ok(())
}

fn choose_model(settings: &JiuwenSettings, asked: Option<&str>) -> Result<Model> {
    let catalog = settings.catalog();
    catalog.iter().find(|model| asked.is_none_or(|id| model.id.eq_ignore_ascii_case(id))).cloned().ok_or_else(|| {
        let ids: Vec<_> = catalog.iter().map(|model| model.id.as_str()).collect();
        GatewayFault::UnknownModel
            .error(format!("That model is not in jiuwen.models. Choose one of: {}.", ids.join(", ")))
    })
}
