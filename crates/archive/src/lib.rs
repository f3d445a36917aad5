//! Lists an archive, or takes one file out of it. Nothing is written to the disk.
//!
//! [`unpack()`] opens the bytes as a [`Container`]: a ZIP, a tar that may be compressed, or a format
//! that the caller supplies. It follows the member's path through any archives inside, and undoes
//! the compression of the file at its end. One [`Allowance`] bounds all layers together.
//!
//! Only the reader program links this crate, so its memory and CPU time are capped too.

mod allowance;
mod compression;
mod container;
mod lookup;
mod tar;
mod unpack;
mod zip;

pub use self::{
    allowance::Allowance,
    container::{Container, Extracted, RawEntry},
    lookup::resolve,
    unpack::{OtherFormat, unpack},
};
