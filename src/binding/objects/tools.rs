//! Our tools, and their results.

use napi_derive::napi;
use serde_json::Value;

use super::pages::Image;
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

#[napi(object, object_from_js = false)]
pub struct Summary {
    pub links: Vec<Link>,
    pub source: String,
    pub status: Option<u16>,
    pub total_chars: Option<f64>,
}

#[napi(object, object_from_js = false)]
pub struct Link {
    pub url: String,
    pub title: String,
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

impl From<tools::Summary> for Summary {
    fn from(summary: tools::Summary) -> Self {
        let links = summary.links.into_iter();
        Self {
            links: links
                .map(|tools::Link { url, title }| Link { url, title })
                .collect(),
            source: summary.source.into(),
            status: summary.status,
            total_chars: summary.total_chars.map(|count| count as f64),
        }
    }
}
