//! Runs the work of one plugin instance, so that it can be cancelled, a panic becomes an error, and
//! closing waits for it.

use std::{sync::Arc, time::Duration};

use tokio::task::{JoinError, JoinHandle};
use tokio_util::{
    sync::CancellationToken,
    task::{AbortOnDropHandle, TaskTracker},
};
use tracing::{Dispatch, instrument::WithSubscriber};

use super::lanes::{Lane, Lanes, Workload};
use crate::error::{Error, Result};

/// How long closing waits for work to stop. DSH gives a plugin five seconds to unload.
const CLOSE_GRACE: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub struct Tasks {
    root: CancellationToken,
    tracker: TaskTracker,
    lanes: Arc<Lanes>,
    /// The log subscriber that every task gets.
    log: Option<Dispatch>,
}

impl Tasks {
    pub fn new(log: Option<Dispatch>) -> Self {
        Self {
            root: CancellationToken::new(),
            tracker: TaskTracker::new(),
            lanes: Arc::default(),
            log,
        }
    }

    /// Runs one call. Cancelling the call or closing the instance drops `work` at once.
    pub async fn run<T: Send + 'static>(
        &self,
        cancel: &CancellationToken,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        tokio::select! {
            biased;
            () = self.root.cancelled() => Err(Error::Closed),
            () = cancel.cancelled() => Err(Error::Aborted),
            outcome = async { AbortOnDropHandle::new(self.spawn(work)).await } => outcome?,
        }
    }

    /// Runs work that cleans up after itself: it is never dropped, and must watch a
    /// [`Self::token`].
    pub async fn run_to_end<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        self.spawn(work).await?
    }

    /// Starts background work. The work must end once a [`Self::token`] is cancelled.
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        match &self.log {
            Some(log) => self.tracker.spawn(work.with_subscriber(log.clone())),
            None => self.tracker.spawn(work),
        }
    }

    /// Starts background work that is dropped when the instance closes.
    pub fn spawn_until_closed(&self, work: impl Future + Send + 'static) {
        let work = self.token().run_until_cancelled_owned(work);
        self.spawn(async { drop(work.await) });
    }

    /// Runs CPU work on its own thread. The token is cancelled once nobody waits for the result.
    pub async fn compute<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce(&CancellationToken) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = self.lanes.enter(lane).await?;
        self.on_own_thread(move |token| {
            let _held = permit;
            work(token)
        })
        .await
    }

    /// Like [`Self::compute`], but for work whose size says little about its duration. The work may
    /// get a trial run out of turn and then be restarted, so it must have no side effects.
    pub async fn convert<T: Send + 'static>(
        &self,
        workload: Workload,
        work: impl Fn(&CancellationToken) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        let work = Arc::new(work);
        let attempt = || {
            let work = work.clone();
            self.on_own_thread(move |token| work(token))
        };
        self.lanes.run(workload, attempt).await
    }

    /// Runs blocking work at once, in no lane. It is for work that mostly waits for the disk.
    pub async fn on_own_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(&CancellationToken) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let token = self.token();
        let _cancel_when_dropped = token.clone().drop_guard();
        self.tracker.spawn_blocking(move || work(&token)).await?
    }

    /// Returns a token that is cancelled when the instance closes.
    pub fn token(&self) -> CancellationToken {
        self.root.child_token()
    }

    /// Cancels everything, and waits until it has stopped.
    pub async fn close(&self) {
        self.root.cancel();
        self.tracker.close();
        let _ = tokio::time::timeout(CLOSE_GRACE, self.tracker.wait()).await;
    }
}

impl From<JoinError> for Error {
    fn from(error: JoinError) -> Self {
        Self::Internal(error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_becomes_an_error_and_the_next_call_works() {
        let tasks = Tasks::new(None);
        let cancel = CancellationToken::new();
        let outcomes = [
            tasks.run::<()>(&cancel, async { panic!("boom") }).await,
            tasks.run_to_end::<()>(async { panic!("boom") }).await,
            tasks
                .compute::<()>(Lane::SmallText, |_| panic!("boom"))
                .await,
        ];
        for outcome in outcomes {
            assert!(matches!(outcome, Err(Error::Internal(text)) if text.contains("boom")));
        }
        assert_eq!(tasks.run(&cancel, async { Ok(1) }).await, Ok(1));
    }

    #[tokio::test]
    async fn cancelling_a_call_reaches_its_cpu_work() {
        let tasks = Tasks::new(None);
        let cancel = CancellationToken::new();
        let (stopped, has_stopped) = tokio::sync::oneshot::channel();
        let inner = tasks.clone();
        let trigger = cancel.clone();
        let spin = move |token: &CancellationToken| {
            trigger.cancel();
            while !token.is_cancelled() {
                std::thread::yield_now();
            }
            stopped.send(()).map_err(|()| Error::Closed)
        };
        assert_eq!(
            tasks
                .run(&cancel, async move {
                    inner.compute(Lane::SmallText, spin).await
                })
                .await,
            Err(Error::Aborted)
        );
        has_stopped.await.unwrap();
    }

    #[tokio::test]
    async fn nothing_starts_after_close() {
        let tasks = Tasks::new(None);
        tasks.close().await;
        assert_eq!(
            tasks
                .run::<()>(&CancellationToken::new(), async { panic!("ran") })
                .await,
            Err(Error::Closed)
        );
    }
}
