//! Finds the subcommand that the typed words name, and writes the help.

use super::{
    catalog::{self, TOPICS},
    subcommand::Subcommand,
};
use crate::{
    error::{ChatInputFault, Result},
    input,
    locale::{Language, Phrase, phrase},
    text,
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

pub fn help(asked: &str) -> Result<Phrase> {
    if asked.is_empty() {
        return Ok(overview());
    }
    let first = asked.split(' ').next().unwrap_or("");
    let mut about = Vec::new();
    for (topic, subcommands) in TOPICS {
        let is_about = |subcommand: &&Subcommand| {
            input::same_word(topic, asked)
                || Language::Chinese.words(&format!("topics.{topic}")) == Some(asked)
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
    Ok(Phrase::lines(help_lines(&about)))
}

/// Lists the few subcommands that most people need, and then the names of all.
fn overview() -> Phrase {
    let mut lines = vec![phrase!("answers.essentials")];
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
        let topic = Phrase::translating("topics", topic, topic);
        lines.push(phrase!("answers.topic", topic, names = names.join(", ")));
    }
    Phrase::lines(lines)
}

fn help_lines(subcommands: &[&Subcommand]) -> Vec<Phrase> {
    subcommands
        .iter()
        .map(|subcommand| subcommand.help_line())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_topic_and_every_subcommand_is_translated() {
        let topics = TOPICS.iter().map(|(topic, _)| format!("topics.{topic}"));
        let helps = catalog::all().map(|subcommand| subcommand.translated_help().key.into_owned());
        let missing: Vec<_> = topics
            .chain(helps)
            .filter(|key| Language::Chinese.words(key).is_none())
            .collect();
        assert_eq!(missing, [""; 0]);
    }

    #[test]
    fn a_topic_is_found_by_its_chinese_name() {
        assert_eq!(help("技能").unwrap(), help("skills").unwrap());
    }
}
