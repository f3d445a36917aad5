//! Fuzz targets for the gateway's frames and for our stored files.

use std::collections::HashMap;

use serde_json::{Map, json};

use super::{
    dsh::{Chunk, Reply, ReplyBlock},
    gateway::{History, wire::GatewayFrame},
    session::Mapping,
    sync::ledger::record::GatewayRecord,
    tolerant::decode,
    turn::{
        dialog::Dialog,
        tracker::{Step, Tracker},
    },
};
use crate::{
    config::TrajectoryDetail,
    locale::{Locale, Phrase},
    secrets,
};

/// Feeds a tracker one frame for each line. A line that holds a JSON list is used as the history
/// that is read after a lost connection.
pub fn frames(bytes: &[u8]) {
    for (is_team, detail) in [
        (false, TrajectoryDetail::Full),
        (true, TrajectoryDetail::Summary),
    ] {
        let mut tracker = Tracker::new(Reply::default(), "s", is_team, detail);
        tracker.follow("r", false);
        for line in bytes.split(|byte| *byte == b'\n') {
            if let Step::Ask(prompt) = feed(&mut tracker, line, is_team) {
                try_dialog(&Dialog(prompt));
                tracker.follow("r", true);
            }
        }
        tracker.reply.finish();
        assert_blocks_are_whole(tracker.reply.take());
    }
}

fn feed(tracker: &mut Tracker, line: &[u8], is_team: bool) -> Step {
    let Ok(records) = serde_json::from_slice(line) else {
        let frame = GatewayFrame::parse(line, &secrets::SecretMasker::default());
        return frame.map_or(Step::Unrelated, |frame| tracker.on_frame(&frame));
    };
    tracker.open_gap();
    if is_team {
        tracker.restore_team(&decode(&json!({ "members": records })));
    }
    let history = History::from_records(records);
    history.open_prompts();
    tracker.leader(&history);
    tracker.catch_up(&history, line.len().is_multiple_of(2))
}

fn try_dialog(dialog: &Dialog) {
    dialog.announcement();
    dialog.request(Locale::default());
    dialog.allow(Phrase::verbatim(""));
    dialog.refusal("");
    dialog.decide(
        &json!({ "answers": [{ "id": "0", "selected": ["Approve"], "custom": "x" }] }),
        Locale::default(),
    );
}

/// Checks that the text of each `block-end` equals its deltas, because DSH keeps that text.
fn assert_blocks_are_whole(chunks: Vec<Chunk>) {
    let mut shown = HashMap::new();
    for chunk in chunks {
        match chunk {
            Chunk::BlockStart { index, .. } => {
                assert!(shown.insert(index, String::new()).is_none());
            }
            Chunk::TextDelta { index, text } | Chunk::ReasoningDelta { index, text } => {
                shown.get_mut(&index).unwrap().push_str(&text);
            }
            Chunk::BlockEnd {
                index,
                block: ReplyBlock::Text(text) | ReplyBlock::Reasoning(text),
            } => {
                assert_eq!(shown.remove(&index), Some(text));
            }
            _ => {}
        }
    }
    assert!(shown.is_empty(), "a block was left open");
}

/// Checks that a stored file which can be loaded is unchanged by saving and loading it again.
pub fn stored(bytes: &[u8]) {
    if let Ok(mapping) = serde_json::from_slice::<Mapping>(bytes) {
        assert_eq!(
            serde_json::from_value::<Mapping>(json!(mapping)).unwrap(),
            mapping
        );
    }
    if let Ok(mut record) = serde_json::from_slice::<GatewayRecord>(bytes) {
        let desired = record.limits().restrictions();
        record
            .tools
            .plan(&desired, &Map::from_iter([("bash".into(), "allow".into())]));
        record.tools.confirm(&desired);
        let reopened: GatewayRecord = serde_json::from_value(json!(record)).unwrap();
        assert_eq!(reopened.claims, record.claims);
    }
}
