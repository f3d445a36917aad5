//! Measures a PDF's drawing commands before they are read, since inflating them costs far less than reading them.

use std::collections::HashSet;

use lopdf::{DecompressError, Document, Error, Object};

const BASE_CONTENT: usize = 4 << 20;
const CONTENT_PER_BYTE: usize = 32;

/// Counts pages and forms, not images. What is broken is left to the reader, which may repair it.
pub fn is_excessive(bytes: &[u8]) -> bool {
    let Ok(document) = Document::load_mem(bytes) else { return false };
    let of_pages: HashSet<_> = document.page_iter().flat_map(|page| document.get_page_contents(page)).collect();
    let mut room = BASE_CONTENT + CONTENT_PER_BYTE * bytes.len();
    for (id, object) in &document.objects {
        let Object::Stream(stream) = object else { continue };
        let is_form = stream.dict.get(b"Subtype").and_then(Object::as_name).is_ok_and(|name| name == b"Form");
        if !is_form && !of_pages.contains(id) {
            continue;
        }
        match stream.get_plain_content_with_limit(room) {
            Ok(content) => room = room.saturating_sub(content.len()),
            Err(Error::Decompress(DecompressError::MemoryLimitExceeded { .. })) => return true,
            Err(_) => {}
        }
    }
    false
}
