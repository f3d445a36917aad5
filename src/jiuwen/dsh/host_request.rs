//! The requests that a turn can make of DSH, and the types of their answers.

use serde_json::Value;

use crate::{jiuwen::tolerant::tolerant_structs, locale::Phrase};

#[derive(Debug, Clone, PartialEq)]
pub enum HostRequest {
    /// Shows DSH's approval dialog.
    Approve {
        tool_name: String,
        reason: Phrase,
    },
    /// Shows questions, which are given in DSH's own format. The answer is [`GivenAnswers`].
    Ask {
        questions: Vec<Value>,
    },
    /// Closes the dialog of an earlier request.
    Withdraw {
        id: u32,
    },
    /// Gets the sections of the system prompt, as a list of [`PromptSection`].
    Sections,
    /// Gets DSH's skills, as a list of [`ListedSkill`].
    Skills,
    /// Gets one skill, as a [`SkillText`].
    Skill {
        name: String,
    },
    /// Gets the data of an image, in base64.
    Image {
        attachment: Value,
    },
    /// Gets the files of a message, as a list of [`Attachment`] with their paths.
    Files {
        message_id: Option<String>,
    },
    /// Makes DSH deliver these waiting messages in one step.
    Gather {
        ids: Vec<String>,
    },
    Title,
    /// Switches plan mode, once DSH's turn has ended.
    Plan {
        is_active: bool,
    },
    /// Passes a gateway event on to other plugins, under each of these names.
    Emit {
        names: Vec<&'static str>,
        session_id: Option<String>,
        event: String,
        payload: Value,
    },
}

tolerant_structs! {
    pub struct GivenAnswers {
        pub answers: Option<Vec<GivenAnswer>>,
    }

    pub struct GivenAnswer {
        pub id: String,
        pub selected: Vec<String>,
        pub custom: String,
    }

    /// A named part of DSH's system prompt.
    pub struct PromptSection {
        pub name: String,
        pub text: String,
    }

    pub struct ListedSkill {
        pub name: Option<String>,
        pub invocation: SkillInvocation,
    }

    #[serde(rename_all = "camelCase")]
    pub struct SkillInvocation {
        pub model_invocable: Option<bool>,
    }

    pub struct SkillText {
        pub description: String,
        pub content: String,
        pub path: Option<String>,
    }

    /// The metadata of an attached image or file.
    #[serde(rename_all = "camelCase")]
    pub struct Attachment {
        pub name: Option<String>,
        pub media_type: Option<String>,
        pub bytes: u64,
        pub path: String,
    }
}

impl ListedSkill {
    /// Checks whether DSH hides the skill from the model.
    pub fn is_withheld(&self) -> bool {
        self.invocation.model_invocable == Some(false)
    }
}
