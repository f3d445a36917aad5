//! The arguments that choose which text is made of a download's bytes.

use document::{Charset, Input};

#[derive(Default, Clone, PartialEq, Eq, Hash)]
pub struct Selection {
    /// The file to read of an archive or a PDF.
    pub member: Option<String>,
    pub charset: Option<Charset>,
}

impl Selection {
    pub fn applied_to<'a>(&'a self, input: &Input<'a>) -> Input<'a> {
        Input {
            member: self.member.as_deref(),
            charset: self.charset,
            ..*input
        }
    }
}
