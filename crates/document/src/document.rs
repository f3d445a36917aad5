//! The result of a conversion.

use url::Url;

use crate::{markdown::contents::Contents, note::Note};

/// The text and the anchors of a page that lie outside its main content.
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

/// A link to another page, for a crawler.
#[derive(Debug, Clone)]
pub struct OutgoingLink {
    /// The address as the page has it.
    pub reference: String,
    /// The words that say where the link leads: its text, and the entry of a list that it is in.
    pub label: String,
}

/// The links of a page, from its menus too.
#[derive(Debug, Default)]
pub struct OutgoingLinks {
    /// The URL of the page's `<base>`, or else its own.
    pub base: Option<Url>,
    pub links: Vec<OutgoingLink>,
}

/// A control such as "Load more", which plainly cuts a page's content short.
#[derive(Debug, Clone, PartialEq)]
pub struct Control {
    pub label: String,
    /// The browser's number for the element, if a browser has rendered the page.
    pub node: Option<u64>,
}

/// A converted page or file: its Markdown, its structure, and notes on what it lacks.
#[derive(Debug, Default)]
pub struct Document {
    pub title: Option<String>,
    pub markdown: String,
    pub notes: Vec<Note>,
    /// The number of pages, if the document is a PDF.
    pub pages: Option<usize>,
    pub contents: Contents,
    pub outside: Outside,
    pub has_relative_links: bool,
    /// If the Markdown is a list of links, this has an item for each of its lines.
    pub links: Vec<ListedLink>,
    /// This is empty unless the conversion asks for it.
    pub outgoing: OutgoingLinks,
    /// The URL to which a `<meta>` refresh or a script sends the browser.
    pub redirect: Option<Url>,
    /// The controls to press for the rest of the content. None of them submits a form.
    pub controls: Vec<Control>,
    /// The file that is the page's real content, if the page does little but embed it.
    pub embedded_file: Option<Url>,
    pub obstacle: Option<Obstacle>,
    /// Whether the document is a web page with scripts, so that a browser may show something else.
    pub is_scripted: bool,
}

/// A reason why a page is not the one that a person's browser would show.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Obstacle {
    /// The page is a bot challenge. The value names the vendor that sets it.
    Challenge(&'static str),
    /// The page is nearly empty until a script fills it.
    Shell,
    /// The page has content, but one part of it waits for a script.
    Placeholder,
    /// The page says little, and has a script that may lead elsewhere.
    Redirect,
    /// The page asks the reader to sign in, and says little else.
    LoginWall,
}

impl Obstacle {
    pub fn note(self) -> Note {
        match self {
            Self::Challenge(by) => Note::Challenge { by },
            Self::Shell => Note::Shell,
            Self::Placeholder => Note::Placeholder,
            Self::Redirect => Note::ScriptRedirect,
            Self::LoginWall => Note::LoginWall,
        }
    }
}

impl Document {
    /// Makes a document of Markdown that needs no further conversion.
    pub fn verbatim(markdown: String) -> Self {
        Self {
            contents: Contents::of_markdown(&markdown),
            markdown,
            ..Self::default()
        }
    }
}
