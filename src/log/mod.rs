//! The log, which `UPLINK_LOG` switches on. Each plugin instance has its own.
//!
//! An event may hold hosts, paths, kinds, ids, sizes and times. It never holds a query, a header,
//! an error's words, or what a user, a page or a model wrote.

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

pub const VARIABLE: &str = "UPLINK_LOG";

#[derive(Clone, Copy)]
pub enum Destination {
    StandardError,
    File,
}

pub fn file_in(data_folder: &Path) -> PathBuf {
    data_folder.join("uplink.log")
}

/// `None` if the value switches it off. The error is a warning for the user.
pub fn open(
    typed: &str,
    destination: Destination,
    data_folder: &Path,
) -> Result<Option<Dispatch>, String> {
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
