//! One message of a DSH session.

use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use super::{
    markdown,
    notice::{self, NoticeKind},
};

/// The limit on a tool call's arguments in the history that is sent to Jiuwen.
const MAX_ARGUMENT_CHARS: usize = 500;

pub const PROVIDER: &str = "jiuwen";

/// The start of the id of a message that `/jiuwen supplement` made.
const SUPPLEMENT: &str = "jiuwen-supplement-";

/// The kinds of message that describe DSH's own runtime, and so mean nothing to another agent.
const AMBIENT_KINDS: [&str; 13] = [
    "system-prompt",
    "agent-instructions",
    "runtime-context",
    "time-context",
    "tmux-context",
    "skill-catalog",
    "tool-registry",
    "plan-mode",
    "ptc-mode",
    "user-approval",
    "model-selection",
    "working-directory",
    "repeat-tool-reminder",
];

#[derive(Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    pub id: Option<String>,
    pub role: Option<String>,
    pub source: Value,
    pub content: Value,
    pub tool_call_id: Option<String>,
    pub is_error: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Author {
    /// A person, or a parent agent that sets a task.
    User,
    Jiuwen,
    OtherModel,
    Tool,
    /// DSH itself, when it asks for work on behalf of a goal round, a schedule or a finished
    /// subagent.
    Automation,
    /// The summary that replaced older messages.
    Checkpoint,
    /// A system message, or a notice about DSH's runtime.
    Ambient,
}

impl Message {
    pub fn from_user(text: &str) -> Self {
        Self {
            content: text.into(),
            ..Self::default()
        }
    }

    pub fn new_supplement_id() -> String {
        format!("{SUPPLEMENT}{}", Uuid::new_v4())
    }

    /// Whether the message steers the running turn, whatever `onBusyMessage` says.
    pub fn is_supplement(&self) -> bool {
        self.id
            .as_ref()
            .is_some_and(|id| id.starts_with(SUPPLEMENT))
    }

    pub fn is_system(&self) -> bool {
        self.role.as_deref() == Some("system")
    }

    pub fn kind(&self) -> Option<&str> {
        self.source["kind"].as_str()
    }

    /// Returns the author. The message's source decides, because DSH's own notices also have the
    /// role `user`.
    pub fn author(&self) -> Author {
        match (self.role.as_deref(), self.kind()) {
            (Some("system" | "developer"), _) => Author::Ambient,
            (Some("assistant"), _) if self.source["provider"] == PROVIDER => Author::Jiuwen,
            (Some("assistant"), _) => Author::OtherModel,
            (Some("tool"), _) => Author::Tool,
            (_, None | Some("user")) => Author::User,
            (_, Some("compact-checkpoint")) => Author::Checkpoint,
            (_, Some(kind)) if AMBIENT_KINDS.contains(&kind) => Author::Ambient,
            _ => Author::Automation,
        }
    }

    fn blocks(&self) -> impl Iterator<Item = &Value> {
        self.content.as_array().into_iter().flatten()
    }

    pub fn images(&self) -> impl Iterator<Item = &Value> {
        self.blocks()
            .filter(|block| block["type"] == "image")
            .map(|block| &block["attachment"])
    }

    pub fn is_only_text(&self) -> bool {
        self.blocks().all(|block| block["type"] == "text")
    }

    pub fn asks_for_work(&self) -> bool {
        matches!(self.author(), Author::User | Author::Automation)
    }

    pub fn is_among(&self, ids: &[String]) -> bool {
        self.id.as_ref().is_some_and(|id| ids.contains(id))
    }

    /// Returns the message's reasoning. In a reply from Jiuwen, that includes the calls and results
    /// of Jiuwen's own tools.
    pub fn reasoning(&self) -> String {
        let blocks = self.blocks().filter(|block| block["type"] == "reasoning");
        blocks.filter_map(|block| self.own_words(block)).collect()
    }

    /// Returns how a reply of Jiuwen's was cut off, if one of our notices in it says that it was.
    pub fn cut(&self) -> Option<NoticeKind> {
        let blocks = self.blocks().filter(|_| self.author() == Author::Jiuwen);
        blocks
            .filter_map(|block| block["text"].as_str())
            .find_map(notice::cut_in)
    }

    fn own_words(&self, block: &Value) -> Option<String> {
        let text = block["text"].as_str()?;
        if self.author() != Author::Jiuwen {
            return Some(text.into());
        }
        Some(notice::without_notices(text)).filter(|words| !words.is_empty())
    }

    /// Returns the message's text, without its reasoning and without our notices.
    pub fn text(&self) -> String {
        if let Some(text) = self.content.as_str() {
            return text.into();
        }
        let describe = |block: &Value| match block["type"].as_str()? {
            "text" => self.own_words(block),
            "image" => Some(format!(
                "[image: {}]",
                block["attachment"]["name"].as_str().unwrap_or("unnamed")
            )),
            "tool-call" => {
                let arguments = block["arguments"].as_str().unwrap_or("");
                let arguments = markdown::abridge(arguments, MAX_ARGUMENT_CHARS);
                Some(format!("[called {} {arguments}]", block["name"].as_str()?))
            }
            _ => None,
        };
        self.blocks()
            .filter_map(describe)
            .collect::<Vec<_>>()
            .join("\n")
    }
}
