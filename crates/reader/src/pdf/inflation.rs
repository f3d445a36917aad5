//! Detects decompression bombs. A PDF's content streams are measured before they are interpreted,
//! since inflating them costs far less than interpreting them.

use std::collections::HashSet;

use hayro::hayro_syntax::{
    Pdf,
    object::{Name, Object, Stream},
};

const BASE_CONTENT: usize = 4 << 20;
const CONTENT_PER_BYTE: usize = 32;

/// Whether the content streams are far larger than the file. Those of pages and form XObjects
/// count, but images do not.
pub fn is_excessive(pdf: &Pdf, file_size: usize) -> bool {
    let mut room = BASE_CONTENT + CONTENT_PER_BYTE * file_size;
    let mut overflows = |size: usize| room.checked_sub(size).map(|left| room = left).is_none();
    let mut seen = HashSet::new();
    for page in pdf.pages().iter() {
        let is_new = page
            .raw()
            .get_ref("Contents")
            .is_none_or(|contents| seen.insert(contents));
        if is_new && overflows(page.page_stream().map_or(0, <[u8]>::len)) {
            return true;
        }
    }
    pdf.objects()
        .into_iter()
        .filter_map(Object::into_stream)
        .filter(is_form)
        .any(|form| overflows(form.decoded().map_or(0, |content| content.len())))
}

fn is_form(stream: &Stream) -> bool {
    stream
        .dict()
        .get::<Name>("Subtype")
        .is_some_and(|subtype| subtype.as_str() == "Form")
}
