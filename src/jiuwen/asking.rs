//! The gateway's questions, permission prompts and plan reviews, as DSH's dialogs and back. Pure.

use serde_json::{Value, json};

use super::{activity, wire::Event};
use crate::text;

const APPROVE: &str = "Approve";
const KEEP_PLANNING: &str = "Keep planning";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Permission,
    Plan,
    Questions,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Asking(pub Event);

/// What to tell the gateway, and how to put that to the person.
pub struct Answer {
    pub params: Value,
    pub summary: String,
}

impl Asking {
    /// The id of the tool call that asks.
    pub fn id(&self) -> &str {
        self.0.text("request_id")
    }

    pub fn kind(&self) -> Kind {
        match self.0.text("source") {
            "ask_user_interrupt" => Kind::Questions,
            "confirm_interrupt" if self.0.payload["plan_content"].is_string() => Kind::Plan,
            _ => Kind::Permission,
        }
    }

    fn questions(&self) -> impl Iterator<Item = &Value> {
        self.0.payload["questions"].as_array().into_iter().flatten()
    }

    fn first(&self) -> &Value {
        &self.0.payload["questions"][0]
    }

    /// The tool is named only inside the prompt's localized text.
    pub fn tool(&self) -> &str {
        let question = string(&self.first()["question"]);
        let quoted = question.split_once('>').and_then(|(_, advice)| advice.split("``").nth(1));
        quoted.or(Some(self.first_word())).filter(|name| (1..=80).contains(&name.len())).unwrap_or("a tool")
    }

    /// The gateway writes this itself, whereas later text can come from the model's arguments.
    pub fn first_word(&self) -> &str {
        string(&self.first()["question"])
            .split(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c))
            .next()
            .unwrap_or("")
    }

    /// The step that announces it, as a title and a text.
    pub fn announcement(&self) -> (String, String) {
        match self.kind() {
            Kind::Permission => (
                format!("**Permission** for {}", activity::code(self.tool())),
                activity::pretty(&self.first()["tool_payload"]),
            ),
            Kind::Plan => ("**Plan** for review".into(), self.0.text("plan_content").into()),
            Kind::Questions => (
                "**Question**".into(),
                self.questions().map(|question| string(&question["question"])).collect::<Vec<_>>().join("\n"),
            ),
        }
    }

    /// The host request that shows it.
    pub fn dialog(&self) -> (&'static str, Value) {
        match self.kind() {
            Kind::Permission => {
                let (tool, arguments) = (self.tool(), &self.first()["tool_payload"]);
                let question = string(&self.first()["question"]).split("\n>").next().unwrap_or("").trim();
                let shown = if arguments.is_null() {
                    text::shorten(question, 4000)
                } else {
                    format!("{:#}", abridged(arguments))
                };
                let en = format!("Jiuwen wants to run {tool}:\n{shown}");
                (
                    "approve",
                    json!({ "toolName": tool, "reason": en, "displayReason": { "en": en, "zh": format!("Jiuwen 请求运行 {tool}：\n{shown}") } }),
                )
            }
            Kind::Plan => {
                let review = json!({
                    "id": "0",
                    "header": "Plan review",
                    "question": "Approve this plan and leave plan mode?",
                    "detail": self.0.text("plan_content"),
                    "options": [{ "label": APPROVE }, { "label": KEEP_PLANNING }],
                    "intent": { "kind": "plan-review", "approve": APPROVE },
                });
                ("ask", json!({ "questions": [review] }))
            }
            Kind::Questions => {
                ("ask", json!({ "questions": self.questions().enumerate().map(question_for_host).collect::<Vec<_>>() }))
            }
        }
    }

    /// From the dialog's outcome. `None` if that holds no answer.
    pub fn answer(&self, outcome: &Value) -> Option<Answer> {
        let given = |index: usize| {
            outcome["answers"].as_array()?.iter().find(|answer| string(&answer["id"]).parse() == Ok(index))
        };
        match self.kind() {
            Kind::Permission if outcome == "allowed-once" => Some(self.allow("Allowed once.")),
            Kind::Permission => (outcome == "rejected").then(|| self.refuse("The user refused this.")),
            Kind::Plan => {
                let (selected, feedback) = (&given(0)?["selected"], string(&given(0)?["custom"]).trim());
                Some(match feedback {
                    "" if *selected == json!([APPROVE]) => self.allow("The plan was approved."),
                    "" => self.refuse("The user wants to keep planning."),
                    feedback => self.refuse(feedback),
                })
            }
            Kind::Questions => {
                let answer = |(index, question): (usize, &Value)| {
                    let given = given(index).unwrap_or(&Value::Null);
                    let selected = given["selected"].as_array().cloned().unwrap_or_default();
                    let skipped = if selected.is_empty() { "(no answer)" } else { "" };
                    let custom = given["custom"].as_str().filter(|custom| !custom.trim().is_empty()).unwrap_or(skipped);
                    json!({ "question": question["question"], "selected_options": selected, "custom_input": custom })
                };
                let answers = self.questions().enumerate().map(answer).collect();
                outcome["answers"]
                    .is_array()
                    .then(|| Answer { params: self.params(answers), summary: "Answered.".into() })
            }
        }
    }

    pub fn allow(&self, summary: &str) -> Answer {
        let has_once = self.first()["options"]
            .as_array()
            .is_some_and(|options| options.iter().any(|option| option["value"] == "allow_once"));
        let value = if has_once || self.0.text("source") == "permission_interrupt" { "allow_once" } else { "approve" };
        Answer { params: self.params(vec![json!({ "selected_options": [value] })]), summary: summary.into() }
    }

    /// The model reads `reason` as the tool's result.
    pub fn refuse(&self, reason: &str) -> Answer {
        let unanswered = |question: &Value| json!({ "question": question["question"], "selected_options": [], "custom_input": reason });
        let answers = match self.kind() {
            Kind::Questions => self.questions().map(unanswered).collect(),
            _ => vec![json!({ "selected_options": ["reject"], "custom_input": reason })],
        };
        Answer { params: self.params(answers), summary: format!("Refused: {}", activity::code(reason)) }
    }

    fn params(&self, mut answers: Vec<Value>) -> Value {
        for (answer, question) in
            answers.iter_mut().zip(self.questions()).filter(|(_, question)| !question["card_id"].is_null())
        {
            answer["card_id"] = question["card_id"].clone();
        }
        json!({ "content": "", "request_id": self.id(), "source": self.0.text("source"), "answers": answers })
    }
}

fn question_for_host((index, question): (usize, &Value)) -> Value {
    // The gateway appends "Other", where DSH's dialog has a text field of its own.
    let options = question["options"].as_array().into_iter().flatten().filter(|option| option["label"] != "Other");
    let option = |option: &Value| match string(&option["description"]) {
        "" => json!({ "label": string(&option["label"]) }),
        description => json!({ "label": string(&option["label"]), "description": description }),
    };
    json!({
        "id": index.to_string(),
        "question": string(&question["question"]),
        "header": question["header"].as_str().unwrap_or("Question"),
        "options": options.map(option).collect::<Vec<_>>(),
        "multiSelect": question["multi_select"] == true,
    })
}

/// Every argument stays in view, however long the one before it is.
fn abridged(arguments: &Value) -> Value {
    let abridge = |value: &Value| match value.as_str().map(|whole| (text::head(whole, 4000), whole.chars().count())) {
        Some((start, length)) if length > 4000 => format!("{start}… ({} more characters)", length - 4000).into(),
        _ => value.clone(),
    };
    arguments.as_object().map_or_else(
        || abridge(arguments),
        |fields| fields.iter().map(|(name, value)| (name.clone(), abridge(value))).collect(),
    )
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or("")
}
