//! Takes the caller's steps in a page.

use std::{sync::atomic::Ordering, time::Duration};

use serde_json::json;
use tokio::time::{Instant, sleep, sleep_until};

use super::page_load::{PageLoad, Stop};
use crate::{
    error::{ActionFault, Error, StepFailure},
    fetch::{
        actions::Action,
        sources::browser::{
            cdp::connection::CdpError,
            page::{
                targets,
                world::{ActOutcome, IsolatedWorld},
            },
        },
    },
    note::BrowserNote,
};

/// How long a step waits for its control to appear.
const APPEAR_TIME: Duration = Duration::from_secs(3);
const RETRY_INTERVAL: Duration = Duration::from_millis(150);
/// A page often answers a step only after a delay, as a search field does. After the last step the
/// page is given the first of these times, and the second if its text has not changed by then.
const ANSWER_TIMES: [Duration; 2] = [Duration::from_millis(700), Duration::from_secs(2)];

impl PageLoad<'_> {
    /// Takes the steps that are left, and returns the notes on them.
    pub(super) async fn take_steps(&mut self) -> Result<Vec<BrowserNote>, Stop> {
        let job = self.job;
        let first = self.steps_taken.load(Ordering::Relaxed);
        let mut notes = Vec::new();
        if first < job.actions.len() && self.tab.context.is_none() && !job.call.may_act_signed_in {
            // Such a browser has the person's cookies for every site.
            return Err(Error::from(ActionFault::NotApproved).into());
        }
        let mut length_before = None;
        let mut watched = None;
        for (index, action) in job.actions.iter().enumerate().skip(first) {
            length_before = Some(self.wait_until_settled().await?);
            notes.extend(self.note_if_unchanged(watched).await);
            // A key before the last step often only moves the focus.
            let should_change = match action {
                Action::Click(_) => true,
                Action::Press { .. } => index + 1 == job.actions.len(),
                Action::Fill { .. } => false,
            };
            watched = if should_change {
                self.digest().await.map(|digest| (index, digest))
            } else {
                None
            };
            let count = self.take_step(index, action).await?;
            notes.extend((count > 1).then_some(BrowserNote::SeveralControls {
                step: index + 1,
                count,
            }));
            self.follow_opened_window().await?;
        }
        let Some(length_before) = length_before else {
            return Ok(notes);
        };
        let [least, most] = ANSWER_TIMES.map(|time| self.read_deadline.within(time));
        sleep_until(least.instant()).await;
        while self.wait_until_settled().await? == length_before && !most.has_passed() {}
        // The part that the caller waits for may come later, and has its own note if it does not.
        let watched = watched.filter(|_| job.wait_for.is_none());
        notes.extend(self.note_if_unchanged(watched).await);
        self.download_outcome().map_or(Ok(notes), Err)
    }

    async fn digest(&self) -> Option<i64> {
        let world = self.world()?;
        self.read_deadline.run(world.digest()).await?
    }

    /// `watched` is the index of a step, with the digest of the page before it.
    async fn note_if_unchanged(&self, watched: Option<(usize, i64)>) -> Option<BrowserNote> {
        let (index, before) = watched?;
        (self.digest().await? == before).then_some(BrowserNote::NoChange { step: index + 1 })
    }

    /// Returns how many controls fitted the step.
    async fn take_step(&mut self, index: usize, action: &Action) -> Result<usize, Stop> {
        let started = Instant::now();
        let mut failure = StepFailure::OutOfTime;
        while !self.read_deadline.has_passed() {
            if let Some(world) = self.world() {
                match self
                    .read_deadline
                    .run(self.try_step(&world, index, action))
                    .await
                {
                    Some(Ok(Ok(count))) => return Ok(count),
                    Some(Ok(Err(found))) => failure = found,
                    Some(Err(CdpError::Refused(_))) | None => {}
                    Some(Err(gone)) => return Err(Error::from(gone).into()),
                }
            }
            let may_appear = matches!(
                failure,
                StepFailure::NotFound { .. } | StepFailure::Disabled | StepFailure::OutOfTime
            );
            if !may_appear || started.elapsed() > APPEAR_TIME && failure != StepFailure::OutOfTime {
                break;
            }
            sleep(RETRY_INTERVAL).await;
            self.probe(None).await?;
        }
        Err(action.failed(index, failure).into())
    }

    async fn try_step(
        &self,
        world: &IsolatedWorld,
        index: usize,
        action: &Action,
    ) -> Result<Result<usize, StepFailure>, CdpError> {
        let (mut step, target) = match action {
            Action::Click(target) => (json!({ "verb": "click" }), Some(target)),
            Action::Fill { target, value } => {
                (json!({ "verb": "fill", "value": value }), Some(target))
            }
            Action::Press { key, code } => {
                (json!({ "verb": "press", "value": key, "code": code }), None)
            }
        };
        let mut count = 1;
        if let Some(target) = target {
            let wants_field = matches!(action, Action::Fill { .. });
            match targets::choose(&world.list_controls(target).await?, target, wants_field) {
                Ok(choice) => (step["control"], count) = (choice.index.into(), choice.count),
                Err(failure) => return Ok(Err(failure)),
            }
        }
        // The step counts from here, so that it is never taken twice if it ends this visit.
        self.steps_taken.store(index + 1, Ordering::Relaxed);
        self.activity
            .send_modify(|activity| activity.on_step(Instant::now()));
        Ok(match world.act(step).await {
            // The document may go before the reply comes.
            Ok(ActOutcome::Done) | Err(CdpError::Refused(_)) => Ok(count),
            Ok(ActOutcome::Gone) => Err(StepFailure::NotFound {
                names: String::new(),
            }),
            Ok(ActOutcome::Refused) => Err(StepFailure::ValueRefused),
            Ok(ActOutcome::NoSuchChoice { choices }) => Err(StepFailure::NoSuchChoice {
                names: targets::quoted(choices.iter()),
            }),
            Err(gone) => return Err(gone),
        })
    }

    /// Opens in this tab what the step tried to open in a window of its own.
    async fn follow_opened_window(&mut self) -> Result<(), Stop> {
        sleep(RETRY_INTERVAL).await;
        let opened = self.activity.borrow().opened_window.clone();
        match opened.filter(|url| url.starts_with("http")) {
            Some(url) => self.navigate(&url).await,
            None => Ok(()),
        }
    }
}
