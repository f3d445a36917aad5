//! One cookie, in the form in which a browser reports and accepts it.

use cookie_store::{CookieDomain, CookieExpiration};
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;
use url::Url;

use crate::net::proxy;

/// The expiry time that a browser reports for a session cookie.
const SESSION: f64 = -1.0;

/// A cookie. It does not implement `Debug`, so that its value cannot reach a message by accident.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// The host that gets the cookie. With a leading dot, its subdomains get it too.
    pub domain: String,
    #[serde(default = "root_path")]
    path: String,
    /// The expiry time, in seconds since 1970.
    #[serde(default = "session", deserialize_with = "expiry_or_session")]
    expires: f64,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    same_site: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    partition_key: Option<Value>,
}

fn root_path() -> String {
    "/".into()
}

fn session() -> f64 {
    SESSION
}

fn expiry_or_session<'de, D: Deserializer<'de>>(stored: D) -> Result<f64, D::Error> {
    match Value::deserialize(stored)? {
        Value::Null => Ok(SESSION),
        Value::String(digits) => digits.trim().parse().map_err(D::Error::custom),
        other => f64::deserialize(other).map_err(D::Error::custom),
    }
}

impl Cookie {
    /// Parses a `Set-Cookie` header. The result is `None` if that URL may not set the cookie.
    pub fn parse(line: &str, url: &Url) -> Option<Self> {
        let parsed = cookie_store::Cookie::parse(line, url).ok()?;
        Some(Self {
            name: parsed.name().into(),
            value: parsed.value().into(),
            domain: match &parsed.domain {
                CookieDomain::Suffix(suffix) if url.domain().is_some() => format!(".{suffix}"),
                _ => url.host_str()?.into(),
            },
            path: String::from(&parsed.path),
            expires: match parsed.expires {
                CookieExpiration::AtUtc(end) => end.unix_timestamp().max(0) as f64,
                CookieExpiration::SessionEnd => SESSION,
            },
            http_only: parsed.http_only() == Some(true),
            secure: parsed.secure() == Some(true),
            same_site: parsed.same_site().map(|rule| rule.to_string()),
            partition_key: None,
        })
    }

    /// The cookies in a browser's reply, or in a stored login.
    pub fn all_in(reply: &Value) -> Vec<Self> {
        reply["cookies"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|cookie| Self::deserialize(cookie).ok())
            // A cookie with a control character would make the whole `Cookie` header invalid.
            .filter(|cookie| {
                let mut characters = cookie.name.chars().chain(cookie.value.chars());
                !characters.any(|c| c.is_ascii_control() && c != '\t')
            })
            .collect()
    }

    /// Whether setting one of the two cookies replaces the other.
    pub fn has_same_key(&self, other: &Self) -> bool {
        (&self.name, &self.domain, &self.path) == (&other.name, &other.domain, &other.path)
    }

    pub fn is_expired(&self) -> bool {
        (0.0..=jiff::Timestamp::now().as_second() as f64).contains(&self.expires)
    }

    /// Whether some page on this URL's host would get the cookie. Cookies ignore ports.
    pub fn reaches_host_of(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or("");
        match self.domain.strip_prefix('.') {
            Some(domain) => host == domain || host.ends_with(&self.domain),
            None => host == self.domain,
        }
    }

    pub fn goes_to(&self, url: &Url) -> bool {
        let below = url.path().strip_prefix(&self.path);
        let is_on_path = below.is_some_and(|rest| {
            rest.is_empty() || rest.starts_with('/') || self.path.ends_with('/')
        });
        let is_safe = !self.secure || url.scheme() == "https" || proxy::is_this_machine(url);
        self.reaches_host_of(url) && is_on_path && is_safe && !self.is_expired()
    }

    /// Builds the `Cookie` header for a URL. As in a browser, cookies with longer paths come first.
    pub fn header(cookies: &[Self], url: &Url) -> String {
        let mut sent: Vec<_> = cookies
            .iter()
            .filter(|cookie| cookie.goes_to(url))
            .collect();
        sent.sort_by_key(|cookie| std::cmp::Reverse(cookie.path.len()));
        let pair = |cookie: &&Self| match cookie.name.as_str() {
            "" => cookie.value.clone(),
            name => format!("{name}={}", cookie.value),
        };
        sent.iter().map(pair).collect::<Vec<_>>().join("; ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_goes_where_a_browser_would_send_it() {
        let from = Url::parse("https://wiki.example.com/a/page").unwrap();
        let lines = [
            "own=1; Path=/",
            "wide=2; Domain=example.com; Path=/",
            "deep=3",
            "safe=4; Secure; Path=/",
            "old=5; Max-Age=0; Path=/",
            "foreign=6; Domain=other.com; Path=/",
        ];
        let cookies: Vec<_> = lines
            .iter()
            .filter_map(|line| Cookie::parse(line, &from))
            .collect();
        for (url, expected) in [
            (
                "https://wiki.example.com/a/b",
                "deep=3; own=1; wide=2; safe=4",
            ),
            ("http://wiki.example.com/ab", "own=1; wide=2"),
            ("https://x.wiki.example.com/a", "wide=2"),
            ("https://example.com/", "wide=2"),
            ("https://badexample.com/", ""),
            ("https://other.com/", ""),
        ] {
            assert_eq!(
                Cookie::header(&cookies, &Url::parse(url).unwrap()),
                expected,
                "{url}"
            );
        }
    }
}
