//! Tracks the text that one request has produced, so that `chat.final` events and the history add
//! only new text. A *segment* is the text between two tool calls or finals.

use crate::{
    jiuwen::dsh::{Reply, visible_chars},
    locale::phrase,
};

#[derive(Default)]
pub struct Transcript {
    whole: String,
    /// The offset in `whole` at which the current segment starts.
    segment_start: usize,
}

impl Transcript {
    fn segment(&self) -> &str {
        &self.whole[self.segment_start..]
    }

    pub fn append(&mut self, reply: &mut Reply, delta: &str) {
        // A model often writes only a line break before it calls a tool.
        let delta = if self.segment().is_empty() {
            delta.trim_start_matches('\n')
        } else {
            delta
        };
        self.whole.push_str(delta);
        reply.text(delta);
    }

    pub fn end_segment(&mut self, reply: &mut Reply) {
        self.segment_start = self.whole.len();
        reply.end_text();
    }

    /// Handles a `chat.final`. It repeats the current segment or, if it is not marked as a segment,
    /// perhaps the text of the whole request.
    pub fn on_final(&mut self, reply: &mut Reply, content: &str, is_segment: bool) {
        let earlier = &self.whole[..self.segment_start];
        let is_repeat = self.segment().is_empty() && !is_segment && ends_with(earlier, content);
        let of_segment = after(content, earlier).filter(|_| !is_segment);
        if !is_repeat {
            self.complete_segment(reply, of_segment.unwrap_or(content));
        }
        self.end_segment(reply);
    }

    /// Makes the current segment match its final text, which takes precedence over the deltas.
    fn complete_segment(&mut self, reply: &mut Reply, content: &str) {
        let relayed = self.segment().to_owned();
        let missed = after(content, &relayed);
        let right = content.trim_start_matches('\n');
        let has_same_spacing = right.trim_start().starts_with(relayed.trim());
        if !has_same_spacing && reply.rewrite(&relayed, right) {
            self.whole.replace_range(self.segment_start.., right);
        } else if let Some(missed) = missed {
            self.append(reply, if missed.trim().is_empty() { "" } else { missed });
        } else if !right.trim().is_empty() {
            reply.add_notice(&phrase!("notices.correction"));
            reply.text(right);
            self.whole.replace_range(self.segment_start.., right);
        }
    }

    /// Adds the missing text of a segment whose position the records do not show.
    pub fn add_unaligned(&mut self, reply: &mut Reply, content: &str) {
        let squeezed = |text: &str| visible_chars(text).collect::<String>();
        if squeezed(&self.whole).contains(&squeezed(content)) {
            return;
        }
        let missed = after(content, self.segment());
        if missed.is_none() {
            self.end_segment(reply);
        }
        self.append(reply, missed.unwrap_or(content));
    }

    /// Starts going through the request's recorded finals, from the first.
    pub fn replay(&self) -> Replay {
        Replay {
            unmatched: self.whole.clone(),
            recorded: String::new(),
        }
    }
}

pub struct Replay {
    /// The text in the reply that no record has matched yet.
    unmatched: String,
    recorded: String,
}

impl Replay {
    /// Matches one recorded final against the reply, and adds any missing text. Returns false if
    /// the two do not line up. `may_be_whole` is true for the answer to a prompt, whose last final
    /// holds all of the request's text.
    pub fn on_record(
        &mut self,
        transcript: &mut Transcript,
        reply: &mut Reply,
        content: &str,
        may_be_whole: bool,
    ) -> bool {
        let content = after(content, &self.recorded)
            .filter(|_| may_be_whole)
            .unwrap_or(content);
        self.recorded.push_str(content);
        if let Some(rest) = after(&self.unmatched, content) {
            self.unmatched = rest.to_owned();
        } else if let Some(missed) = after(content, &self.unmatched) {
            if self.unmatched.trim().is_empty() {
                transcript.end_segment(reply);
            }
            transcript.append(reply, missed);
            self.unmatched.clear();
        } else {
            return false;
        }
        true
    }

    /// Whether the records end with this text.
    pub fn covers(&self, content: &str) -> bool {
        ends_with(&self.recorded, content)
    }
}

/// Returns the text that follows the prefix `start`, ignoring white space in the comparison.
fn after<'t>(text: &'t str, start: &str) -> Option<&'t str> {
    let mut rest = text;
    for c in visible_chars(start) {
        rest = rest.trim_start().strip_prefix(c)?;
    }
    Some(
        rest.strip_prefix(&start[start.trim_end().len()..])
            .unwrap_or(rest),
    )
}

fn ends_with(text: &str, end: &str) -> bool {
    let mut backwards = visible_chars(text).rev();
    visible_chars(end)
        .rev()
        .all(|c| backwards.next() == Some(c))
}
