//! Calls the converter and the views with the defaults that most tests want.

use dsh_uplink_document::{
    Cancellation, Content, Conversion, Document, Input, LinkStyle, Outside, convert,
    view::{Fragment, IndexedText, View, ViewKind, ViewRequest},
};
use serde::Deserialize;
use url::Url;

const DEFAULT_MAX_CHARS: usize = 30_000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Main,
    Full,
    Raw,
    Links,
    Outline,
}

/// How to convert an input, and which part of the result to show.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Request {
    pub mode: Mode,
    pub link_style: LinkStyle,
    /// The default is `text/html`.
    pub content_type: Option<String>,
    pub fragment: Option<String>,
    pub find: Option<String>,
    pub offset: Option<usize>,
    pub max_chars: Option<usize>,
}

impl Request {
    pub fn mode(mode: Mode) -> Self {
        Self {
            mode,
            ..Self::default()
        }
    }

    pub fn find(words: &str) -> Self {
        Self {
            find: Some(words.into()),
            ..Self::default()
        }
    }

    pub fn fragment(name: &str) -> Self {
        Self {
            fragment: Some(name.into()),
            ..Self::default()
        }
    }

    /// Whether the request is for a view of the document, and not for the whole of it.
    pub fn is_for_view(&self) -> bool {
        self.mode == Mode::Outline
            || self.fragment.is_some()
            || self.find.is_some()
            || self.offset.is_some()
            || self.max_chars.is_some()
    }

    pub fn convert(&self, source: &str, url: Option<&str>) -> Document {
        let url = url.map(|url| Url::parse(url).unwrap());
        let input = Input {
            bytes: source.as_bytes(),
            content_type: Some(self.content_type.as_deref().unwrap_or("text/html")),
            url: url.as_ref(),
            ..Input::default()
        };
        let content = match self.mode {
            Mode::Main | Mode::Outline => Content::Main,
            Mode::Full => Content::Full,
            Mode::Raw => Content::Raw,
            Mode::Links => Content::Links,
        };
        convert(
            &input,
            Conversion::new(content, self.link_style),
            &|_, _| panic!("The input was taken for a file that needs the reader program."),
            &Cancellation::default(),
        )
        .unwrap()
    }
}

/// A converted document, from which views can be cut.
pub struct IndexedPage {
    pub text: IndexedText,
    outside: Outside,
}

impl IndexedPage {
    pub fn new(document: Document) -> Self {
        Self {
            text: IndexedText::new(document.markdown, document.contents),
            outside: document.outside,
        }
    }

    pub fn view(&self, request: &Request) -> View {
        let request = ViewRequest {
            kind: match request.mode {
                Mode::Outline => ViewKind::Outline,
                Mode::Links => ViewKind::List,
                Mode::Main | Mode::Full | Mode::Raw => ViewKind::Text,
            },
            fragment: request.fragment.as_deref().and_then(Fragment::new),
            offset: request.offset.map(usize::cast_signed),
            find: request.find.iter().cloned().collect(),
            limit: request.max_chars.unwrap_or(DEFAULT_MAX_CHARS),
        };
        View::of(
            &self.text,
            &self.outside,
            &request,
            &Cancellation::default(),
        )
        .unwrap()
    }
}

/// Asserts that a page from [`crate::filler::site`] has its clutter in full mode, and only there.
pub fn assert_clutter_is_only_in_full(html: &str, url: Option<&str>) {
    let main = Request::default().convert(html, url).markdown;
    assert!(!main.contains("CLUTTER"), "There is clutter in:\n{main}");
    assert_matches(
        &Request::mode(Mode::Full).convert(html, url).markdown,
        "(?s)CLUTTER We use cookies.*CLUTTER menu.*CLUTTER legal",
    );
}

#[track_caller]
pub fn assert_matches(text: &str, pattern: &str) {
    let is_match = regex::Regex::new(pattern).unwrap().is_match(text);
    assert!(is_match, "{pattern} does not match:\n{text}");
}
