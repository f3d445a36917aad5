//! Fills the gap that a lost socket leaves, by replaying the gateway's history.

use super::{
    records::{LeaderState, RequestRecords},
    state::{FrameGap, Step, Tracker},
    team::TeamState,
};
use crate::jiuwen::gateway::{
    History,
    wire::{EventKind, EventRole, replies::TeamSnapshot},
};

impl Tracker {
    /// Records that frames may have been lost.
    pub fn open_gap(&mut self) {
        self.gap.get_or_insert_default().boundary = None;
        // The frames that would tell how these go on may be among the lost ones.
        self.forget_model_call();
    }

    pub fn restore_team(&mut self, snapshot: &TeamSnapshot) {
        self.team = Some(TeamState::from_snapshot(snapshot));
    }

    pub fn leader(&self, history: &History) -> LeaderState {
        self.records(history).leader()
    }

    /// Adds to the reply whatever the history has and the reply lacks. `is_idle` is true if the
    /// gateway reports that nothing is running.
    pub fn catch_up(&mut self, history: &History, is_idle: bool) -> Step {
        let Some(gap) = self.gap.take() else {
            return Step::Continue;
        };
        let mut records = self.records(history);
        let is_over = gap.has_ended || is_idle;
        if !is_over
            && !gap
                .boundary
                .as_ref()
                .is_some_and(|call| records.end_at(call))
        {
            self.gap = Some(gap);
            return Step::Continue;
        }
        self.replay(history, &records, &gap.finals);
        if !is_over {
            self.current.transcript.end_segment(&mut self.reply);
            return Step::Continue;
        }
        let prompts = records.prompts();
        let has_ended = gap.has_ended
            || self.current.has_ended
            || !prompts.is_empty()
            || !gap.finals.is_empty()
            || records.show_proper_end();
        if !has_ended {
            self.gap = Some(FrameGap::default());
            let was_taken = self.current.has_started || !records.own.is_empty();
            return if was_taken {
                Step::Abandoned
            } else {
                Step::Unsent
            };
        }
        if !prompts.is_empty() {
            self.current.prompts = prompts;
        }
        if self.steer.take().is_some() && !history.was_steered() {
            return Step::Unsent;
        }
        self.on_end()
    }

    fn records<'h>(&self, history: &'h History) -> RequestRecords<'h> {
        match self.team {
            Some(_) => RequestRecords::of_team(history, self.first_record()),
            None => {
                RequestRecords::of_agent(history, &self.current.request, self.current.is_answer)
            }
        }
    }

    /// Returns the id under which the history has our message or answer.
    fn first_record(&self) -> &str {
        if self.current.is_answer {
            &self.asked
        } else {
            &self.current.request
        }
    }

    fn replay(&mut self, history: &History, records: &RequestRecords, live_finals: &[String]) {
        let is_answer = self.current.is_answer;
        let mut replay = self.current.transcript.replay();
        for record in &records.own {
            if let EventKind::Final { is_segment } = record.kind {
                let transcript = &mut self.current.transcript;
                let content = &record.common.content;
                let lines_up = replay.on_record(transcript, &mut self.reply, content, is_answer);
                if !lines_up && is_segment {
                    transcript.add_unaligned(&mut self.reply, content);
                }
            }
            self.current.has_started |= !record.is_from(&EventRole::User);
            self.show_activity(record);
        }
        let first_record = self.first_record().to_owned();
        for record in history.since(&first_record) {
            if record.is_teammate() && !record.is_about_team() {
                self.show_activity(record);
            }
        }
        // The history may lag behind the live finals, or not be there at all.
        let last_covered = live_finals
            .iter()
            .rposition(|content| replay.covers(content));
        let transcript = &mut self.current.transcript;
        for content in &live_finals[last_covered.map_or(0, |last| last + 1)..] {
            if records.own.is_empty() {
                transcript.on_final(&mut self.reply, content, !is_answer);
            } else if !replay.on_record(transcript, &mut self.reply, content, is_answer) {
                transcript.add_unaligned(&mut self.reply, content);
            }
        }
    }
}
