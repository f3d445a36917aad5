//! Maps the nodes of a page to the lines of Markdown that were written for them.

use std::ops::Range;

struct MappedLine {
    first_node: usize,
    last_node: usize,
    start: usize,
}

#[derive(Default)]
pub struct LineMap {
    /// All lines that one node wrote alone, as a code block does, count as one item here.
    lines: Vec<MappedLine>,
    /// The node that is being written. It never goes back.
    node: usize,
    pub(super) end: usize,
}

impl LineMap {
    pub fn move_to(&mut self, node: usize) {
        self.node = self.node.max(node);
    }

    /// Extends the last line to all these nodes, if one of them wrote it.
    pub fn cover(&mut self, nodes: Range<usize>) {
        if let Some(line) = self
            .lines
            .last_mut()
            .filter(|line| line.last_node >= nodes.start)
        {
            line.last_node = line.last_node.max(nodes.end - 1);
        }
    }

    pub(super) fn record_line(&mut self, line_start: usize) {
        match self.lines.last_mut() {
            Some(line) if line.start == line_start || line.last_node >= self.node => {
                line.last_node = line.last_node.max(self.node);
            }
            _ => self.lines.push(MappedLine {
                first_node: self.node,
                last_node: self.node,
                start: line_start,
            }),
        }
    }

    /// Returns the whole lines that were written for these nodes, with the blank lines after them.
    pub fn bytes_of(&self, nodes: &Range<usize>) -> Range<usize> {
        let first = self
            .lines
            .partition_point(|line| line.last_node < nodes.start);
        let first = first.min(self.lines.len().saturating_sub(1));
        let next = self
            .lines
            .partition_point(|line| line.first_node < nodes.end);
        let start_of = |index: usize| self.lines.get(index).map_or(self.end, |line| line.start);
        start_of(first)..start_of(next.max(first + 1))
    }
}
