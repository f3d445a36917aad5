//! The protocol between dsh-uplink and its reader program, `dsh-uplink-reader`.
//!
//! The host starts one reader process for each file. Both sides depend on this crate, so they
//! cannot disagree about the exchange, which has three steps:
//!
//! 1. The host starts [`PROGRAM_NAME`] with the arguments of a [`ReaderInvocation`], which names a
//!    [`Task`].
//! 2. The host writes the file to the program's standard input.
//! 3. The program prints one [`ReaderReply`] as JSON, and exits. The reply holds the
//!    [`FileContent`] as HTML, a [`Picture`], what was [`Unpacked`], or the [`FileProblem`] that
//!    prevented it.
//!
//! This crate only defines the messages, and does no I/O.

mod archive;
mod invocation;
mod problem;
mod reply;

pub use self::{
    archive::{
        ArchiveEntry, ArchiveEntryKind, Compression, MemberRequest, USUAL_CHARSETS, Unpacked,
        UnpackedContent, is_tar, is_zip,
    },
    invocation::{PROGRAM_NAME, ReaderInvocation, Task, UsageError},
    problem::FileProblem,
    reply::{Caveat, DITTO, FileContent, HtmlPart, MAX_REPEATED_CHARS, Part, Picture, ReaderReply},
};
