//! Lists, and terms with their definitions.

use super::{Close, Entered, List, Writer, number};
use crate::html::{
    markdown::{Emphasis, Gap, Mark},
    tree::Node,
};

const INDENT: &str = "           ";
/// CommonMark reads no longer number as a list's marker.
const MAX_NUMBER: u32 = 999_999_999;

impl Writer<'_> {
    pub(super) fn list(&mut self, node: &Node) -> Entered {
        let gap = if self.lists.is_empty() {
            Gap::Paragraph
        } else {
            Gap::Line
        };
        self.out.gap(gap);
        // Editors often nest a list directly in a list, meaning it to belong to the item before.
        let is_stray = matches!(self.page.view.tree[node.parent].tag(), "ul" | "ol");
        let item_before = self
            .lists
            .last()
            .and_then(|outer| outer.indent)
            .filter(|_| is_stray);
        self.lists.push(List {
            next: (node.tag() == "ol").then(|| number(node, "start").unwrap_or(1)),
            indent: None,
        });
        if item_before.is_some_and(|indent| self.out.open_container(indent.into(), indent)) {
            return Entered::Children(Some(Close::StrayList));
        }
        Entered::Children(Some(Close::List(gap)))
    }

    pub(super) fn item(&mut self, node: &Node) -> Entered {
        let Some(list) = self.lists.last_mut() else {
            return self.container("- ".into(), "  ", Gap::Line);
        };
        let own = list
            .next
            .map(|next| number(node, "value").unwrap_or(next).min(MAX_NUMBER));
        let marker = own.map_or("- ".into(), |own| format!("{own}. "));
        let indent = &INDENT[..marker.len()];
        *list = List {
            next: own.map(|own| own + 1),
            indent: Some(indent),
        };
        self.container(marker, indent, Gap::Line)
    }

    pub(super) fn checkbox(&mut self, node: &Node) -> Entered {
        if node.attribute_is("type", "checkbox")
            && node.attribute("disabled").is_some()
            && !self.lists.is_empty()
        {
            self.out.inline(if node.attribute("checked").is_some() {
                "[x]"
            } else {
                "[ ]"
            });
            self.out.gap(Gap::Space);
        }
        Entered::Done
    }

    pub(super) fn term(&mut self) -> Entered {
        self.out.gap(Gap::Paragraph);
        self.out.mark_definition(false);
        let is_marked = self.out.open_mark(Mark::Emphasis(Emphasis::Bold));
        Entered::Children(Some(if is_marked {
            Close::Term
        } else {
            Close::Gap(Gap::Line)
        }))
    }

    pub(super) fn definition(&mut self) -> Entered {
        self.out.gap(Gap::Line);
        self.out.mark_definition(true);
        Entered::Children(Some(Close::Definition))
    }
}
