//! The text that one request has given so far, so that finals and history add only what is new.
//! Pure.

use crate::jiuwen::dsh::Reply;

#[derive(Default)]
pub struct Transcript {
    whole: String,
    /// Where the text since the last tool call or final starts.
    segment_start: usize,
}

impl Transcript {
    fn segment(&self) -> &str {
        &self.whole[self.segment_start..]
    }

    pub fn say(&mut self, reply: &mut Reply, delta: &str) {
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

    /// A final repeats its segment or, if it is not marked as one, perhaps the whole request.
    pub fn on_final(&mut self, reply: &mut Reply, content: &str, is_segment: bool) {
        let whole = (!is_segment && !self.whole.is_empty())
            .then(|| after(content, &self.whole))
            .flatten();
        let is_repeat = self.segment().is_empty() && !is_segment && ends_with(&self.whole, content);
        let missed = whole
            .or_else(|| after(content, self.segment()))
            .filter(|rest| !is_repeat && !rest.trim().is_empty());
        self.say(reply, missed.unwrap_or(""));
        self.end_segment(reply);
    }

    /// For a segment whose place the records do not show: says what is missing of it.
    pub fn add_stray(&mut self, reply: &mut Reply, content: &str) {
        let letters = |text: &str| text.split_whitespace().collect::<String>();
        if letters(&self.whole).contains(&letters(content)) {
            return;
        }
        let missed = after(content, self.segment());
        if missed.is_none() {
            self.end_segment(reply);
        }
        self.say(reply, missed.unwrap_or(content));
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
    /// What was said and no record has covered yet.
    unmatched: String,
    recorded: String,
}

impl Replay {
    /// `may_be_whole` is for the answer to a prompt, whose last final holds all of the request's
    /// text. False if the record does not line up with what was said.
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
            transcript.say(reply, missed);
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

/// What follows `start` in `text`, going by everything but white space.
fn after<'t>(text: &'t str, start: &str) -> Option<&'t str> {
    let mut rest = text;
    for c in start.chars().filter(|c| !c.is_whitespace()) {
        rest = rest.trim_start().strip_prefix(c)?;
    }
    Some(
        rest.strip_prefix(&start[start.trim_end().len()..])
            .unwrap_or(rest),
    )
}

fn ends_with(text: &str, end: &str) -> bool {
    let mut letters = text.chars().rev().filter(|c| !c.is_whitespace());
    end.chars()
        .rev()
        .filter(|c| !c.is_whitespace())
        .all(|c| letters.next() == Some(c))
}
