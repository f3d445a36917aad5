//! The catalog of subcommands, with one file for each topic.
//!
//! Each file exports a `SUBCOMMANDS` list, and [`TOPICS`] joins the lists. The parser, `/jiuwen
//! help` and the generated docs all read them, so a new subcommand needs only a new entry.

mod agents;
mod jobs;
mod model;
mod other;
mod policy;
mod session;
mod skills;
mod turn;
mod unsupported;

pub use self::model::list_modes;
use super::subcommand::Subcommand;

pub const TOPICS: [(&str, &[Subcommand]); 9] = [
    ("Session", session::SUBCOMMANDS),
    ("Turn", turn::SUBCOMMANDS),
    ("Model", model::SUBCOMMANDS),
    ("Skills", skills::SUBCOMMANDS),
    ("Agents", agents::SUBCOMMANDS),
    ("Jobs", jobs::SUBCOMMANDS),
    ("Policy", policy::SUBCOMMANDS),
    ("Other", other::SUBCOMMANDS),
    ("Left out", unsupported::SUBCOMMANDS),
];

pub fn all() -> impl Iterator<Item = &'static Subcommand> {
    TOPICS.into_iter().flat_map(|(_, subcommands)| subcommands)
}
