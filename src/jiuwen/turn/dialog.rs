//! Translates the gateway's questions, permission requests and plan reviews into DSH's dialogs, and
//! the outcomes into answers. This module does no I/O.

use serde_json::{Value, json};

use crate::jiuwen::{
    dsh::{
        HostRequest,
        host_request::{GivenAnswer, GivenAnswers},
        markdown,
    },
    gateway::wire::{
        message::{ChatMessage, PromptAnswer},
        payloads::{Prompt, PromptKind, Question, QuestionOption},
    },
    sync::permissions::catalog::{self, ToolKind},
    tolerant::decode,
};

const APPROVE: &str = "Approve";
const KEEP_PLANNING: &str = "Keep planning";
const MAX_SHOWN_CHARS: usize = 4000;
const MAX_TOOL_NAME_BYTES: usize = 80;

pub struct Dialog(pub Prompt);

/// The answer to send to the gateway, and a summary of it for the person.
pub struct Decision {
    pub message: ChatMessage,
    pub summary: String,
    /// Whether the tool that asked may now run.
    pub is_consent: bool,
}

/// The step of the activity that announces a dialog.
pub struct Announcement {
    pub title: String,
    pub text: String,
}

impl Dialog {
    pub fn is_permission(&self) -> bool {
        self.0.kind() == PromptKind::Permission
    }

    /// Returns the name of the tool that asks. The gateway gives it only inside the prompt's
    /// localized text.
    pub fn tool(&self) -> &str {
        let advice = self
            .first_question()
            .split_once('>')
            .map(|(_, advice)| advice);
        let quoted = advice.and_then(|advice| advice.split("``").nth(1));
        let name = quoted.unwrap_or(self.first_word());
        if (1..=MAX_TOOL_NAME_BYTES).contains(&name.len()) {
            name
        } else {
            "a tool"
        }
    }

    /// Returns the first word of the prompt. The gateway writes that word itself, whereas later
    /// text can come from the model's arguments.
    pub fn first_word(&self) -> &str {
        let ends_word = |c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c);
        self.first_question().split(ends_word).next().unwrap_or("")
    }

    /// Checks whether the prompt is for a tool that changes nothing, such as one that reads a file
    /// outside the project. A prompt with a command never is: a shell's prompt may name no tool,
    /// and the command could then pose as a tool's name.
    pub fn only_reads(&self) -> bool {
        let has_command = ["command", "cmd"]
            .iter()
            .any(|key| self.tool_arguments().get(key).is_some());
        !has_command && catalog::kind_of(self.tool()) == ToolKind::Harmless
    }

    pub fn announcement(&self) -> Announcement {
        match self.0.kind() {
            PromptKind::Permission => Announcement {
                title: format!("**Permission** for {}", markdown::code(self.tool())),
                text: markdown::pretty(self.tool_arguments()),
            },
            PromptKind::Plan => Announcement {
                title: "**Plan** for review".into(),
                text: self.plan().into(),
            },
            PromptKind::Questions => {
                let lines: Vec<_> = self
                    .0
                    .questions
                    .iter()
                    .map(|asked| &*asked.question)
                    .collect();
                Announcement {
                    title: "**Question**".into(),
                    text: lines.join("\n"),
                }
            }
        }
    }

    /// Builds the request that makes DSH show the dialog.
    pub fn request(&self) -> HostRequest {
        match self.0.kind() {
            PromptKind::Permission => self.approval_request(),
            PromptKind::Plan => {
                let review = json!({
                    "id": "0",
                    "header": "Plan review",
                    "question": "Approve this plan and leave plan mode?",
                    "detail": self.plan(),
                    "options": [{ "label": APPROVE }, { "label": KEEP_PLANNING }],
                    "intent": { "kind": "plan-review", "approve": APPROVE },
                });
                HostRequest::Ask {
                    questions: vec![review],
                }
            }
            PromptKind::Questions => {
                let numbered = self.0.questions.iter().enumerate();
                HostRequest::Ask {
                    questions: numbered.map(question_for_host).collect(),
                }
            }
        }
    }

    /// Turns the outcome of DSH's dialog into a decision. Returns `None` if the outcome holds no
    /// answer.
    pub fn decide(&self, outcome: &Value) -> Option<Decision> {
        let given = || decode::<GivenAnswers>(outcome).answers;
        match self.0.kind() {
            PromptKind::Permission if outcome == "allowed-once" => {
                Some(self.allow("Allowed once."))
            }
            PromptKind::Permission if outcome == "rejected" => {
                Some(self.refuse("The user refused this."))
            }
            PromptKind::Permission => None,
            PromptKind::Plan => Some(self.review_plan(answer_at(&given()?, 0)?)),
            PromptKind::Questions => Some(self.answer_questions(&given()?)),
        }
    }

    pub fn allow(&self, summary: &str) -> Decision {
        let answer = PromptAnswer {
            selected_options: vec![self.0.consent().into()],
            ..PromptAnswer::default()
        };
        Decision {
            message: ChatMessage::answering(&self.0, vec![answer]),
            summary: summary.into(),
            is_consent: true,
        }
    }

    /// Refuses the prompt. The model reads `reason` as the tool's result.
    pub fn refuse(&self, reason: &str) -> Decision {
        let refusal = PromptAnswer {
            custom_input: Some(reason.into()),
            ..PromptAnswer::default()
        };
        let answers = if self.0.kind() == PromptKind::Questions {
            let unanswered = |asked: &Question| PromptAnswer {
                question: Some(asked.question.clone()),
                ..refusal.clone()
            };
            self.0.questions.iter().map(unanswered).collect()
        } else {
            vec![PromptAnswer {
                selected_options: vec!["reject".into()],
                ..refusal
            }]
        };
        Decision {
            message: ChatMessage::answering(&self.0, answers),
            summary: format!("Refused: {}", markdown::code(reason)),
            is_consent: false,
        }
    }

    fn approval_request(&self) -> HostRequest {
        let tool = self.tool();
        let shown = if self.tool_arguments().is_null() {
            let without_advice = self.first_question().split("\n>").next().unwrap_or("");
            markdown::abridge(without_advice.trim(), MAX_SHOWN_CHARS)
        } else {
            format!("{:#}", abridged(self.tool_arguments()))
        };
        let (caution_en, caution_zh) = if catalog::kind_of(tool).starts_unchecked_work() {
            (
                "\nThe work that this starts can run commands and change files anywhere, without \
                 asking you again.",
                "\n由此启动的任务可以运行命令、修改任意位置的文件，且不会再次询问。",
            )
        } else {
            ("", "")
        };
        HostRequest::Approve {
            tool_name: tool.into(),
            reason_en: format!("Jiuwen wants to run {tool}:\n{shown}{caution_en}"),
            reason_zh: format!("Jiuwen 请求运行 {tool}：\n{shown}{caution_zh}"),
        }
    }

    fn review_plan(&self, given: &GivenAnswer) -> Decision {
        match given.custom.trim() {
            "" if given.selected == [APPROVE] => self.allow("The plan was approved."),
            "" => self.refuse("The user wants to keep planning."),
            feedback => self.refuse(feedback),
        }
    }

    fn answer_questions(&self, given: &[GivenAnswer]) -> Decision {
        let answer = |(index, asked): (usize, &Question)| {
            let GivenAnswer {
                selected, custom, ..
            } = answer_at(given, index).cloned().unwrap_or_default();
            let custom = match custom.trim() {
                "" if selected.is_empty() => "(no answer)".into(),
                "" => String::new(),
                _ => custom,
            };
            PromptAnswer {
                question: Some(asked.question.clone()),
                selected_options: selected,
                custom_input: Some(custom),
                card_id: None,
            }
        };
        let answers = self.0.questions.iter().enumerate().map(answer).collect();
        Decision {
            message: ChatMessage::answering(&self.0, answers),
            summary: "Answered.".into(),
            is_consent: false,
        }
    }

    fn first_question(&self) -> &str {
        self.0.questions.first().map_or("", |first| &first.question)
    }

    fn tool_arguments(&self) -> &Value {
        self.0
            .questions
            .first()
            .map_or(&Value::Null, |first| &first.tool_payload)
    }

    fn plan(&self) -> &str {
        self.0.plan_content.as_deref().unwrap_or("")
    }
}

fn answer_at(given: &[GivenAnswer], index: usize) -> Option<&GivenAnswer> {
    given.iter().find(|answer| answer.id.parse() == Ok(index))
}

fn question_for_host((index, asked): (usize, &Question)) -> Value {
    // The gateway appends an option "Other", but DSH's dialog has its own text field for that.
    let options = asked
        .options
        .iter()
        .filter(|option| option.label != "Other");
    let option_for_host = |option: &QuestionOption| match option.description.as_str() {
        "" => json!({ "label": option.label }),
        description => json!({ "label": option.label, "description": description }),
    };
    json!({
        "id": index.to_string(),
        "question": asked.question,
        "header": asked.header.as_deref().unwrap_or("Question"),
        "options": options.map(option_for_host).collect::<Vec<_>>(),
        "multiSelect": asked.multi_select,
    })
}

/// Shortens each argument separately, so that a long argument cannot hide the ones after it.
fn abridged(arguments: &Value) -> Value {
    match arguments.as_object() {
        Some(fields) => fields
            .iter()
            .map(|(name, value)| (name.clone(), shortened(value)))
            .collect(),
        None => shortened(arguments),
    }
}

fn shortened(value: &Value) -> Value {
    value.as_str().map_or_else(
        || value.clone(),
        |whole| markdown::abridge(whole, MAX_SHOWN_CHARS).into(),
    )
}
