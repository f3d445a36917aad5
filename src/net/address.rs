//! Parses URLs as people type them, and formats URLs without their secrets.

use url::{Host, Url};

use crate::error::{Error, Result, UrlFault};

const MAX_URL_BYTES: usize = 16 << 10;
const MAX_SHOWN_SCHEME_CHARS: usize = 32;
const MAX_LOGGED_PATH_CHARS: usize = 200;
/// These are the endings of no domain.
const FILE_ENDINGS: &str = "html htm xhtml php aspx jsp pdf doc docx xls xlsx ppt pptx epub csv json \
    yaml yml toml xml txt log tar tgz gz jar whl png jpg";

/// Parses a typed address. An address with no scheme gets https, or http where TLS would be
/// unusual.
pub fn parse_typed(typed: &str) -> Result<Url> {
    let invalid =
        |error: url::ParseError| Error::InvalidUrl(UrlFault::Malformed(error.to_string()));
    if typed.len() > MAX_URL_BYTES {
        return Err(Error::InvalidUrl(UrlFault::TooLong {
            limit: MAX_URL_BYTES,
        }));
    }
    let text = unwrapped(typed).replacen("：//", "://", 1);
    if has_scheme(&text) {
        return Url::parse(&text).map_err(invalid);
    }
    let rest = text.strip_prefix("//").unwrap_or(&text);
    if rest.starts_with(['/', '.', '\\', '#', '?']) || is_file_name(rest) {
        return Err(Error::InvalidUrl(UrlFault::PathOnly));
    }
    let with_scheme = |scheme| Url::parse(&format!("{scheme}://{rest}")).map_err(invalid);
    let secure = with_scheme("https")?;
    let names_tls_port = with_scheme("http")?
        .port()
        .is_some_and(|port| port % 1000 == 443);
    let is_public_name = matches!(secure.host(), Some(Host::Domain(name)) if !is_local_name(name));
    if names_tls_port || (is_public_name && secure.port().is_none()) {
        Ok(secure)
    } else {
        with_scheme("http")
    }
}

/// Parses the typed address of a page to read. A path gets an error that says how to read a file.
pub fn typed_page(typed: &str) -> Result<Url> {
    if is_local_path(typed) {
        return Err(Error::PathAsUrl(Box::new(Error::InvalidUrl(
            UrlFault::LocalPath,
        ))));
    }
    parse_typed(typed)
        .and_then(web_page)
        .map_err(|error| with_advice_on_path(typed, error))
}

/// Whether the text is a `file:` URL, or a path that no address looks like.
pub fn is_local_path(typed: &str) -> bool {
    let text = unwrapped(typed).to_lowercase();
    let has_drive = matches!(text.as_bytes(), [b'a'..=b'z', b':', b'/' | b'\\', ..]);
    let folder = text.split_once('\\').map(|(first, _)| first);
    let has_backslash =
        folder.is_some_and(|first| !first.contains([':', '/', '?', '#']) && !looks_like_url(first));
    has_drive || has_backslash || text.starts_with("file:") || text.starts_with("~/")
}

/// `README.md` and `docs/a.pdf` are valid addresses, so only their failure suggests a path.
pub fn with_advice_on_path(typed: &str, error: Error) -> Error {
    let text = unwrapped(typed);
    let path = text.split('#').next().unwrap_or(text);
    let has_extension = path
        .rsplit('/')
        .next()
        .is_some_and(|name| name.contains('.'));
    let may_be_path = match &error {
        Error::InvalidUrl(UrlFault::PathOnly) => true,
        Error::InvalidUrl(_) | Error::Blocked { .. } | Error::Unreachable { .. } => {
            has_extension && !looks_like_host(path)
        }
        _ => false,
    };
    if may_be_path && !has_scheme(text) {
        Error::PathAsUrl(Box::new(error))
    } else {
        error
    }
}

/// Whether a text starts with a name that is plainly a host's, and not a folder's or a file's.
fn looks_like_host(text: &str) -> bool {
    let first = text.split('/').next().unwrap_or(text);
    first == "localhost" || looks_like_url(first) || first.contains('.') && first.len() < text.len()
}

pub fn has_web_scheme(typed: &str) -> bool {
    let text = unwrapped(typed).to_lowercase();
    ["http://", "https://", "http：//", "https：//"]
        .iter()
        .any(|scheme| text.starts_with(scheme))
}

/// Whether the text starts with a file name such as `guide.html`, which only looks like a host.
fn is_file_name(text: &str) -> bool {
    let first = text.split(['/', '?', '#']).next().unwrap_or("");
    let ending = first
        .rsplit_once('.')
        .map(|(_, ending)| ending.to_lowercase());
    ending.is_some_and(|ending| FILE_ENDINGS.split_whitespace().any(|own| own == ending))
}

/// Drops the spaces, quotes or brackets that a pasted address comes in.
pub fn unwrapped(typed: &str) -> &str {
    let text =
        typed.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    let pairs = [
        ('<', '>'),
        ('"', '"'),
        ('\'', '\''),
        ('`', '`'),
        ('“', '”'),
        ('‘', '’'),
        ('「', '」'),
    ];
    pairs
        .iter()
        .find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close))
        .map_or(text, str::trim)
}

/// Whether the text starts with a scheme, as `mailto:x` does and `localhost:8080` does not.
fn has_scheme(text: &str) -> bool {
    text.split_once(':').is_some_and(|(scheme, rest)| {
        let port = rest.split(['/', '?', '#']).next().unwrap_or("");
        let is_port = !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit());
        !is_port
            && scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '+' || c == '-')
    })
}

/// Tells `example.com` from a topic such as `node.js`.
pub fn looks_like_url(typed: &str) -> bool {
    const USUAL_ENDINGS: [&str; 16] = [
        "com", "org", "net", "edu", "gov", "io", "dev", "app", "ai", "co", "cn", "uk", "de", "jp",
        "info", "me",
    ];
    let text = unwrapped(typed).to_lowercase();
    if has_web_scheme(typed) {
        return true;
    }
    !text.contains(char::is_whitespace)
        && parse_typed(&text).is_ok_and(|url| match url.host() {
            Some(Host::Domain(name)) => {
                name.rsplit_once('.')
                    .map_or(url.port().is_some(), |(_, ending)| {
                        USUAL_ENDINGS.contains(&ending)
                            || name.starts_with("www.")
                            || url.port().is_some()
                            || text.contains('/')
                    })
            }
            Some(address) => text.contains(&address.to_string()),
            None => false,
        })
}

/// Checks that a URL names a web page.
pub fn web_page(url: Url) -> Result<Url> {
    if !matches!(url.scheme(), "http" | "https") {
        let scheme = crate::text::head(url.scheme(), MAX_SHOWN_SCHEME_CHARS);
        return Err(Error::InvalidUrl(UrlFault::Scheme(scheme.into())));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::InvalidUrl(UrlFault::HasLogin));
    }
    Ok(url)
}

/// Whether only a local network can resolve the name.
pub fn is_local_name(name: &str) -> bool {
    let name = name.trim_end_matches('.');
    let suffixes = [
        ".localhost",
        ".local",
        ".localdomain",
        ".internal",
        ".lan",
        ".home.arpa",
    ];
    !name.contains('.') || suffixes.iter().any(|suffix| name.ends_with(suffix))
}

/// The host, with its port if it has one.
pub fn authority(url: &Url) -> &str {
    &url[url::Position::BeforeHost..url::Position::AfterPort]
}

/// Formats an endpoint without its user, password and query, any of which may hold a token.
pub fn without_secrets(url: &Url) -> String {
    format!(
        "{}://{}{}",
        url.scheme(),
        authority(url),
        url.path().trim_end_matches('/')
    )
}

/// Formats only the host and the path, because a query or the `;parameters` of a path may hold a
/// token.
pub fn for_log(url: &Url) -> String {
    let path = url.path().split(';').next().unwrap_or("");
    format!(
        "{}{}",
        authority(url),
        crate::text::head(path, MAX_LOGGED_PATH_CHARS)
    )
}

/// Converts a WebSocket address to its http or https equivalent.
pub fn as_http(url: &Url) -> Url {
    let mut url = url.clone();
    let scheme = if matches!(url.scheme(), "https" | "wss") {
        "https"
    } else {
        "http"
    };
    // A change among these four schemes cannot fail.
    let _ = url.set_scheme(scheme);
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_addresses_equal_the_clean_ones() {
        for (typed, clean) in [
            (" Example.COM/a b\n", "https://example.com/a%20b"),
            ("HTTP://example.com", "http://example.com/"),
            ("//example.com/x", "https://example.com/x"),
            ("<https://example.com/x>", "https://example.com/x"),
            ("https：//example。com/", "https://example.com/"),
            ("例子.测试/文", "https://xn--fsqu00a.xn--0zwm56d/%E6%96%87"),
            (
                "example.com/?next=http://a",
                "https://example.com/?next=http://a",
            ),
            ("localhost:8080/x", "http://localhost:8080/x"),
            ("127.0.0.1", "http://127.0.0.1/"),
            ("[::1]:81", "http://[::1]:81/"),
            ("example.com:80", "http://example.com/"),
            ("wiki.lan:8443", "https://wiki.lan:8443/"),
        ] {
            assert_eq!(parse_typed(typed).unwrap().as_str(), clean);
        }
    }

    #[test]
    fn only_what_may_be_a_path_is_pointed_to_the_tool_for_files() {
        assert!(is_local_path(r"docs\a.md") && !is_local_path(r"example.com\a.md"));
        for (typed, may_be_path) in [
            ("README.md", true),
            ("src/main.rs", true),
            ("example.com", false),
            ("docs.rs/a.html", false),
            ("https://main.rs", false),
        ] {
            let error =
                with_advice_on_path(typed, Error::timed_out(typed, std::time::Duration::ZERO));
            assert_eq!(matches!(error, Error::PathAsUrl(_)), may_be_path, "{typed}");
        }
    }

    #[test]
    fn what_is_not_a_web_page_says_why() {
        for (typed, reason) in [
            ("file:///etc/hosts", "not file"),
            ("javascript:alert(1)", "not javascript"),
            ("/docs/page", "no host"),
            ("how to cook rice", "give one such as"),
            ("https://me:hunter2@example.com", "user name or password"),
        ] {
            let message = parse_typed(typed)
                .and_then(web_page)
                .unwrap_err()
                .to_string();
            assert!(
                message.contains(reason) && !message.contains("hunter2"),
                "{message}"
            );
        }
    }
}
