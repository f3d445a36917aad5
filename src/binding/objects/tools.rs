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

/// A question that the person must answer before the tool may go on.
#[napi(object, object_from_js = false)]
pub struct ApprovalRequest {
    pub reason_en: String,
    pub reason_zh: String,
    /// The labels of the two answers, for a dialog that has none of its own.
    pub allow_label: &'static str,
    pub refuse_label: &'static str,
}

impl From<tools::ApprovalRequest> for ApprovalRequest {
    fn from(request: tools::ApprovalRequest) -> Self {
        Self {
            reason_en: request.reason_en,
            reason_zh: request.reason_zh,
            allow_label: request.allow_label,
            refuse_label: request.refuse_label,
        }
    }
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
