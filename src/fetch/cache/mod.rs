//! Remembers recent fetches.
//!
//! The [`Cache`] keeps downloads and converted pages under a [`PageKey`], so that reading on or
//! changing mode costs no second download. The [`OffsetLog`] outlasts it, and tells whether an offset
//! that a caller brings back is from the same copy of the page.

mod key;
mod offsets;
mod store;

pub use self::{
    key::PageKey,
    offsets::{Continuity, OffsetLog, PageCopy},
    store::{Cache, ReadStart},
};
