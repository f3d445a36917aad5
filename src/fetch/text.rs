//! A document that can be read in windows. Offsets count UTF-16 units, as JavaScript strings do.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use percent_encoding::percent_decode_str;

use crate::{
    document::outline::{self, LineKind},
    error::{Error, Result},
};

const CHECKPOINT_BYTES: usize = 4096;

pub struct Text {
    markdown: String,
    /// Byte and unit offsets at intervals and at the end, so that no window scans from the start.
    checkpoints: Vec<(usize, usize)>,
    anchors: Vec<(String, usize)>,
    /// The same for copies that say the same.
    pub fingerprint: u64,
}

pub struct Window<'a> {
    pub text: &'a str,
    pub offset: usize,
    pub next_offset: Option<usize>,
}

pub fn units(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.chars().map(char::len_utf16).sum()
    }
}

impl Text {
    pub fn new(mut markdown: String, anchors: Vec<(String, usize)>) -> Self {
        markdown.shrink_to_fit();
        let mut checkpoints = vec![(0, 0)];
        let mut byte = 0;
        let mut unit = 0;
        while byte < markdown.len() {
            let next = markdown.floor_char_boundary(byte + CHECKPOINT_BYTES);
            unit += units(&markdown[byte..next]);
            byte = next;
            checkpoints.push((byte, unit));
        }
        Self {
            fingerprint: FixedState::default().hash_one(&markdown),
            markdown,
            checkpoints,
            anchors,
        }
    }

    pub fn as_str(&self) -> &str {
        &self.markdown
    }

    pub fn len(&self) -> usize {
        self.offset_of(self.markdown.len())
    }

    pub fn bytes_held(&self) -> usize {
        self.markdown.len()
            + self.checkpoints.len() * 16
            + self
                .anchors
                .iter()
                .map(|(name, _)| name.len() + 32)
                .sum::<usize>()
    }

    pub fn offset_of(&self, byte: usize) -> usize {
        let (from, unit) =
            self.checkpoints[self.checkpoints.partition_point(|(at, _)| *at <= byte) - 1];
        unit + units(&self.markdown[from..byte])
    }

    /// The start of the character that holds this offset.
    fn byte_of(&self, offset: usize) -> usize {
        let (from, mut unit) =
            self.checkpoints[self.checkpoints.partition_point(|(_, at)| *at <= offset) - 1];
        let holder = self.markdown[from..].char_indices().find(|(_, c)| {
            unit += c.len_utf16();
            unit > offset
        });
        holder.map_or(self.markdown.len(), |(at, _)| from + at)
    }

    /// The offset of the section that a URL's fragment names.
    pub fn section(&self, fragment: &str) -> Option<usize> {
        let name = percent_decode_str(fragment).decode_utf8_lossy();
        let folded = name.to_lowercase();
        let find =
            |test: &dyn Fn(&str) -> bool| self.anchors.iter().find(|(anchor, _)| test(anchor));
        let exact = find(&|anchor| anchor == name || anchor == fragment);
        // Code hosts prefix the ids in a rendered README.
        let loose =
            || find(&|anchor| anchor.trim_start_matches("user-content-").to_lowercase() == folded);
        exact.or_else(loose).map(|(_, byte)| self.offset_of(*byte))
    }

    pub fn window(&self, offset: usize, limit: usize) -> Result<Window<'_>> {
        let total = self.len();
        if offset > total {
            return Err(Error::InvalidArgument(format!(
                "offset {offset} is past the end: the document has {total} characters."
            )));
        }
        let start = self.byte_of(offset);
        let offset = self.offset_of(start);
        let furthest = self
            .byte_of(offset.saturating_add(limit))
            .max(self.markdown.ceil_char_boundary(start + 1));
        if furthest == self.markdown.len() {
            return Ok(Window {
                text: &self.markdown[start..],
                offset,
                next_offset: None,
            });
        }
        let end = start + best_cut(&self.markdown[start..furthest]);
        Ok(Window {
            text: &self.markdown[start..end],
            offset,
            next_offset: Some(self.offset_of(end)),
        })
    }
}

/// Where to end a window: at a block boundary in its second half, else a line, a sentence or a
/// word.
pub fn best_cut(text: &str) -> usize {
    let half = text.floor_char_boundary(text.len() / 2);
    let after_last = |marks: &[&str]| {
        marks
            .iter()
            .filter_map(|mark| text[half..].rfind(mark).map(|at| half + at + mark.len()))
            .max()
    };
    let block = last_block_boundary(text).filter(|&at| at > half);
    block
        .or_else(|| after_last(&["\n\n"]))
        .or_else(|| after_last(&["\n"]))
        .or_else(|| after_last(&[". ", "。", "！", "？", "；"]))
        .or_else(|| after_last(&[" ", "，"]))
        .unwrap_or(text.len())
}

/// The end of the last blank line that is outside a fence and does not strand a heading.
fn last_block_boundary(text: &str) -> Option<usize> {
    let mut boundary = None;
    let mut is_after_heading = false;
    for line in outline::lines(text) {
        if line.kind != LineKind::Blank {
            is_after_heading = line.kind == LineKind::Heading;
        } else if !is_after_heading && line.text.ends_with('\n') {
            boundary = Some(line.end());
        }
    }
    boundary
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_join_to_the_whole_and_keep_to_their_limit() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = [
            "word ",
            "中文。",
            "😀",
            "\n",
            "\n\n",
            "```\n",
            "# h\n\n",
            "é",
            "\r\n",
        ];
        for _ in 0..200 {
            let whole: String = (0..random.usize(..3000))
                .map(|_| random.choice(pieces).unwrap())
                .collect();
            let text = Text::new(whole.clone(), Vec::new());
            let limit = random.usize(1..2000);
            let mut joined = String::new();
            let mut next = Some(0);
            while let Some(offset) = next {
                let window = text.window(offset, limit).unwrap();
                assert_eq!(window.offset, joined.encode_utf16().count());
                assert!(units(window.text) <= limit.max(2));
                joined.push_str(window.text);
                next = window.next_offset;
            }
            assert_eq!(joined, whole);
            assert_eq!(text.len(), whole.encode_utf16().count());
        }
    }

    #[test]
    fn a_window_ends_before_a_heading_and_a_fence_that_do_not_fit() {
        let intro = format!("{}\n\n", "word ".repeat(20));
        let text = Text::new(
            format!("{intro}## Use\n\n```\none\n\ntwo\n\nthree\n```\n"),
            Vec::new(),
        );
        assert_eq!(text.window(0, intro.len() + 25).unwrap().text, intro);
    }

    #[test]
    fn an_offset_inside_a_pair_moves_back_and_one_past_the_end_is_an_error() {
        let text = Text::new("a😀b".into(), Vec::new());
        assert_eq!(text.window(2, 10).unwrap().text, "😀b");
        assert!(
            text.window(5, 10)
                .is_err_and(|error| error.to_string().contains("has 4 characters"))
        );
    }

    #[test]
    fn a_window_always_moves_on_and_is_at_least_half_full() {
        let text = Text::new("😀😀".into(), Vec::new());
        assert_eq!(text.window(0, 1).unwrap().next_offset, Some(2));
        let early_gap = format!("Lead\n\n{}", "word ".repeat(40));
        assert_eq!(best_cut(&early_gap[..98]), 96);
    }

    #[test]
    fn a_fragment_names_its_section_exactly_or_else_loosely() {
        let anchors = ["user-content-use", "Use", "用法", "a%20b"].map(String::from);
        let text = Text::new(
            "中".repeat(9),
            anchors.into_iter().zip([3, 6, 9, 12]).collect(),
        );
        for (fragment, offset) in [
            ("Use", Some(2)),
            ("USE", Some(1)),
            ("%E7%94%A8%E6%B3%95", Some(3)),
            ("a%20b", Some(4)),
            ("none", None),
        ] {
            assert_eq!(text.section(fragment), offset, "{fragment}");
        }
    }

    #[test]
    fn its_weight_in_the_cache_counts_the_text_and_the_anchors() {
        let anchors = vec![("n".repeat(968), 0); 10];
        let held = Text::new("x".repeat(10_000), anchors).bytes_held();
        assert!((20_000..20_100).contains(&held), "{held}");
    }
}
