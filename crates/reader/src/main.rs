//! The program that reads binary formats for dsh-uplink: PDFs, Office files, e-books and images. It
//! also reads feeds.
//!
//! The libraries for these formats can be neither cancelled nor bounded. They therefore run in this
//! process, one for each file, where a crash harms nothing and [`limits`] caps memory and CPU time.
//!
//! The program reads the file from standard input, and prints one [`ReaderReply`] as JSON. The
//! `reader_protocol` crate defines that reply and the command line: `dsh-uplink-reader [--bytes
//! LENGTH] read | feed | draw PAGE | unpack MEMBER CHARSET`.
//!
//! For `read`, the file's bytes decide whether it goes to [`pdf`], [`office`] or [`epub`]. Each of
//! those modules, like [`feed`], returns a [`FileContent`]: plain HTML built with [`html`], and
//! caveats about what is missing. The host turns that HTML into Markdown. For `draw`, [`pdf`]
//! renders a page or [`picture`] fits an image to the size limits. For `unpack`, the `archive` crate
//! lists the file or takes a member out of it. Any of them may return a [`FileProblem`] instead.

mod bytes;
mod epub;
mod feed;
mod html;
mod limits;
mod office;
mod package;
mod pattern;
mod pdf;
mod picture;
mod symbols;
mod xml;

use std::io::{self, Read, Write};

use archive::Allowance;
use reader_protocol::{
    FileContent, FileProblem, Picture, ReaderInvocation, ReaderReply, Task, is_zip,
};

use crate::package::Package;

/// Documents nest, and Windows gives the main thread only 1 MiB.
const STACK_BYTES: usize = 32 << 20;

fn main() -> io::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let ReaderInvocation { task, input_length } =
        ReaderInvocation::parse(&arguments).map_err(|usage| io::Error::other(usage.to_string()))?;
    let bytes = if let Some(length) = input_length {
        read_from_host(length)?
    } else {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes)?;
        bytes
    };
    limits::allow_for_file(bytes.len());
    std::thread::spawn(|| {
        limits::wait_until_time_is_up();
        answer(&ReaderReply::Problem(FileProblem::TooSlow))
    });
    let work = move || {
        let outcome = match task {
            Task::Read => read(bytes).map(ReaderReply::Content),
            Task::ReadFeed => feed::read(&bytes).map(ReaderReply::Content),
            Task::Draw(page) => draw(bytes, page).map(ReaderReply::Picture),
            Task::Unpack(request) => {
                let allowance = Allowance::for_file_of(bytes.len(), limits::allow_for_decompressed);
                archive::unpack(&bytes, &request, pdf::attachments::container, &allowance)
                    .map(ReaderReply::Unpacked)
            }
        };
        answer(&outcome.unwrap_or_else(ReaderReply::Problem))
    };
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
    let outcome = worker.spawn(work)?.join();
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn read_from_host(length: usize) -> io::Result<Vec<u8>> {
    limits::allow_for_input(length);
    let mut bytes = vec![0; length];
    io::stdin().read_exact(&mut bytes)?;
    std::thread::spawn(|| {
        // A read error also means that the host is gone.
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(1)
    });
    Ok(bytes)
}

/// Prints the reply and ends the process, so that the main thread and the timer thread never both
/// answer.
fn answer(reply: &ReaderReply) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let is_written = serde_json::to_writer(&mut out, reply).is_ok() && out.flush().is_ok();
    std::process::exit(i32::from(!is_written))
}

fn read(bytes: Vec<u8>) -> Result<FileContent, FileProblem> {
    if is_zip(&bytes) {
        if !package::is_document(&bytes)? {
            return Err(FileProblem::NoDocument);
        }
        let package = Package::open(&bytes)?;
        if epub::is_book(&package) {
            return epub::read(&package);
        }
    }
    if office::is_office_file(&bytes) {
        office::read(&bytes)
    } else {
        pdf::read(bytes)
    }
}

fn draw(bytes: Vec<u8>, page: usize) -> Result<Picture, FileProblem> {
    limits::allow_for_drawing();
    if image::guess_format(&bytes).is_ok() {
        picture::fit(&bytes)
    } else {
        pdf::draw(bytes, page)
    }
}
