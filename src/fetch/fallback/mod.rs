//! Chooses the source for a page, and falls back on others if the first does not give the page.
//!
//! The [`Loader`] asks GitHub's API for the URLs that it serves, and plain HTTP for all others. For a
//! `file_page` of a code host, it asks for the file itself.
//! `escalation` judges whether that answer is the page that a person would see. If it may not be,
//! the loader tries the browser, and then Tavily. `login_wall` recognises a site that wants a
//! sign-in, which no other source gets past.

mod escalation;
mod file_page;
mod loader;
mod login_wall;

pub use self::{
    escalation::{is_for_more, is_route, names_route, reason as escalation_reason},
    loader::Loader,
    login_wall::{is_for_login, is_login_wall, note as login_wall_note},
};
