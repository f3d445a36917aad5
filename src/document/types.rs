//! What goes into a conversion, and what comes out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{contents::Contents, link_style::LinkStyle};
use crate::note::{Note, note};

/// A longer title is shortened.
pub const MAX_TITLE_CHARS: usize = 300;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Main,
    Full,
    Raw,
    Outline,
    Links,
    Site,
    Image,
}

impl Mode {
    /// Whether it gives a line for each thing, so that `find` filters it.
    pub fn is_list(self) -> bool {
        matches!(self, Self::Outline | Self::Links | Self::Site)
    }
}

/// What to make of a document.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Form {
    pub mode: Mode,
    pub link_style: LinkStyle,
}

impl Form {
    /// Each form that gives a text of its own.
    pub fn all_conversions() -> impl Iterator<Item = Self> {
        let modes = [Mode::Main, Mode::Full, Mode::Raw, Mode::Links, Mode::Site].into_iter();
        modes.flat_map(|mode| LinkStyle::ALL.map(|link_style| Self { mode, link_style }))
    }

    /// An outline is made from the main content, and its offsets lead there.
    pub fn for_conversion(self) -> Self {
        match (self.mode, self.link_style) {
            (Mode::Outline, _) => Self {
                mode: Mode::Main,
                ..self
            },
            (Mode::Raw, _) | (Mode::Links | Mode::Site, LinkStyle::None) => Self {
                link_style: LinkStyle::Absolute,
                ..self
            },
            _ => self,
        }
    }
}

/// The part of a page that `main` leaves out.
#[derive(Debug, Default)]
pub struct Outside {
    pub text: String,
    pub anchors: Vec<String>,
}

pub struct Input<'a> {
    pub bytes: &'a [u8],
    /// The bytes are UTF-8 whatever the page declares, because something has decoded them already.
    pub is_decoded: bool,
    pub content_type: Option<&'a str>,
    pub url: Option<&'a Url>,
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
            Self::Challenge(by) => note!(
                "challenge",
                "This is a bot challenge from {by}, not the page.",
                by
            ),
            Self::Shell => note!("shell", "The page is nearly empty until its scripts run."),
            Self::Placeholder => note!(
                "placeholder",
                "A part of the page is a placeholder until its scripts run."
            ),
            Self::LoginWall => note!(
                "loginWall",
                "This is a login wall: the site asks the reader to sign in."
            ),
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
