//! Our tools, and their results.

use napi_derive::napi;
use serde_json::Value;

use super::{pages::Image, summary::Summary};
use crate::tools;

#[napi(object, object_from_js = false)]
pub struct ToolDefinition {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

#[napi(object, object_from_js = false)]
pub struct ToolResult {
    /// For the model.
    pub text: String,
    /// For the tool's row in the chat.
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
