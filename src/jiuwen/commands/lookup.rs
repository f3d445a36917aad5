//! Finds the subcommand that the typed words name, and writes the help.

use super::{
    catalog::{self, TOPICS},
    subcommand::Subcommand,
};
use crate::{
    error::{ChatInputFault, Result},
    input, text,
};

/// A help topic is cut to this length before it is compared with the names of subcommands.
const MAX_TOPIC_CHARS: usize = 64;

/// Finds the subcommand whose name matches the most leading words. If it takes no arguments and the
/// next word nearly matches a longer name, the error suggests that name.
pub fn find(typed: &[&str]) -> Result<&'static Subcommand> {
    let matching = |subcommand: &Subcommand| {
        let pairs = subcommand.words().zip(typed);
        pairs
            .take_while(|(word, typed)| input::same_word(word, typed))
            .count()
    };
    let depth = catalog::all().map(matching).max().unwrap_or(0);
    let closest: Vec<_> = catalog::all()
        .filter(|other| matching(other) == depth)
        .collect();
    if let Some(whole) = closest.iter().find(|other| other.words().count() == depth)
        && (closest.len() == 1 || typed.len() == depth || !whole.arguments.is_empty())
    {
        return Ok(whole);
    }
    let next_words = closest.iter().filter_map(|other| other.words().nth(depth));
    let fault = match typed
        .get(depth)
        .and_then(|word| input::nearest(word, next_words))
    {
        Some(near) => {
            let meant = [&typed[..depth], &[near]].concat().join(" ");
            ChatInputFault::UnknownSubcommand { meant: Some(meant) }
        }
        None if depth == 0 => ChatInputFault::UnknownSubcommand { meant: None },
        None => ChatInputFault::IncompleteSubcommand {
            choices: help_lines(&closest),
        },
    };
    Err(fault.into())
}

pub fn help(asked: &str) -> Result<String> {
    if asked.is_empty() {
        return Ok(overview());
    }
    let first = asked.split(' ').next().unwrap_or("");
    let mut about = Vec::new();
    for (topic, subcommands) in TOPICS {
        let is_about = |subcommand: &&Subcommand| {
            input::same_word(topic, asked)
                || subcommand
                    .words()
                    .take(1)
                    .any(|word| input::same_word(word, first))
        };
        about.extend(subcommands.iter().filter(is_about));
    }
    if about.is_empty() {
        return find(&[text::head(first, MAX_TOPIC_CHARS)]).map(Subcommand::help_line);
    }
    Ok(help_lines(&about))
}

fn overview() -> String {
    let mut lines = vec!["For details: /jiuwen help TOPIC, or /jiuwen help SUBCOMMAND.".into()];
    for (topic, subcommands) in TOPICS {
        let mut names = Vec::new();
        for name in subcommands
            .iter()
            .filter_map(|subcommand| subcommand.words().next())
        {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        lines.push(format!("{topic}: {}", names.join(", ")));
    }
    lines.join("\n")
}

fn help_lines(subcommands: &[&Subcommand]) -> String {
    let lines: Vec<_> = subcommands
        .iter()
        .map(|subcommand| subcommand.help_line())
        .collect();
    lines.join("\n")
}
