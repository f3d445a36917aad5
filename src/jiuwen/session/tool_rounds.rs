//! Predicts when the gateway deletes messages from its model's context. This module does no I/O.
//!
//! A *round* is the tool calls of one model call. The gateway takes four equal rounds in a row for
//! a loop, even if they belong to different turns. It then deletes everything from the first round
//! to the last, including the person's messages, and sends no event about it.

use serde::{Deserialize, Serialize};

/// The default of the gateway's setting `tool_loop_compact.consecutive_threshold`.
const LOOP_ROUNDS: usize = 4;
/// More rounds than one loop are kept, because deleting a loop joins the rounds around it.
const MAX_ROUNDS: usize = 3 * LOOP_ROUNDS;

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolRounds {
    /// The last complete rounds, oldest first.
    rounds: Vec<Round>,
    /// The round that is in progress. Its position is the current one.
    open: Round,
    /// The point from which messages were deleted, until they have been sent again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deleted: Option<RequestStart>,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Round {
    /// The sorted hashes of the calls' names and arguments.
    calls: Vec<String>,
    /// The number of messages that the Jiuwen session had received before the round.
    messages: u64,
    request: RequestStart,
}

/// The place in DSH's transcript at which a request began.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RequestStart {
    /// The id of the last DSH message that had been delivered before, if there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
}

impl ToolRounds {
    pub fn note_request(&mut self, after: Option<String>) {
        self.open.request = RequestStart { after };
    }

    /// Records that the model has received a message. The round before it must have been ended.
    pub fn note_message(&mut self) {
        self.open.messages = self.open.messages.wrapping_add(1);
    }

    /// Checks whether a call must belong to a new round, because the open round already has it.
    pub fn is_repeat(&self, call: &String) -> bool {
        self.open.calls.contains(call)
    }

    pub fn note_call(&mut self, call: String) {
        self.open.calls.push(call);
        self.open.calls.sort();
    }

    /// Ends the open round. Returns whether that makes the gateway delete a message.
    pub fn end_round(&mut self) -> bool {
        if self.open.calls.is_empty() {
            return false;
        }
        let last = self.open.clone();
        self.open.calls.clear();
        let earlier = self.rounds.iter().rev();
        let repeats = earlier
            .take_while(|round| round.calls == last.calls)
            .count();
        if repeats + 1 < LOOP_ROUNDS {
            self.rounds.push(last);
            self.rounds
                .drain(..self.rounds.len().saturating_sub(MAX_ROUNDS));
            return false;
        }
        let first = self.rounds.split_off(self.rounds.len() - repeats).remove(0);
        let has_message = first.messages != last.messages;
        if has_message {
            self.deleted.get_or_insert(first.request);
        }
        has_message
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays turns, in which a word is a round and a letter is a call. Returns the index of the
    /// first turn that must be sent again.
    fn first_deleted(turns: &[&str]) -> Option<String> {
        let mut rounds = ToolRounds::default();
        for (index, turn) in turns.iter().enumerate() {
            rounds.note_request(Some(index.to_string()));
            rounds.note_message();
            for round in turn.split_whitespace() {
                round.chars().for_each(|call| rounds.note_call(call.into()));
                rounds.end_round();
            }
        }
        rounds.deleted?.after
    }

    #[test]
    fn messages_are_deleted_only_between_four_equal_rounds() {
        for (turns, expected) in [
            (&["b", "a", "a", "a", "a"][..], Some("1")),
            (&["b a a", "", "a a b"], Some("0")),
            (&["ab", "ba", "ab", "ab"], Some("0")),
            (&["a a a", "b b b b a"], Some("0")),
            (&["a", "a", "a"], None),
            (&["a", "a", "a", "ab"], None),
            (&["a b", "a b", "a b", "a b"], None),
            (&["a a a a", "a"], None),
        ] {
            assert_eq!(first_deleted(turns).as_deref(), expected, "{turns:?}");
        }
    }
}
