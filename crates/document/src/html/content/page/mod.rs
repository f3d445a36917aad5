//! Describes a page for the selection of its main content, without judging any of it.
//!
//! `blocks` cuts the page into blocks, and `cues` reads what the markup calls each element.
//! `segmented` puts both into a `SegmentedPage`, in which `posts`, `feeds` and `operations` find the
//! posts of a thread, the teasers of other stories and the operations of a web API.
//! `topic` reads the page's metadata.

pub mod blocks;
pub mod cues;
pub mod feeds;
pub mod numbers;
pub mod operations;
pub mod posts;
pub mod segmented;
pub mod topic;
