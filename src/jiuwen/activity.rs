//! The agent's work as Markdown steps for the reasoning block. Pure.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::wire::Event;
use crate::{config::Detail, text};

const MAX_STEP_CHARS: usize = 4000;
const MAX_LINE_CHARS: usize = 160;

pub struct Activity {
    detail: Detail,
    /// The gateway repeats calls after an answer, and recovery reads them again.
    seen: HashSet<String>,
    /// The last step shown for each thing that reports its state over and over.
    states: HashMap<String, String>,
    /// What the names of DSH's own tools start with. DSH shows those calls itself.
    pub host_prefix: Option<String>,
}

impl Activity {
    pub fn new(detail: Detail) -> Self {
        Self { detail, seen: HashSet::new(), states: HashMap::new(), host_prefix: None }
    }

    pub fn step(&mut self, event: &Event) -> Option<String> {
        let payload = &event.payload;
        let member = Some(event.text("member_name")).filter(|_| event.is_teammate());
        let who = member.map(|name| format!("{} · ", label(name))).unwrap_or_default();
        match event.name.as_str() {
            "chat.tool_call" => {
                let call = &payload["tool_call"];
                let name = call["name"].as_str().unwrap_or("a tool");
                self.is_new("call", &call["tool_call_id"], name)
                    .then(|| self.shown(&format!("{who}**▸** {}", code(name)), &pretty(&call["arguments"]), "json"))
            }
            "chat.tool_result" => {
                let (name, has_failed) =
                    (event.text("tool_name"), payload["success"] == false || payload["is_error"] == true);
                let title = format!("{who}**{}** {}", if has_failed { "✗" } else { "↳" }, code(name));
                self.is_new("result", &payload["tool_call_id"], name)
                    .then(|| self.shown(&title, event.text("rendered_result"), ""))
            }
            "chat.final" if member.is_some() => Some(event.text("content").trim())
                .filter(|said| !said.is_empty() && self.seen.insert(format!("{who}{said}")))
                .map(|said| self.shown(&format!("{who}says"), said, "")),
            "chat.error" if member.is_some() => Some(format!("{who}failed: {}", label(event.text("error")))),
            "todo.updated" => self.changed("todos", self.todos(payload["todos"].as_array()?)?),
            "chat.subtask_update" => {
                let state = payload["turn_outcome"].as_str().unwrap_or(event.text("status"));
                let step = format!(
                    "**Subtask** {} ({}): {}",
                    label(event.text("display_name")),
                    label(event.text("task_description")),
                    label(state)
                );
                self.changed(event.text("subagent_id"), step)
            }
            "chat.subagent_activity" if self.detail == Detail::Full => {
                Some(format!("**Subtask** · {}", label(event.text("summary"))))
            }
            "plan.mode_exited" => Some("**Plan mode ended**".into()),
            "team.member" | "team.message" | "team.task" => self.team(&payload["event"]),
            _ => None,
        }
    }

    /// A title with its text: fenced in full, or the start of it on the same line.
    pub fn shown(&self, title: &str, body: &str, language: &str) -> String {
        let body = text::shorten(body.trim(), MAX_STEP_CHARS);
        let fence = text::fence_for(&body, 3);
        match self.detail {
            _ if body.is_empty() || body == "{}" => title.into(),
            Detail::Full => format!("{title}\n\n{fence}{language}\n{body}\n{fence}"),
            Detail::Summary => format!("{title} {}", code(&body)),
        }
    }

    /// `tool_call` only wraps the call of the real tool, which is shown itself.
    fn is_new(&mut self, kind: &str, id: &Value, tool: &str) -> bool {
        tool != "tool_call"
            && !self.is_the_hosts(tool)
            && id.as_str().is_none_or(|id| self.seen.insert(format!("{kind} {id}")))
    }

    pub fn is_the_hosts(&self, tool: &str) -> bool {
        self.host_prefix.as_ref().is_some_and(|prefix| tool.starts_with(prefix))
    }

    fn changed(&mut self, subject: &str, step: String) -> Option<String> {
        (self.states.insert(subject.into(), step.clone()).as_ref() != Some(&step)).then_some(step)
    }

    fn todos(&self, todos: &[Value]) -> Option<String> {
        let is_done = |todo: &&Value| todo["status"] == "completed";
        let title = format!("**Todos** {} of {} done", todos.iter().filter(is_done).count(), todos.len());
        let item = |todo: &Value| {
            let doing = if todo["status"] == "in_progress" { " ←" } else { "" };
            format!(
                "\n- [{}] {}{doing}",
                if is_done(&todo) { 'x' } else { ' ' },
                label(todo["content"].as_str().unwrap_or(""))
            )
        };
        let list = (self.detail == Detail::Full).then(|| todos.iter().take(50).map(item).collect::<String>());
        (!todos.is_empty()).then(|| list.map_or_else(|| title.clone(), |list| format!("{title}\n{list}")))
    }

    fn team(&mut self, event: &Value) -> Option<String> {
        let field = |name: &str| label(event[name].as_str().unwrap_or(""));
        match event["type"].as_str()?.strip_prefix("team.")? {
            "member.spawned" => Some(format!("**Team** {} joined", field("member_id"))),
            "message.p2p" | "message.broadcast" => {
                let to = event["to_member"].as_str().map_or_else(|| "all".into(), label);
                Some(self.shown(&format!("**Team** {} → {to}", field("from_member")), event["content"].as_str()?, ""))
            }
            kind => self.changed(
                &field("task_id"),
                format!("**Team** task {} {}", field("task_id"), label(kind.strip_prefix("task.")?)),
            ),
        }
    }
}

/// Arguments as indented JSON, whether they come as an object or as text.
pub fn pretty(arguments: &Value) -> String {
    match arguments {
        Value::Null => String::new(),
        Value::String(raw) => {
            serde_json::from_str::<Value>(raw).map_or_else(|_| raw.clone(), |parsed| format!("{parsed:#}"))
        }
        other => format!("{other:#}"),
    }
}

/// Outside text as inline code, where it cannot become a link or an image.
pub fn code(outside: &str) -> String {
    let line = text::shorten(&text::one_line(outside), MAX_LINE_CHARS);
    let fence = text::fence_for(&line, 1);
    if fence.len() > 1 { format!("{fence} {line} {fence}") } else { format!("`{line}`") }
}

fn label(outside: &str) -> String {
    let line = text::shorten(&text::one_line(outside), MAX_LINE_CHARS);
    line.chars()
        .flat_map(|c| matches!(c, '[' | '<' | '*' | '`' | '\\').then_some('\\').into_iter().chain([c]))
        .collect()
}
