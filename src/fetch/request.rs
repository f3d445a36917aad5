//! The arguments of a fetch, and the operation that they ask for.

use document::{Content, Conversion, LinkStyle, view::ViewKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::actions::TypedActions;
use crate::{
    error::{ActionFault, ArgumentFault, Result},
    input::Wordings,
};

// Doc comments on the types with a `JsonSchema` would go into the schemas of the tools.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FetchRequest {
    pub url: String,
    pub source: Option<SourceChoice>,
    pub mode: Option<Mode>,
    pub offset: Option<usize>,
    #[schemars(range(min = 1))]
    pub max_chars: Option<usize>,
    #[serde(default)]
    pub find: Wordings,
    pub link_style: Option<LinkStyle>,
    pub wait_for: Option<String>,
    #[serde(default)]
    pub actions: TypedActions,
    pub fresh: Option<bool>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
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

#[derive(Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SourceChoice {
    #[default]
    Auto,
    Http,
    Cdp,
    Tavily,
}

/// What a [`Mode`] asks for. No other code looks at the mode itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operation {
    /// Load a page of this kind, and give this view of it.
    Read(PageKind, ViewKind),
    /// Give a picture of the document.
    Draw,
}

/// Which text is made for a URL. Each kind has its own entry in the cache.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum PageKind {
    /// The document at the URL.
    Converted(Conversion),
    /// The list of the pages under the URL.
    SiteList(LinkStyle),
}

impl Operation {
    pub fn of(mode: Option<Mode>, link_style: Option<LinkStyle>) -> Self {
        let style = link_style.unwrap_or_default();
        let converted = |content| PageKind::Converted(Conversion::new(content, style));
        match mode.unwrap_or_default() {
            Mode::Main => Self::Read(converted(Content::Main), ViewKind::Text),
            Mode::Full => Self::Read(converted(Content::Full), ViewKind::Text),
            Mode::Raw => Self::Read(converted(Content::Raw), ViewKind::Text),
            // The offsets of an outline lead into the main content.
            Mode::Outline => Self::Read(converted(Content::Main), ViewKind::Outline),
            Mode::Links => Self::Read(converted(Content::Links), ViewKind::List),
            Mode::Site => Self::Read(PageKind::site_list(style), ViewKind::List),
            Mode::Image => Self::Draw,
        }
    }
}

impl PageKind {
    /// A list of pages is useless without their addresses, so it always has them.
    pub fn site_list(style: LinkStyle) -> Self {
        Self::SiteList(Conversion::new(Content::Links, style).link_style())
    }

    /// Every kind that there is. Some come more than once.
    pub fn all() -> impl Iterator<Item = Self> {
        let converted = Conversion::all().map(Self::Converted);
        converted.chain(LinkStyle::ALL.map(Self::site_list))
    }

    /// Whether the text is the content of a document, and not its source or a list.
    pub fn is_content(self) -> bool {
        matches!(self, Self::Converted(conversion) if matches!(conversion.content(), Content::Main | Content::Full))
    }
}

impl FetchRequest {
    /// Only the browser can wait for a selector or take steps, so those choose the browser.
    pub(super) fn source(&self, has_steps: bool) -> Result<SourceChoice> {
        let chosen = self.source.unwrap_or_default();
        match chosen {
            _ if has_steps && self.mode == Some(Mode::Site) => {
                Err(ActionFault::WithSiteList.into())
            }
            _ if !has_steps && self.wait_for.is_none() => Ok(chosen),
            SourceChoice::Auto | SourceChoice::Cdp => Ok(SourceChoice::Cdp),
            _ if has_steps => Err(ActionFault::WithoutBrowser.into()),
            _ => Err(ArgumentFault::SelectorWithoutBrowser.into()),
        }
    }

    /// The offset, if the caller is reading on from an earlier result.
    pub(super) fn resumes_at(&self) -> Option<usize> {
        self.offset.filter(|offset| *offset > 0)
    }
}
