//! Turns the bytes of a page or a file into Markdown, and gives views of that Markdown.
//!
//! The crate does no I/O and needs no async runtime. The caller downloads the bytes, and supplies
//! a function that runs the separate reader program for binary formats such as PDF.
//!
//! # How data moves
//!
//! 1. [`convert()`] takes an [`Input`], which is the bytes with their content type and URL, and a
//!    [`Conversion`], which says what to make of them. It detects the format and decodes the text.
//! 2. HTML is parsed here, and is usually reduced to its main content. A binary file or a feed goes
//!    to the [`reader::Reader`], whose HTML is then converted in the same way. A notebook has a
//!    converter of its own. An archive gives its list of files, or a member to convert. Any other
//!    text is passed on as it is, with its [`TextFormat`].
//! 3. The result is a [`Document`]: the Markdown, its sections and anchors, and a [`Note`] for each
//!    thing that it lacks. A file that cannot be converted gives an [`Error`].
//! 4. A [`view::IndexedText`] holds the Markdown for reading. [`view::View::of`] gives a part of it
//!    that fits a limit: a window, one section, the outline, or the passages that match a query.
//!
//! Slow steps take a [`Cancellation`], through which the caller can stop them.
//!
//! # Example
//!
//! ```
//! use dsh_uplink_document::{
//!     Cancellation, Conversion, Input, convert,
//!     view::{IndexedText, View, ViewRequest},
//! };
//!
//! let html = "<nav><a href=/>Home</a> <a href=/shop>Shop</a></nav>
//!     <main>
//!       <h1>Tides</h1>
//!       <p>The sea rises and falls twice a day, because the Moon pulls on the water.
//!       <h2>Spring tides</h2>
//!       <p>The range is greatest at full moon, when the Sun and the Moon are in line.
//!     </main>";
//! let input = Input {
//!     bytes: html.as_bytes(),
//!     is_decoded: true,
//!     content_type: Some("text/html"),
//!     ..Input::default()
//! };
//! let cancel = Cancellation::default();
//!
//! // The default conversion keeps only the main content.
//! let reader = |_, _: &[u8]| unreachable!("HTML needs no reader program");
//! let document = convert(&input, Conversion::default(), &reader, &cancel)?;
//! assert!(document.markdown.starts_with("# Tides"));
//!
//! // A window ends at a natural boundary, and says where the next one starts.
//! let text = IndexedText::new(document.markdown, document.contents);
//! let window = View::of(&text, &document.outside, &ViewRequest::new(120), &cancel)?;
//! assert!(window.markdown.ends_with("pulls on the water.\n\n"));
//! assert_eq!(window.next_offset, Some(window.markdown.len()));
//!
//! // A search gives the best passages, each with the headings above it.
//! let request = ViewRequest {
//!     find: vec!["When is the range greatest?".into()],
//!     ..ViewRequest::new(1000)
//! };
//! let found = View::of(&text, &document.outside, &request, &cancel)?;
//! assert_eq!(found.passages.unwrap()[0].headings, ["Tides", "Spring tides"]);
//! # Ok::<(), dsh_uplink_document::Error>(())
//! ```

mod cancellation;
mod charset;
mod conversion;
mod convert;
mod document;
mod error;
mod file_name;
mod formats;
mod html;
mod kind;
mod links;
pub mod markdown;
mod note;
pub mod reader;
mod refresh;
pub mod rendered;
pub mod text;
mod text_format;
mod values;
pub mod view;

pub use self::{
    cancellation::Cancellation,
    charset::Charset,
    conversion::{Content, Conversion, Input},
    convert::{convert, draw},
    document::{Control, Document, ListedLink, Obstacle, OutgoingLink, OutgoingLinks, Outside},
    error::{Error, ReaderFailure, Result},
    html::{size_of, training},
    kind::{CONVERTED_MEDIA_TYPE, SOURCE_MEDIA_TYPE, is_document_file},
    links::{
        outgoing::markdown_links,
        resolver::LinkResolver,
        style::{LinkStyle, Linking, drop_tracking},
    },
    note::{Hint, MatchKind, Names, Note, Omission, Omissions, OmittedPart, PageNumbers},
    refresh::Refresh,
    text::MAX_TITLE_CHARS,
    text_format::TextFormat,
};
