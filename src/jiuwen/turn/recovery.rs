//! Filling the gap that a lost socket leaves in a turn.

use super::{Asking, Gap, History, Step, Team, Turn};

impl Turn {
    pub fn lose_track(&mut self) {
        self.gap.get_or_insert_default().boundary = None;
        // A member may have finished unseen.
        self.team = self.team.take().map(|_| Team::default());
    }

    /// Adds what the history has and the reply lacks. `is_idle` if the gateway says that nothing runs.
    pub fn catch_up(&mut self, history: &History, is_idle: bool) -> Step {
        let Some(mut gap) = self.gap.take() else { return Step::Continue };
        let request = self.current.request.clone();
        let mut records: Vec<_> = history.of(&request).filter(|record| !record.is_teammate()).collect();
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
            if record.name == "chat.final" {
                replay.on_record(
                    &mut self.current.transcript,
                    &mut self.reply,
                    record.text("content"),
                    self.current.is_answer,
                );
            }
            self.current.has_started |= record.text("role") != "user";
            self.show(record);
        }
        // The history may lag behind the live finals, or not be there at all.
        let live_finals = std::mem::take(&mut gap.finals);
        let uncovered = live_finals.iter().rposition(|content| replay.covers(content)).map_or(0, |last| last + 1);
        for content in &live_finals[uncovered..] {
            if records.is_empty() {
                self.current.transcript.on_final(&mut self.reply, content, !self.current.is_answer);
            } else {
                replay.on_record(&mut self.current.transcript, &mut self.reply, content, self.current.is_answer);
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
        // A cancelled or failed request leaves a final too, but one that is not marked as a segment.
        let is_closing = |record: &super::Event| {
            record.name == "chat.usage_summary"
                || record.name == "chat.final" && (record.payload["final_mode"].is_string() || self.current.is_answer)
        };
        let last_work = records.iter().rfind(|record| record.name.starts_with("chat."));
        if gap.has_ended
            || !asked.is_empty()
            || !live_finals.is_empty()
            || last_work.is_some_and(|record| is_closing(record))
        {
            if !asked.is_empty() {
                self.current.prompts = asked;
            }
            return if self.steer.take().is_some() && !was_steered(history) { Step::Unsent } else { self.on_end() };
        }
        self.gap = Some(Gap::default());
        if records.is_empty() && !self.current.has_started { Step::Unsent } else { Step::Abandoned }
    }
}

fn was_steered(history: &History) -> bool {
    history.0.iter().skip(1).any(|record| record.text("role") == "user")
}
