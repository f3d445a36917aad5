//! A change to the instructions that a Jiuwen session has been given.

use crate::{jiuwen::session::Digest, locale::Phrase};

pub struct InstructionUpdate {
    /// The text to put before the message, if there is any.
    pub text: Option<String>,
    /// The digests of what the session has once the text is delivered.
    pub digests: Vec<Digest>,
    /// Warnings that tell the person what Jiuwen was not given, and how to change that.
    pub warnings: Vec<Phrase>,
}

impl InstructionUpdate {
    pub fn none(known: &[Digest]) -> Self {
        Self {
            text: None,
            digests: known.to_vec(),
            warnings: Vec::new(),
        }
    }
}
