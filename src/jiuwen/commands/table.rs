//! Reads `table.txt`, which defines every subcommand, its help and its docs. Pure.
//!
//! - Usage: lower-case words, then `NAME`, `[OPTIONAL]` or `REST…`, and `confirm` if it is destructive.
//! - Action: a gateway method with `key=value` parameters, `@local`, or `!` for one that is left out.
//!   `$NAME` is an argument and `$own` this session. Dots nest, and brackets make a list.
//! - Shown: a sentence, or `field: columns`, where both parts are optional.

use serde::Serialize;

use crate::{
    error::{Error, Result},
    input, text,
};

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Row {
    pub topic: &'static str,
    pub usage: &'static str,
    pub action: &'static str,
    pub shown: &'static str,
    pub help: &'static str,
}

pub fn all() -> impl Iterator<Item = Row> {
    let mut topic = "";
    include_str!("table.txt").lines().filter(|line| !line.starts_with("//")).filter_map(move |line| {
        topic = line.strip_prefix("# ").unwrap_or(topic);
        let [usage, action, shown, help] = line.split('|').map(str::trim).collect::<Vec<_>>()[..] else { return None };
        Some(Row { topic, usage, action, shown, help })
    })
}

impl Row {
    pub fn words(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.usage.split(' ').take_while(|word| word.starts_with(char::is_lowercase) && *word != "confirm")
    }

    pub fn slots(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.usage.split(' ').filter(|word| !word.starts_with(char::is_lowercase))
    }

    pub fn is_destructive(&self) -> bool {
        self.usage.ends_with(" confirm")
    }

    fn line(&self) -> String {
        format!("/jiuwen {}: {}", self.usage, self.help)
    }

    pub fn misuse(&self, what: &str) -> Error {
        Error::InvalidArgument(format!("{what}\n{}", self.line()))
    }
}

/// The row with the most words that match. It is a slip if there is a word too many, and that is nearly another's.
pub fn find(typed: &[&str]) -> Result<Row> {
    let matching = |row: &Row| row.words().zip(typed).take_while(|(word, typed)| input::same_word(word, typed)).count();
    let depth = all().map(|row| matching(&row)).max().unwrap_or(0);
    let closest: Vec<_> = all().filter(|row| matching(row) == depth).collect();
    let whole = closest.iter().find(|row| row.words().count() == depth);
    if let Some(row) = whole.filter(|row| closest.len() == 1 || typed.len() == depth || row.slots().count() > 0) {
        return Ok(*row);
    }
    let known = typed[..depth].iter().flat_map(|word| [*word, " "]).collect::<String>();
    let near =
        typed.get(depth).and_then(|word| input::nearest(word, closest.iter().filter_map(|row| row.words().nth(depth))));
    Err(Error::InvalidArgument(match near {
        Some(near) => format!("There is no such subcommand. Did you mean /jiuwen {known}{near}?"),
        None if depth == 0 => "There is no such subcommand. See /jiuwen help.".into(),
        None => format!("Choose one of these.\n{}", lines(&closest)),
    }))
}

pub fn help(topic: &str) -> Result<String> {
    let rows: Vec<_> = all().collect();
    if topic.is_empty() {
        let summary = |rows: &[Row]| {
            let mut names: Vec<_> = rows.iter().filter_map(|row| row.words().next()).collect();
            let mut seen = std::collections::HashSet::new();
            names.retain(|name| seen.insert(*name));
            format!("{}: {}\n", rows[0].topic, names.join(", "))
        };
        let topics: String = rows.chunk_by(|a, b| a.topic == b.topic).map(summary).collect();
        return Ok(format!("{topics}For details: /jiuwen help TOPIC, or /jiuwen help SUBCOMMAND."));
    }
    let first = topic.split(' ').next().unwrap_or("");
    let is_about =
        |row: &Row| input::same_word(row.topic, topic) || row.words().take(1).any(|word| input::same_word(word, first));
    let about: Vec<_> = rows.into_iter().filter(is_about).collect();
    if about.is_empty() { find(&[text::head(first, 64)]).map(|row| row.line()) } else { Ok(lines(&about)) }
}

fn lines(rows: &[Row]) -> String {
    rows.iter().map(Row::line).collect::<Vec<_>>().join("\n")
}
