//! Finds a text's headings and fences by the rules of CommonMark.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// The parser takes some fifty times the memory of its input, so it gets this much at a time.
const SLICE_BYTES: usize = 64 << 10;
/// This line is appended to each slice. It parses as a paragraph unless a fence is still open.
const PROBE: &str = "\n\n.";

#[derive(Debug, Default, PartialEq)]
pub struct Structure {
    /// The start of each line that is a heading of `#` marks.
    pub headings: Vec<usize>,
    pub fences: Vec<Range<usize>>,
    /// The marks that would end a fence which is open at the end.
    pub open_fence: Option<String>,
}

impl Structure {
    pub fn of(markdown: &str) -> Self {
        Self::in_slices(markdown, SLICE_BYTES)
    }

    fn in_slices(markdown: &str, slice_bytes: usize) -> Self {
        let mut structure = Self::default();
        let mut start = 0;
        while start < markdown.len() {
            let cut = markdown.ceil_char_boundary(start + slice_bytes);
            let line_end = markdown[cut..]
                .find('\n')
                .map_or(markdown.len(), |at| cut + at + 1);
            // The rest of a very long line holds no structure.
            let end = markdown.floor_char_boundary(line_end.min(cut + slice_bytes));
            let last_block = structure.read(&markdown[start..end], start);
            if last_block > start && line_end < markdown.len() {
                // The last block may go on in the next slice, so it is read again with that slice.
                structure.forget_from(last_block);
                start = last_block;
            } else {
                start = line_end;
            }
        }
        structure
    }

    /// Reads one slice. Returns where its last block or outer list item starts.
    fn read(&mut self, slice: &str, offset: usize) -> usize {
        let reopened = self
            .open_fence
            .take()
            .map_or(String::new(), |marks| marks + "\n");
        let source = format!("{reopened}{slice}{PROBE}");
        let probe_start = source.len() - PROBE.len();
        let place = |at: usize| offset + at.clamp(reopened.len(), probe_start) - reopened.len();
        let line_start = |at: usize| source[..at].rfind('\n').map_or(0, |before| before + 1);
        let mut last_block = 0;
        let mut depth = 0;
        for (event, bytes) in Parser::new(&source).into_offset_iter() {
            let tag = match event {
                Event::Start(tag) => tag,
                Event::End(_) => {
                    depth -= 1;
                    continue;
                }
                _ => continue,
            };
            if bytes.start < probe_start && (depth == 0 || depth == 1 && tag == Tag::Item) {
                last_block = line_start(bytes.start);
            }
            let text = &source[bytes.clone()];
            match tag {
                Tag::Heading { .. } if depth == 0 && is_marked(text) => {
                    self.headings.push(place(bytes.start));
                }
                Tag::CodeBlock(CodeBlockKind::Fenced(_)) => {
                    self.fences.push(place(bytes.start)..place(bytes.end));
                    if bytes.end == source.len() {
                        self.open_fence = Some(opening_marks(text));
                    }
                }
                _ => {}
            }
            depth += 1;
        }
        place(last_block)
    }

    fn forget_from(&mut self, start: usize) {
        self.headings
            .truncate(self.headings.partition_point(|heading| *heading < start));
        self.fences
            .truncate(self.fences.partition_point(|fence| fence.start < start));
        self.open_fence = None;
    }
}

/// Whether a heading is written with `#` marks. In plain text, an underlined line is as likely to
/// be a table's head as a heading.
fn is_marked(heading: &str) -> bool {
    heading.starts_with('#') && !heading.trim_end().contains('\n')
}

fn opening_marks(fence: &str) -> String {
    let mark = if fence.starts_with('~') { '~' } else { '`' };
    fence.chars().take_while(|c| *c == mark).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_inside_a_fence_is_none_and_an_open_fence_is_known() {
        let structure = Structure::of("# A\n````\n```\n# B\n````\n## C\n\n~~~~ py\n# D");
        assert_eq!(structure.headings, [0, 22]);
        assert_eq!(structure.fences, [4..21, 28..39]);
        assert_eq!(structure.open_fence.as_deref(), Some("~~~~"));
    }

    #[test]
    fn slices_change_nothing_even_where_a_fence_outlasts_them() {
        let mut random = fastrand::Rng::with_seed(14);
        let long_fence = format!("```\n{}```\n", "# 注释\n\n".repeat(40));
        let blocks = [
            "# 标题\n",
            "Some words\n\n",
            "- item\n  ```\n  # no\n\n  ```\n",
            "~~~\n```\n~~~\n",
            &long_fence,
        ];
        for _ in 0..200 {
            let markdown: String = (0..random.usize(..30))
                .map(|_| random.choice(blocks).unwrap())
                .collect();
            let whole = Structure::in_slices(&markdown, 1 << 20);
            let sliced = Structure::in_slices(&markdown, random.usize(40..200));
            let code = |structure: &Structure| -> Vec<usize> {
                structure.fences.iter().cloned().flatten().collect()
            };
            assert_eq!(code(&sliced), code(&whole), "{markdown}");
            assert_eq!(sliced.headings, whole.headings, "{markdown}");
        }
    }
}
