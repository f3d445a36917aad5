//! The definitions and the results of our own tools.

use napi_derive::napi;
use serde_json::Value;

use super::{pages::Image, summary::Summary};
use crate::tools;

#[napi(object, object_from_js = false)]
pub struct ToolDefinition {
    pub name: String,
    pub description: String,
    /// The JSON Schema of the tool's arguments.
    pub parameters: Value,
}

#[napi(object, object_from_js = false)]
pub struct ToolResult {
    /// The text that the model gets.
    pub text: String,
    /// The summary for the tool's row in the chat.
    pub summary: Summary,
    pub image: Option<Image>,
}

impl From<&dyn tools::Tool> for ToolDefinition {
    fn from(tool: &dyn tools::Tool) -> Self {
        Self {
            name: tool.name().into(),
            description: tool.description().into(),
            parameters: tool.parameters(),
        }
    }
}

impl From<tools::ToolReply> for ToolResult {
    fn from(reply: tools::ToolReply) -> Self {
        Self {
            text: reply.text,
            summary: reply.summary.into(),
            image: reply.image.map(Image::from),
        }
    }
}
