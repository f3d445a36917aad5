//! Finds the values of YAML, from the events of its parser.

use std::{cell::Cell, collections::HashMap, ops::Range};

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::tree::{Fault, TreeBuilder, ValueId, ValueKind};

/// The parser holds back every token of a `[…]` that may yet prove to be a key, so it is given only
/// this many between two events.
const MAX_HELD_TOKENS: usize = 500_000;

/// Turns the parser's places, which count characters, into bytes. They mostly move forwards.
struct ByteCursor<'a> {
    text: &'a str,
    character: usize,
    byte: usize,
}

impl ByteCursor<'_> {
    fn byte_of(&mut self, character: usize) -> usize {
        while self.character < character && self.byte < self.text.len() {
            self.byte = self.text.ceil_char_boundary(self.byte + 1);
            self.character += 1;
        }
        while self.character > character {
            self.byte = self.text.floor_char_boundary(self.byte - 1);
            self.character -= 1;
        }
        self.byte
    }
}

struct Walk<'a, 'b> {
    text: &'a str,
    tree: &'a mut TreeBuilder<'b>,
    /// The end of the last token.
    end: usize,
    /// The key that waits for its value.
    key: Option<Range<usize>>,
    /// The number of open collections in a key that is itself a collection.
    depth_in_key: usize,
    anchors: HashMap<usize, ValueId>,
}

pub fn read(text: &str, tree: &mut TreeBuilder) -> Result<(), Fault> {
    let held = Cell::new(0);
    let characters = text.chars().take_while(|c| {
        held.set(held.get() + usize::from(matches!(c, ',' | '[' | '{')));
        held.get() <= MAX_HELD_TOKENS
    });
    let mut cursor = ByteCursor {
        text,
        character: 0,
        byte: 0,
    };
    let mut walk = Walk {
        text,
        tree,
        end: 0,
        key: None,
        depth_in_key: 0,
        anchors: HashMap::new(),
    };
    for event in Parser::new_from_iter(characters) {
        if held.replace(0) > MAX_HELD_TOKENS {
            return Err(Fault::TooLarge);
        }
        let (event, span) =
            event.map_err(|error| Fault::Syntax(cursor.byte_of(error.marker().index())))?;
        let start = cursor.byte_of(span.start.index());
        walk.take(&event, start..cursor.byte_of(span.end.index()).max(start))?;
    }
    Ok(())
}

impl Walk<'_, '_> {
    fn take(&mut self, event: &Event, span: Range<usize>) -> Result<(), Fault> {
        let (kind, anchor) = match event {
            Event::Scalar(_, _, anchor, _) => (ValueKind::Scalar, *anchor),
            Event::Alias(_) => (ValueKind::Scalar, 0),
            Event::SequenceStart(anchor, _) => (ValueKind::Array, *anchor),
            Event::MappingStart(anchor, _) => (ValueKind::Object, *anchor),
            Event::SequenceEnd | Event::MappingEnd => return self.close(&span),
            _ => return Ok(()),
        };
        let is_key = self.tree.innermost() == Some(ValueKind::Object) && self.key.is_none();
        let start = if is_key {
            span.start
        } else {
            self.start_of_value(span.start)
        };
        let bytes = match event {
            Event::Scalar(value, ScalarStyle::Plain, ..)
                if !self.text[span.clone()].starts_with(value.get(..1).unwrap_or("\0"))
                    && value.len() <= 1 =>
            {
                let start = if is_key {
                    self.end
                } else {
                    self.past_indicator().min(span.end.max(self.end))
                };
                start..start
            }
            Event::Scalar(..) | Event::Alias(_) => {
                start..start + self.text[start..span.end].trim_end().len()
            }
            _ if self.text[span.clone()].starts_with(['[', '{']) => start..span.start + 1,
            _ => start..start,
        };
        self.end = self.end.max(bytes.end);
        if is_key || self.depth_in_key > 0 {
            self.key.get_or_insert(bytes).end = self.end;
            self.depth_in_key += usize::from(kind != ValueKind::Scalar);
            return Ok(());
        }
        let id = self
            .tree
            .add(kind, self.key.take().unwrap_or(0..0), bytes)?;
        if let Event::Alias(anchor) = event
            && let Some(target) = self.anchors.get(anchor)
        {
            self.tree.set_alias(id, *target);
        } else if anchor > 0 {
            self.anchors.insert(anchor, id);
        }
        Ok(())
    }

    /// A block ends with its last value, and not where the parser learns that it has ended.
    fn close(&mut self, span: &Range<usize>) -> Result<(), Fault> {
        if self.text[span.clone()].starts_with([']', '}']) {
            self.end = self.end.max(span.start + 1);
        }
        if self.depth_in_key == 0 {
            return self.tree.close(self.end);
        }
        self.depth_in_key -= 1;
        self.key = self.key.take().map(|key| key.start..self.end);
        Ok(())
    }

    /// The parser's start leaves out a value's tag, its anchor, its `|` and any comment above it.
    fn start_of_value(&self, parsed_start: usize) -> usize {
        if self.tree.innermost().is_none() || self.end > parsed_start {
            return parsed_start;
        }
        let from = self.past_indicator().min(parsed_start);
        parsed_start - self.text[from..parsed_start].trim_start().len()
    }

    /// Returns the byte after the `:`, `-` or `,` that leads to the next value.
    fn past_indicator(&self) -> usize {
        let is_item = self.key.is_none();
        let mut rest = self.text[self.end..].trim_start();
        // The tag or the anchor of a list may stand before its first item.
        while rest.starts_with('#') || is_item && rest.starts_with(['&', '!']) {
            let is_end = |c: char| c == '\n' || c == ' ' && !rest.starts_with('#');
            rest = rest
                .split_once(is_end)
                .map_or("", |(_, after)| after.trim_start());
        }
        let has_indicator = match rest.as_bytes() {
            [b':', ..] => !is_item,
            [b',', ..] | [b'-'] | [b'-', b' ' | b'\t' | b'\r' | b'\n', ..] => is_item,
            _ => false,
        };
        if has_indicator {
            self.text.len() - rest.len() + 1
        } else {
            self.end
        }
    }
}
