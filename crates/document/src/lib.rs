//! Turns the bytes of a page or a file into Markdown, and gives views of that Markdown.

mod cancellation;
mod conversion;
mod convert;
mod document;
mod error;
mod formats;
pub mod html;
mod kind;
mod link_list;
mod link_style;
pub mod markdown;
mod note;
pub mod reader;
mod refresh;
pub mod text;
pub mod view;

pub use self::{
    cancellation::Cancellation,
    conversion::{Content, Conversion, Input},
    convert::{convert, draw},
    document::{Document, ListedLink, MAX_TITLE_CHARS, Obstacle, Outside},
    error::{Error, ReaderFailure, Result},
    html::size_of,
    kind::SOURCE_MEDIA_TYPE,
    link_style::{LinkStyle, Linking},
    note::{Hint, MatchKind, Note, Omission, Omissions, OmittedPart, PageNumbers},
    refresh::Refresh,
};
