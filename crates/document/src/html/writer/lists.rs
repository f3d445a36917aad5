//! Writes lists, and terms with their definitions.

use super::{CloseAction, OpenList, PageWriter, Traversal};
use crate::{
    html::dom::tree::Node,
    markdown::builder::{Emphasis, InlineMark, Spacing},
};

const INDENT: &str = "           ";
/// CommonMark does not read a larger number as a list's marker.
const MAX_NUMBER: u32 = 999_999_999;

impl PageWriter<'_> {
    pub(super) fn list(&mut self, node: &Node) -> Traversal {
        let gap = if self.lists.is_empty() {
            Spacing::Paragraph
        } else {
            Spacing::Line
        };
        self.out.gap(gap);
        // Editors often nest a list directly in a list, meaning it to belong to the item before.
        let is_stray = matches!(self.page.visible.tree[node.parent].tag(), "ul" | "ol");
        let item_before = self
            .lists
            .last()
            .and_then(|outer| outer.indent)
            .filter(|_| is_stray);
        self.lists.push(OpenList { indent: None });
        if item_before.is_some_and(|indent| self.out.open_container(indent.into(), indent)) {
            return Traversal::Children(Some(CloseAction::StrayList));
        }
        Traversal::Children(Some(CloseAction::List(gap)))
    }

    pub(super) fn item(&mut self, node: &Node) -> Traversal {
        let Some(list) = self.lists.last_mut() else {
            return self.container("- ".into(), "  ", Spacing::Line);
        };
        let own = node.number.map(|own| own.min(MAX_NUMBER));
        let marker = own.map_or("- ".into(), |own| format!("{own}. "));
        let indent = &INDENT[..marker.len()];
        list.indent = Some(indent);
        self.container(marker, indent, Spacing::Line)
    }

    pub(super) fn checkbox(&mut self, node: &Node) -> Traversal {
        if node.attribute_is("type", "checkbox")
            && node.attribute("disabled").is_some()
            && !self.lists.is_empty()
        {
            self.out.inline(if node.attribute("checked").is_some() {
                "[x]"
            } else {
                "[ ]"
            });
            self.out.gap(Spacing::Space);
        }
        Traversal::Done
    }

    pub(super) fn term(&mut self) -> Traversal {
        self.out.gap(Spacing::Paragraph);
        self.out.mark_definition(false);
        let is_marked = self.out.open_mark(InlineMark::Emphasis(Emphasis::Bold));
        Traversal::Children(Some(if is_marked {
            CloseAction::Term
        } else {
            CloseAction::Gap(Spacing::Line)
        }))
    }

    pub(super) fn definition(&mut self) -> Traversal {
        self.out.gap(Spacing::Line);
        self.out.mark_definition(true);
        Traversal::Children(Some(CloseAction::Definition))
    }
}
