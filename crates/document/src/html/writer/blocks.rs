//! Writes headings, code, formulas and tables.

use std::collections::HashMap;

use reader_protocol::{DITTO, MAX_REPEATED_CHARS};

use super::{CloseAction, PageWriter, Traversal};
use crate::{
    html::{
        dom::tree::Node,
        elements::{
            code,
            math::Math,
            table::{self, Position},
        },
    },
    markdown::{
        MAX_PADDED_COLUMNS,
        builder::{Emphasis, InlineMark, MarkdownBuilder, Spacing},
    },
    text,
};

/// A short text may still have a long address, and is then not repeated.
const MAX_REPEATED_BYTES: usize = 300;

impl PageWriter<'_> {
    pub(super) fn plain_block(&mut self, id: usize, node: &Node) -> Traversal {
        let visible = self.page.visible;
        let tree = self.page.visible.tree;
        match tree[node.parent].tag() {
            // The only block of a list item must not loosen the list.
            "li" if node.tag() != "p" || visible.size(id) == visible.size(node.parent) => {
                self.spaced(Spacing::Line)
            }
            "dd" if tree.child_elements(node.parent).next() == Some(id) => {
                self.out.gap(Spacing::Line);
                Traversal::Children(Some(CloseAction::Gap(Spacing::Paragraph)))
            }
            _ => self.spaced(Spacing::Paragraph),
        }
    }

    pub(super) fn heading(&mut self, level: usize) -> Traversal {
        self.out.gap(Spacing::Paragraph);
        self.in_heading = self.out.open_heading(level);
        Traversal::Children(Some(if self.in_heading {
            CloseAction::Heading
        } else {
            CloseAction::Gap(Spacing::Paragraph)
        }))
    }

    /// Writes a bold paragraph that names what follows.
    pub(super) fn label(&mut self, name: &str) {
        self.out.gap(Spacing::Paragraph);
        let is_marked = self.out.open_mark(InlineMark::Emphasis(Emphasis::Bold));
        self.out.text(name);
        if is_marked {
            self.out.close_mark();
        }
        self.out.gap(Spacing::Paragraph);
    }

    pub(super) fn rule(&mut self) -> Traversal {
        // After a list's marker, the dashes would make a rule of the marker too.
        if self.out.starts_container() {
            Traversal::Done
        } else {
            self.raw_block(["---"])
        }
    }

    pub(super) fn code_block(&mut self, id: usize) -> Traversal {
        if code::directory::is_listing(self.page.visible, id) {
            self.out.gap(Spacing::Paragraph);
            self.in_directory_listing = true;
            return Traversal::Children(Some(CloseAction::DirectoryListing));
        }
        let code = code::read(self.page.visible, id);
        if let Some(caption) = &code.caption {
            self.label(caption);
        }
        if code.text.is_empty() {
            return Traversal::Done;
        }
        if self.out.is_one_line() {
            for line in code.text.lines().filter(|line| !line.trim().is_empty()) {
                self.out.gap(Spacing::Line);
                self.out.code_span(line);
            }
            self.out.gap(Spacing::Line);
            return Traversal::Done;
        }
        let fence = text::fence_for(&code.text, 3);
        let opening = format!("{fence}{}", code.language);
        self.raw_block(
            [opening.as_str()]
                .into_iter()
                .chain(code.text.split('\n'))
                .chain([fence.as_str()]),
        )
    }

    pub(super) fn formula(&mut self, formula: Math) -> Traversal {
        match formula {
            Math::Display(tex) if !self.out.is_one_line() => {
                return self.raw_block([format!("$${tex}$$").as_str()]);
            }
            Math::Display(tex) | Math::Inline(tex) => self.out.inline(&format!("${tex}$")),
            Math::Duplicate => {}
        }
        Traversal::Done
    }

    fn raw_block<'t>(&mut self, lines: impl IntoIterator<Item = &'t str>) -> Traversal {
        self.out.gap(Spacing::Paragraph);
        lines.into_iter().for_each(|line| self.out.raw_line(line));
        self.out.gap(Spacing::Paragraph);
        Traversal::Done
    }

    pub(super) fn table(&mut self, id: usize) -> Traversal {
        let Some(table) = table::read(self.page.visible, id) else {
            return self.spaced(Spacing::Paragraph);
        };
        if let Some(caption) = table.caption {
            self.caption(caption);
        }
        self.out.gap(Spacing::Paragraph);
        let columns = table.rows.iter().map(Vec::len).max().unwrap_or(0);
        let padded = if columns <= MAX_PADDED_COLUMNS {
            columns
        } else {
            0
        };
        let mut repeats = HashMap::new();
        for (index, row) in table.rows.iter().enumerate() {
            let own_cell = |position: &Position| match *position {
                Position::Cell(cell) => Some(cell),
                Position::Below(_) | Position::Empty => None,
            };
            let mut cells: Vec<_> = row
                .iter()
                .map(|position| {
                    own_cell(position)
                        .map(|cell| self.cell(cell))
                        .unwrap_or_default()
                })
                .collect();
            if index > 0 && cells.iter().all(String::is_empty) {
                continue;
            }
            for (markdown, position) in cells.iter_mut().zip(row) {
                if let Position::Below(cell) = *position {
                    markdown.clone_from(repeats.entry(cell).or_insert_with(|| self.repeat(cell)));
                }
            }
            cells.resize(
                cells.len().max(if index == 0 { columns } else { padded }),
                String::new(),
            );
            let tree = self.page.visible.tree;
            let own = row
                .iter()
                .find_map(own_cell)
                .map_or(id, |cell| tree[cell].parent);
            self.out.move_to(own);
            self.out.raw_line(&format!("| {} |", cells.join(" | ")));
            if index == 0 {
                self.out.raw_line(&format!("|{}", " --- |".repeat(columns)));
            }
            self.out.cover(own..tree[own].end);
        }
        self.out.gap(Spacing::Paragraph);
        Traversal::Done
    }

    /// Writes a table's caption. This recurses one level only, since a data table holds no other
    /// table.
    fn caption(&mut self, id: usize) {
        let markdown = self.write_apart(id, MarkdownBuilder::default());
        if !markdown.is_empty() {
            self.out.move_to(id);
            self.raw_block(markdown.split('\n'));
            self.out.cover(id..self.page.visible.tree[id].end);
        }
    }

    fn cell(&mut self, id: usize) -> String {
        self.write_apart(id, MarkdownBuilder::for_cell())
            .replace('|', "\\|")
    }

    /// Writes a cell for the later rows that it spans, where an empty cell would read as no value.
    fn repeat(&mut self, id: usize) -> String {
        let is_short = self.page.visible.size(id) as usize <= MAX_REPEATED_CHARS;
        let markdown = is_short.then(|| self.cell(id));
        markdown
            .filter(|markdown| markdown.len() <= MAX_REPEATED_BYTES)
            .unwrap_or_else(|| DITTO.into())
    }

    fn write_apart(&mut self, id: usize, out: MarkdownBuilder) -> String {
        PageWriter::new(self.page, out).write(id).0
    }
}
