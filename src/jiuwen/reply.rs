//! A reply in DSH's chunks: opens and closes blocks as text and reasoning take turns. Pure.

use serde::Serialize;
use serde_json::{Value, json};

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Chunk {
    BlockStart {
        index: usize,
        block_type: &'static str,
    },
    TextDelta {
        index: usize,
        text: String,
    },
    ReasoningDelta {
        index: usize,
        text: String,
    },
    ToolCallDelta {
        index: usize,
        id: String,
        name: String,
        arguments_delta: String,
    },
    BlockEnd {
        index: usize,
        block: Value,
    },
    Usage {
        usage: Usage,
    },
    Finish {
        reason: Value,
    },
    /// A request to the host, which JavaScript serves and does not pass on.
    Host {
        id: u64,
        kind: &'static str,
        payload: Value,
    },
}

impl Chunk {
    /// Appends the next chunk to this one, if both are deltas of one block.
    pub fn absorb(&mut self, next: &Self) -> bool {
        match (self, next) {
            (Self::TextDelta { index, text }, Self::TextDelta { index: other, text: more })
            | (Self::ReasoningDelta { index, text }, Self::ReasoningDelta { index: other, text: more })
                if index == other =>
            {
                text.push_str(more);
                true
            }
            _ => false,
        }
    }
}

/// DSH counts cached input apart from the rest.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::struct_field_names, reason = "DSH's names")]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_read_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning_tokens: Option<u64>,
}

struct Block {
    index: usize,
    text: String,
}

#[derive(Default)]
pub struct Reply {
    chunks: Vec<Chunk>,
    blocks: usize,
    text: Option<Block>,
    reasoning: Option<Block>,
    has_text: bool,
    has_calls: bool,
}

impl Reply {
    /// The chunks since the last call.
    pub fn take(&mut self) -> Vec<Chunk> {
        std::mem::take(&mut self.chunks)
    }

    pub fn text(&mut self, delta: &str) {
        if delta.is_empty() {
            return;
        }
        let mut text = delta.to_owned();
        let mut block = self.text.take().unwrap_or_else(|| {
            self.end_reasoning();
            // Hosts join text blocks with nothing between them.
            text.insert_str(0, if std::mem::replace(&mut self.has_text, true) { "\n\n" } else { "" });
            self.start("text")
        });
        block.text.push_str(&text);
        self.chunks.push(Chunk::TextDelta { index: block.index, text });
        self.text = Some(block);
    }

    pub fn reasoning(&mut self, delta: &str) {
        if delta.is_empty() {
            return;
        }
        let mut block = self.reasoning.take().unwrap_or_else(|| self.start("reasoning"));
        block.text.push_str(delta);
        self.chunks.push(Chunk::ReasoningDelta { index: block.index, text: delta.into() });
        self.reasoning = Some(block);
    }

    /// A paragraph of its own in the reasoning.
    pub fn activity(&mut self, markdown: &str) {
        let is_mid_paragraph = self.reasoning.as_ref().is_some_and(|block| !block.text.ends_with("\n\n"));
        self.reasoning(&format!("{}{markdown}\n\n", if is_mid_paragraph { "\n\n" } else { "" }));
    }

    /// Words of our own in the text, as a paragraph apart.
    pub fn aside(&mut self, markdown: &str) {
        self.end_text();
        self.text(markdown);
        self.end_text();
    }

    pub fn has_text(&self) -> bool {
        self.has_text
    }

    pub fn usage(&mut self, usage: Usage) {
        self.chunks.push(Chunk::Usage { usage });
    }

    pub fn end_text(&mut self) {
        let block = self.text.take();
        self.end("text", block);
    }

    pub fn tool_call(&mut self, id: &str, name: &str, arguments: &Value) {
        self.end_text();
        self.end_reasoning();
        let (index, arguments) = (self.start("tool-call").index, arguments.to_string());
        let block = json!({ "type": "tool-call", "id": id, "name": name, "arguments": arguments });
        self.chunks.push(Chunk::ToolCallDelta { index, id: id.into(), name: name.into(), arguments_delta: arguments });
        self.chunks.push(Chunk::BlockEnd { index, block });
        self.has_calls = true;
    }

    pub fn finish(&mut self) {
        self.end_text();
        self.end_reasoning();
        self.chunks
            .push(Chunk::Finish { reason: json!({ "kind": if self.has_calls { "tool-calls" } else { "stop" } }) });
    }

    fn end_reasoning(&mut self) {
        let block = self.reasoning.take();
        self.end("reasoning", block);
    }

    fn start(&mut self, block_type: &'static str) -> Block {
        let index = self.blocks;
        self.blocks += 1;
        self.chunks.push(Chunk::BlockStart { index, block_type });
        Block { index, text: String::new() }
    }

    fn end(&mut self, kind: &str, block: Option<Block>) {
        self.chunks.extend(
            block.map(|Block { index, text }| Chunk::BlockEnd { index, block: json!({ "type": kind, "text": text }) }),
        );
    }
}
