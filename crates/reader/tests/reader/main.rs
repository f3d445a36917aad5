//! Tests the reader program together with the `document` crate, from a file's bytes to Markdown.
//!
//! Most tests are files in `tests/cases/`, and each file's name says which behaviour it shows.
//! Beside each file is an insta snapshot of its title, notes and Markdown, or of its error. A ZIP
//! package is stored as text, in a `.parts` file that the `package` module describes.
//!
//! Most DOC, XLS, PPT and RTF files are what LibreOffice saves of the `.parts` file of the same name,
//! so that their bytes do not come from our own idea of those formats.
//!
//! To add a case, put a small file in one of those folders, run this test with
//! `INSTA_UPDATE=always`, and read the new snapshot. The same command accepts an intended change.
//!
//! Inputs that are too large to store, and properties of many inputs, have plain assertions.

mod cases;
mod damaged_files;
mod drawing;
mod large_files;
mod package;
mod program;
mod random_layouts;
mod random_pdf;
