//! Finds the values of YAML, from the events of its parser. That is a port of libyaml, which takes
//! what Python, Ruby and Go take: real files often indent less than the standard asks.

use std::{
    collections::HashMap,
    io::{BufReader, Read},
    ops::Range,
    sync::LazyLock,
};

use libyaml_safer::{EventData, MappingStyle, Mark, Parser, SequenceStyle};
use regex::Regex;

use super::tree::{Fault, TreeBuilder, ValueId, ValueKind};

/// Matches a tag with a comma in place of a value, on which the parser panics. It is given a plain
/// word of the same length, since only places are taken from it.
static BARE_TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"!(?<rest>(?:<[^\s>]*>|[^\s,\[\]{}]*),)").expect("the pattern is valid")
});

struct Walk<'a, 'b> {
    text: &'a str,
    tree: &'a mut TreeBuilder<'b>,
    /// The end of the last token.
    end: usize,
    /// The key that waits for its value.
    key: Option<Range<usize>>,
    /// The number of open collections in a key that is itself a collection.
    depth_in_key: usize,
    anchors: HashMap<String, ValueId>,
}

pub fn read(text: &str, tree: &mut TreeBuilder) -> Result<(), Fault> {
    let byte_of =
        |mark: Mark| text.floor_char_boundary(usize::try_from(mark.index).unwrap_or(usize::MAX));
    let source = BARE_TAG.replace_all(text, "_$rest");
    let mut parser = Parser::new();
    // The parser needs a line break at the end, and holds all that is buffered at four times its size.
    parser.set_input(BufReader::new(source.as_bytes().chain(&b"\n"[..])));
    let mut walk = Walk {
        text,
        tree,
        end: 0,
        key: None,
        depth_in_key: 0,
        anchors: HashMap::new(),
    };
    for event in parser {
        let event =
            event.map_err(|error| Fault::Syntax(error.problem_mark().map_or(walk.end, byte_of)))?;
        let start = byte_of(event.start_mark);
        walk.take(event.data, start..byte_of(event.end_mark).max(start))?;
    }
    Ok(())
}

impl Walk<'_, '_> {
    fn take(&mut self, event: EventData, span: Range<usize>) -> Result<(), Fault> {
        let mut target = None;
        let (kind, anchor, is_block) = match event {
            EventData::Scalar { anchor, .. } => (ValueKind::Scalar, anchor, false),
            EventData::Alias { anchor } => {
                target = self.anchors.get(&anchor).copied();
                (ValueKind::Scalar, None, false)
            }
            EventData::SequenceStart { anchor, style, .. } => {
                (ValueKind::Array, anchor, style == SequenceStyle::Block)
            }
            EventData::MappingStart { anchor, style, .. } => {
                (ValueKind::Object, anchor, style == MappingStyle::Block)
            }
            EventData::SequenceEnd | EventData::MappingEnd => return self.close(span),
            _ => return Ok(()),
        };
        let length = self.text[span.clone()].trim_ascii_end().len();
        let start = if is_block && self.key.is_some() {
            self.start_of_comments(span.start)
        } else {
            span.start
        };
        let bytes = start..span.start + length;
        self.end = self.end.max(bytes.end);
        if self.depth_in_key > 0
            || self.tree.innermost() == Some(ValueKind::Object) && self.key.is_none()
        {
            self.key.get_or_insert(bytes).end = self.end;
            self.depth_in_key += usize::from(kind != ValueKind::Scalar);
            return Ok(());
        }
        let id = self
            .tree
            .add(kind, self.key.take().unwrap_or(0..0), bytes)?;
        if let Some(target) = target {
            self.tree.set_alias(id, target);
        }
        self.anchors.extend(anchor.map(|name| (name, id)));
        Ok(())
    }

    /// A block ends with its last value, and not where the parser learns that it has ended.
    fn close(&mut self, span: Range<usize>) -> Result<(), Fault> {
        if !span.is_empty() {
            self.end = self.end.max(span.end);
        }
        if self.depth_in_key == 0 {
            return self.tree.close(self.end);
        }
        self.depth_in_key -= 1;
        self.key = self.key.take().map(|key| key.start..self.end);
        Ok(())
    }

    /// The lines of comment between a key and its block describe the block's first value.
    fn start_of_comments(&self, start: usize) -> usize {
        let between = self
            .text
            .get(self.end..start)
            .and_then(|between| between.split_once('\n'));
        start - between.map_or(0, |(_, below)| below.trim_ascii_start().len())
    }
}
