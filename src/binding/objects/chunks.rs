//! The items of a turn's stream, which are DSH's chunks and our requests to the host.

use napi_derive::napi;
use serde_json::Value;

use super::translations::Translations;
use crate::jiuwen::dsh;

#[napi(discriminant_case = "kebab-case", object_from_js = false)]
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
        block: Block,
    },
    Usage {
        usage: Usage,
    },
    Finish {
        reason: FinishReason,
    },
    Host {
        id: u32,
        request: HostRequest,
    },
}

#[napi(string_enum = "kebab-case")]
pub enum BlockType {
    Text,
    Reasoning,
    ToolCall,
}

#[napi(discriminant_case = "kebab-case", object_from_js = false)]
pub enum Block {
    Text {
        text: String,
    },
    Reasoning {
        text: String,
    },
    ToolCall {
        id: String,
        name: String,
        arguments: String,
    },
}

#[napi(object, object_from_js = false)]
pub struct Usage {
    pub input_tokens: f64,
    pub output_tokens: f64,
    pub cache_read_tokens: Option<f64>,
    pub reasoning_tokens: Option<f64>,
}

#[napi(object, object_from_js = false)]
pub struct FinishReason {
    #[napi(ts_type = "'stop' | 'tool-calls'")]
    pub kind: String,
}

/// A request from a turn to DSH. JavaScript answers each one with `Stream.answer`.
#[napi(discriminant_case = "camelCase", object_from_js = false)]
pub enum HostRequest {
    Approve {
        tool_name: String,
        reason: Translations,
    },
    Ask {
        questions: Vec<Value>,
    },
    Withdraw {
        id: u32,
    },
    Sections,
    Skills,
    Skill {
        name: String,
    },
    Image {
        attachment: Value,
    },
    Files {
        message_id: Option<String>,
    },
    Gather {
        ids: Vec<String>,
    },
    Title,
    Plan {
        is_active: bool,
    },
    Emit {
        names: Vec<String>,
        session_id: Option<String>,
        event: String,
        payload: Value,
    },
}

impl From<dsh::Chunk> for Chunk {
    fn from(chunk: dsh::Chunk) -> Self {
        use dsh::Chunk as Own;
        match chunk {
            Own::BlockStart { index, block_type } => Self::BlockStart {
                index,
                block_type: block_type.into(),
            },
            Own::TextDelta { index, text } => Self::TextDelta { index, text },
            Own::ReasoningDelta { index, text } => Self::ReasoningDelta { index, text },
            Own::ToolCallDelta {
                index,
                id,
                name,
                arguments_delta,
            } => Self::ToolCallDelta {
                index,
                id,
                name,
                arguments_delta,
            },
            Own::BlockEnd { index, block } => Self::BlockEnd {
                index,
                block: block.into(),
            },
            Own::Usage(usage) => Self::Usage {
                usage: usage.into(),
            },
            Own::Finish(reason) => Self::Finish {
                reason: reason.into(),
            },
            Own::Host { id, request } => Self::Host {
                id,
                request: request.into(),
            },
        }
    }
}

impl From<dsh::BlockType> for BlockType {
    fn from(block_type: dsh::BlockType) -> Self {
        match block_type {
            dsh::BlockType::Text => Self::Text,
            dsh::BlockType::Reasoning => Self::Reasoning,
            dsh::BlockType::ToolCall => Self::ToolCall,
        }
    }
}

impl From<dsh::ReplyBlock> for Block {
    fn from(block: dsh::ReplyBlock) -> Self {
        match block {
            dsh::ReplyBlock::Text(text) => Self::Text { text },
            dsh::ReplyBlock::Reasoning(text) => Self::Reasoning { text },
            dsh::ReplyBlock::ToolCall {
                id,
                name,
                arguments,
            } => Self::ToolCall {
                id,
                name,
                arguments,
            },
        }
    }
}

impl From<dsh::Usage> for Usage {
    fn from(usage: dsh::Usage) -> Self {
        Self {
            input_tokens: usage.input as f64,
            output_tokens: usage.output as f64,
            cache_read_tokens: usage.cache_read.map(|count| count as f64),
            reasoning_tokens: usage.reasoning.map(|count| count as f64),
        }
    }
}

impl From<dsh::FinishReason> for FinishReason {
    fn from(reason: dsh::FinishReason) -> Self {
        let kind = match reason {
            dsh::FinishReason::Stop => "stop",
            dsh::FinishReason::ToolCalls => "tool-calls",
        };
        Self { kind: kind.into() }
    }
}

impl From<dsh::HostRequest> for HostRequest {
    fn from(request: dsh::HostRequest) -> Self {
        use dsh::HostRequest as Own;
        match request {
            Own::Approve { tool_name, reason } => Self::Approve {
                tool_name,
                reason: reason.into(),
            },
            Own::Ask { questions } => Self::Ask { questions },
            Own::Withdraw { id } => Self::Withdraw { id },
            Own::Sections => Self::Sections,
            Own::Skills => Self::Skills,
            Own::Skill { name } => Self::Skill { name },
            Own::Image { attachment } => Self::Image { attachment },
            Own::Files { message_id } => Self::Files { message_id },
            Own::Gather { ids } => Self::Gather { ids },
            Own::Title => Self::Title,
            Own::Plan { is_active } => Self::Plan { is_active },
            Own::Emit {
                names,
                session_id,
                event,
                payload,
            } => {
                let names = names.into_iter().map(String::from).collect();
                Self::Emit {
                    names,
                    session_id,
                    event,
                    payload,
                }
            }
        }
    }
}
