//! Fuzz targets for the gateway's frames and for our stored files.

use serde_json::json;

use super::{
    history::History,
    ledger::book::Book,
    reply::Reply,
    sessions::Mapping,
    turn::{Step, Turn},
    wire::Frame,
};
use crate::config::Detail;

/// A frame to a line. A line that holds a JSON list is the history, read after a lost connection.
pub fn frames(bytes: &[u8]) {
    for (is_team, detail) in [(false, Detail::Full), (true, Detail::Summary)] {
        let mut turn = Turn::new(Reply::default(), "s", is_team, detail);
        turn.follow("r", false);
        for line in bytes.split(|byte| *byte == b'\n') {
            let step = if let Ok(records) = serde_json::from_slice(line) {
                turn.lose_track();
                if is_team {
                    turn.rejoin_team(&json!({ "members": records }));
                }
                let history = History::from_records(records);
                history.open_prompts();
                turn.leader(&history);
                turn.catch_up(&history, line.len() % 2 == 0)
            } else {
                Frame::parse(line).map_or(Step::Unrelated, |frame| turn.on_frame(&frame))
            };
            if let Step::Ask(asking) = step {
                drop((asking.announcement(), asking.dialog(), asking.allow(""), asking.refuse("")));
                asking.answer(&json!({ "answers": [{ "id": "0", "selected": ["Approve"], "custom": "x" }] }));
                turn.follow("r", true);
            }
        }
        turn.reply.finish();
        assert_blocks_are_whole(&json!(turn.reply.take()));
    }
}

/// DSH keeps the text of `block-end`, so it must equal what the deltas showed.
fn assert_blocks_are_whole(chunks: &serde_json::Value) {
    let mut shown = std::collections::HashMap::<_, String>::new();
    for chunk in chunks.as_array().into_iter().flatten() {
        let index = chunk["index"].as_u64();
        match chunk["type"].as_str() {
            Some("block-start") => assert!(shown.insert(index, String::new()).is_none()),
            Some("text-delta" | "reasoning-delta") => {
                shown.get_mut(&index).unwrap().push_str(chunk["text"].as_str().unwrap());
            }
            Some("block-end") => assert_eq!(shown.remove(&index).unwrap(), chunk["block"]["text"]),
            _ => {}
        }
    }
    assert!(shown.is_empty(), "a block was left open");
}

/// Whatever opens must open again the same, once saved.
pub fn stored(bytes: &[u8]) {
    if let Ok(mapping) = serde_json::from_slice::<Mapping>(bytes) {
        assert_eq!(serde_json::from_value::<Mapping>(json!(mapping)).unwrap(), mapping);
    }
    if let Ok(mut book) = serde_json::from_slice::<Book>(bytes) {
        let wanted = book.wanted_tools();
        book.tools.plan(&wanted, &json!({ "bash": "allow" }));
        book.tools.confirm(&wanted);
        assert_eq!(serde_json::from_value::<Book>(json!(book)).unwrap().claims, book.claims);
    }
}
