//! Masks a sign-in's secrets in a page that repeats them.

use aho_corasick::{AhoCorasick, MatchKind};
use percent_encoding::percent_decode_str;
use url::Url;

use super::{escapes, logins::Login};
use crate::{
    error::{ActionFault, Error},
    fetch::download::Download,
    note::{BrowserNote, Note},
};

const MASK: &str = "[redacted]";
/// A value shorter than these lengths is not masked. It may be a word or a number that the page
/// holds for reasons of its own.
const MIN_HTTP_ONLY_BYTES: usize = 8;
const MIN_TOKEN_BYTES: usize = 12;
/// This replaces a URL that is no longer valid once it is masked.
const HIDDEN_URL: &str = "https://redacted.invalid/";

fn finder(logins: [&Login; 2]) -> Option<AhoCorasick> {
    let secrets: Vec<_> = logins.into_iter().flat_map(secrets).collect();
    let finder = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .build(&secrets);
    finder.ok().filter(|_| !secrets.is_empty())
}

/// Masks the secrets in the names of a page's controls, which the error for a step lists.
pub fn redact_error(mut error: Error, logins: [&Login; 2]) -> Error {
    if let Error::Action(ActionFault::Failed { failure, .. }) = &mut error
        && let Some((names, finder)) = failure.names_mut().zip(finder(logins))
    {
        mask(&finder, names);
    }
    error
}

fn mask(secrets: &AhoCorasick, text: &mut String) {
    if let Some(masked) = masked(secrets, text.as_bytes()) {
        *text = String::from_utf8_lossy(&masked).into();
    }
}

/// Masks the secrets in the download's URL, notes and text, and returns whether the page had any.
pub fn redact(download: &mut Download, logins: [&Login; 2]) -> bool {
    let Some(finder) = finder(logins) else {
        return false;
    };
    for note in &mut download.notes {
        if let Note::Browser(BrowserNote::ListSource { url }) = note {
            mask(&finder, url);
        }
    }
    let masked_url = masked(&finder, download.url.as_str().as_bytes());
    let is_in_url = masked_url.is_some();
    if let Some(url) = masked_url {
        // A host may hold no brackets.
        let url = String::from_utf8_lossy(&url);
        let in_host = || url.replace(MASK, MASK.trim_matches(['[', ']'])).parse();
        download.url = (url.parse().or_else(|_| in_host()))
            .unwrap_or_else(|_| Url::parse(HIDDEN_URL).expect("the URL is valid"));
    }
    // A change of length would break a binary file.
    let is_text = !download.input().is_binary();
    let Some(bytes) = is_text.then(|| masked(&finder, &download.bytes)).flatten() else {
        return is_in_url;
    };
    download.bytes = bytes;
    true
}

/// Returns the text with its secrets masked, or `None` if it holds no secret.
fn masked(secrets: &AhoCorasick, text: &[u8]) -> Option<Vec<u8>> {
    let found = escapes::find(secrets, text);
    let rest = found.last()?.end;
    let mut masked = Vec::with_capacity(text.len());
    let mut copied = 0;
    for secret in found {
        masked.extend(&text[copied..secret.start]);
        masked.extend(MASK.as_bytes());
        copied = secret.end;
    }
    masked.extend(&text[rest..]);
    Some(masked)
}

fn secrets(login: &Login) -> Vec<Vec<u8>> {
    let cookies = login.cookies.iter().filter(|cookie| {
        if cookie.http_only {
            cookie.value.len() >= MIN_HTTP_ONLY_BYTES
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
    values
        .filter(|value| !is_address(&percent_decode_str(value).decode_utf8_lossy()))
        .flat_map(escapes::variants)
        .filter(|value| value.len() >= MIN_HTTP_ONLY_BYTES)
        .collect()
}

/// Whether a value looks like a token. Scripts also store names, titles and settings, and masking
/// those would take facts out of the page.
fn is_token(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    let is_mixed = has(u8::is_ascii_alphabetic)
        && (has(u8::is_ascii_digit) || value.len() >= 2 * MIN_TOKEN_BYTES);
    value.len() >= MIN_TOKEN_BYTES
        && is_mixed
        && value
            .bytes()
            .all(|byte| byte.is_ascii_graphic() && byte != b'{')
}

/// Whether a value is a URL or a path, such as the page to return to, which is no secret. A token
/// in base64 may start with a slash too, and must not count.
fn is_address(value: &str) -> bool {
    let is_random = |segment: &str| {
        let tests = [
            u8::is_ascii_digit,
            u8::is_ascii_uppercase,
            u8::is_ascii_lowercase,
        ];
        tests.iter().all(|test| segment.as_bytes().iter().any(test))
    };
    let path = value.split('?').next().unwrap_or(value);
    let is_base64 = value.ends_with('=') || path.contains('+') || path.split('/').any(is_random);
    ["http://", "https://"]
        .iter()
        .any(|scheme| value.starts_with(scheme))
        || value.starts_with('/') && !is_base64
}
