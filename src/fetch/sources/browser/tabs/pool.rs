//! Keeps one browser connected while it is in use, and hands out its tabs a few at a time.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use tokio::{
    sync::{Mutex, OwnedSemaphorePermit, Semaphore},
    task::JoinHandle,
    time::{Instant, sleep_until, timeout},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::tab::BrowserTab;
use crate::{
    call::Call,
    error::Result,
    fetch::sources::browser::{
        cdp::{
            connection::Connection,
            launch::{self, Purpose},
            remote,
        },
        error::browser_error,
    },
};

const MAX_TABS: usize = 6;
/// A browser that takes longer to open a tab has hung, or its socket is half open.
const OPEN_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Pool {
    permits: Arc<Semaphore>,
    running: Mutex<Option<RunningBrowser>>,
}

struct RunningBrowser {
    connection: Connection,
    /// A tab that is opened in advance, since opening one takes as long as loading a fast page.
    spare: Option<JoinHandle<Result<BrowserTab>>>,
    last_used: Instant,
    _open: DropGuard,
}

/// The right to have one tab open. It must outlive that tab.
pub struct TabPermit {
    pool: Arc<Pool>,
    call: Call,
    permit: Option<OwnedSemaphorePermit>,
}

impl Default for Pool {
    fn default() -> Self {
        Self {
            permits: Arc::new(Semaphore::new(MAX_TABS)),
            running: Mutex::default(),
        }
    }
}

impl Pool {
    pub async fn acquire(self: &Arc<Self>, call: &Call) -> TabPermit {
        TabPermit {
            pool: self.clone(),
            call: call.clone(),
            permit: self.permits.clone().acquire_owned().await.ok(),
        }
    }

    pub async fn tab(self: &Arc<Self>, permit: &TabPermit) -> Result<BrowserTab> {
        let call = &permit.call;
        let mut is_last_try = false;
        loop {
            let (connection, opening) = self.start_opening_tab(call).await?;
            let outcome = timeout(OPEN_TIMEOUT, opening).await.unwrap_or_else(|_| {
                connection.close();
                Ok(Err(browser_error("it stopped answering")))
            })?;
            // The browser may have died or restarted since the last fetch.
            match outcome {
                Ok(tab) if is_last_try || tab.responds().await => return Ok(tab),
                Err(error) if is_last_try || !connection.is_closed() => return Err(error),
                _ => is_last_try = true,
            }
        }
    }

    async fn start_opening_tab(
        self: &Arc<Self>,
        call: &Call,
    ) -> Result<(Connection, JoinHandle<Result<BrowserTab>>)> {
        let mut slot = self.running.lock().await;
        let running = if let Some(running) = slot
            .take()
            .filter(|running| !running.connection.is_closed())
        {
            running
        } else {
            let closed = call.tasks.token();
            let connection = match &call.settings.fetch.cdp_endpoint {
                Some(endpoint) => remote::connect(call, endpoint.url(), closed.clone()).await?,
                None => launch::start(call, &Purpose::Reading, closed.clone()).await?,
            };
            let idle = Duration::from_millis(call.settings.fetch.cdp_idle_ms);
            call.tasks
                .spawn(close_when_idle(Arc::downgrade(self), idle, closed.clone()));
            RunningBrowser {
                connection,
                spare: None,
                last_used: Instant::now(),
                _open: closed.drop_guard(),
            }
        };
        let running = slot.insert(running);
        let opening = running
            .spare
            .take()
            .unwrap_or_else(|| open_tab(call, &running.connection));
        Ok((running.connection.clone(), opening))
    }

    fn is_idle(&self) -> bool {
        self.permits.available_permits() == MAX_TABS
    }
}

/// Opens a tab in a task of its own, so that a caller who gives up never leaves a tab half open.
fn open_tab(call: &Call, connection: &Connection) -> JoinHandle<Result<BrowserTab>> {
    call.tasks
        .spawn(BrowserTab::open(call.clone(), connection.clone()))
}

impl Drop for TabPermit {
    fn drop(&mut self) {
        let pool = self.pool.clone();
        let call = self.call.clone();
        let permit = self.permit.take();
        self.call.tasks.spawn(async move {
            let mut slot = pool.running.lock().await;
            drop(permit);
            let Some(running) = slot.as_mut() else { return };
            running.last_used = Instant::now();
            // A remote browser belongs to someone else, so we keep no spare tab in it.
            if pool.is_idle()
                && running.spare.is_none()
                && call.settings.fetch.cdp_endpoint.is_none()
            {
                running.spare = Some(open_tab(&call, &running.connection));
            }
        });
    }
}

async fn close_when_idle(pool: Weak<Pool>, idle: Duration, closed: CancellationToken) {
    let mut due = Instant::now() + idle;
    while closed.run_until_cancelled(sleep_until(due)).await.is_some()
        && let Some(pool) = pool.upgrade()
    {
        let mut slot = pool.running.lock().await;
        let last_used = slot
            .as_ref()
            .filter(|_| pool.is_idle())
            .map_or_else(Instant::now, |running| running.last_used);
        due = last_used + idle;
        if due <= Instant::now() {
            *slot = None;
        }
    }
}
