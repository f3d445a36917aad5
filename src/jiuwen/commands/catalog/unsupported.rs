//! The subcommands of the replaced plugin that cannot work, each with the reason.

use crate::jiuwen::commands::subcommand::Subcommand;

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand::unsupported(
        "pause",
        "Pausing during a reply leaves the gateway's session stuck. Use Stop, then send a message",
    ),
    Subcommand::unsupported(
        "resume",
        "The gateway reports success but does not resume. Send a message",
    ),
    Subcommand::unsupported(
        "continue-queued",
        "Gateway 0.2.7 refuses it, as it records no owner for a session that a message began",
    ),
    Subcommand::unsupported("assets", "Gateway 0.2.7 does not serve it"),
    Subcommand::unsupported("recap", "Gateway 0.2.7 does not serve it"),
    Subcommand::unsupported("context", "Gateway 0.2.7 does not serve it"),
];
