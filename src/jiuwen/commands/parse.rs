//! Parses a typed line into a subcommand and its arguments.

use super::{
    arguments::{Argument, ArgumentValues, Slot, split_word},
    lookup,
    subcommand::Subcommand,
};
use crate::error::{Result, UsageMistake};

const MAX_WORDS_IN_NAME: usize = 3;

pub struct ParsedCommand {
    pub subcommand: &'static Subcommand,
    pub args: ArgumentValues,
}

pub fn parse(line: &str) -> Result<ParsedCommand> {
    let mut rest = Some(line.trim())
        .filter(|line| !line.is_empty())
        .unwrap_or("status");
    let first_words: Vec<_> = rest
        .split_whitespace()
        .take(MAX_WORDS_IN_NAME + 1)
        .collect();
    let subcommand = lookup::find(&first_words)?;
    for _ in subcommand.words() {
        rest = split_word(rest).1;
    }
    let (before, last) = rest.rsplit_once(char::is_whitespace).unwrap_or(("", rest));
    let is_confirmed = subcommand.is_destructive && last.eq_ignore_ascii_case("confirm");
    if is_confirmed {
        rest = before.trim_end();
    }
    let mut args = ArgumentValues::default();
    for argument in subcommand.arguments {
        let slot = argument.slot;
        let typed = take(*argument, &mut rest);
        if typed.trim().is_empty() && !argument.is_optional {
            return Err(subcommand.usage_error(UsageMistake::Missing {
                argument: slot.to_string(),
            }));
        }
        let misread = |expected| {
            subcommand.usage_error(UsageMistake::BadValue {
                argument: slot.to_string(),
                expected,
            })
        };
        args.0
            .insert(slot, slot.read(typed.trim()).map_err(misread)?);
    }
    if !rest.is_empty() {
        return Err(subcommand.usage_error(UsageMistake::TooManyWords));
    }
    if subcommand.is_destructive && !is_confirmed {
        return Err(subcommand.usage_error(UsageMistake::Unconfirmed));
    }
    Ok(ParsedCommand { subcommand, args })
}

/// Takes the text of one argument from the start of `rest`. An argument that takes the rest of the
/// line keeps its quotes, unless they enclose all of it.
fn take(argument: Argument, rest: &mut &str) -> String {
    let (word, after) = split_word(rest);
    if argument.takes_rest && (!after.is_empty() || argument.slot == Slot::Fields) {
        return std::mem::take(rest).into();
    }
    *rest = after;
    word
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::jiuwen::commands::{catalog, subcommand::Action};

    fn request(line: &str) -> Value {
        match parse(line) {
            Ok(ParsedCommand { subcommand, args }) => match &subcommand.action {
                Action::Send(method, params) => json!([method, params.fill("own", &args)]),
                _ => Value::Null,
            },
            Err(error) => error.to_string().into(),
        }
    }

    #[test]
    fn a_line_as_people_type_it_equals_the_clean_one() {
        let clean = request(r#"cron create daily "0 0 9 * * *" Say "hi", it's $own"#);
        assert_eq!(clean[1]["cron_expr"], "0 0 9 * * * *");
        assert_eq!(clean[1]["description"], r#"Say "hi", it's $own"#);
        assert_eq!(
            request(" CRON\u{3000}Create  'daily' “0 0 9 * * *”  Say \"hi\", it's $own \n"),
            clean
        );
        assert_eq!(request("Plan_Status"), request("plan-status"));
        assert_eq!(
            request("archive CONFIRM")[1],
            json!({ "session_ids": ["own"] })
        );
        assert_eq!(
            request(r#"cron update 7 name="a b" enabled=true"#)[1],
            json!({ "id": "7", "patch": { "name": "a b", "enabled": true } })
        );
    }

    #[test]
    fn a_mistake_is_named() {
        for (line, message) in [
            ("sesions", "Did you mean /jiuwen sessions?"),
            ("cron creat x", "Did you mean /jiuwen cron create?"),
            ("permissions rule", "Choose one of these."),
            ("zzzz", "See /jiuwen help."),
            ("rename", "TITLE is missing."),
            ("pin maybe", "ON must be on or off."),
            ("cron create a 0 9 * * * hi", "CRON must be five to seven"),
            ("version now", "too many words"),
            ("delete", "Nothing was done."),
            ("delete other", "Nothing was done."),
        ] {
            assert!(
                request(line).as_str().unwrap().contains(message),
                "{line}: {}",
                request(line)
            );
        }
    }

    #[test]
    fn every_subcommand_can_be_reached_and_sends_just_its_own_arguments() {
        for subcommand in catalog::all() {
            let words: Vec<_> = subcommand.words().collect();
            assert!(words.len() <= MAX_WORDS_IN_NAME);
            assert_eq!(lookup::find(&words).unwrap().usage(), subcommand.usage());
            let Action::Send(_, params) = &subcommand.action else {
                continue;
            };
            let slots = || subcommand.arguments.iter().map(|argument| argument.slot);
            let args = ArgumentValues(
                slots()
                    .map(|slot| (slot, format!("<{slot}>").into()))
                    .collect(),
            );
            let sent = params.fill("own", &args).to_string();
            assert!(
                slots().all(|slot| sent.contains(&format!("<{slot}>"))),
                "{}",
                subcommand.name
            );
        }
    }
}
