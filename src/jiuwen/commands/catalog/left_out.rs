//! Subcommands of the replaced plugin that cannot work. Each says why.

use crate::jiuwen::commands::subcommand::Subcommand;

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand::left_out(
        "pause",
        "A pause in mid-stream wedges the gateway's session. Use Stop, then send a message",
    ),
    Subcommand::left_out(
        "resume",
        "It reports success, and nothing follows. Send a message",
    ),
    Subcommand::left_out(
        "continue-queued",
        "Gateway 0.2.7 refuses it, as it records no owner for a session that a message began",
    ),
    Subcommand::left_out("assets", "Gateway 0.2.7 does not serve it"),
    Subcommand::left_out("recap", "Gateway 0.2.7 does not serve it"),
    Subcommand::left_out("context", "Gateway 0.2.7 does not serve it"),
];
