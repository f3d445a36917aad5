//! Tests of what the tracker reports about the request that it follows.

use super::*;

fn following(is_answer: bool, frames: &[GatewayFrame]) -> Tracker {
    let mut tracker = Tracker::new(Reply::default(), "s", false, TrajectoryDetail::Full);
    tracker.follow("r", is_answer);
    for frame in frames {
        tracker.on_frame(frame);
    }
    tracker
}

fn after(frames: &[GatewayFrame]) -> Tracker {
    following(false, frames)
}

fn status(request: &str, is_processing: bool) -> GatewayFrame {
    event(
        "chat.processing_status",
        &json!({ "request_id": request, "is_processing": is_processing }),
    )
}

fn prompt() -> GatewayFrame {
    event("chat.ask_user_question", &json!({ "request_id": "q" }))
}

fn user(request: &str) -> Value {
    json!({ "id": format!("{request}:user"), "role": "user" })
}

fn record(name: &str, mut fields: Value) -> Value {
    fields["id"] = "r:assistant".into();
    fields["event_type"] = name.into();
    fields
}

fn last_words(text: &str) -> Value {
    record(
        "chat.final",
        json!({ "content": text, "final_mode": "patch_segment" }),
    )
}

/// Loses the socket, gets `live` on the next, and reads the history of an idle gateway.
fn recover(tracker: &mut Tracker, live: &[GatewayFrame], oldest_first: &[Value]) -> Step {
    tracker.open_gap();
    for frame in live {
        tracker.on_frame(frame);
    }
    let history = History::from_records(oldest_first.iter().rev().cloned().collect());
    tracker.catch_up(&history, true)
}

#[test]
fn a_message_is_taken_only_once_the_agent_shows_work_on_it() {
    let todos = event("todo.updated", &json!({}));
    assert!(!after(&[status("r", true), todos]).has_started());
    let mut tracker = after(&[delta("So")]);
    assert!(tracker.has_started());
    tracker.steer("x");
    assert!(!tracker.has_started());
    for (records, has_started) in [
        (vec![user("r")], false),
        (vec![user("r"), last_words("Hi")], true),
    ] {
        let mut tracker = after(&[]);
        recover(&mut tracker, &[], &records);
        assert_eq!(tracker.has_started(), has_started);
    }
}

#[test]
fn only_a_single_agent_at_work_can_be_steered() {
    let mut tracker = after(&[delta("So")]);
    assert!(tracker.can_be_steered());
    tracker.open_gap();
    assert!(!tracker.can_be_steered());
    assert!(!after(&[]).can_be_steered());
    assert!(!after(&[prompt()]).can_be_steered());
    let mut team = Tracker::new(Reply::default(), "s", true, TrajectoryDetail::Full);
    team.follow("r", false);
    team.on_frame(&delta("So"));
    assert!(!team.can_be_steered());
}

#[test]
fn silence_is_expected_after_an_answer_and_in_a_gap() {
    assert!(following(true, &[]).is_working());
    let mut tracker = after(&[]);
    assert!(!tracker.is_working());
    tracker.open_gap();
    assert!(tracker.is_working());
}

#[test]
fn a_dead_agent_and_a_compaction_are_noted() {
    let failure = |code| event("chat.error", &json!({ "code": code }));
    assert!(after(&[failure("AGENT_SERVER_CONNECTION_CLOSED")]).has_agent_died());
    assert!(!after(&[failure("OTHER")]).has_agent_died());
    let compression = |status| event("context.compression_state", &json!({ "status": status }));
    let mut tracker = after(&[compression("completed"), compression("started")]);
    assert!(tracker.take_compaction());
    assert!(!tracker.take_compaction());
}

#[test]
fn a_refusal_of_our_request_ends_it() {
    let refusal = GatewayRefusal::read(&json!({ "error": "no" }));
    let response = GatewayFrame::Response {
        id: "r".into(),
        outcome: Err(refusal.clone()),
    };
    assert_eq!(after(&[]).on_frame(&response), Step::Done(Err(refusal)));
}

#[test]
fn the_end_may_come_under_the_id_of_a_request_that_started_later() {
    let elsewhere = event(
        "chat.processing_status",
        &json!({ "session_id": "other", "request_id": "x", "is_processing": true }),
    );
    for (frames, expected) in [
        ([status("r", true), status("x", true)], Step::Done(Ok(()))),
        ([delta("So"), status("x", true)], Step::Done(Ok(()))),
        ([status("x", true), status("r", true)], Step::Unrelated),
        ([status("r", true), delta("So")], Step::Unrelated),
        ([delta("So"), elsewhere], Step::Unrelated),
    ] {
        assert_eq!(after(&frames).on_frame(&status("x", false)), expected);
    }
}

#[test]
fn a_steering_message_that_was_not_taken_is_sent_again_whichever_id_the_end_has() {
    let taken = event("chat.input_received", &json!({}));
    let held = event("runtime.accepted", &json!({ "request_id": "x" }));
    let failed = event("chat.error", &json!({ "request_id": "x", "error": "No" }));
    for (frames, expected) in [
        (vec![status("x", true), held.clone(), end()], Step::Unsent),
        (vec![status("x", true), failed, end()], Step::Unsent),
        (vec![held.clone(), status("x", false)], Step::Unrelated),
        (
            vec![status("x", true), held.clone(), status("x", false)],
            Step::Unsent,
        ),
        (
            vec![status("x", true), held, taken, status("x", false)],
            Step::Done(Ok(())),
        ),
        (vec![status("x", false)], Step::Done(Ok(()))),
    ] {
        let mut tracker = after(&[delta("So")]);
        tracker.steer("x");
        let last = frames.iter().map(|frame| tracker.on_frame(frame)).last();
        assert_eq!(last, Some(expected));
    }
}

#[test]
fn reasoning_and_our_own_subtasks_are_shown() {
    let subtask = |parent| {
        let fields =
            json!({ "session_id": "sub", "request_id": null, "parent_session_id": parent });
        event("chat.subtask_update", &fields)
    };
    assert_eq!(after(&[]).on_frame(&subtask("s")), Step::Continue);
    assert_eq!(after(&[]).on_frame(&subtask("another")), Step::Unrelated);
    let thought = event("chat.reasoning", &json!({ "content": "Hm." }));
    assert_eq!(reasoning_of(TrajectoryDetail::Full, &[thought]), "Hm.");
}

#[test]
fn after_a_gap_any_one_sign_shows_that_the_request_ended() {
    let done = || Step::Done(Ok(()));
    let summary = record("chat.usage_summary", json!({}));
    for (live, records, expected) in [
        (vec![end()], vec![user("r")], done()),
        (vec![segment_final("Hi")], vec![user("r")], done()),
        (vec![], vec![user("r"), summary], done()),
        (vec![whole_final("")], vec![user("r")], Step::Abandoned),
        (vec![], vec![user("r")], Step::Abandoned),
    ] {
        assert_eq!(recover(&mut after(&[]), &live, &records), expected);
    }
}

#[test]
fn a_prompt_that_fell_into_a_gap_is_asked() {
    let filed = record("chat.ask_user_question", json!({ "request_id": "q" }));
    for (live, records) in [
        (vec![], vec![user("r"), filed]),
        (vec![prompt(), end()], vec![user("r")]),
    ] {
        let step = recover(&mut after(&[]), &live, &records);
        assert!(matches!(step, Step::Ask(prompt) if prompt.request_id == "q"));
    }
}

#[test]
fn a_steering_message_that_the_history_lacks_is_sent_again() {
    for (records, expected) in [
        (vec![user("r"), last_words("Hi")], Step::Unsent),
        (
            vec![user("r"), user("x"), last_words("Hi")],
            Step::Done(Ok(())),
        ),
    ] {
        let mut tracker = after(&[delta("Hi")]);
        tracker.steer("x");
        assert_eq!(recover(&mut tracker, &[], &records), expected);
    }
}

#[test]
fn a_live_final_is_added_if_the_history_lags_and_not_if_it_has_it() {
    let unmarked = |text| record("chat.final", json!({ "content": text }));
    for (streamed, records, live, expected) in [
        (
            "",
            vec![unmarked("One")],
            vec![segment_final("Two")],
            "One\n\nTwo",
        ),
        (
            "",
            vec![last_words("One")],
            vec![segment_final("One")],
            "One",
        ),
        (
            "Unfiled",
            vec![user("r")],
            vec![segment_final("Two")],
            "Unfiled\n\nTwo",
        ),
        ("So", vec![unmarked("[Cancelled]")], vec![], "So"),
    ] {
        let mut tracker = after(&[delta(streamed)]);
        recover(&mut tracker, &live, &records);
        assert_eq!(text_of(&tracker.reply.take()), expected);
    }
}

#[test]
fn a_gap_closes_at_a_live_tool_call_that_the_history_has() {
    let mut tracker = after(&[]);
    tracker.open_gap();
    assert_eq!(tracker.on_frame(&tool_call()), Step::CatchUp);
    let call = record(
        "chat.tool_call",
        json!({ "tool_call": { "tool_call_id": "c" } }),
    );
    tracker.catch_up(&History::from_records(vec![call]), false);
    assert!(!tracker.has_gap());
}

#[test]
fn a_whole_final_that_repeats_nothing_is_said() {
    let mut tracker = after(&[delta("One"), tool_call(), whole_final("Two")]);
    assert_eq!(text_of(&tracker.reply.take()), "One\n\nTwo");
}

#[test]
fn a_steering_message_counts_as_taken_only_when_the_next_model_call_begins() {
    let mut tracker = after(&[delta("So")]);
    tracker.steer("x");
    tracker.on_frame(&event("chat.input_received", &json!({})));
    tracker.on_frame(&event(
        "chat.delta",
        &json!({ "content": " far", "output_suppressed": true }),
    ));
    assert!(!tracker.has_started() && !tracker.can_be_steered());
    tracker.on_frame(&event("chat.output_phase", &json!({})));
    assert!(tracker.has_started());
    assert_eq!(tracker.reply.kept_chars(), "Sofar".len());
}

#[test]
fn an_answer_is_told_from_text_that_was_cut_off_or_leads_to_a_tool() {
    let usage = event("chat.usage_metadata", &json!({}));
    let call = event(
        "chat.tool_call",
        &json!({ "tool_call": { "name": "glob", "tool_call_id": "c" } }),
    );
    for (frames, has_answered, was_cancelled) in [
        (vec![delta("So"), end()], false, true),
        (vec![delta("So"), usage.clone()], true, false),
        (vec![delta("So"), segment_final("So"), end()], true, false),
        (vec![delta("So"), usage, call], false, false),
        (vec![end()], false, false),
    ] {
        let tracker = after(&frames);
        assert_eq!(
            (tracker.has_answered(), tracker.was_cancelled_elsewhere()),
            (has_answered, was_cancelled)
        );
    }
}
