//! The notes that come with a result, which say what it lacks or how it was made.
//!
//! A [`Note`] is a typed fact with its values. For a model or for the command it is put into words
//! through [`Diagnostic`](crate::diagnostic::Diagnostic). For the Web UI it is serialized as its
//! `code` and its values, and the code is its key under `notes` in each file of `locale/`. A
//! [`CallerHint`] only tells a caller where to look next, so the Web UI does not show it.
//!
//! The notes of each capability have a file, where their words stand beside their type. The notes
//! about a document's own content are in the `document` crate.

mod browser;
mod crawl;
mod fetch;
mod hint;
mod kinds;
mod search;
mod sign_in;
mod site;

pub use self::{
    browser::BrowserNote,
    crawl::CrawlNote,
    fetch::FetchNote,
    hint::CallerHint,
    kinds::{Note, PageFailure, ResearchNote},
    search::SearchNote,
    sign_in::{SignInNote, SignInState},
    site::SiteNote,
};
