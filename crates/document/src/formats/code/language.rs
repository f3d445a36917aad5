//! The description of a programming language, as far as finding definitions needs one.

use super::languages::LANGUAGES;
use crate::file_name::FileName;

pub struct Language {
    /// The patterns of its files' names, as [`FileName::matches`] takes them.
    pub files: &'static str,
    /// The names that it has in a `#!` line, or at the end of a media type.
    pub programs: &'static str,
    pub tokens: &'static [Token],
    /// The first rule that matches a line decides.
    pub rules: &'static [Rule],
    /// Where a function is known by its parameters alone, with no keyword before it.
    pub callables: Option<Scope>,
    /// The brace that closes a body ends the definition, however the next line is indented.
    pub ends_with_brace: bool,
    pub has_preprocessor: bool,
}

/// A kind of comment or literal, in which nothing is a definition or a bracket.
#[derive(Clone, Copy)]
pub enum Token {
    LineComment(&'static str),
    /// A `#` comment, where `$#` and `a#b` are none.
    ShellComment,
    BlockComment(&'static str, &'static str),
    /// A `/* */` comment that may hold others.
    NestedComment,
    /// A comment between two lines that start with these words.
    CommentLines(&'static str, &'static str),
    /// A string between two of these quotes, which ends with its line at the latest.
    Quoted(&'static str),
    /// A string between two of these quotes that may have several lines.
    Multiline(&'static str),
    /// A string in which a backslash is no escape.
    Verbatim(&'static str, &'static str),
    /// A character in single quotes. A quote that closes none, as that of a lifetime, is passed over.
    Character,
    /// A JavaScript template, which may hold code with other templates.
    Template,
    Regex,
    HereDocument,
}

/// A pattern for the first line of a definition. `NAME` stands for the name that it defines, and `ID`
/// for any other name. A group named `owner` holds the type of a method that stands outside it.
pub struct Rule(pub Role, pub Scope, pub &'static str);

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Function,
    /// A class, a module or the like, which has members.
    Type,
    /// A block that adds members to a type which is defined elsewhere.
    Extension,
    /// A block that only groups definitions, or an import. It is no entry.
    Group,
    Value,
    /// A heading such as `[package]`, which holds all that follows up to the next one.
    Section,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Anywhere,
    /// At the top of the file, or directly in a type.
    Member,
    /// At the top of the file, with no indentation.
    Top,
}

impl Language {
    pub fn of(name: &FileName, media_type: &str, text: &str) -> Option<&'static Self> {
        let interpreter = || {
            let line = text.strip_prefix("#!")?.lines().next()?;
            let mut words = line
                .split_whitespace()
                .filter_map(|word| word.rsplit('/').next());
            let program = words.find(|word| *word != "env" && !word.starts_with('-'))?;
            Some(program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
        };
        let is_run_by = |program: &str| {
            let is_own = |language: &&Self| {
                language
                    .programs
                    .split_whitespace()
                    .any(|own| own == program)
            };
            LANGUAGES.iter().find(is_own)
        };
        let by_name = LANGUAGES
            .iter()
            .find(|language| name.matches(language.files));
        by_name
            .or_else(|| is_run_by(interpreter()?))
            .or_else(|| is_run_by(media_type.rsplit(['/', '-', '.']).next()?))
    }
}
