//! A change to what a Jiuwen session has been told. Pure.

use crate::jiuwen::session::Digest;

pub struct InstructionUpdate {
    /// What to put before the message, if anything.
    pub text: Option<String>,
    /// What the session will then have.
    pub digests: Vec<Digest>,
    /// For the person: what Jiuwen is not given, and how to give it.
    pub warnings: Vec<String>,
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
