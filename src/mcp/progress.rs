//! Tells the client how far a call has come.

use std::{convert::Infallible, time::Duration};

use rmcp::{RoleServer, model::ProgressNotificationParam, service::RequestContext};
use tokio::time::{Instant, sleep};

use crate::{
    locale::{Locale, phrase},
    research::{PageCounts, ProgressTracker},
};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// A call that has nothing new to report still does so this often, since a client may give up on a
/// silent one.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(2);

/// Sends notifications until it is dropped, if the client has asked for them.
pub async fn report(
    context: &RequestContext<RoleServer>,
    tracker: &ProgressTracker,
    locale: Locale,
) -> Infallible {
    let Some(token) = context.meta.get_progress_token() else {
        return std::future::pending().await;
    };
    let (mut most_done, mut repeats) = (0, 0);
    let mut sent_at = Instant::now();
    loop {
        sleep(POLL_INTERVAL).await;
        let PageCounts { pages, done } = tracker.counts();
        if done > most_done {
            (most_done, repeats) = (done, 0);
        } else if sent_at.elapsed() >= HEARTBEAT_INTERVAL {
            repeats += 1;
        } else {
            continue;
        }
        // The protocol wants each number to be greater than the last, so a repeat adds a fraction.
        let progress = most_done as f64 + f64::from(repeats) / f64::from(repeats + 1);
        let mut notification = ProgressNotificationParam::new(token.clone(), progress);
        notification.total = Some(pages as f64).filter(|total| *total >= progress);
        notification.message = Some(locale.say(&match pages {
            0 => phrase!("mcp.working"),
            _ => phrase!("cli.reading", done, pages),
        }));
        // If the client has gone, the call is about to end anyway.
        let _ = context.peer.notify_progress(notification).await;
        sent_at = Instant::now();
    }
}
