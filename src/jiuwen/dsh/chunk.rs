//! The chunks that a stream gives to DSH.

use super::host_request::HostRequest;

#[derive(Debug, Clone, PartialEq)]
pub enum Chunk {
    BlockStart {
        index: u32,
        block_type: BlockType,
    },
    TextDelta {
        index: u32,
        text: String,
    },
    ReasoningDelta {
        index: u32,
        text: String,
    },
    ToolCallDelta {
        index: u32,
        id: String,
        name: String,
        arguments_delta: String,
    },
    BlockEnd {
        index: u32,
        block: ReplyBlock,
    },
    Usage(Usage),
    Finish(FinishReason),
    /// A request that our JavaScript serves itself and does not pass on to DSH.
    Host {
        id: u32,
        request: HostRequest,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BlockType {
    Text,
    Reasoning,
    ToolCall,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ReplyBlock {
    Text(String),
    Reasoning(String),
    ToolCall {
        id: String,
        name: String,
        arguments: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FinishReason {
    Stop,
    ToolCalls,
}

/// The token usage of a model call. DSH counts cached input separately from other input.
#[derive(Debug, Clone, PartialEq)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    pub cache_read: Option<u64>,
    pub reasoning: Option<u64>,
}

impl Chunk {
    /// Appends the next chunk to this one, if both are deltas of one block.
    pub fn absorb(&mut self, next: &Self) -> bool {
        match (self, next) {
            (
                Self::TextDelta { index, text },
                Self::TextDelta {
                    index: other,
                    text: more,
                },
            )
            | (
                Self::ReasoningDelta { index, text },
                Self::ReasoningDelta {
                    index: other,
                    text: more,
                },
            ) if index == other => {
                text.push_str(more);
                true
            }
            _ => false,
        }
    }
}
