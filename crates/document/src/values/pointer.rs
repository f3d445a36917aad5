//! Reads and writes JSON Pointers.

use std::ops::Range;

use super::tree::{ValueId, ValueKind, ValueTree};
use crate::{markdown::syntax, text_format::TextFormat};

/// A key with slashes that were not escaped, such as a path, may stand for this many steps.
const MAX_JOINED_STEPS: usize = 8;

pub enum Resolved {
    Value(ValueId),
    /// The pointer names nothing. This is the last value on its way that exists.
    Missing {
        nearest: ValueId,
    },
}

/// Writes a pointer as a URL's fragment, with its `#`.
pub fn fragment_for(pointer: &str) -> String {
    syntax::fragment_for(&pointer.replace('%', "%25"))
}

impl ValueTree {
    pub fn pointer(&self, text: &str, id: ValueId) -> String {
        let mut steps = Vec::new();
        let mut own = id;
        while let Some(parent) = self.parent(own) {
            let index = || {
                self.children(parent)
                    .take_while(|child| *child != own)
                    .count()
            };
            steps.push(self.step(text, own, index));
            own = parent;
        }
        steps.iter().rev().flat_map(|step| ["/", step]).collect()
    }

    /// The last step of a value's pointer: its key, or its index in an array.
    pub fn step(&self, text: &str, id: ValueId, index: impl FnOnce() -> usize) -> String {
        let key = self.key(text, id);
        key.map_or_else(
            || index().to_string(),
            |key| key.replace('~', "~0").replace('/', "~1"),
        )
    }

    /// Returns a value's text. A block of YAML gets the indentation that its first line has in the file.
    pub fn written(text: &str, bytes: Range<usize>, format: &TextFormat) -> String {
        let value = &text[bytes.clone()];
        let is_block = *format == TextFormat::Yaml
            && value.contains('\n')
            && !value.starts_with(['|', '>', '&', '!']);
        let is_lead = |byte: &u8| matches!(byte, b' ' | b'-');
        let lead = text[..bytes.start]
            .bytes()
            .rev()
            .take_while(is_lead)
            .count();
        let starts_line = matches!(
            text[..bytes.start - lead].bytes().next_back(),
            None | Some(b'\n')
        );
        " ".repeat(if is_block && starts_line { lead } else { 0 }) + value
    }

    /// Also takes a path as `jq` and JavaScript write it, such as `.items[0].name`.
    pub fn resolve(&self, text: &str, typed: &str) -> Resolved {
        let unescaped = |step: &str| step.replace("~1", "/").replace("~0", "~");
        let steps: Vec<_> = typed
            .strip_prefix('/')
            .unwrap_or(typed)
            .split('/')
            .map(unescaped)
            .collect();
        match self.follow(text, &steps, "/") {
            Resolved::Missing { .. } if !typed.starts_with('/') => {
                let steps = typed.trim_start_matches('$').split(['.', '[', ']']);
                let steps = steps.filter(|step| !step.is_empty());
                let steps: Vec<_> = steps
                    .map(|step| step.trim_matches(['"', '\'']).into())
                    .collect();
                self.follow(text, &steps, ".")
            }
            resolved => resolved,
        }
    }

    fn follow(&self, text: &str, mut steps: &[String], separator: &str) -> Resolved {
        let mut own = self.root;
        while !steps.is_empty() {
            let child = |count| {
                Some((
                    self.child(text, own, &steps[..count].join(separator))?,
                    count,
                ))
            };
            match (1..=steps.len().min(MAX_JOINED_STEPS)).find_map(child) {
                Some((child, count)) => (own, steps) = (self.target(child), &steps[count..]),
                // A slash at the end names no further step.
                None if steps == [""] => break,
                None => return Resolved::Missing { nearest: own },
            }
        }
        Resolved::Value(own)
    }

    fn child(&self, text: &str, id: ValueId, step: &str) -> Option<ValueId> {
        if self.kind(id) != ValueKind::Object {
            return self.children(id).nth(step.parse().ok()?);
        }
        // As in every parser, the last of two equal keys counts.
        let named = |object, key: &str| {
            self.children(object)
                .filter(|child| self.key(text, *child).as_deref() == Some(key))
                .last()
        };
        // The key `<<` of YAML adds the keys of other objects, which may have it in turn.
        let mut objects = vec![id];
        for place in 0..MAX_JOINED_STEPS * MAX_JOINED_STEPS {
            let object = *objects.get(place)?;
            if let Some(child) = named(object, step) {
                return Some(child);
            }
            match named(object, "<<").map(|merged| self.target(merged)) {
                Some(list) if self.kind(list) == ValueKind::Array => {
                    objects.extend(self.children(list).map(|item| self.target(item)));
                }
                other => objects.extend(other),
            }
        }
        None
    }
}
