//! The arguments of a fetch, and the operation that they ask for.

use document::{
    Charset, Content, Conversion, LinkStyle,
    view::{Fragment, ViewKind, ViewRequest},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{actions::TypedActions, cache::ReadStart, selection::Selection};
use crate::{
    call::Call,
    error::{ActionFault, ArgumentFault, Result},
    input::Wordings,
    locale::phrase,
};

/// A member's path is an argument of the reader program, and Windows limits those.
const MAX_MEMBER_BYTES: usize = 8192;

// Doc comments on the types with a `JsonSchema` would go into the schemas of the tools.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FetchRequest {
    pub url: String,
    pub source: Option<SourceChoice>,
    pub mode: Option<Mode>,
    pub offset: Option<isize>,
    #[schemars(range(min = 1))]
    pub max_chars: Option<usize>,
    #[serde(default)]
    pub find: Wordings,
    pub link_style: Option<LinkStyle>,
    pub wait_for: Option<String>,
    #[serde(default)]
    pub actions: TypedActions,
    pub member: Option<String>,
    pub charset: Option<String>,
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

    /// Whether the text is the content of a document, and not its source or a list.
    pub fn is_content(self) -> bool {
        matches!(self, Self::Converted(conversion) if matches!(conversion.content(), Content::Main | Content::Full))
    }
}

impl FetchRequest {
    /// Only the browser can wait for a selector or take steps, so those choose the browser.
    pub(super) fn source(&self, has_steps: bool) -> Result<SourceChoice> {
        let chosen = self.source.unwrap_or_default();
        let is_rendered = has_steps
            || self.wait_for.is_some()
            || matches!(chosen, SourceChoice::Cdp | SourceChoice::Tavily);
        match chosen {
            _ if is_rendered && self.charset.is_some() => {
                Err(ArgumentFault::CharsetWithoutHttp.into())
            }
            _ if has_steps && self.mode == Some(Mode::Site) => {
                Err(ActionFault::WithSiteList.into())
            }
            _ if !has_steps && self.wait_for.is_none() => Ok(chosen),
            SourceChoice::Auto | SourceChoice::Cdp => Ok(SourceChoice::Cdp),
            _ if has_steps => Err(ActionFault::WithoutBrowser.into()),
            _ => Err(ArgumentFault::SelectorWithoutBrowser.into()),
        }
    }

    pub(super) fn selection(&self) -> Result<Selection> {
        let named = |name| Charset::named(name).ok_or(ArgumentFault::UnknownCharset);
        let member = self
            .member
            .as_ref()
            .filter(|member| member.len() > MAX_MEMBER_BYTES);
        if member.is_some() {
            let expected = phrase!("settings.pathWithin", limit = MAX_MEMBER_BYTES);
            return Err(ArgumentFault::BadValue {
                name: "member".into(),
                expected,
            }
            .into());
        }
        let selection = Selection {
            member: self.member.clone(),
            charset: self.charset.as_deref().map(named).transpose()?,
        };
        if self.mode == Some(Mode::Site) && selection != Selection::default() {
            return Err(ArgumentFault::SelectionOfSite.into());
        }
        Ok(selection)
    }

    pub(super) fn operation(&self) -> Result<Operation> {
        match Operation::of(self.mode, self.link_style) {
            Operation::Draw
                if !self.find.is_empty() || self.offset.is_some_and(|offset| offset != 0) =>
            {
                Err(ArgumentFault::WindowOfImage.into())
            }
            operation => Ok(operation),
        }
    }

    pub(super) fn read_start(&self) -> ReadStart {
        if self.offset > Some(0) {
            ReadStart::Resumed
        } else {
            ReadStart::New
        }
    }

    pub(super) fn view(
        &self,
        call: &Call,
        kind: ViewKind,
        fragment: Option<Fragment>,
    ) -> ViewRequest {
        ViewRequest {
            kind,
            fragment,
            offset: self.offset,
            find: self.find.to_vec(),
            limit: self.max_chars.unwrap_or(call.settings.fetch.max_chars),
        }
    }
}
