//! Tests of the tracker with a single agent, and the helpers that all tracker tests share.

use std::time::Duration;

use serde_json::{Value, json};

use super::*;
use crate::{
    config::TrajectoryDetail,
    jiuwen::{
        dsh::{Chunk, Reply, Usage},
        gateway::{
            History,
            wire::{GatewayEvent, GatewayFrame, GatewayRefusal},
        },
        tolerant::decode,
    },
};

mod progress;
mod team;

/// Builds an event of session `s` and request `r`, unless `fields` overrides them.
fn event(name: &str, fields: &Value) -> GatewayFrame {
    let mut payload = json!({ "session_id": "s", "request_id": "r" });
    payload
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    GatewayFrame::Event(Box::new(GatewayEvent::decode(name.into(), payload)))
}

fn delta(text: &str) -> GatewayFrame {
    event("chat.delta", &json!({ "content": text }))
}

fn segment_final(text: &str) -> GatewayFrame {
    event(
        "chat.final",
        &json!({ "content": text, "final_mode": "patch_segment" }),
    )
}

fn whole_final(text: &str) -> GatewayFrame {
    event("chat.final", &json!({ "content": text }))
}

fn tool_call() -> GatewayFrame {
    event(
        "chat.tool_call",
        &json!({ "tool_call": { "name": "bash", "tool_call_id": "c" } }),
    )
}

fn end() -> GatewayFrame {
    event("chat.processing_status", &json!({ "is_processing": false }))
}

fn play(team: bool, frames: Vec<GatewayFrame>) -> (Step, Vec<Chunk>) {
    let mut turn = Tracker::new(Reply::default(), "s", team, TrajectoryDetail::Full);
    turn.follow("r", false);
    let step = frames
        .into_iter()
        .map(|frame| turn.on_frame(&frame))
        .last()
        .unwrap();
    turn.reply.finish();
    (step, turn.reply.take())
}

fn text_of(chunks: &[Chunk]) -> String {
    chunks
        .iter()
        .filter_map(|chunk| {
            if let Chunk::TextDelta { text, .. } = chunk {
                Some(text.as_str())
            } else {
                None
            }
        })
        .collect()
}

#[test]
fn each_word_comes_once_whatever_the_finals_repeat() {
    for (frames, expected) in [
        (
            vec![
                delta("Hi "),
                delta("世界"),
                segment_final("Hi 世界"),
                whole_final(""),
            ],
            "Hi 世界",
        ),
        (vec![segment_final("No deltas")], "No deltas"),
        (vec![delta("Cut "), segment_final("Cut short")], "Cut short"),
        (
            vec![delta("\n\nPadded \n"), segment_final("Padded")],
            "Padded \n",
        ),
        (
            vec![delta("ok"), segment_final("ok"), whole_final("ok")],
            "ok",
        ),
        (
            vec![delta("ok"), tool_call(), delta("ok"), segment_final("ok")],
            "ok\n\nok",
        ),
        (
            vec![delta("ok"), tool_call(), segment_final("ok")],
            "ok\n\nok",
        ),
        (
            vec![delta("a b"), tool_call(), delta("a"), whole_final("a b\na")],
            "a b\n\na",
        ),
    ] {
        assert_eq!(text_of(&play(false, frames).1), expected);
    }
}

#[test]
fn only_our_own_request_s_end_ends_the_turn() {
    for foreign in [
        json!({ "request_id": "other", "is_processing": false }),
        json!({ "request_id": null, "is_processing": false }),
    ] {
        assert_eq!(
            play(false, vec![event("chat.processing_status", &foreign)]).0,
            Step::Unrelated
        );
    }
    assert_eq!(play(false, vec![whole_final("")]).0, Step::Continue);
    assert_eq!(play(false, vec![end()]).0, Step::Done(Ok(())));
}

#[test]
fn an_error_is_reported_at_the_end_in_the_gateway_s_words() {
    let (step, _) = play(
        false,
        vec![
            event(
                "chat.error",
                &json!({ "error": { "message": "模型错误", "code": "X" } }),
            ),
            end(),
        ],
    );
    assert_eq!(
        step,
        Step::Done(Err(GatewayRefusal {
            message: "模型错误".into(),
            code: "X".into()
        }))
    );
}

#[test]
fn cached_input_is_not_counted_twice() {
    let usage = json!({
        "metadata": {
            "usage_metadata": { "input_tokens": 100, "output_tokens": 20, "cache_read_tokens": 40 },
        },
    });
    let (_, chunks) = play(false, vec![event("chat.usage_metadata", &usage)]);
    let expected = Usage {
        input: 60,
        output: 20,
        cache_read: Some(40),
        reasoning: None,
    };
    assert_eq!(chunks[0], Chunk::Usage(expected));
}

#[test]
fn of_parallel_prompts_the_last_is_asked_and_after_an_answer_the_first() {
    for (is_answer, expected) in [(false, "last"), (true, "first")] {
        let mut turn = Tracker::new(Reply::default(), "s", false, TrajectoryDetail::Full);
        turn.follow("r", is_answer);
        for id in ["first", "last"] {
            turn.on_frame(&event(
                "chat.ask_user_question",
                &json!({ "request_id": id }),
            ));
        }
        assert!(
            matches!(turn.on_frame(&end()), Step::Ask(prompt) if prompt.request_id == expected)
        );
    }
}

fn reasoning_of(detail: TrajectoryDetail, frames: &[GatewayFrame]) -> String {
    let mut turn = Tracker::new(Reply::default(), "s", false, detail);
    turn.follow("r", false);
    for frame in frames {
        turn.on_frame(frame);
    }
    let chunks = turn.reply.take();
    chunks
        .iter()
        .filter_map(|chunk| {
            if let Chunk::ReasoningDelta { text, .. } = chunk {
                Some(text.as_str())
            } else {
                None
            }
        })
        .collect()
}

#[test]
fn work_is_shown_once_in_full_or_on_one_line() {
    let call = |name: &str, id: &str| {
        event(
            "chat.tool_call",
            &json!({ "tool_call": { "name": name, "tool_call_id": id, "arguments": r#"{"a":1}"# } }),
        )
    };
    let todos = event(
        "todo.updated",
        &json!({ "request_id": null, "todos": [{ "content": "![x](y)", "status": "completed" }] }),
    );
    let subtask = event(
        "chat.subtask_update",
        &json!({ "subagent_id": "w", "display_name": "W", "task_description": "dig", "status": "running" }),
    );
    let result = event(
        "chat.tool_result",
        &json!({ "tool_name": "bash", "tool_call_id": "c:target", "success": false, "rendered_result": "```\nno" }),
    );
    let frames = [
        call("tool_call", "c"),
        call("bash", "c:target"),
        call("bash", "c:target"),
        result,
        todos.clone(),
        todos,
        subtask.clone(),
        subtask,
    ];
    assert_eq!(
        reasoning_of(TrajectoryDetail::Full, &frames),
        "**▸** `bash`\n\n```json\n{\n  \"a\": 1\n}\n```\n\n**✗** \
         `bash`\n\n````\n```\nno\n````\n\n**Todos** 1 of 1 done\n\n- [x] \
         !\\[x](y)\n\n**Subtask** W (dig): running\n\n"
    );
    assert_eq!(
        reasoning_of(TrajectoryDetail::Summary, &frames)
            .lines()
            .filter(|line| !line.is_empty())
            .count(),
        4
    );
}

#[test]
fn a_file_from_the_agent_is_shown_without_its_token() {
    let file = event(
        "chat.file",
        &json!({ "files": [{ "name": "a.txt", "path": "/out/a.txt", "download_url": "/get?token=T" }] }),
    );
    let frames = vec![delta("Here"), file, segment_final("Here")];
    assert_eq!(
        text_of(&play(false, frames).1),
        "Here\n\n📎 `a.txt`: ` /out/a.txt `"
    );
}

#[test]
fn a_steering_message_is_taken_or_becomes_a_request_or_is_sent_again() {
    let own = |name: &str, content: &str| {
        event(name, &json!({ "request_id": "steer", "content": content }))
    };
    let suppressed = event(
        "chat.delta",
        &json!({ "content": "old", "output_suppressed": true }),
    );
    let taken = vec![
        own("runtime.accepted", ""),
        event("chat.input_received", &json!({})),
        suppressed,
        delta("new"),
        end(),
    ];
    for (frames, expected, text) in [
        (taken, Step::Done(Ok(())), "old\n\nnew"),
        (vec![end(), own("chat.delta", "new")], Step::Continue, "new"),
        (vec![own("runtime.accepted", ""), end()], Step::Unsent, ""),
    ] {
        let mut turn = Tracker::new(Reply::default(), "s", false, TrajectoryDetail::Full);
        turn.follow("r", false);
        turn.steer("steer");
        assert_eq!(
            frames.iter().map(|frame| turn.on_frame(frame)).last(),
            Some(expected)
        );
        assert_eq!(text_of(&turn.reply.take()), text);
    }
}

/// Generates a turn's live frames, each with the records that the history has gained by the time it
/// is sent.
fn random_turn(random: &mut fastrand::Rng) -> (Vec<(GatewayFrame, Vec<Value>)>, String) {
    let record = |name: &str, mut fields: Value| {
        fields["id"] = "r:assistant".into();
        fields["role"] = "assistant".into();
        fields["event_type"] = name.into();
        fields
    };
    let mut frames = vec![(
        event("chat.output_phase", &json!({})),
        vec![json!({ "id": "r:user", "role": "user" })],
    )];
    let mut segments = Vec::new();
    for calls_left in (0..random.usize(1..5)).rev() {
        // There are few distinct words, so that segments often repeat each other.
        let words: Vec<_> = (0..random.usize(usize::from(calls_left == 0)..4))
            .map(|_| random.choice(["ok ", "ok ", "好", "😀 "]).unwrap())
            .collect();
        frames.extend(words.iter().map(|word| (delta(word), Vec::new())));
        let text = words.concat();
        let call =
            json!({ "tool_call": { "name": "bash", "tool_call_id": format!("c{calls_left}") } });
        if calls_left > 0 {
            let result = json!({ "tool_name": "bash", "tool_call_id": format!("c{calls_left}") });
            frames.push((
                event("chat.tool_call", &call),
                vec![
                    record("chat.final", json!({ "content": text })),
                    record("chat.tool_call", call),
                ],
            ));
            frames.push((
                event("chat.tool_result", &result),
                vec![record("chat.tool_result", result)],
            ));
        } else {
            frames.push((
                segment_final(&text),
                vec![record(
                    "chat.final",
                    json!({ "content": text, "final_mode": "patch_segment" }),
                )],
            ));
        }
        segments.extend((!text.is_empty()).then_some(text));
    }
    frames.push((end(), Vec::new()));
    (frames, segments.join("\n\n"))
}

#[test]
fn wherever_the_socket_is_cut_each_word_and_each_call_comes_once() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..150 {
        let (frames, expected) = random_turn(&mut random);
        let history = |sent: usize| {
            History::from_records(
                frames
                    .iter()
                    .take(sent)
                    .flat_map(|(_, records)| records.clone())
                    .rev()
                    .collect(),
            )
        };
        for (cut, back) in
            (0..frames.len()).flat_map(|cut| (cut..=frames.len()).map(move |back| (cut, back)))
        {
            let mut turn = Tracker::new(Reply::default(), "s", false, TrajectoryDetail::Full);
            turn.follow("r", false);
            let mut step = Step::Continue;
            let second_cut = random.usize(..frames.len() * 3);
            for (place, (frame, _)) in frames.iter().enumerate() {
                if place == cut || place == second_cut {
                    turn.open_gap();
                }
                if !(cut..back).contains(&place) && place != second_cut {
                    step = turn.on_frame(frame);
                }
                if step == Step::CatchUp {
                    // The history may be ahead of the socket or, before the end, a little behind
                    // it.
                    step = turn.catch_up(&history(place + random.usize(..5)), false);
                }
            }
            if turn.has_gap() {
                step = turn.catch_up(&history(frames.len()), true);
            }
            let chunks = turn.reply.take();
            assert_eq!(
                (step, text_of(&chunks)),
                (Step::Done(Ok(())), expected.clone()),
                "cut {cut}, back {back}, {second_cut}: {frames:?}"
            );
            let shown = chunks.iter().filter(
                |chunk| matches!(chunk, Chunk::ReasoningDelta { text, .. } if text.contains('▸')),
            );
            assert_eq!(
                shown.count(),
                frames
                    .iter()
                    .filter(|(frame, _)| matches!(frame, GatewayFrame::Event(event) if event.name == "chat.tool_call"))
                    .count()
            );
        }
    }
}

#[test]
fn an_idle_gateway_tells_an_unsent_request_from_an_abandoned_one() {
    let user = json!({ "id": "r:user", "role": "user" });
    let part = |index: u32, text: &str| {
        json!({
            "id": "r:assistant",
            "event_type": "chat.final",
            "content": text,
            "_part": { "record_id": "x", "part_idx": index },
        })
    };
    for (records, expected, text) in [
        (vec![], Step::Unsent, ""),
        (
            vec![part(0, "Half "), part(1, "done"), user],
            Step::Abandoned,
            "Half done",
        ),
    ] {
        let mut turn = Tracker::new(Reply::default(), "s", false, TrajectoryDetail::Full);
        turn.follow("r", false);
        turn.open_gap();
        assert_eq!(
            turn.catch_up(&History::from_records(records), true),
            expected
        );
        assert_eq!(text_of(&turn.reply.take()), text);
    }
}

#[test]
fn a_steering_message_that_the_gateway_refuses_is_sent_again_after_the_turn() {
    let mut turn = Tracker::new(Reply::default(), "s", false, TrajectoryDetail::Full);
    turn.follow("r", false);
    turn.on_frame(&delta("Going"));
    turn.steer("x");
    turn.on_frame(&GatewayFrame::Response {
        id: "x".into(),
        outcome: Err(GatewayRefusal::read(&json!({ "error": "no" }))),
    });
    assert_eq!(turn.on_frame(&end()), Step::Unsent);
}
