//! The parts of what is sent to Jiuwen, each made from what DSH has and the session lacks.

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
