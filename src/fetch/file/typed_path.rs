//! Reads a path as people type and paste it.

use std::{path::Path, sync::LazyLock};

use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::net::address::unwrapped;

/// A file's name may hold `#` too, so each of the first few is tried as the start of the fragment.
const MAX_FRAGMENT_MARKS: usize = 3;
const HOME_NAMES: [&str; 5] = ["~", "$HOME", "${HOME}", "%USERPROFILE%", "$env:USERPROFILE"];

/// Matches the `:12`, `:12:5` or `:12-20` with which compilers and editors name lines.
static LINE_SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.+?):([0-9]+(?:-[0-9]+)?)(?::[0-9]+)?:?$").expect("the pattern is valid")
});

/// One thing that a typed path may mean.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    pub path: String,
    pub fragment: Option<String>,
}

/// Lists the readings from the most literal on, since a file may have any character in its name.
pub fn readings(typed: &str, home: Option<&Path>) -> Vec<Reading> {
    let mut splits = vec![(typed, None)];
    for whole in [typed, unwrapped(typed)] {
        let marks: Vec<_> = whole.match_indices('#').take(MAX_FRAGMENT_MARKS).collect();
        splits.push((whole, None));
        splits.extend(
            marks
                .iter()
                .rev()
                .map(|(at, _)| (&whole[..*at], Some(whole[at + 1..].to_owned()))),
        );
        if let Some((_, [path, lines])) = LINE_SUFFIX.captures(whole).map(|found| found.extract()) {
            splits.push((path, Some(format!("L{lines}"))));
        }
    }
    let mut all = Vec::new();
    for (path, fragment) in splits {
        for path in [path.to_owned(), cleaned(path, home)] {
            let reading = Reading {
                path,
                fragment: fragment.clone(),
            };
            if !reading.path.trim().is_empty() && !all.contains(&reading) {
                all.push(reading);
            }
        }
    }
    all
}

pub fn cleaned(typed: &str, home: Option<&Path>) -> String {
    // Windows puts a mark of direction before a path that is copied from a file's properties, and DSH
    // writes a mention with `@`.
    let path = unwrapped(
        typed
            .trim_matches(['\u{202a}', '\u{202c}'])
            .trim_start_matches('@'),
    );
    let path = from_file_url(path).unwrap_or_else(|| path.to_owned());
    let path = if cfg!(windows) {
        path
    } else {
        path.replace("\\ ", " ").replace('\\', "/")
    };
    let in_home = HOME_NAMES
        .iter()
        .find_map(|name| path.strip_prefix(name)?.strip_prefix(['/', '\\']));
    match home.zip(in_home) {
        Some((home, rest)) => home.join(rest).display().to_string(),
        None => path,
    }
}

/// The URL parser is not used, since it would take a `?` in a name for the start of a query.
pub fn from_file_url(typed: &str) -> Option<String> {
    let rest = typed
        .get(.."file:".len())?
        .eq_ignore_ascii_case("file:")
        .then(|| &typed["file:".len()..])?;
    let rest = percent_decode_str(rest).decode_utf8_lossy();
    let rest = rest.strip_prefix("//localhost").unwrap_or(&rest);
    let bare = rest.trim_start_matches('/');
    let has_drive = bare.as_bytes().get(1) == Some(&b':');
    Some(match rest.len() - bare.len() {
        _ if has_drive || bare.starts_with(['~', '.']) && !rest.starts_with("///") => bare.into(),
        // The first name is that of a server.
        2 if cfg!(windows) => rest.into(),
        _ => format!("/{bare}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last(typed: &str) -> (String, Option<String>) {
        let all = readings(typed, Some(Path::new("/home/lin")));
        assert_eq!(all[0].path, typed);
        let Reading { path, fragment } = all[all.len() - 1].clone();
        (path.replace('\\', "/"), fragment)
    }

    #[test]
    fn the_last_reading_is_the_clean_path() {
        for (typed, path, fragment) in [
            ("\"年度 报告.docx\"", "年度 报告.docx", None),
            ("“报告.pdf”#page=2", "报告.pdf", Some("page=2")),
            ("'a b.py#L1-L3'", "a b.py", Some("L1-L3")),
            ("~/a.txt", "/home/lin/a.txt", None),
            (r"%USERPROFILE%\a.txt", "/home/lin/a.txt", None),
            (r"docs\a.txt", "docs/a.txt", None),
            ("@docs/a.txt", "docs/a.txt", None),
            ("file:///tmp/a%20b.json#/x", "/tmp/a b.json", Some("/x")),
            ("FILE://localhost/tmp/a", "/tmp/a", None),
            ("file:///C:/Users/lin/a.pdf", "C:/Users/lin/a.pdf", None),
            ("\u{202a}C:\\a.pdf", "C:/a.pdf", None),
            ("src/main.rs:12:5", "src/main.rs", Some("L12")),
            ("src/main.rs:12-20", "src/main.rs", Some("L12-20")),
        ] {
            assert_eq!(
                last(typed),
                (path.into(), fragment.map(String::from)),
                "{typed}"
            );
        }
    }
}
