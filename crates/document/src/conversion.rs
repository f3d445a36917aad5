//! The arguments of a conversion: the bytes, and what to make of them.

use url::Url;

use crate::{charset::Charset, links::style::LinkStyle};

/// The bytes of a page or a file, with what is known of their origin.
#[derive(Default)]
pub struct Input<'a> {
    pub bytes: &'a [u8],
    /// The bytes are UTF-8 whatever the page declares, because something has decoded them already.
    pub is_decoded: bool,
    pub content_type: Option<&'a str>,
    pub url: Option<&'a Url>,
    /// The path of a file on the disk or in an archive, which has no content type.
    pub path: Option<&'a str>,
    /// The file to read in place of the archive or the PDF that holds it.
    pub member: Option<&'a str>,
    /// This overrides any charset that the text declares.
    pub charset: Option<Charset>,
}

/// The content of a document that a conversion gives.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Content {
    /// The main content of a web page, without its menus and adverts. Any other file is given
    /// whole.
    #[default]
    Main,
    /// Everything that a web page shows.
    Full,
    /// The source text, only decoded.
    Raw,
    /// A list of all links.
    Links,
}

/// All the options that change the Markdown of a document.
///
/// Options that give the same Markdown are equal, so this can be a part of a cache key.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Conversion {
    content: Content,
    link_style: LinkStyle,
    collects_links: bool,
}

impl Conversion {
    pub fn new(content: Content, link_style: LinkStyle) -> Self {
        // Source text keeps its links as they are, and a list of links is useless without
        // addresses.
        let link_style = match (content, link_style) {
            (Content::Raw, _) | (Content::Links, LinkStyle::None) => LinkStyle::Absolute,
            _ => link_style,
        };
        Self {
            content,
            link_style,
            collects_links: false,
        }
    }

    /// Also asks for the links that a crawler follows, in [`Document::outgoing`](crate::Document).
    /// The Markdown stays the same.
    #[must_use]
    pub fn with_outgoing_links(self) -> Self {
        Self {
            collects_links: true,
            ..self
        }
    }

    pub(crate) fn collects_links(self) -> bool {
        self.collects_links
    }

    /// Lists the conversions of every content and style. Some conversions appear more than once.
    pub fn all() -> impl Iterator<Item = Self> {
        [Content::Main, Content::Full, Content::Raw, Content::Links]
            .into_iter()
            .flat_map(|content| LinkStyle::ALL.map(|style| Self::new(content, style)))
    }

    pub fn content(self) -> Content {
        self.content
    }

    pub fn link_style(self) -> LinkStyle {
        self.link_style
    }
}
