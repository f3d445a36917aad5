//! The parts of what is sent to Jiuwen, each made from what DSH has and the session lacks.

pub mod conversation;
pub mod local;
pub mod skills;
pub mod system_prompt;
mod update;
pub mod uploads;
