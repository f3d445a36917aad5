//! The fuzz target for a browser's messages. Its input has one message on each line.

use std::time::Duration;

use futures_util::{FutureExt, sink, stream};
use serde_json::json;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{cdp::connection::Connection, page::activity::Activity};

pub fn messages(bytes: &[u8]) {
    let lines = stream::iter(bytes.split(|byte| *byte == b'\n'));
    let (connection, work) = Connection::open(sink::drain(), lines, CancellationToken::new());
    let mut events = connection.listen("tab");
    let call = connection.call("tab", "Page.navigate", &json!({}));
    work.now_or_never()
        .expect("the connection ends with its stream");
    assert!(
        call.now_or_never().is_some(),
        "a call outlived its connection"
    );
    let now = Instant::now();
    let mut activity = Activity::new("main", now);
    while let Ok(event) = events.try_recv() {
        activity.on_event(&event, now);
        activity.quiet_for(now, Duration::from_secs(1));
    }
}
