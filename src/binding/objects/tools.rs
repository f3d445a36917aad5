//! The definitions and the results of our own tools.

use napi_derive::napi;
use serde_json::Value;

use super::{pages::Image, summary::Summary, translations::Translations};
use crate::{
    diagnostic::FrontEnd,
    locale::{Locale, Phrase, phrase},
    tools,
};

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
    pub reason: Translations,
    /// The same in the person's language, with the labels of its two answers, for a dialog that has
    /// none of its own.
    pub question: String,
    pub allow_label: String,
    pub refuse_label: String,
}

/// The question whether a call may reach a private host, with the labels of its answers.
#[napi(object, object_from_js = false)]
pub struct HostQuestion {
    /// The entry of `fetch.allowHosts` that admits the host.
    pub entry: String,
    pub header: String,
    pub question: String,
    pub session_label: String,
    pub always_label: String,
    pub always_hint: String,
    pub refuse_label: String,
}

impl ApprovalRequest {
    pub fn new(reason: Phrase, locale: Locale) -> Self {
        Self {
            question: locale.say(&reason),
            reason: reason.into(),
            allow_label: locale.say(&phrase!("dialogs.allowOnce")),
            refuse_label: locale.say(&phrase!("dialogs.reject")),
        }
    }
}

impl HostQuestion {
    pub fn new(host: tools::PrivateHost, locale: Locale) -> Self {
        Self {
            entry: host.rule.into(),
            header: locale.say(&phrase!("dialogs.privateHostHeader")),
            question: locale.say(&host.question),
            session_label: locale.say(&phrase!("dialogs.allowForSession")),
            always_label: locale.say(&phrase!("dialogs.allowAlways")),
            always_hint: locale.say(&phrase!("dialogs.allowAlwaysHint")),
            refuse_label: locale.say(&phrase!("dialogs.refuse")),
        }
    }
}

impl From<&dyn tools::Tool> for ToolDefinition {
    fn from(tool: &dyn tools::Tool) -> Self {
        Self {
            name: tool.name().into(),
            description: tool.description(FrontEnd::Tools),
            parameters: tool.parameters(FrontEnd::Tools),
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
