//! What goes into a conversion, and what comes out.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::outline;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Main,
    Full,
    Raw,
    Image,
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
    pub notes: Vec<String>,
    /// How many a PDF has.
    pub pages: Option<usize>,
    /// Fragment names, with their byte offsets in the Markdown.
    pub anchors: Vec<(String, usize)>,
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

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Challenge(by) => write!(out, "This is a bot challenge from {by}, not the page."),
            Self::Shell => write!(out, "The page is nearly empty until its scripts run."),
            Self::Placeholder => write!(
                out,
                "A part of the page is a placeholder until its scripts run."
            ),
            Self::LoginWall => write!(
                out,
                "This is a login wall: the site asks the reader to sign in."
            ),
        }
    }
}

impl Document {
    /// Text that is passed on as it is.
    pub fn verbatim(markdown: String) -> Self {
        Self {
            anchors: outline::slugs(&markdown),
            markdown,
            ..Self::default()
        }
    }
}
