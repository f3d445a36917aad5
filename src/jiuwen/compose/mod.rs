//! The parts of what is sent to Jiuwen, each made from what DSH has and the session lacks.

pub mod conversation;
mod earlier;
pub mod local;
mod section_updates;
pub mod skills;
pub mod standing;
pub mod system_prompt;
pub mod unseen;
mod update;
pub mod uploads;
