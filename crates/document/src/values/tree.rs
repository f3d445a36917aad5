//! The places of all values in a text.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use super::{json, yaml};
use crate::{cancellation::Cancellation, error::Result, note::Note, text_format::TextFormat};

/// A tree of this many values takes 280 MB. JSON has that many in about 200 MB.
const MAX_VALUES: usize = 10_000_000;
/// A pointer is written for each passage, and grows with the depth.
const MAX_DEPTH: usize = 1000;

/// The index of a value. A value comes before those inside it.
pub type ValueId = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ValueKind {
    Object,
    Array,
    Scalar,
}

struct Node {
    kind: ValueKind,
    /// The key with its quotes. It is empty for an item of an array.
    key: Range<u32>,
    bytes: Range<u32>,
    parent: u32,
    /// The index of the first value after this one that is not inside it.
    next: u32,
}

/// Several values at the top, as in JSON Lines, are the items of one array.
pub struct ValueTree {
    nodes: Vec<Node>,
    pub root: ValueId,
    /// The value that each alias of YAML stands for.
    aliases: HashMap<ValueId, ValueId>,
}

/// The reasons why a text gives no tree.
pub enum Fault {
    /// The syntax is wrong at this byte.
    Syntax(usize),
    TooLarge,
    Cancelled,
}

pub struct TreeBuilder<'a> {
    tree: ValueTree,
    /// The objects and arrays that are not yet closed.
    open: Vec<ValueId>,
    cancel: &'a Cancellation,
}

impl<'a> TreeBuilder<'a> {
    fn new(cancel: &'a Cancellation) -> Self {
        let top = Node {
            kind: ValueKind::Array,
            key: 0..0,
            bytes: 0..0,
            parent: 0,
            next: 0,
        };
        let tree = ValueTree {
            nodes: vec![top],
            root: 0,
            aliases: HashMap::new(),
        };
        Self {
            tree,
            open: vec![0],
            cancel,
        }
    }

    /// Adds a value. An object or an array stays open, and takes the values that follow.
    pub fn add(
        &mut self,
        kind: ValueKind,
        key: Range<usize>,
        bytes: Range<usize>,
    ) -> Result<ValueId, Fault> {
        let id = self.tree.nodes.len();
        if id > MAX_VALUES || self.open.len() > MAX_DEPTH {
            return Err(Fault::TooLarge);
        }
        self.cancel.check().map_err(|_| Fault::Cancelled)?;
        self.tree.nodes.push(Node {
            kind,
            key: narrow(key.start)?..narrow(key.end)?,
            bytes: narrow(bytes.start)?..narrow(bytes.end)?,
            parent: narrow(self.open.last().copied().unwrap_or(0))?,
            next: narrow(id + 1)?,
        });
        if kind != ValueKind::Scalar {
            self.open.push(id);
        }
        Ok(id)
    }

    pub fn close(&mut self, end: usize) -> Result<(), Fault> {
        let next = narrow(self.tree.nodes.len())?;
        let node = &mut self.tree.nodes[self.open.pop().ok_or(Fault::Syntax(end))?];
        (node.bytes.end, node.next) = (narrow(end)?.max(node.bytes.start), next);
        Ok(())
    }

    /// The kind of the innermost open value. It is `None` at the top of the text.
    pub fn innermost(&self) -> Option<ValueKind> {
        let id = self.open.last().filter(|id| **id > 0)?;
        Some(self.tree.nodes[*id].kind)
    }

    pub fn set_alias(&mut self, alias: ValueId, target: ValueId) {
        self.tree.aliases.insert(alias, target);
    }
}

fn narrow(number: usize) -> Result<u32, Fault> {
    number.try_into().map_err(|_| Fault::TooLarge)
}

impl ValueTree {
    /// The inner error is the note that says why the text has no tree.
    pub fn parse(
        text: &str,
        format: &TextFormat,
        cancel: &Cancellation,
    ) -> Result<Result<Self, Note>> {
        let (read, name): (fn(&str, &mut TreeBuilder) -> _, _) = match format {
            TextFormat::Yaml => (yaml::read, "YAML"),
            _ => (json::read, "JSON"),
        };
        let mut builder = TreeBuilder::new(cancel);
        let outcome = read(text, &mut builder).and_then(|()| builder.close(text.len()));
        cancel.check()?;
        let mut tree = builder.tree;
        Ok(match outcome {
            Ok(()) => {
                let has_one_value = tree.children(0).take(2).count() == 1;
                tree.root = usize::from(has_one_value && *format != TextFormat::JsonLines);
                Ok(tree)
            }
            Err(Fault::Syntax(byte)) => Err(Note::InvalidValues {
                format: name,
                line: 1 + text
                    .bytes()
                    .take(byte)
                    .filter(|byte| *byte == b'\n')
                    .count(),
            }),
            Err(Fault::TooLarge | Fault::Cancelled) => Err(Note::TooManyValues),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.len() == 1
    }

    pub fn kind(&self, id: ValueId) -> ValueKind {
        self.nodes[id].kind
    }

    pub fn bytes(&self, id: ValueId) -> Range<usize> {
        widened(&self.nodes[id].bytes)
    }

    /// The bytes of a value's key, with its quotes. An item of an array has none.
    pub fn key_bytes(&self, id: ValueId) -> Option<Range<usize>> {
        let is_member = self
            .parent(id)
            .is_some_and(|parent| self.kind(parent) == ValueKind::Object);
        is_member.then(|| widened(&self.nodes[id].key))
    }

    pub fn key<'t>(&self, text: &'t str, id: ValueId) -> Option<Cow<'t, str>> {
        let written = &text[self.key_bytes(id)?];
        let unquoted = |quote| written.strip_prefix(quote)?.strip_suffix(quote);
        Some(match (unquoted('"'), unquoted('\'')) {
            (Some(inside), _) => json::unescaped(inside),
            (_, Some(inside)) => inside.replace("''", "'").into(),
            _ => written.into(),
        })
    }

    pub fn parent(&self, id: ValueId) -> Option<ValueId> {
        (id > self.root).then(|| self.nodes[id].parent as usize)
    }

    /// The first value after this one that is not inside it, which may be past the last.
    pub fn after(&self, id: ValueId) -> ValueId {
        self.nodes[id].next as usize
    }

    pub fn children(&self, id: ValueId) -> impl Iterator<Item = ValueId> + Clone {
        let end = self.after(id);
        let inside = move |child: ValueId| (child < end).then_some(child);
        std::iter::successors(inside(id + 1), move |child| inside(self.after(*child)))
    }

    /// The value that an alias stands for, or else the value itself.
    pub fn target(&self, id: ValueId) -> ValueId {
        self.aliases.get(&id).copied().unwrap_or(id)
    }
}

fn widened(bytes: &Range<u32>) -> Range<usize> {
    bytes.start as usize..bytes.end as usize
}
