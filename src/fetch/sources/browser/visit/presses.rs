//! Presses the controls that plainly cut a page short, such as "Load more", until the page is whole.

use std::time::Duration;

use document::Control;
use tokio::time::{Instant, sleep};

use super::page_load::{PageLoad, Reading, Stop};
use crate::note::BrowserNote;

const MAX_PRESSES: usize = 30;
/// How many controls may be pressed in vain.
const MAX_FAILURES: usize = 2;
const MAX_TIME: Duration = Duration::from_secs(12);
/// How long a control may take to bring its text. No press starts with less time left than this.
const ANSWER_TIME: Duration = Duration::from_secs(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(200);
/// A smaller growth, in bytes, is only a label that changed to "Loading…".
const MIN_GROWTH: usize = 16;
/// A text is still in the page if this many of its first characters are.
const COMPARED_CHARS: usize = 40;

impl PageLoad<'_> {
    /// Whether we may press anything of our own accord. With the person's cookies a press would act
    /// in their name, and a caller who gives steps or wants a picture decides what is pressed.
    pub(super) fn may_press(&self) -> bool {
        self.job.sign_in.is_none()
            && self.tab.context.is_some()
            && self.job.may_press
            && self.job.screenshot.is_none()
    }

    /// Returns the fullest reading of the page.
    pub(super) async fn press_controls(&mut self, mut best: Reading) -> Reading {
        let started = Instant::now();
        let mut in_vain = Vec::new();
        let mut pressed: Vec<String> = Vec::new();
        while pressed.len() < MAX_PRESSES
            && in_vain.len() < MAX_FAILURES
            && started.elapsed() < MAX_TIME
            && self.read_deadline.remaining() > ANSWER_TIME
        {
            let mut controls = best.examination.controls.iter();
            let Some(control) = controls
                .find(|own| own.node.is_some() && !in_vain.contains(&own.node))
                .cloned()
            else {
                break;
            };
            match self.press(&control, &best).await {
                Ok(Some(fuller)) => {
                    best = fuller;
                    pressed.push(control.label);
                }
                Ok(None) => in_vain.push(control.node),
                // What was read so far still holds, and its note names the control.
                Err(_) => break,
            }
        }
        let count = pressed.len();
        best.notes.extend(
            pressed
                .into_iter()
                .next()
                .map(|label| BrowserNote::Pressed { label, count }),
        );
        best
    }

    /// Presses one control. The result is `None` if that added nothing to the page.
    async fn press(
        &mut self,
        control: &Control,
        before: &Reading,
    ) -> Result<Option<Reading>, Stop> {
        let Some((world, node)) = self.world().zip(control.node) else {
            return Ok(None);
        };
        self.activity
            .send_modify(|activity| activity.on_step(Instant::now()));
        if self.read_deadline.run(world.expand(node)).await != Some(Ok(true)) {
            return Ok(None);
        }
        let pressed = Instant::now();
        loop {
            let after = self.read_when_settled().await?;
            if adds_to(&after, before) {
                return Ok(Some(after));
            }
            let is_waiting =
                pressed.elapsed() < ANSWER_TIME || self.activity.borrow().open_requests() > 0;
            if !is_waiting || self.read_deadline.has_passed() || pressed.elapsed() > MAX_TIME {
                return Ok(None);
            }
            sleep(RETRY_INTERVAL).await;
        }
    }
}

/// Whether the later reading has the earlier one's content, and more. A control may as well replace
/// the content, or lead to another page.
fn adds_to(after: &Reading, before: &Reading) -> bool {
    let (now, then) = (&after.examination, &before.examination);
    let longest = then
        .markdown
        .lines()
        .max_by_key(|line| line.len())
        .unwrap_or("");
    let keeps_content = now
        .markdown
        .contains(crate::text::head(longest, COMPARED_CHARS))
        || now.markdown.len() > 2 * then.markdown.len();
    after.document == before.document
        && now.text_length >= then.text_length + MIN_GROWTH
        && now.markdown.len() > then.markdown.len()
        && keeps_content
}
