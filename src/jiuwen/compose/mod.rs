//! Builds the parts of the message that a turn sends to Jiuwen.
//!
//! DSH passes the whole conversation with each request, but a Jiuwen session keeps its own. So each
//! part is the difference between what DSH has and what the session has already been sent.
//!
//! - [`missing`] finds the messages after the session's `DeliveryCursor`, and [`message_status`]
//!   tells which of them still need an answer.
//! - [`conversation`] turns those messages into a `Draft`: a block of history, and then the
//!   request.
//! - [`system_prompt`] and [`skills`] each give an `InstructionUpdate` with the text that changed.
//! - [`uploads`] stores the images and files on the gateway.
//!
//! `turn::message` joins these parts. Apart from them, [`local_answers`] writes titles and
//! summaries.

pub mod conversation;
mod history_block;
pub mod local_answers;
pub mod message_status;
pub mod missing;
mod section_updates;
pub mod skills;
pub mod system_prompt;
mod update;
pub mod uploads;
