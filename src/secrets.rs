//! Masks secrets in the messages of a remote service: the secrets that we sent to it, and any text
//! that looks like one.

use std::{borrow::Cow, sync::LazyLock};

use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::{call::Call, config::credentials};

/// Masking a secret that is shorter than this would garble ordinary words.
const MIN_SECRET_BYTES: usize = 7;

static SECRETS: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        r#"(?<lead>(?i:api[_-]?key|secret|token|passw(?:or)?d|密码|密钥)[A-Za-z_]*["']?\s*[:=：]\s*["']?)[A-Za-z0-9_+/.!@#%^&*=~-]{8,}"#,
        r"(?<query>[?&](?i:[a-z_-]*(?:key|token|secret)|sig|auth)=)[^\s&#$<{]+",
        r"(?<scheme>(?:Bearer|Basic) +)[A-Za-z0-9_+/.=~-]{12,}",
        r"(?<user>://[^\s:/@]+:)[^\s/@]+(?<at>@)",
        r"\b(?:(?:sk|tvly|xox[a-z]|glpat)-|gh[a-z]_|github_pat_|hf_|AKIA|AIza|eyJ)[A-Za-z0-9_.-]{12,}",
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|$)",
    ];
    Regex::new(&shapes.join("|")).expect("a test uses the pattern")
});

/// Replaces everything that looks like a key, a token or a password with `[redacted]`.
pub fn redact(text: &str) -> Cow<'_, str> {
    SECRETS.replace_all(text, "${lead}${query}${scheme}${user}[redacted]${at}")
}

/// Masks the secrets of one call's settings and credentials, which a service may repeat in an
/// error.
#[derive(Default)]
pub struct SecretMasker(Vec<String>);

impl SecretMasker {
    pub fn of(call: &Call) -> Self {
        let fetch = &call.settings.fetch;
        let search = &call.settings.search;
        let jiuwen = &call.settings.jiuwen;
        let literal = [
            &search.api_key,
            &fetch.tavily_api_key,
            &jiuwen.auth_token,
            &jiuwen.access_token,
            &jiuwen.cookie,
            &jiuwen.authorization,
            &jiuwen.x_token,
        ];
        let names = credentials::names(&call.settings);
        let stored = names
            .iter()
            .filter_map(|(_, name)| Some(call.environment.key(name)?.0));
        let endpoints = [&search.base_url, &jiuwen.gateway_url]
            .into_iter()
            .chain(&search.searxng.base_url)
            .chain(&fetch.cdp_endpoint)
            .chain(&fetch.tavily_endpoint);
        let in_addresses = endpoints.flat_map(|endpoint| {
            endpoint
                .url()
                .password()
                .into_iter()
                .chain(endpoint.url().query())
        });
        let all = literal
            .into_iter()
            .filter_map(|secret| secret.expose())
            .chain(stored)
            .chain(in_addresses);
        // A header, a cookie or a query string holds its secrets among other words, so each is
        // split into its values.
        let values = all
            .flat_map(|text| text.split([' ', ';', '&', '"', '\'']))
            .map(|part| {
                part.trim_end_matches('=')
                    .split_once('=')
                    .map_or(part, |(_, value)| value)
            });
        let spellings = values.flat_map(|value| {
            [
                value.to_owned(),
                percent_decode_str(value).decode_utf8_lossy().into(),
            ]
        });
        Self(
            spellings
                .filter(|value| value.len() >= MIN_SECRET_BYTES)
                .collect(),
        )
    }

    pub fn mask(&self, message: &str) -> String {
        self.0.iter().fold(redact(message).into(), |text, secret| {
            text.replace(secret, "[redacted]")
        })
    }
}
