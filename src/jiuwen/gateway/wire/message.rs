//! The parameters of `chat.send`.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::payloads::Prompt;

const WORD_JOINER: char = '\u{2060}';

/// The session that a message is for, and the options with which it is to run.
#[derive(Default, Serialize)]
pub struct ChatTarget {
    pub session_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project_dir: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_template_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_group_name: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supports_user_interaction: Option<bool>,
}

#[derive(Default, Clone, Serialize)]
pub struct ChatMessage {
    pub content: String,
    /// The MCP servers that the session has from now on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mcp: Option<Vec<String>>,
    #[serde(flatten)]
    uploads: Uploads,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attachments: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan_entry_source: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input_mode: Option<&'static str>,
    #[serde(flatten)]
    answers: Option<PromptReply>,
}

/// The gateway's references to a message's uploads, exactly as it returned them.
#[derive(Default, Clone, Serialize)]
pub struct Uploads {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub media_items: Vec<Value>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, Vec<Value>>,
}

#[derive(Clone, Serialize)]
struct PromptReply {
    request_id: String,
    source: String,
    answers: Vec<PromptAnswer>,
}

#[derive(Default, Clone, Serialize)]
pub struct PromptAnswer {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    pub selected_options: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub custom_input: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card_id: Option<Value>,
}

impl ChatMessage {
    /// Builds a message whose text this plugin wrote.
    pub fn plain(content: &str) -> Self {
        Self {
            content: content.into(),
            ..Self::default()
        }
    }

    pub fn from_user(content: String, uploads: Uploads) -> Self {
        // With a list of attachments, even a useless one, the gateway leaves `@path` in the text
        // alone.
        let attachments = vec![json!({})];
        Self {
            content,
            uploads,
            attachments,
            ..Self::default()
        }
    }

    /// Builds a message for a running turn. The gateway takes no attachments with it, so a word
    /// joiner before each `@path` keeps the file from being inlined.
    pub fn steering(text: &str) -> Self {
        let mut content = String::new();
        for character in text.chars() {
            let starts_word = content.chars().next_back().is_none_or(char::is_whitespace);
            if character == '@' && starts_word {
                content.push(WORD_JOINER);
            }
            content.push(character);
        }
        Self {
            content,
            input_mode: Some("steer"),
            ..Self::default()
        }
    }

    pub fn answering(prompt: &Prompt, mut answers: Vec<PromptAnswer>) -> Self {
        for (answer, question) in answers.iter_mut().zip(&prompt.questions) {
            answer.card_id.clone_from(&question.card_id);
        }
        let answers = PromptReply {
            request_id: prompt.request_id.clone(),
            source: prompt.source.clone(),
            answers,
        };
        Self {
            answers: Some(answers),
            ..Self::default()
        }
    }

    /// Marks the entry into plan mode as deliberate. Without the mark, the gateway does not enter
    /// plan mode again after a plan.
    pub fn enter_plan_mode(&mut self) {
        self.plan_entry_source = Some("plan_toggle");
    }

    pub fn is_answer(&self) -> bool {
        self.answers.is_some()
    }
}
