//! The host's skills that Jiuwen lacks, given to it as text: once, and again only when one changes.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::{briefing::Digest, gateway::Gateway, host::Host};
use crate::{
    config::{JiuwenSettings, SkillInjection},
    error::Result,
    text,
};

static SECRETS: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        r#"(?<lead>(?i:api[_-]?key|secret|token|passw(?:or)?d|密码|密钥)[A-Za-z_]*["']?\s*[:=：]\s*["']?)[A-Za-z0-9_+/.!@#%^&*=~-]{8,}"#,
        r"(?<scheme>(?:Bearer|Basic) +)[A-Za-z0-9_+/.=~-]{12,}",
        r"(?<user>://[^\s:/@]+:)[^\s/@]+(?<at>@)",
        r"\b(?:(?:sk|tvly|xox[a-z]|glpat)-|gh[a-z]_|github_pat_|hf_|AKIA|AIza|eyJ)[A-Za-z0-9_.-]{12,}",
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|$)",
    ];
    Regex::new(&shapes.join("|")).expect("a test uses the pattern")
});

/// What to put before the message, if anything, and what the session will then have.
pub async fn compose(
    settings: &JiuwenSettings,
    host: &mut Host,
    gateway: &mut Gateway,
    known: &[Digest],
) -> Result<(Option<String>, Vec<Digest>)> {
    let listed = if settings.host_skill_inject == SkillInjection::Off {
        Value::Null
    } else {
        host.ask("skills", json!({})).await
    };
    let Some(listed) = listed.as_array() else { return Ok((None, known.to_vec())) };
    let usable = listed
        .iter()
        .filter(|skill| skill["invocation"]["modelInvocable"] != false)
        .filter_map(|skill| skill["name"].as_str());
    let (mut digests, mut news, mut native) = (Vec::new(), Vec::new(), None);
    for name in usable.take(settings.skill_sync_max) {
        let text = describe(settings, name, &host.ask("skill", json!({ "name": name })).await);
        let digest = Digest::of(name, &text);
        if !known.contains(&digest) {
            if native.is_none() {
                native = Some(gateway.ask("skills.list", &json!({})).await?.unwrap_or_default());
            }
            let own = native.iter().filter_map(|reply| reply["skills"].as_array()).flatten();
            let has_it = own
                .into_iter()
                .any(|skill| skill["name"] == name && skill["installed"] != false && skill["enabled"] != false);
            news.extend((!has_it).then_some(text));
        }
        digests.push(digest);
    }
    let withdrawn = known.iter().filter(|old| digests.iter().all(|digest| digest.name != old.name));
    news.extend(withdrawn.map(|old| format!("The skill {} is no longer available.", old.name)));
    let lead = "Skills from your host. Follow one when the task matches its description.";
    Ok(((!news.is_empty()).then(|| format!("{lead}\n{}", text::tagged("host-skills", &news.join("\n\n")))), digests))
}

fn describe(settings: &JiuwenSettings, name: &str, skill: &Value) -> String {
    let field = |name: &str| {
        let text = skill[name].as_str().unwrap_or("").trim();
        // Before cutting, so that half a secret is not left behind.
        if settings.redact_skill_output {
            SECRETS.replace_all(text, "${lead}${scheme}${user}[redacted]${at}")
        } else {
            text.into()
        }
    };
    let whole = field("content");
    let body = text::head(&whole, settings.skill_body_max_chars);
    let rest = skill["path"].as_str().map(|path| format!("; the whole is in {path}")).unwrap_or_default();
    let mark =
        if body.len() < whole.len() { format!("\n[cut at jiuwen.skillBodyMaxChars{rest}]") } else { String::new() };
    format!(
        "## Skill: {}\n{}\n\n{body}{mark}",
        text::one_line(name),
        text::shorten(&text::one_line(&field("description")), 1000)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_redacted_and_prose_is_not() {
        let secret = "S3cretS3cretS3cret";
        let spellings = [
            "API_KEY=$",
            "\"token\": \"$\"",
            "密码：$",
            "Bearer $",
            "https://me:$@host/x",
            "use sk-$",
            "-----BEGIN RSA PRIVATE KEY-----\n$",
        ];
        let shown = |content: &str| {
            describe(&JiuwenSettings::default(), "s", &json!({ "content": content, "description": content }))
        };
        for spelling in spellings {
            let text = shown(&spelling.replace('$', secret));
            assert!(!text.contains("S3cret") && text.contains("[redacted]"), "{text}");
        }
        assert!(!shown("Set token: $TOKEN, then see https://host:8080/a@b. A secret is kept.").contains("[redacted]"));
    }
}
