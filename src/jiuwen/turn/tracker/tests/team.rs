//! Tests of the tracker with a team.

use super::*;

/// A team's events have no request id.
fn unnamed(name: &str, mut fields: Value) -> GatewayFrame {
    fields["request_id"] = Value::Null;
    event(name, &fields)
}

fn accepted() -> GatewayFrame {
    event("chat.processing_status", &json!({ "is_processing": true }))
}

fn leader_says(text: &str) -> GatewayFrame {
    unnamed("chat.delta", json!({ "role": "leader", "content": text }))
}

fn round_end() -> GatewayFrame {
    unnamed(
        "chat.processing_status",
        json!({ "is_processing": false, "is_complete": true }),
    )
}

fn after(frames: &[GatewayFrame]) -> Tracker {
    let mut turn = Tracker::new(Reply::default(), "s", true, TrajectoryDetail::Full);
    turn.follow("r", false);
    for frame in frames {
        turn.on_frame(frame);
    }
    turn
}

fn history(oldest_first: &[Value]) -> History {
    History::from_records(oldest_first.iter().rev().cloned().collect())
}

/// A team files everything under its first request.
fn filed(name: &str, mut fields: Value) -> Value {
    fields["id"] = "first:assistant".into();
    fields["event_type"] = name.into();
    fields
}

fn last_words(text: &str) -> Value {
    filed(
        "chat.final",
        json!({ "content": text, "final_mode": "patch_segment" }),
    )
}

fn message(request: &str) -> Value {
    json!({ "id": format!("{request}:user"), "role": "user" })
}

#[test]
fn a_team_s_leader_gives_the_reply() {
    let message = |role: &str, session: &str| {
        event(
            "chat.delta",
            &json!({ "content": role, "role": role, "session_id": session, "request_id": null }),
        )
    };
    let frames = vec![
        message("leader", "s"),
        message("teammate", "s"),
        message("leader", "another"),
    ];
    assert_eq!(text_of(&play(true, frames.clone()).1), "leader");
    assert_eq!(text_of(&play(false, frames).1), "");
}

#[test]
fn a_team_is_done_only_when_no_member_works_or_is_about_to() {
    let team =
        |name: &str, inner: Value| event(name, &json!({ "request_id": null, "event": inner }));
    let status = |status: &str| {
        team(
            "team.member",
            json!({ "type": "team.member.status_changed", "member_id": "w", "new_status": status }),
        )
    };
    let mut turn = Tracker::new(Reply::default(), "s", true, TrajectoryDetail::Full);
    turn.follow("r", false);
    for (frame, seconds) in [
        (
            team(
                "team.message",
                json!({ "type": "team.message.p2p", "to_member": "w", "content": "go" }),
            ),
            None,
        ),
        (end(), Some(20)),
        (status("ready"), Some(20)),
        (status("busy"), None),
        (status("ready"), Some(3)),
        (
            event(
                "chat.delta",
                &json!({ "request_id": null, "role": "leader", "content": "So" }),
            ),
            None,
        ),
        (
            event(
                "chat.processing_status",
                &json!({ "request_id": null, "is_processing": false }),
            ),
            Some(3),
        ),
    ] {
        assert_eq!(
            (turn.on_frame(&frame), turn.quiet_period()),
            (Step::Continue, seconds.map(Duration::from_secs))
        );
    }
}

#[test]
fn an_end_without_a_request_id_counts_once_the_team_has_worked_on_our_request() {
    let cancelled = unnamed("chat.processing_status", json!({ "is_processing": false }));
    let empty_answer = unnamed("chat.llm_usage", json!({}));
    for (frames, has_ended) in [
        (vec![accepted(), leader_says("Hi"), round_end()], true),
        (vec![accepted(), empty_answer, round_end()], true),
        (
            vec![leader_says("From an earlier round"), round_end()],
            false,
        ),
        (vec![accepted(), round_end()], false),
        (vec![accepted(), leader_says("Hi"), cancelled], false),
    ] {
        assert_eq!(
            after(&frames).quiet_period().is_some(),
            has_ended,
            "{frames:?}"
        );
    }
}

#[test]
fn the_leader_s_error_is_reported_at_such_an_end() {
    let mut turn = after(&[
        accepted(),
        unnamed("chat.error", json!({ "error": "no key" })),
    ]);
    assert!(
        matches!(turn.on_frame(&round_end()), Step::Done(Err(refusal)) if refusal.message == "no key")
    );
}

#[test]
fn a_member_s_tool_is_no_silence() {
    let mut turn = after(&[unnamed(
        "chat.tool_call",
        json!({ "role": "teammate", "tool_call": { "tool_call_id": "c" } }),
    )]);
    assert!(turn.is_working());
    turn.on_frame(&unnamed(
        "chat.tool_result",
        json!({ "role": "teammate", "tool_call_id": "c" }),
    ));
    assert!(!turn.is_working());
}

#[test]
fn a_new_member_is_awaited_since_a_broadcast_names_nobody() {
    let spawned = unnamed(
        "team.member",
        json!({ "event": { "type": "team.member.spawned", "member_id": "w" } }),
    );
    assert_eq!(
        after(&[spawned, end()]).quiet_period(),
        Some(Duration::from_secs(20))
    );
}

#[test]
fn on_a_new_socket_the_snapshot_says_who_works() {
    let member = |status: &str| json!([{ "member_id": "w", "status": status }]);
    for (members, millis) in [
        (json!([]), Some(500)),
        (member("busy"), None),
        (member("ready"), Some(20_000)),
    ] {
        let mut turn = after(&[end()]);
        turn.restore_team(&decode(&json!({ "members": members })));
        assert_eq!(
            (turn.quiet_period(), turn.is_team_busy()),
            (millis.map(Duration::from_millis), millis.is_none())
        );
    }
}

#[test]
fn a_gap_is_filled_with_what_the_leader_said_since_our_message() {
    let member = filed(
        "chat.final",
        json!({ "role": "teammate", "content": "Mine" }),
    );
    let records = [
        message("first"),
        last_words("Old"),
        message("r"),
        member,
        last_words("One two"),
    ];
    let mut turn = after(&[accepted(), leader_says("One ")]);
    turn.open_gap();
    assert_eq!(turn.catch_up(&history(&records), true), Step::Continue);
    assert_eq!(
        (text_of(&turn.reply.take()).as_str(), turn.has_gap()),
        ("One two", false)
    );
}

#[test]
fn a_member_s_work_in_the_gap_is_activity_and_shows_once() {
    let preface = |text: &str| {
        filed(
            "chat.final",
            json!({ "role": "assistant", "content": text }),
        )
    };
    let call = |role: &str| {
        filed(
            "chat.tool_call",
            json!({ "role": role, "tool_call": { "tool_call_id": role } }),
        )
    };
    let report = filed(
        "chat.final",
        json!({ "role": "teammate", "member_name": "w", "content": "Found it" }),
    );
    let records = history(&[
        message("r"),
        preface("Sending."),
        call("leader"),
        last_words("Delegated."),
        preface("Looking."),
        call("teammate"),
        report,
    ]);
    let mut turn = after(&[accepted()]);
    assert_eq!(turn.leader(&records), LeaderState::Done);
    for _ in 0..2 {
        turn.open_gap();
        turn.catch_up(&records, true);
    }
    let chunks = turn.reply.take();
    assert_eq!(text_of(&chunks), "Sending.\n\nDelegated.");
    let is_report = |chunk: &&Chunk| matches!(chunk, Chunk::ReasoningDelta { text, .. } if text.contains("Found it"));
    assert_eq!(chunks.iter().filter(is_report).count(), 1);
}

#[test]
fn the_answer_is_recovered_even_if_earlier_text_is_missing_from_the_history() {
    for live in ["", "One ", "One two"] {
        let mut turn = after(&[
            accepted(),
            leader_says("Unfiled"),
            tool_call(),
            leader_says(live),
        ]);
        turn.open_gap();
        turn.catch_up(&history(&[message("r"), last_words("One two")]), true);
        assert_eq!(text_of(&turn.reply.take()), "Unfiled\n\nOne two");
    }
}

#[test]
fn after_an_answer_it_is_filled_from_that_answer_on() {
    let question = event("chat.ask_user_question", &json!({ "request_id": "q" }));
    let mut turn = after(&[accepted(), leader_says("Asking"), question, round_end()]);
    turn.follow("answer", true);
    turn.open_gap();
    let answer = json!({ "id": "q:assistant", "event_type": "chat.ask_user_answer" });
    let asked = filed("chat.ask_user_question", json!({ "request_id": "q" }));
    let records = [
        message("r"),
        last_words("Asking"),
        asked,
        answer,
        last_words("Done"),
    ];
    assert_eq!(turn.catch_up(&history(&records), true), Step::Continue);
    assert_eq!(text_of(&turn.reply.take()), "Asking\n\nDone");
}

#[test]
fn the_history_shows_whether_the_leader_is_done() {
    for (last, expected) in [
        (last_words("Done"), LeaderState::Done),
        (
            filed("chat.ask_user_question", json!({})),
            LeaderState::Done,
        ),
        (filed("chat.tool_call", json!({})), LeaderState::RunningTool),
        (filed("chat.tool_result", json!({})), LeaderState::Silent),
        (
            filed(
                "chat.final",
                json!({ "content": "Before a tool, or an error" }),
            ),
            LeaderState::Silent,
        ),
    ] {
        assert_eq!(after(&[]).leader(&history(&[message("r"), last])), expected);
    }
}

#[test]
fn a_new_request_takes_nothing_from_the_round_before_it() {
    let mut turn = after(&[accepted(), leader_says("Old")]);
    turn.follow("next", false);
    let unnamed_start = unnamed("chat.processing_status", json!({ "is_processing": true }));
    for frame in [
        unnamed_start,
        leader_says("Still"),
        leader_says("old"),
        round_end(),
    ] {
        turn.on_frame(&frame);
    }
    assert_eq!(turn.quiet_period(), None);
}

#[test]
fn a_leader_alone_is_done_soonest() {
    let ready = |count: u32| unnamed("team.runtime_ready", json!({ "member_count": count }));
    let member_says = unnamed(
        "chat.delta",
        json!({ "role": "teammate", "content": "Mine" }),
    );
    for (frame, millis) in [(ready(1), 500), (ready(2), 3000), (member_says, 3000)] {
        assert_eq!(
            after(&[end(), frame]).quiet_period(),
            Some(Duration::from_millis(millis))
        );
    }
    assert!(after(&[leader_says("So"), accepted()]).is_team_busy());
}

#[test]
fn a_cron_job_s_output_and_another_request_s_are_not_the_team_s() {
    let from_cron = unnamed("chat.delta", json!({ "cron": { "id": 1 } }));
    let from_other = event("chat.delta", &json!({ "request_id": "other" }));
    for frame in [from_cron, from_other] {
        assert_eq!(after(&[]).on_frame(&frame), Step::Unrelated);
    }
}
