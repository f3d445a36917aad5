//! Keeps a sign-in's secrets out of a page that repeats them. Pure.

use aho_corasick::{AhoCorasick, MatchKind};
use percent_encoding::percent_decode_str;

use super::logins::Login;
use crate::fetch::download::Download;

const MASK: &str = "[redacted]";
/// Below these, a value is a word or a number that the page may well say for itself.
const SHORTEST_IF_HTTP_ONLY: usize = 8;
const SHORTEST: usize = 12;

/// Returns whether anything was masked.
pub fn conceal(download: &mut Download, logins: [&Login; 2]) -> bool {
    let secrets: Vec<_> = logins.into_iter().flat_map(secrets).collect();
    let Ok(finder) = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .build(&secrets)
    else {
        return false;
    };
    let masks = vec![MASK; secrets.len()];
    let is_in_url = finder.is_match(download.url.as_str());
    if is_in_url && let Ok(url) = finder.replace_all(download.url.as_str(), &masks).parse() {
        download.url = url;
    }
    // A change of length would break a binary file.
    let is_in_text = !download.input().is_binary() && finder.is_match(&download.bytes);
    if is_in_text {
        download.bytes = finder.replace_all_bytes(&download.bytes, &masks);
    }
    is_in_url || is_in_text
}

fn secrets(login: &Login) -> Vec<String> {
    let cookies = login.cookies.iter().filter(|cookie| {
        if cookie.http_only {
            cookie.value.len() >= SHORTEST_IF_HTTP_ONLY
        } else {
            is_token(&cookie.value)
        }
    });
    let stored = login
        .storage
        .values()
        .flat_map(|items| items.values())
        .filter(|value| is_token(value));
    let values = cookies
        .map(|cookie| &cookie.value)
        .chain(stored)
        .map(|value| value.trim_matches('"'));
    let spellings = values.flat_map(|value| {
        [
            value.into(),
            percent_decode_str(value).decode_utf8_lossy().into_owned(),
        ]
    });
    spellings
        .filter(|value: &String| value.len() >= SHORTEST_IF_HTTP_ONLY && !is_address(value))
        .collect()
}

/// Scripts also keep names, titles and settings, whose masking would take facts out of the page.
fn is_token(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    let is_mixed =
        has(u8::is_ascii_alphabetic) && (has(u8::is_ascii_digit) || value.len() >= 2 * SHORTEST);
    value.len() >= SHORTEST
        && is_mixed
        && value
            .bytes()
            .all(|byte| byte.is_ascii_graphic() && byte != b'{')
}

fn is_address(value: &str) -> bool {
    ["http://", "https://"]
        .iter()
        .any(|scheme| value.starts_with(scheme))
        || value.starts_with('/') && !value.ends_with('=')
}
