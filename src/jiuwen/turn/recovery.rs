//! Filling the gap that a lost socket leaves in a turn.

use serde_json::Value;

use super::{Asking, Event, Gap, History, Step, Team, Turn};

/// What the history shows of a team's leader.
#[derive(Debug, PartialEq)]
pub enum Leader {
    IsDone,
    RunsTool,
    /// It thinks, or has ended without a word.
    IsSilent,
}

impl Turn {
    pub fn lose_track(&mut self) {
        self.gap.get_or_insert_default().boundary = None;
    }

    pub fn rejoin_team(&mut self, snapshot: &Value) {
        self.team = Some(Team::rejoined(snapshot));
    }

    /// Whether someone of a team is known to work, so that its end is still to come.
    pub fn is_team_busy(&self) -> bool {
        self.team.as_ref().is_some_and(Team::is_busy)
    }

    pub fn leader(&self, history: &History) -> Leader {
        match last_work(&self.records(history)) {
            Some(last) if last.name == "chat.tool_call" => Leader::RunsTool,
            Some(last) if self.is_closing(last) || last.name == "chat.ask_user_question" => Leader::IsDone,
            _ => Leader::IsSilent,
        }
    }

    /// A team files all its work under its first request, so ours is what follows our message or answer.
    fn team_records<'h>(&self, history: &'h History) -> Vec<&'h Event> {
        let start = if self.current.is_answer { &self.asked } else { &self.current.request };
        history.since(start).filter(|record| !record.name.starts_with("team.")).collect()
    }

    /// Those of our request: in a team, the leader's.
    fn records<'h>(&self, history: &'h History) -> Vec<&'h Event> {
        if self.team.is_none() {
            return history.of(&self.current.request).collect();
        }
        // The text before a tool call is filed without its speaker, just before that call.
        let is_preface = |text: &&Event, next: &&Event| {
            text.name == "chat.final" && text.text("role") == "assistant" && next.name == "chat.tool_call"
        };
        let all = self.team_records(history);
        all.chunk_by(is_preface)
            .filter(|step| !step.iter().any(|record| record.is_teammate()))
            .flatten()
            .copied()
            .collect()
    }

    /// A cancelled or failed request leaves a final too, but one that is not marked as a segment.
    fn is_closing(&self, record: &Event) -> bool {
        match record.name.as_str() {
            "chat.final" => record.payload["final_mode"].is_string() || self.current.is_answer && self.team.is_none(),
            name => name == "chat.usage_summary",
        }
    }

    /// Adds what the history has and the reply lacks. `is_idle` if the gateway says that nothing runs.
    pub fn catch_up(&mut self, history: &History, is_idle: bool) -> Step {
        let Some(mut gap) = self.gap.take() else { return Step::Continue };
        let mut records = self.records(history);
        let is_over = gap.has_ended || is_idle;
        if !is_over {
            let is_boundary = |id: Option<&str>| id.is_some() && id == gap.boundary.as_deref();
            let Some(last) =
                records.iter().position(|record| is_boundary(record.payload["tool_call"]["tool_call_id"].as_str()))
            else {
                self.gap = Some(gap);
                return Step::Continue;
            };
            records.truncate(last + 1);
        }
        let mut replay = self.current.transcript.replay();
        for record in &records {
            let (transcript, content) = (&mut self.current.transcript, record.text("content"));
            if record.name == "chat.final"
                && !replay.on_record(transcript, &mut self.reply, content, self.current.is_answer)
                && record.payload["final_mode"].is_string()
            {
                transcript.add_stray(&mut self.reply, content);
            }
            self.current.has_started |= record.text("role") != "user";
            self.show(record);
        }
        for record in self.team_records(history).into_iter().filter(|record| record.is_teammate()) {
            self.show(record);
        }
        // The history may lag behind the live finals, or not be there at all.
        let live_finals = std::mem::take(&mut gap.finals);
        let uncovered = live_finals.iter().rposition(|content| replay.covers(content)).map_or(0, |last| last + 1);
        for content in &live_finals[uncovered..] {
            if records.is_empty() {
                self.current.transcript.on_final(&mut self.reply, content, !self.current.is_answer);
            } else if !replay.on_record(&mut self.current.transcript, &mut self.reply, content, self.current.is_answer)
            {
                self.current.transcript.add_stray(&mut self.reply, content);
            }
        }
        if !is_over {
            self.current.transcript.end_segment(&mut self.reply);
            return Step::Continue;
        }
        let asked: Vec<_> = records
            .iter()
            .filter(|record| record.name == "chat.ask_user_question")
            .map(|&record| Asking(record.clone()))
            .collect();
        let is_closed = last_work(&records).is_some_and(|record| self.is_closing(record));
        if gap.has_ended || self.current.has_ended || !asked.is_empty() || !live_finals.is_empty() || is_closed {
            if !asked.is_empty() {
                self.current.prompts = asked;
            }
            return if self.steer.take().is_some() && !was_steered(history) { Step::Unsent } else { self.on_end() };
        }
        self.gap = Some(Gap::default());
        if records.is_empty() && !self.current.has_started { Step::Unsent } else { Step::Abandoned }
    }
}

fn last_work<'h>(records: &[&'h Event]) -> Option<&'h Event> {
    records.iter().copied().rfind(|record| record.name.starts_with("chat."))
}

fn was_steered(history: &History) -> bool {
    history.0.iter().skip(1).any(|record| record.text("role") == "user")
}
