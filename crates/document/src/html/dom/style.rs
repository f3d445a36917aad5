//! The few facts of an element's style that change what a reader sees of its text.

use bitflags::bitflags;

bitflags! {
    #[derive(Debug, Default, Clone, Copy, PartialEq)]
    pub struct Style: u32 {
        /// A browser computed this style, so nothing about it has to be guessed.
        const COMPUTED = 1;
        /// Neither the element nor anything in it is shown.
        const HIDDEN = 1 << 1;
        /// The element is clipped away or off the screen, where only a screen reader finds it.
        const OFF_SCREEN = 1 << 2;
        /// The element's own text is not shown. The elements in it may be.
        const TEXT_HIDDEN = 1 << 3;
        /// The stylesheet shows the hidden element once a tab or a disclosure is opened.
        const OPENS = 1 << 4;
        /// Only the start of the element is shown, though it holds all of its text.
        const CLAMPED = 1 << 5;
        const STRUCK = 1 << 6;
        const KEEPS_LINES = 1 << 7;
        const KEEPS_SPACES = 1 << 8;
        const NEVER_WRAPS = 1 << 9;
        const MONOSPACED = 1 << 10;
        /// The element runs on in its line, even if its tag is that of a block.
        const INLINE = 1 << 11;
        const BREAKS_LINE = 1 << 12;
        /// The element is set apart from its neighbours, by its layout or by a margin.
        const BOX = 1 << 13;
        /// The element lays out each of its children as a box.
        const CHILDREN_ARE_BOXES = 1 << 14;
        /// The pointer is a hand over the element.
        const CLICKABLE = 1 << 15;
        /// The element is hidden only by the `visibility` that it inherits.
        const INHERITS_HIDING = 1 << 16;
    }
}

/// The tag of an element that holds what a stylesheet generates. No page can have such a tag.
pub const GENERATED_TAG: &str = "::text";
