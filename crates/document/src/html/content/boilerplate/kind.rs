//! The kinds of boilerplate, and the thresholds that the classifiers share.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Boilerplate {
    /// Navigation, a consent dialog, a share bar, an advert, buttons and the like.
    Chrome,
    /// Links and teasers that lead to other pages.
    Related,
    /// The teasers of other stories, below the page's own.
    Feed,
    /// A sidebar or an `<aside>`.
    Sidebar,
    Comments,
    /// A form, a gallery, a box about the author, or a copy for other screens.
    Supplement,
}

/// These three relative scores range from text that the model would leave out to text that it is
/// sure is no content. The weaker a piece of evidence is, the lower the score must be for it to
/// count.
pub const UNLIKELY: f32 = 1.0;
pub const DOUBTFUL: f32 = 0.7;
pub const REJECTED: f32 = 0.3;
