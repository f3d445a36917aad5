//! The host's skills that Jiuwen lacks, given to it as text: once, and again only when one changes.

use serde_json::{Value, json};

use super::{briefing::Digest, gateway::Gateway, host::Host};
use crate::{
    config::{JiuwenSettings, SkillInjection, Synced},
    error::Result,
    secrets, text,
};

/// The names of the skills that DSH keeps from the model.
pub fn withheld(listed: &Value) -> impl Iterator<Item = &str> {
    let skills = listed.as_array().into_iter().flatten();
    skills.filter(|skill| skill["invocation"]["modelInvocable"] == false).filter_map(|skill| skill["name"].as_str())
}

/// What to put before the message, if anything, and what the session will then have.
pub async fn compose(
    settings: &JiuwenSettings,
    host: &mut Host,
    gateway: &mut Gateway,
    known: &[Digest],
    can_load: bool,
) -> Result<(Option<String>, Vec<Digest>)> {
    let is_wanted = settings.host_skill_inject != SkillInjection::Off && settings.sync.has(Synced::SkillInstall);
    let listed = if is_wanted { host.ask("skills", json!({})).await } else { Value::Null };
    let Some(listed) = listed.as_array() else { return Ok((None, known.to_vec())) };
    let is_index = can_load && settings.host_skill_inject == SkillInjection::Index;
    let usable = listed
        .iter()
        .filter(|skill| skill["invocation"]["modelInvocable"] != false)
        .filter_map(|skill| skill["name"].as_str());
    let (mut digests, mut news, mut native) = (Vec::new(), Vec::new(), None);
    for name in usable.take(settings.skill_sync_max) {
        let text = describe(settings, name, &host.ask("skill", json!({ "name": name })).await, is_index);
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

fn describe(settings: &JiuwenSettings, name: &str, skill: &Value, is_index: bool) -> String {
    let field = |name: &str| {
        let text = skill[name].as_str().unwrap_or("").trim();
        // Before cutting, so that half a secret is not left behind.
        if settings.redact_skill_output { secrets::redact(text) } else { text.into() }
    };
    let heading =
        format!("## Skill: {}\n{}", text::one_line(name), text::shorten(&text::one_line(&field("description")), 1000));
    let whole = field("content");
    if is_index {
        // The version makes an edited skill news, so that it is loaded again.
        let (loader, version) = (&settings.tools.skill_loader_tool, &Digest::of(name, &whole).hash[..6]);
        return format!("{heading}\nLoad version {version} with the host's tool {loader}.");
    }
    let body = text::head(&whole, settings.skill_body_max_chars);
    let rest = skill["path"].as_str().map(|path| format!("; the whole is in {path}")).unwrap_or_default();
    let mark =
        if body.len() < whole.len() { format!("\n[cut at jiuwen.skillBodyMaxChars{rest}]") } else { String::new() };
    format!("{heading}\n\n{body}{mark}")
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
            describe(&JiuwenSettings::default(), "s", &json!({ "content": content, "description": content }), false)
        };
        for spelling in spellings {
            let text = shown(&spelling.replace('$', secret));
            assert!(!text.contains("S3cret") && text.contains("[redacted]"), "{text}");
        }
        assert!(!shown("Set token: $TOKEN, then see https://host:8080/a@b. A secret is kept.").contains("[redacted]"));
    }
}
