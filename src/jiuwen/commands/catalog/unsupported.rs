//! The subcommands of the replaced plugin that cannot work, each with the reason.

use crate::jiuwen::commands::subcommand::Subcommand;

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand::unsupported(
        "pause",
        "A pause in mid-stream wedges the gateway's session. Use Stop, then send a message",
    ),
    Subcommand::unsupported(
        "resume",
        "It reports success, and nothing follows. Send a message",
    ),
    Subcommand::unsupported(
        "continue-queued",
        "Gateway 0.2.7 refuses it, as it records no owner for a session that a message began",
    ),
    Subcommand::unsupported("assets", "Gateway 0.2.7 does not serve it"),
    Subcommand::unsupported("recap", "Gateway 0.2.7 does not serve it"),
    Subcommand::unsupported("context", "Gateway 0.2.7 does not serve it"),
];
