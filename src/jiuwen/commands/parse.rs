//! From a typed line to a row of the table, its arguments and the gateway's parameters. Pure.

use serde_json::{Map, Value, json};

use super::table::{self, Row};
use crate::{error::Result, input};

const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('「', '」')];
const MAX_WORDS: usize = 3;

pub struct Parsed {
    pub row: Row,
    /// By the slot's bare name.
    pub arguments: Value,
}

/// The first word and what follows it. Quotes hold a word together, at its start or after `key=`.
fn split_word(line: &str) -> (String, &str) {
    let bare = line.split(char::is_whitespace).next().unwrap_or("");
    let quoted_from = |start: usize| {
        let (inside, rest) =
            QUOTES.iter().find_map(|(open, close)| line[start..].strip_prefix(*open)?.split_once(*close))?;
        Some((format!("{}{inside}", &line[..start]), rest.trim_start()))
    };
    let quoted = quoted_from(0).or_else(|| quoted_from(bare.find('=')? + 1));
    quoted.unwrap_or_else(|| (bare.into(), line[bare.len()..].trim_start()))
}

pub fn parse(line: &str) -> Result<Parsed> {
    let mut rest = Some(line.trim()).filter(|line| !line.is_empty()).unwrap_or("status");
    let row = table::find(&rest.split_whitespace().take(MAX_WORDS + 1).collect::<Vec<_>>())?;
    for _ in row.words() {
        rest = split_word(rest).1;
    }
    let (before, last) = rest.rsplit_once(char::is_whitespace).unwrap_or(("", rest));
    let is_confirmed = row.is_destructive() && last.eq_ignore_ascii_case("confirm");
    if is_confirmed {
        rest = before.trim_end();
    }
    let mut arguments = Map::new();
    for slot in row.slots() {
        let name = slot.trim_matches(['[', ']', '…']);
        let (mut word, mut after) = split_word(rest);
        if slot.contains('…') && (!after.is_empty() || name == "FIELDS") {
            (word, after) = (rest.into(), "");
        }
        rest = after;
        if word.trim().is_empty() && !slot.starts_with('[') {
            return Err(row.misuse(&format!("{name} is missing.")));
        }
        arguments.insert(
            name.into(),
            typed(name, word.trim()).map_err(|expected| row.misuse(&format!("{name} must be {expected}.")))?,
        );
    }
    if !rest.is_empty() {
        return Err(row.misuse("There are too many words. Put quotes around a value that has spaces."));
    }
    if row.is_destructive() && !is_confirmed {
        return Err(row.misuse("Nothing was done. To go ahead, repeat it with confirm at the end."));
    }
    Ok(Parsed { row, arguments: arguments.into() })
}

/// The slot's name gives its type.
fn typed(name: &str, word: &str) -> Result<Value, &'static str> {
    let coerced = |schema: Value| input::coerce(&word.into(), &schema);
    match name {
        "ON" if word.is_empty() => Ok(true.into()),
        _ if word.is_empty() => Ok(Value::Null),
        "ON" => coerced(json!({ "type": "boolean" })).ok_or("on or off"),
        "COUNT" | "SECONDS" => coerced(json!({ "type": "integer", "minimum": 1 })).ok_or("a whole number above 0"),
        "LEVEL" => coerced(json!({ "enum": ["allow", "ask", "deny"] })).ok_or("allow, ask or deny"),
        // The gateway widens five fields by itself, but not six.
        "CRON" | "cron_expr" => match word.split_whitespace().count() {
            5 | 7 => Ok(word.into()),
            6 => Ok(format!("{word} *").into()),
            _ => Err("five to seven cron fields in quotes, such as \"0 9 * * *\""),
        },
        "FIELDS" => fields(word),
        _ => Ok(word.into()),
    }
}

fn fields(mut pairs: &str) -> Result<Value, &'static str> {
    let mut fields = Map::new();
    while !pairs.is_empty() {
        let (pair, rest) = split_word(pairs);
        let (key, value) = pair.split_once('=').ok_or("key=value pairs, with quotes around a value that has spaces")?;
        fields.insert(key.into(), serde_json::from_str(value).or_else(|_| typed(key, value))?);
        pairs = rest;
    }
    Ok(fields.into())
}

impl Parsed {
    pub fn text(&self, name: &str) -> &str {
        self.arguments[name].as_str().unwrap_or("")
    }

    pub fn needs_session(&self) -> bool {
        self.row.action.contains("$own") || self.row.action.contains("$SESSION") && self.text("SESSION").is_empty()
    }

    /// The gateway's method and parameters.
    pub fn request(&self, own_session: &str) -> (&'static str, Value) {
        let (mut parts, mut params) = (self.row.action.split(' '), json!({}));
        let method = parts.next().unwrap_or("");
        for (path, template) in parts.filter_map(|part| part.split_once('=')) {
            let bare = template.trim_matches(['[', ']']);
            let value = match bare.strip_prefix('$') {
                Some(name @ ("own" | "SESSION")) if self.arguments[name].is_null() => own_session.into(),
                Some(name) if self.arguments[name].is_null() => continue,
                Some(name) => self.arguments[name].clone(),
                None => serde_json::from_str(bare).unwrap_or_else(|_| bare.into()),
            };
            let place = path.split('.').fold(&mut params, |place, key| match key {
                "0" if place.is_null() => {
                    *place = json!([{}]);
                    &mut place[0]
                }
                "0" => &mut place[0],
                key => &mut place[key],
            });
            *place = if bare == template { value } else { json!([value]) };
        }
        (method, params)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(line: &str) -> Value {
        parse(line).map_or_else(|error| error.to_string().into(), |parsed| json!(parsed.request("own")))
    }

    #[test]
    fn a_line_as_people_type_it_equals_the_clean_one() {
        let clean = request(r#"cron create daily "0 0 9 * * *" Say "hi", it's $own"#);
        assert_eq!(clean[1]["cron_expr"], "0 0 9 * * * *");
        assert_eq!(clean[1]["description"], r#"Say "hi", it's $own"#);
        assert_eq!(request(" CRON\u{3000}Create  'daily' “0 0 9 * * *”  Say \"hi\", it's $own \n"), clean);
        assert_eq!(request("Plan_Status"), request("plan-status"));
        assert_eq!(request("archive CONFIRM")[1], json!({ "session_ids": ["own"] }));
        assert_eq!(
            request(r#"cron update 7 name="a b" enabled=true"#)[1],
            json!({ "id": "7", "patch": { "name": "a b", "enabled": true } })
        );
    }

    #[test]
    fn a_slip_is_named() {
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
            assert!(request(line).as_str().unwrap().contains(message), "{line}: {}", request(line));
        }
    }

    #[test]
    fn every_line_of_the_table_is_a_row_that_can_be_reached_and_uses_its_arguments() {
        let source = include_str!("table.txt").lines().filter(|line| line.starts_with(char::is_alphabetic));
        assert_eq!(source.count(), table::all().count());
        for row in table::all() {
            assert!(row.words().count() <= MAX_WORDS);
            assert_eq!(table::find(&row.words().collect::<Vec<_>>()).unwrap().usage, row.usage);
            let is_used = |slot: &str| row.action.contains(&format!("${}", slot.trim_matches(['[', ']', '…'])));
            assert!(row.action.starts_with('@') || row.slots().all(is_used), "{}", row.usage);
        }
    }
}
