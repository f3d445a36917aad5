//! The result of a conversion.

use url::Url;

use crate::{markdown::contents::Contents, note::Note};

/// A longer title is shortened.
pub const MAX_TITLE_CHARS: usize = 300;

/// The part of a page that `main` leaves out.
#[derive(Debug, Default)]
pub struct Outside {
    pub text: String,
    pub anchors: Vec<String>,
}

/// One line of a list of links.
#[derive(Debug, Clone)]
pub struct ListedLink {
    /// The address, as the list writes it.
    pub address: String,
    /// The link's text, as Markdown.
    pub text: String,
}

#[derive(Debug, Default)]
pub struct Document {
    pub title: Option<String>,
    pub markdown: String,
    pub notes: Vec<Note>,
    /// How many a PDF has.
    pub pages: Option<usize>,
    pub contents: Contents,
    pub outside: Outside,
    pub has_relative_links: bool,
    /// If the Markdown is a list of links, this has an item for each of its lines.
    pub links: Vec<ListedLink>,
    /// Where a meta refresh sends the reader.
    pub redirect: Option<Url>,
    pub obstacle: Option<Obstacle>,
    /// It is a web page with scripts, so a browser may show something else.
    pub is_scripted: bool,
}

/// Why a page is not the one that a person's browser would show.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Obstacle {
    /// A test for bots, and who sets it.
    Challenge(&'static str),
    /// Nearly empty until a script fills it.
    Shell,
    /// Has content, but also a place that waits for a script.
    Placeholder,
    /// Asks the reader to sign in, and says little else.
    LoginWall,
}

impl Obstacle {
    pub fn note(self) -> Note {
        match self {
            Self::Challenge(by) => Note::Challenge { by },
            Self::Shell => Note::Shell,
            Self::Placeholder => Note::Placeholder,
            Self::LoginWall => Note::LoginWall,
        }
    }
}

impl Document {
    /// Text that is passed on as it is.
    pub fn verbatim(markdown: String) -> Self {
        Self {
            contents: Contents::of_markdown(&markdown),
            markdown,
            ..Self::default()
        }
    }
}
