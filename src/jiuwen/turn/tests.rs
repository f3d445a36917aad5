use super::{super::reply::Chunk, *};

/// An event of session `s` and request `r`, unless the payload says otherwise.
fn event(name: &str, fields: &Value) -> Frame {
    let mut payload = json!({ "session_id": "s", "request_id": "r" });
    payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    Frame::Event(Event { name: name.into(), payload })
}

fn delta(text: &str) -> Frame {
    event("chat.delta", &json!({ "content": text }))
}

fn segment_final(text: &str) -> Frame {
    event("chat.final", &json!({ "content": text, "final_mode": "patch_segment" }))
}

fn whole_final(text: &str) -> Frame {
    event("chat.final", &json!({ "content": text }))
}

fn tool_call() -> Frame {
    event("chat.tool_call", &json!({ "tool_call": { "name": "bash", "tool_call_id": "c" } }))
}

fn end() -> Frame {
    event("chat.processing_status", &json!({ "is_processing": false }))
}

fn play(team: bool, frames: Vec<Frame>) -> (Step, Vec<Chunk>) {
    let mut turn = Turn::new(Reply::default(), "s", team);
    turn.follow("r");
    let step = frames.into_iter().map(|frame| turn.on_frame(frame)).last().unwrap();
    turn.reply.finish();
    (step, turn.reply.take())
}

fn text_of(chunks: &[Chunk]) -> String {
    chunks
        .iter()
        .filter_map(|chunk| if let Chunk::TextDelta { text, .. } = chunk { Some(text.as_str()) } else { None })
        .collect()
}

#[test]
fn each_word_comes_once_whatever_the_finals_repeat() {
    for (frames, expected) in [
        (vec![delta("Hi "), delta("世界"), segment_final("Hi 世界"), whole_final("")], "Hi 世界"),
        (vec![segment_final("No deltas")], "No deltas"),
        (vec![delta("Cut "), segment_final("Cut short")], "Cut short"),
        (vec![delta("\n\nPadded \n"), segment_final("Padded")], "Padded \n"),
        (vec![delta("ok"), segment_final("ok"), whole_final("ok")], "ok"),
        (vec![delta("ok"), tool_call(), delta("ok"), segment_final("ok")], "ok\n\nok"),
        (vec![delta("ok"), tool_call(), segment_final("ok")], "ok\n\nok"),
        (vec![delta("a b"), tool_call(), delta("a"), whole_final("a b\na")], "a b\n\na"),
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
        assert_eq!(play(true, vec![event("chat.processing_status", &foreign)]).0, Step::Unrelated);
    }
    assert_eq!(play(false, vec![whole_final("")]).0, Step::Continue);
    assert_eq!(play(false, vec![end()]).0, Step::Done(Ok(())));
}

#[test]
fn a_team_s_leader_gives_the_reply() {
    let said = |role: &str, session: &str| {
        event("chat.delta", &json!({ "content": role, "role": role, "session_id": session, "request_id": null }))
    };
    let frames = vec![said("leader", "s"), said("teammate", "s"), said("leader", "another")];
    assert_eq!(text_of(&play(true, frames.clone()).1), "leader");
    assert_eq!(text_of(&play(false, frames).1), "");
}

#[test]
fn an_error_is_reported_at_the_end_in_the_gateway_s_words() {
    let (step, _) =
        play(false, vec![event("chat.error", &json!({ "error": { "message": "模型错误", "code": "X" } })), end()]);
    assert_eq!(step, Step::Done(Err(Refusal { message: "模型错误".into(), code: "X".into() })));
}

#[test]
fn cached_input_is_not_counted_twice() {
    let usage = json!({ "metadata": { "usage_metadata": { "input_tokens": 100, "output_tokens": 20, "cache_read_tokens": 40 } } });
    let usage_chunk = serde_json::to_value(&play(false, vec![event("chat.usage_metadata", &usage)]).1[0]).unwrap();
    assert_eq!(
        usage_chunk,
        json!({ "type": "usage", "usage": { "inputTokens": 60, "outputTokens": 20, "cacheReadTokens": 40 } })
    );
}

#[test]
fn a_prompt_is_never_left_open() {
    let prompt =
        |id: &str| event("chat.ask_user_question", &json!({ "request_id": id, "source": "permission_interrupt" }));
    let Step::Answer(answer) = play(false, vec![prompt("first"), prompt("last"), end()]).0 else {
        panic!("not answered")
    };
    assert_eq!(
        (&answer["request_id"], &answer["answers"][0]["selected_options"]),
        (&json!("last"), &json!(["reject"]))
    );
}
