//! The diagnostic log, which the variable `UPLINK_LOG` switches on.
//!
//! The rest of the code emits events with the macros of `tracing`. [`open`] parses the variable
//! into a `LogFilter` and builds a subscriber that writes to a [`Destination`]: standard error, or
//! a file of limited size. There is no global subscriber. Each plugin instance attaches its own to
//! the tasks that it spawns.
//!
//! An event may hold hosts, paths, kinds, ids, sizes and times. It must never hold a query, a
//! header, the text of an error, or anything that a user, a page or a model wrote.

mod file;
mod filter;

use std::{
    io,
    path::{Path, PathBuf},
};

use tracing::Dispatch;
use tracing_subscriber::{
    filter::filter_fn,
    fmt::{self, writer::BoxMakeWriter},
    layer::SubscriberExt,
};

use self::{file::CappedFile, filter::LogFilter};
use crate::locale::Phrase;

pub const VARIABLE: &str = "UPLINK_LOG";

#[derive(Clone, Copy)]
pub enum Destination {
    StandardError,
    File,
}

pub fn file_in(data_folder: &Path) -> PathBuf {
    data_folder.join("uplink.log")
}

/// Builds the subscriber for a value of `UPLINK_LOG`. Returns `None` if the value switches the log
/// off. The error is a warning for the user.
pub fn open(
    typed: &str,
    destination: Destination,
    data_folder: &Path,
) -> Result<Option<Dispatch>, Phrase> {
    let Some(filter) = LogFilter::parse(typed)? else {
        return Ok(None);
    };
    let writer = match destination {
        Destination::StandardError => BoxMakeWriter::new(io::stderr),
        Destination::File => {
            let path = file_in(data_folder);
            BoxMakeWriter::new(move || CappedFile::at(&path))
        }
    };
    let most_verbose = filter.most_verbose();
    let filter = filter_fn(move |event| filter.allows(event)).with_max_level_hint(most_verbose);
    let subscriber = tracing_subscriber::registry()
        .with(filter)
        .with(fmt::layer().with_writer(writer));
    Ok(Some(Dispatch::new(subscriber)))
}
