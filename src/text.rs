//! Small string helpers that every layer needs.

pub use document::text::{LIST_SEPARATORS, fence_for, head, is_cjk, one_line, shorten};

/// In the glob, `*` is any text and `?` any character. Letter case is ignored.
pub fn matches_glob(glob: &str, name: &str) -> bool {
    wildmatch::WildMatch::new_case_insensitive(glob).matches(name)
}

/// Quotes outside text for one of DSH's dialogs, which show line breaks as spaces. The text cannot
/// end the quotation, hide a second line or turn the reading direction.
pub fn quoted(outside: &str) -> String {
    let mut quoted = String::from("“");
    for character in outside.replace("\r\n", "\n").chars() {
        match character {
            '\n' | '\r' => quoted.push_str(" ⏎ "),
            '“' | '”' => quoted.extend(['\\', character]),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                quoted.extend(character.escape_unicode());
            }
            _ => quoted.push(character),
        }
    }
    quoted + "”"
}

#[cfg(test)]
mod tests {
    #[test]
    fn quoted_text_shows_what_a_dialog_would_hide() {
        assert_eq!(
            super::quoted("dir C:\\a \"b\"”\r\nrm\u{202e}"),
            r#"“dir C:\a "b"\” ⏎ rm\u{202e}”"#
        );
    }
}
