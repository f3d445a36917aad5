//! Writes the outline of JSON or YAML, which is its shape: the keys, the lengths of arrays, and sizes.

use std::{
    collections::{HashSet, VecDeque},
    fmt::Write,
    rc::Rc,
};

use super::{indexed_text::IndexedText, outline::Outline};
use crate::{
    note::Hint,
    text,
    values::{ValueId, ValueKind, ValueTree, fragment_for},
};

/// The shape is filled level by level, until it has about this many lines.
const MAX_LINES: usize = 100;
const MAX_KEYS_AT_TOP: usize = 100;
const MAX_KEYS: usize = 20;
/// An array is shown by its first item, and by the first few items that have other keys.
const MAX_ITEMS: usize = 3;
const SHOWN_CHARS: usize = 60;
const MAX_INDENT: usize = 8;
/// A filter is given no more lines than this, as each repeats the pointers of those above it.
const MAX_FULL_BYTES: usize = 32 << 20;

pub struct Shape<'a> {
    pub document: &'a IndexedText,
    pub tree: &'a ValueTree,
    /// The value whose shape it is.
    pub top: ValueId,
}

impl Shape<'_> {
    pub fn outline(&self) -> Outline {
        let mut shown = HashSet::from([self.top]);
        let mut left_out = 0;
        let mut pending = VecDeque::from([self.top]);
        while let Some(id) = pending.pop_front() {
            let room = if id == self.top {
                MAX_KEYS_AT_TOP
            } else {
                MAX_KEYS
            };
            let room = if shown.len() < MAX_LINES { room } else { 0 };
            let children = self.telling_children(id);
            left_out += children.len().saturating_sub(room);
            for child in children.into_iter().take(room) {
                shown.insert(child);
                pending.push_back(child);
            }
        }
        Outline {
            markdown: self.write(|id| shown.contains(&id)).0,
            note: (left_out > 0).then_some(Hint::OutlineShortened { count: left_out }.into()),
        }
    }

    /// Writes every key, for a filter.
    pub fn in_full(&self) -> Outline {
        let (markdown, count) = self.write(|_| true);
        Outline {
            markdown,
            note: (count > 0).then_some(Hint::OutlineShortened { count }.into()),
        }
    }

    /// Returns all members of an object, or the items of an array that differ in their keys.
    fn telling_children(&self, id: ValueId) -> Vec<ValueId> {
        let children = self.tree.children(id);
        if self.tree.kind(id) != ValueKind::Array {
            return children.collect();
        }
        let (mut kinds, mut keys) = (HashSet::new(), HashSet::new());
        let is_new = |item: &ValueId| {
            let known = kinds.len() + keys.len();
            kinds.insert(self.tree.kind(*item));
            keys.extend(
                self.tree
                    .children(*item)
                    .map_while(|child| self.tree.key(self.document.as_str(), child)),
            );
            kinds.len() + keys.len() > known
        };
        children.filter(is_new).take(MAX_ITEMS).collect()
    }

    /// Returns the lines, and the number of values that had no room.
    fn write(&self, is_shown: impl Fn(ValueId) -> bool) -> (String, usize) {
        let text = self.document.as_str();
        let mut markdown = String::new();
        let mut pending = vec![(
            self.top,
            Rc::<str>::from(self.tree.pointer(text, self.top)),
            None,
            0,
        )];
        while markdown.len() < MAX_FULL_BYTES
            && let Some((id, above, index, depth)) = pending.pop()
        {
            let pointer = match index {
                Some(index) => format!("{above}/{}", self.tree.step(text, id, || index)),
                None => above.to_string(),
            };
            self.write_line(&mut markdown, id, &pointer, depth);
            let telling: HashSet<_> = self
                .telling_children(id)
                .into_iter()
                .filter(|child| is_shown(*child))
                .collect();
            let children = self
                .tree
                .children(id)
                .enumerate()
                .filter(|(_, child)| telling.contains(child));
            let above: Rc<str> = pointer.into();
            let first = pending.len();
            pending.extend(
                children.map(|(index, child)| (child, above.clone(), Some(index), depth + 1)),
            );
            pending[first..].reverse();
        }
        (markdown, pending.len())
    }

    fn write_line(&self, markdown: &mut String, id: ValueId, pointer: &str, depth: usize) {
        let bytes = self.tree.bytes(id);
        let count = self.tree.children(id).count();
        let plural = if count == 1 { "" } else { "s" };
        let what = match self.tree.kind(id) {
            ValueKind::Object => format!("object of {count} key{plural}"),
            ValueKind::Array => format!("array of {count} item{plural}"),
            ValueKind::Scalar => {
                let start = text::head(&self.document.as_str()[bytes.clone()], 4 * SHOWN_CHARS);
                text::shorten(&text::one_line(start), SHOWN_CHARS)
            }
        };
        let size = self.document.offset_of(bytes.end) - self.document.offset_of(bytes.start);
        let place = if pointer.is_empty() {
            "The whole".into()
        } else {
            fragment_for(pointer)
        };
        let indent = "  ".repeat(MAX_INDENT.min(depth));
        let _ = writeln!(markdown, "{indent}- {place}: {what} ({size})");
    }
}
