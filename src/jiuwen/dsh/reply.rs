//! Builds a reply as DSH's chunks, opening and closing blocks as text and reasoning alternate. This
//! module does no I/O.

use serde_json::Value;

use super::{
    chunk::{BlockType, Chunk, FinishReason, ReplyBlock, Usage},
    notice::{self, NoticeKind},
};
use crate::locale::{Locale, Phrase};

/// Iterates over the characters that are not white space. Texts are compared by these, because the
/// gateway and DSH both add and drop white space between segments.
pub fn visible_chars(text: &str) -> impl DoubleEndedIterator<Item = char> {
    text.chars().filter(|c| !c.is_whitespace())
}

struct OpenBlock {
    index: u32,
    text: String,
}

#[derive(Default)]
pub struct Reply {
    chunks: Vec<Chunk>,
    blocks: u32,
    text: Option<OpenBlock>,
    reasoning: Option<OpenBlock>,
    has_text: bool,
    has_calls: bool,
    visible_chars: usize,
    kept_chars: usize,
    /// Whether DSH reads the reply. It stores it, and keeps the text of a block's end chunk, so text
    /// that was already sent can be replaced. Other readers keep the deltas.
    is_for_dsh: bool,
    pub locale: Locale,
}

impl Reply {
    pub fn new(is_for_dsh: bool, locale: Locale) -> Self {
        Self {
            is_for_dsh,
            locale,
            ..Self::default()
        }
    }

    /// Takes the chunks that were added since the last call.
    pub fn take(&mut self) -> Vec<Chunk> {
        std::mem::take(&mut self.chunks)
    }

    /// Adds the model's own text.
    pub fn text(&mut self, delta: &str) {
        self.visible_chars += visible_chars(delta).count();
        self.write(delta);
    }

    fn write(&mut self, delta: &str) {
        if delta.is_empty() {
            return;
        }
        let mut text = delta.to_owned();
        let mut block = self.text.take().unwrap_or_else(|| {
            self.end_reasoning();
            // Hosts join text blocks with nothing between them.
            if self.has_text {
                text.insert_str(0, "\n\n");
            }
            self.start(BlockType::Text)
        });
        block.text.push_str(&text);
        self.chunks.push(Chunk::TextDelta {
            index: block.index,
            text,
        });
        self.text = Some(block);
        self.has_text = true;
    }

    pub fn reasoning(&mut self, delta: &str) {
        if delta.is_empty() {
            return;
        }
        let mut block = self
            .reasoning
            .take()
            .unwrap_or_else(|| self.start(BlockType::Reasoning));
        block.text.push_str(delta);
        self.chunks.push(Chunk::ReasoningDelta {
            index: block.index,
            text: delta.into(),
        });
        self.reasoning = Some(block);
    }

    /// Adds a separate paragraph to the reasoning.
    pub fn activity(&mut self, markdown: &str) {
        let is_mid_paragraph = self
            .reasoning
            .as_ref()
            .is_some_and(|block| !block.text.ends_with("\n\n"));
        let gap = if is_mid_paragraph { "\n\n" } else { "" };
        self.reasoning(&format!("{gap}{markdown}\n\n"));
    }

    /// Adds a notice from this plugin to the reasoning.
    pub fn report(&mut self, notice: &Phrase) {
        self.activity(&self.worded(NoticeKind::Remark, notice));
    }

    /// Adds a notice from this plugin to the text, as a separate paragraph.
    pub fn add_notice(&mut self, notice: &Phrase) {
        self.add_notice_of(NoticeKind::Remark, notice);
    }

    pub fn add_notice_of(&mut self, kind: NoticeKind, notice: &Phrase) {
        self.end_text();
        self.write(&self.worded(kind, notice));
        self.end_text();
    }

    /// Shows a notice where the person is reading. If it follows open text, it disappears when that
    /// block ends. After Stop no block ends, so the notice must be true then as well.
    pub fn status(&mut self, notice: &Phrase) {
        match &self.text {
            Some(block) if self.is_for_dsh => self.chunks.push(Chunk::TextDelta {
                index: block.index,
                text: format!("\n\n{}\n\n", self.worded(NoticeKind::Remark, notice)),
            }),
            _ => self.report(notice),
        }
    }

    fn worded(&self, kind: NoticeKind, notice: &Phrase) -> String {
        let words = self.locale.say(notice);
        if self.is_for_dsh {
            notice::marked(kind, &words)
        } else {
            words
        }
    }

    /// Replaces `wrong`, at the end of the open block, with `right`, and closes the block. Returns
    /// false if the text cannot be replaced.
    pub fn rewrite(&mut self, wrong: &str, right: &str) -> bool {
        let open = self.text.as_mut();
        let Some(block) = open.filter(|block| self.is_for_dsh && block.text.ends_with(wrong))
        else {
            return false;
        };
        block.text.truncate(block.text.len() - wrong.len());
        block.text.push_str(right);
        self.visible_chars =
            self.visible_chars + visible_chars(right).count() - visible_chars(wrong).count();
        self.end_text();
        true
    }

    /// Records that Jiuwen's model keeps the text so far, even if the turn is cut off.
    pub fn mark_kept(&mut self) {
        self.kept_chars = self.visible_chars;
    }

    pub fn kept_chars(&self) -> usize {
        self.kept_chars
    }

    /// Whether the model has written any text. Our notices do not count.
    pub fn has_model_text(&self) -> bool {
        self.visible_chars > 0
    }

    pub fn has_text(&self) -> bool {
        self.has_text
    }

    pub fn usage(&mut self, usage: Usage) {
        self.chunks.push(Chunk::Usage(usage));
    }

    pub fn end_text(&mut self) {
        if let Some(OpenBlock { index, text }) = self.text.take() {
            self.chunks.push(Chunk::BlockEnd {
                index,
                block: ReplyBlock::Text(text),
            });
        }
    }

    pub fn tool_call(&mut self, id: &str, name: &str, arguments: &Value) {
        self.end_text();
        self.end_reasoning();
        let index = self.start(BlockType::ToolCall).index;
        let arguments = arguments.to_string();
        self.chunks.push(Chunk::ToolCallDelta {
            index,
            id: id.into(),
            name: name.into(),
            arguments_delta: arguments.clone(),
        });
        let block = ReplyBlock::ToolCall {
            id: id.into(),
            name: name.into(),
            arguments,
        };
        self.chunks.push(Chunk::BlockEnd { index, block });
        self.has_calls = true;
    }

    pub fn finish(&mut self) {
        self.end_text();
        self.end_reasoning();
        let reason = if self.has_calls {
            FinishReason::ToolCalls
        } else {
            FinishReason::Stop
        };
        self.chunks.push(Chunk::Finish(reason));
    }

    fn end_reasoning(&mut self) {
        if let Some(OpenBlock { index, text }) = self.reasoning.take() {
            self.chunks.push(Chunk::BlockEnd {
                index,
                block: ReplyBlock::Reasoning(text),
            });
        }
    }

    fn start(&mut self, block_type: BlockType) -> OpenBlock {
        let index = self.blocks;
        self.blocks += 1;
        self.chunks.push(Chunk::BlockStart { index, block_type });
        OpenBlock {
            index,
            text: String::new(),
        }
    }
}
