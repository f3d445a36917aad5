//! Masks what looks like a key or a password.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;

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

pub fn redact(text: &str) -> Cow<'_, str> {
    SECRETS.replace_all(text, "${lead}${query}${scheme}${user}[redacted]${at}")
}
