//! Tests of the converter and of the views, through the crate's public API.
//!
//! Most tests are inputs in the folder `cases`, each beside a snapshot of its output, so that a
//! change of behaviour shows as a diff. To add a case, put it in a `.cases` file (`case.rs` has the
//! format) or save a whole page as an `.html` file. Then write the snapshots, and read their diff:
//!
//! ```sh
//! INSTA_UPDATE=always cargo test --test conversion
//! git diff
//! ```
//!
//! The modules `large_inputs`, `lookup` and `properties` have plain assertions instead, because
//! their inputs are generated or their rules allow more than one output.

mod case;
mod evidence;
mod filler;
mod large_inputs;
mod lookup;
mod properties;
mod request;
mod snapshots;
