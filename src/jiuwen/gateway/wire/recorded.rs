//! Tests the decoding of events that a real gateway sent during the end-to-end tests, one of each
//! kind. The expected result is in a file beside them. `UPDATE_FRAMES=1` rewrites that file, so a
//! change shows as a diff.

use std::{fmt::Write, fs, mem::discriminant};

use serde_json::{Value, json};

use super::{GatewayEvent, GatewayFrame};
use crate::secrets::SecretMasker;

const RECORDING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/__test__/frames/gateway-0.2.7");

fn recorded() -> Vec<Value> {
    let lines = fs::read_to_string(format!("{RECORDING}.jsonl")).unwrap();
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn decode(frame: &Value) -> GatewayEvent {
    let frame = GatewayFrame::parse(frame.to_string().as_bytes(), &SecretMasker::default());
    frame.unwrap().event().unwrap().clone()
}

#[test]
fn each_decodes_to_what_is_on_file() {
    let mut decoded = String::new();
    for GatewayEvent {
        name, common, kind, ..
    } in recorded().iter().map(decode)
    {
        writeln!(decoded, "{name}\n  {common:?}\n  {kind:?}").unwrap();
    }
    let path = format!("{RECORDING}.txt");
    if std::env::var_os("UPDATE_FRAMES").is_some() {
        fs::write(&path, &decoded).unwrap();
    }
    assert_eq!(decoded, fs::read_to_string(path).unwrap());
}

#[test]
fn an_unknown_field_changes_nothing() {
    for mut frame in recorded() {
        let before = decode(&frame);
        frame["later"] = json!({ "type": "res" });
        frame["payload"]["later"] = json!([{ "content": 1 }]);
        let after = decode(&frame);
        assert_eq!(after.common, before.common);
        assert_eq!(after.kind, before.kind);
    }
}

#[test]
fn a_field_of_another_type_costs_no_other() {
    for frame in recorded() {
        let before = decode(&frame);
        let fields = frame["payload"].as_object().unwrap().keys();
        for field in fields.filter(|field| *field != "session_id") {
            for odd in [json!(null), json!(-1.5), json!([[]]), json!({ "a": null })] {
                let mut changed = frame.clone();
                changed["payload"][field] = odd;
                let after = decode(&changed);
                assert_eq!(
                    after.common.session_id, before.common.session_id,
                    "{changed}"
                );
                assert_eq!(discriminant(&after.kind), discriminant(&before.kind));
            }
        }
    }
}
