//! Lays out a slide, and numbers the paragraphs of its text boxes.

use reader_protocol::Caveat;

use super::{
    appendix::Appendix,
    model::{Block, Inline, ListMarker, Role, into_inlines, text_of},
    text::{
        fields::ANY_PAGE,
        lists::LEVELS,
        numerals::{self, Numerals},
    },
};

#[derive(Default)]
pub struct Slide {
    pub title: Vec<Block>,
    pub body: Vec<Block>,
    pub notes: Vec<Block>,
    pub comments: Vec<Block>,
    /// Whether the slide show skips it.
    pub is_hidden: bool,
}

impl Slide {
    /// Adds the content of a shape. Only the first title goes into the heading.
    pub fn add(&mut self, blocks: Vec<Block>, is_title: bool) {
        if is_title && !self.title.iter().any(Block::is_shown) {
            self.title = blocks;
        } else {
            self.body.extend(blocks);
        }
    }

    pub fn into_blocks(mut self, number: usize) -> Vec<Block> {
        let hidden = if self.is_hidden { " (hidden)" } else { "" };
        let mut heading = vec![
            Inline::Anchor(format!("slide={number}")),
            Inline::plain(format!("Slide {number}{hidden}")),
        ];
        self.title.retain(Block::is_shown);
        let is_page_number = |block: &Block| matches!(block, Block::Paragraph(own) if text_of(&own.inlines).trim() == ANY_PAGE);
        self.notes.retain(|block| !is_page_number(block));
        if !self.title.is_empty() {
            heading.push(Inline::plain(": "));
            heading.extend(into_inlines(self.title));
        }
        let mut blocks = vec![Block::of_inlines(Role::Heading(2), heading)];
        blocks.extend(self.body);
        for (label, mut aside) in [("Speaker notes:", self.notes), ("Comments:", self.comments)] {
            if aside.iter().any(Block::is_shown) {
                aside.insert(0, Block::plain(label));
                blocks.push(Block::Quote(aside));
            }
        }
        blocks
    }
}

/// Counts the numbered paragraphs of one text box, as PowerPoint does.
#[derive(Default)]
pub struct AutoNumbers {
    /// The scheme, the start and the count of each level that is being numbered.
    levels: [Option<(String, u32, u32)>; LEVELS],
}

impl AutoNumbers {
    /// Ends the count at a paragraph that has no number.
    pub fn interrupt(&mut self, level: usize) {
        self.levels[level.min(LEVELS - 1)..].fill(None);
    }

    /// `scheme` is a name such as "romanLcParenR".
    pub fn advance(
        &mut self,
        level: usize,
        scheme: &str,
        start: u32,
        appendix: &mut Appendix,
    ) -> ListMarker {
        let level = level.min(LEVELS - 1);
        let count = match &self.levels[level] {
            Some((own, from, count)) if own == scheme && *from == start => count + 1,
            _ => 0,
        };
        self.interrupt(level);
        self.levels[level] = Some((scheme.to_owned(), start, count));
        let styles = [
            ("alphaLc", numerals::LOWER_LETTERS),
            ("alphaUc", numerals::UPPER_LETTERS),
            ("romanLc", Numerals::LowerRoman),
            ("romanUc", Numerals::UpperRoman),
            ("arabicDb", numerals::FULL_WIDTH),
            ("arabicP", Numerals::Decimal),
            ("circleNum", numerals::CIRCLED),
            ("ea1", Numerals::Counted(numerals::SIMPLIFIED)),
        ];
        let style = styles.iter().find(|(name, _)| scheme.starts_with(name));
        if style.is_none() {
            appendix.note(Caveat::UnknownNumerals);
        }
        let style = style.map_or(Numerals::Decimal, |(_, style)| *style);
        let number = style.write(start.saturating_add(count));
        let label = match scheme {
            _ if scheme.ends_with("ParenBoth") => format!("({number})"),
            _ if scheme.ends_with("ParenR") => format!("{number})"),
            _ if scheme.ends_with("Plain") => number,
            _ => format!("{number}."),
        };
        ListMarker { level, label }
    }
}
