//! Renders the agent's work as Markdown steps for the reasoning block.

use std::{
    collections::{HashMap, HashSet},
    fmt::Write,
};

use crate::{
    config::TrajectoryDetail,
    jiuwen::{
        dsh::markdown::{code, label, pretty},
        gateway::wire::{
            EventKind, GatewayEvent,
            payloads::{
                Subtask, TeamChange, TeamEvent, Todo, TodoStatus, ToolCall, ToolResultPayload,
            },
        },
    },
    locale::{Locale, Phrase, phrase},
    text,
};

const MAX_STEP_CHARS: usize = 4000;
const MAX_TODOS: usize = 50;
/// This tool only wraps the call of another tool, and that call is shown instead.
const WRAPPER_TOOL: &str = "tool_call";

pub struct ActivityRenderer {
    detail: TrajectoryDetail,
    locale: Locale,
    /// The calls, results and reports that have been shown. The gateway repeats calls after an
    /// answer, and recovery reads them again.
    seen: HashSet<String>,
    /// The last step that was shown for each todo list, subtask or team task, which all report
    /// their state repeatedly.
    states: HashMap<String, String>,
    /// The prefix of the names of DSH's own tools. DSH shows those calls itself.
    pub host_prefix: Option<String>,
}

impl ActivityRenderer {
    pub fn new(detail: TrajectoryDetail, locale: Locale) -> Self {
        Self {
            detail,
            locale,
            seen: HashSet::new(),
            states: HashMap::new(),
            host_prefix: None,
        }
    }

    pub fn step(&mut self, event: &GatewayEvent) -> Option<String> {
        let who = if event.is_teammate() {
            format!("{} · ", label(&event.common.member_name))
        } else {
            String::new()
        };
        match &event.kind {
            EventKind::ToolCall(call) => self.tool_call(&who, call),
            EventKind::ToolResult(result) => self.tool_result(&who, result),
            EventKind::Final { .. } if event.is_teammate() => {
                self.report(&who, event.common.content.trim())
            }
            EventKind::Failure(refusal) if event.is_teammate() => Some(self.locale.say(&phrase!(
                "activity.memberFailed",
                who,
                reason = label(&refusal.message)
            ))),
            EventKind::Retry => Some(format!("{who}⟳ {}", label(&event.common.content))),
            EventKind::Todos(Some(todos)) if !todos.is_empty() => {
                self.if_changed("todos", self.todos(todos))
            }
            EventKind::Subtask(subtask) => self.subtask(subtask),
            EventKind::SubagentActivity(activity) if self.detail == TrajectoryDetail::Full => {
                Some(self.locale.say(&phrase!(
                    "activity.subtaskStep",
                    summary = label(&activity.summary)
                )))
            }
            EventKind::PlanModeExited => Some(self.locale.say(&phrase!("activity.planEnded"))),
            EventKind::Team(event) => self.team(event),
            _ => None,
        }
    }

    /// Formats a title with its text. At full detail the text is a code block, and otherwise its
    /// start follows on the same line.
    pub fn titled(&self, title: &str, body: &str, language: &str) -> String {
        let body = text::shorten(body.trim(), MAX_STEP_CHARS);
        let fence = text::fence_for(&body, 3);
        match self.detail {
            _ if body.is_empty() || body == "{}" => title.into(),
            TrajectoryDetail::Full => format!("{title}\n\n{fence}{language}\n{body}\n{fence}"),
            TrajectoryDetail::Summary => format!("{title} {}", code(&body)),
        }
    }

    pub fn is_host_tool(&self, tool: &str) -> bool {
        self.host_prefix
            .as_ref()
            .is_some_and(|prefix| tool.starts_with(prefix))
    }

    fn tool_call(&mut self, who: &str, call: &ToolCall) -> Option<String> {
        let name = call.name.as_deref().unwrap_or("?");
        let title = format!("{who}**▸** {}", code(name));
        let is_new = self.mark_shown("call", call.tool_call_id.as_deref(), name);
        is_new.then(|| self.titled(&title, &pretty(&call.arguments), "json"))
    }

    fn tool_result(&mut self, who: &str, result: &ToolResultPayload) -> Option<String> {
        let mark = if result.has_failed() { "✗" } else { "↳" };
        let title = format!("{who}**{mark}** {}", code(&result.tool_name));
        let is_new = self.mark_shown("result", result.tool_call_id.as_deref(), &result.tool_name);
        is_new.then(|| self.titled(&title, &result.rendered_result, ""))
    }

    /// Renders what a member of a team says.
    fn report(&mut self, who: &str, speech: &str) -> Option<String> {
        let is_new = !speech.is_empty() && self.seen.insert(format!("{who}{speech}"));
        is_new.then(|| {
            self.titled(
                &self.locale.say(&phrase!("activity.memberSays", who)),
                speech,
                "",
            )
        })
    }

    fn subtask(&mut self, subtask: &Subtask) -> Option<String> {
        let name = label(&subtask.display_name);
        let task = label(&subtask.task_description);
        let state = state_name(subtask.turn_outcome.as_ref().unwrap_or(&subtask.status));
        self.if_changed(
            &subtask.subagent_id,
            self.locale
                .say(&phrase!("activity.subtask", name, task, state)),
        )
    }

    fn todos(&self, todos: &[Todo]) -> String {
        let done = todos
            .iter()
            .filter(|todo| todo.status == TodoStatus::Completed)
            .count();
        let mut step = self
            .locale
            .say(&phrase!("activity.todos", done, total = todos.len()));
        if self.detail == TrajectoryDetail::Summary {
            return step;
        }
        step.push('\n');
        for todo in todos.iter().take(MAX_TODOS) {
            let content = label(&todo.content);
            let _ = match todo.status {
                TodoStatus::Completed => write!(step, "\n- [x] {content}"),
                TodoStatus::InProgress => write!(step, "\n- [ ] {content} ←"),
                TodoStatus::Pending => write!(step, "\n- [ ] {content}"),
            };
        }
        if let more @ 1.. = todos.len().saturating_sub(MAX_TODOS) {
            let _ = write!(
                step,
                "\n- {}",
                self.locale.say(&phrase!("activity.moreTodos", more))
            );
        }
        step
    }

    fn team(&mut self, event: &TeamEvent) -> Option<String> {
        match event.change() {
            TeamChange::MemberSpawned => Some(self.locale.say(&phrase!(
                "activity.memberJoined",
                member = label(&event.member_id)
            ))),
            TeamChange::DirectMessage | TeamChange::Broadcast => {
                let to = event
                    .to_member
                    .as_deref()
                    .map_or_else(|| self.locale.say(&phrase!("activity.everyone")), label);
                let title = self.locale.say(&phrase!(
                    "activity.teamMessage",
                    from = label(&event.from_member),
                    to
                ));
                Some(self.titled(&title, event.content.as_ref()?, ""))
            }
            TeamChange::Task(state) => {
                let task = label(&event.task_id);
                self.if_changed(
                    &task,
                    self.locale.say(&phrase!(
                        "activity.teamTask",
                        task = &task,
                        state = state_name(state)
                    )),
                )
            }
            _ => None,
        }
    }

    fn mark_shown(&mut self, kind: &str, id: Option<&str>, tool: &str) -> bool {
        let is_shown_otherwise = tool == WRAPPER_TOOL || self.is_host_tool(tool);
        !is_shown_otherwise && id.is_none_or(|id| self.seen.insert(format!("{kind} {id}")))
    }

    fn if_changed(&mut self, subject: &str, step: String) -> Option<String> {
        let last = self.states.insert(subject.into(), step.clone());
        (last.as_ref() != Some(&step)).then_some(step)
    }
}

/// The gateway names the state of a task in English. One that we do not know is shown as it is.
fn state_name(state: &str) -> Phrase {
    Phrase::translating("states", state, &label(state))
}
