//! Translates the gateway's questions, permission requests and plan reviews into DSH's dialogs, and
//! the outcomes into answers. This module does no I/O.

use serde_json::{Value, json};

use crate::{
    jiuwen::{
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
    },
    locale::{Locale, Phrase, phrase},
    text,
};

const MAX_SHOWN_CHARS: usize = 4000;
const MAX_TOOL_NAME_BYTES: usize = 80;

pub struct Dialog(pub Prompt);

/// The answer to send to the gateway, and a summary of it for the person.
pub struct Decision {
    pub message: ChatMessage,
    pub summary: Phrase,
    /// Whether the tool that asked may now run.
    pub is_consent: bool,
}

/// The step of the activity that announces a dialog.
pub struct Announcement {
    pub title: Phrase,
    pub text: String,
}

impl Dialog {
    pub fn is_permission(&self) -> bool {
        self.0.kind() == PromptKind::Permission
    }

    /// Returns the name of the tool that asks. The gateway gives it only inside the prompt's
    /// localized text, and the name is empty if that text has none.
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
            ""
        }
    }

    /// Checks whether the prompt begins with one of the model's arguments. A prompt to fetch a page
    /// begins with the URL, which could then pose as a tool's name.
    pub fn starts_with_argument(&self) -> bool {
        let arguments = self.tool_arguments().as_object().into_iter().flatten();
        let mut texts = arguments.filter_map(|(_, value)| value.as_str());
        texts.any(|text| text.trim().starts_with(self.first_word()))
    }

    /// Returns the first word of the prompt. Except in a prompt to fetch a page, the gateway writes
    /// that word itself, whereas later text can come from the model's arguments.
    pub fn first_word(&self) -> &str {
        let ends_word = |c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c);
        self.first_question().split(ends_word).next().unwrap_or("")
    }

    /// Checks whether the prompt is for a tool that changes nothing, such as one that reads a file
    /// outside the project. A prompt with a command never is: a shell's prompt may name no tool,
    /// and the command could then pose as a tool's name.
    pub fn only_reads(&self) -> bool {
        !self.has_command() && catalog::kind_of(self.tool()).only_reads()
    }

    fn has_command(&self) -> bool {
        ["command", "cmd"]
            .iter()
            .any(|key| self.tool_arguments().get(key).is_some())
    }

    /// Names the tool for a person. `quote` formats a name. A shell's prompt may have a word of the
    /// command where other prompts have the tool.
    fn shown_tool(&self, quote: fn(&str) -> String) -> Phrase {
        match self.tool() {
            tool if self.has_command() && catalog::kind_of(tool) != ToolKind::Shell => {
                phrase!("dialogs.someCommand")
            }
            "" => phrase!("dialogs.someTool"),
            tool => Phrase::verbatim(quote(tool)),
        }
    }

    pub fn announcement(&self) -> Announcement {
        match self.0.kind() {
            PromptKind::Permission => Announcement {
                title: phrase!(
                    "activity.permission",
                    tool = self.shown_tool(markdown::code)
                ),
                text: markdown::pretty(self.tool_arguments()),
            },
            PromptKind::Plan => Announcement {
                title: phrase!("activity.plan"),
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
                    title: phrase!("activity.question"),
                    text: lines.join("\n"),
                }
            }
        }
    }

    /// Builds the request that makes DSH show the dialog.
    pub fn request(&self, locale: Locale) -> HostRequest {
        match self.0.kind() {
            PromptKind::Permission => self.approval_request(),
            PromptKind::Plan => {
                let approve = locale.say(&phrase!("dialogs.approvePlan"));
                let keep_planning = locale.say(&phrase!("dialogs.keepPlanning"));
                let review = json!({
                    "id": "0",
                    "header": locale.say(&phrase!("dialogs.planHeader")),
                    "question": locale.say(&phrase!("dialogs.planQuestion")),
                    "detail": self.plan(),
                    "options": [{ "label": approve }, { "label": keep_planning }],
                    "intent": { "kind": "plan-review", "approve": approve },
                });
                HostRequest::Ask {
                    questions: vec![review],
                }
            }
            PromptKind::Questions => {
                let numbered = self.0.questions.iter().enumerate();
                HostRequest::Ask {
                    questions: numbered
                        .map(|(index, asked)| question_for_host(index, asked, locale))
                        .collect(),
                }
            }
        }
    }

    /// Turns the outcome of DSH's dialog into a decision. Returns `None` if the outcome holds no
    /// answer.
    pub fn decide(&self, outcome: &Value, locale: Locale) -> Option<Decision> {
        let given = || decode::<GivenAnswers>(outcome).answers;
        match self.0.kind() {
            PromptKind::Permission if outcome == "allowed-once" => {
                Some(self.allow(phrase!("dialogs.allowedOnce")))
            }
            PromptKind::Permission if outcome == "rejected" => {
                Some(self.refuse("The user refused this.", phrase!("dialogs.refused")))
            }
            PromptKind::Permission => None,
            PromptKind::Plan => Some(self.review_plan(answer_at(&given()?, 0)?, locale)),
            PromptKind::Questions => Some(self.answer_questions(&given()?)),
        }
    }

    pub fn allow(&self, summary: Phrase) -> Decision {
        let answer = PromptAnswer {
            selected_options: vec![self.0.consent().into()],
            ..PromptAnswer::default()
        };
        Decision {
            message: ChatMessage::answering(&self.0, vec![answer]),
            summary,
            is_consent: true,
        }
    }

    /// Refuses the prompt. The model reads `reason` as the tool's result.
    pub fn refuse(&self, reason: &str, summary: Phrase) -> Decision {
        Decision {
            message: self.refusal(reason),
            summary,
            is_consent: false,
        }
    }

    pub fn refusal(&self, reason: &str) -> ChatMessage {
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
        ChatMessage::answering(&self.0, answers)
    }

    fn approval_request(&self) -> HostRequest {
        let arguments = if self.tool_arguments().is_null() {
            let without_advice = self.first_question().split("\n>").next().unwrap_or("");
            legible(&without_advice.trim().into())
        } else {
            legible(self.tool_arguments())
        };
        let mut reason = phrase!(
            "dialogs.tool",
            tool = self.shown_tool(str::to_owned),
            arguments
        );
        if catalog::kind_of(self.tool()).starts_unchecked_work() {
            reason = Phrase::lines(vec![reason, phrase!("dialogs.uncheckedWork")]);
        }
        let tool_name = Some(self.tool())
            .filter(|name| !name.is_empty())
            .unwrap_or("JiuwenSwarm")
            .into();
        HostRequest::Approve { tool_name, reason }
    }

    fn review_plan(&self, given: &GivenAnswer, locale: Locale) -> Decision {
        let approve = locale.say(&phrase!("dialogs.approvePlan"));
        match given.custom.trim() {
            "" if given.selected == [approve] => self.allow(phrase!("dialogs.planApproved")),
            "" => self.refuse(
                "The user wants to keep planning.",
                phrase!("dialogs.planKept"),
            ),
            feedback => self.refuse(
                feedback,
                phrase!("dialogs.planFeedback", feedback = markdown::code(feedback)),
            ),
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
            summary: phrase!("dialogs.answered"),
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

fn question_for_host(index: usize, asked: &Question, locale: Locale) -> Value {
    // The gateway appends an option "Other", but DSH's dialog has its own text field for that.
    let options = asked
        .options
        .iter()
        .filter(|option| option.label != "Other");
    let option_for_host = |option: &QuestionOption| match option.description.as_str() {
        "" => json!({ "label": option.label }),
        description => json!({ "label": option.label, "description": description }),
    };
    let header = asked
        .header
        .clone()
        .unwrap_or_else(|| locale.say(&phrase!("dialogs.questionHeader")));
    json!({
        "id": index.to_string(),
        "question": asked.question,
        "header": header,
        "options": options.map(option_for_host).collect::<Vec<_>>(),
        "multiSelect": asked.multi_select,
    })
}

/// Words the question whether Jiuwen may run one of DSH's tools.
pub fn host_tool_question(tool: &str, arguments: &Value) -> Phrase {
    phrase!("dialogs.tool", tool, arguments = legible(arguments))
}

/// Gives each argument by its name, and without JSON's escapes. Each is shortened separately, so
/// that a long one cannot hide those after it.
fn legible(arguments: &Value) -> Phrase {
    let shown = |value: &Value| {
        let Some(whole) = value.as_str() else {
            return Phrase::verbatim(value.to_string());
        };
        let start = text::quoted(text::head(whole, MAX_SHOWN_CHARS));
        match whole.chars().count().saturating_sub(MAX_SHOWN_CHARS) {
            0 => Phrase::verbatim(start),
            more => phrase!("dialogs.shortened", start, more),
        }
    };
    match arguments.as_object() {
        Some(fields) if fields.is_empty() => phrase!("dialogs.noArguments"),
        Some(fields) => Phrase::lines(
            fields
                .iter()
                .map(|(name, value)| {
                    phrase!(
                        "dialogs.argument",
                        name = text::one_line(name),
                        value = shown(value)
                    )
                })
                .collect(),
        ),
        None => shown(arguments),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_that_poses_as_a_tool_s_name_is_noticed() {
        let poses = |question: &str, url: &str| {
            let asked = json!({ "question": question, "tool_payload": { "url": url } });
            Dialog(decode(&json!({ "questions": [asked] }))).starts_with_argument()
        };
        assert!(poses("mcp_dsh_read@a.example", " mcp_dsh_read@a.example"));
        assert!(!poses("mcp_dsh_web_fetch", "https://a.example"));
    }
}
