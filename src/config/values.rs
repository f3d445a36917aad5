//! Setting values that check themselves as they are read.

use std::net::{AddrParseError, Ipv4Addr, SocketAddr};

use reqwest::header::HeaderValue;
use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use url::Url;

use super::secret_shape;
use crate::net::address;

pub const HOUR_MS: u64 = 3_600_000;

/// A key or token. It serializes as empty text, so it cannot leak through a settings dump.
#[derive(Default, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("role" = "secret", "expected" = "one line of ASCII text"))]
#[schemars(extend("expectedCode" = "asciiLine"))]
pub struct Secret(SecretString);

impl Secret {
    pub fn expose(&self) -> Option<&str> {
        Some(self.0.expose_secret()).filter(|secret| !secret.is_empty())
    }
}

impl TryFrom<String> for Secret {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        HeaderText::try_from(text).map(|checked| Self(checked.0.into()))
    }
}

impl From<Secret> for String {
    fn from(_: Secret) -> Self {
        Self::new()
    }
}

/// Text that is safe as the value of a header.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(extend("expected" = "one line of ASCII text"))]
#[schemars(extend("expectedCode" = "asciiLine"))]
pub struct HeaderText(String);

impl HeaderText {
    pub fn from_static(text: &'static str) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for HeaderText {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        (text.is_ascii() && HeaderValue::from_str(&text).is_ok())
            .then_some(Self(text))
            .ok_or("not a header value")
    }
}

/// The name of the variable that holds a key. The name is shown in messages, so a key that is
/// pasted here by mistake is refused.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(extend("expected" = "the name of a variable, such as TAVILY_API_KEY, and not the key itself"))]
#[schemars(extend("expectedCode" = "variableName"))]
pub struct VariableName(String);

impl VariableName {
    pub fn from_static(name: &'static str) -> Self {
        Self(name.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for VariableName {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let name = text.trim_start_matches('$').trim_matches(['{', '}', '%']);
        let is_name = name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        (is_name && !secret_shape::is_secret(name))
            .then(|| Self(name.into()))
            .ok_or("not a name")
    }
}

/// The address of a service that the user chose, and that is therefore trusted.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("expected" = "an http, https, ws or wss address"))]
#[schemars(extend("expectedCode" = "endpoint"))]
pub struct Endpoint(Url);

impl Endpoint {
    pub fn from_static(address: &'static str) -> Self {
        Self(Url::parse(address).expect("a default endpoint is a valid URL"))
    }

    pub fn url(&self) -> &Url {
        &self.0
    }
}

impl TryFrom<String> for Endpoint {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let url = address::parse_typed(&text).map_err(|_| "not a URL")?;
        matches!(url.scheme(), "http" | "https" | "ws" | "wss")
            .then_some(Self(url))
            .ok_or("wrong scheme")
    }
}

impl From<Endpoint> for String {
    fn from(endpoint: Endpoint) -> Self {
        address::without_secrets(&endpoint.0)
    }
}

/// An address to listen on. Port 0 means any free port.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("expected" = "an IP address of this machine, with or without a port"))]
#[schemars(extend("expectedCode" = "listenAddress"))]
pub struct ListenAddress(#[schemars(with = "String")] pub SocketAddr);

impl Default for ListenAddress {
    fn default() -> Self {
        Self(SocketAddr::new(Ipv4Addr::LOCALHOST.into(), 0))
    }
}

impl TryFrom<String> for ListenAddress {
    type Error = AddrParseError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let text = text.trim().to_lowercase().replace("localhost", "127.0.0.1");
        let text = text.trim_start_matches("http://").trim_end_matches('/');
        let without_port = text.trim_matches(['[', ']']).parse();
        let any_port = without_port.map(|ip| SocketAddr::new(ip, 0));
        any_port.or_else(|_| text.parse()).map(Self)
    }
}

impl From<ListenAddress> for String {
    fn from(ListenAddress(address): ListenAddress) -> Self {
        match address.port() {
            0 => address.ip().to_string(),
            _ => address.to_string(),
        }
    }
}

/// A regular expression that ignores case.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("expected" = "a regular expression"))]
#[schemars(extend("expectedCode" = "pattern"))]
pub struct Pattern(#[schemars(with = "String")] regex::Regex);

impl Pattern {
    pub fn is_match(&self, text: &str) -> bool {
        !text.is_empty() && self.0.is_match(text)
    }
}

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        regex::RegexBuilder::new(&text)
            .case_insensitive(true)
            .build()
            .map(Self)
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().into()
    }
}
