//! An image, as a result holds it.

use crate::document::reader::Picture;
use crate::note::{Note, note};

pub struct Image {
    /// In base64.
    pub data: String,
    pub media_type: String,
}

impl Image {
    /// Adds to the notes what the image does not show.
    pub fn of(picture: Picture, page: usize, notes: &mut Vec<Note>) -> Self {
        if let Some((width, height)) = picture.shrunk_from {
            notes.push(note!(
                "pictureShrunk",
                "The picture was shrunk from {width} by {height} pixels, so small print may be \
                 lost.",
                width,
                height
            ));
        }
        if let Some(count) = picture.pages.filter(|count| *count > 1) {
            let other = page % count + 1;
            notes.push(note!(
                "picturePage",
                "This is page {page} of {count}. For another, end the URL in #page={other}.",
                page,
                count,
                other
            ));
        }
        Self {
            data: picture.data,
            media_type: picture.media_type,
        }
    }
}
