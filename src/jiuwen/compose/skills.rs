//! Describes to Jiuwen the DSH skills that it lacks. A skill is sent once, and again only when it
//! changes.

use std::borrow::Cow;

use super::update::InstructionUpdate;
use crate::{
    config::{JiuwenSettings, SkillInjection, SyncFeature},
    error::Result,
    jiuwen::{
        dsh::{
            Host, HostRequest,
            host_request::{ListedSkill, SkillText},
            markdown::{self, tagged},
        },
        gateway::{
            Gateway,
            wire::{replies::SkillList, requests},
        },
        session::Digest,
    },
    locale::phrase,
    secrets, text,
};

const INTRO: &str = "Skills from your host. Follow one when the task matches its description.";
/// The longest description that the skill format allows.
const MAX_DESCRIPTION_CHARS: usize = 1024;
/// The limit on the texts of all skills together. Once it is reached, a skill is offered through
/// the loader tool or by its path.
const MAX_BODIES_CHARS: usize = 80_000;

/// How Jiuwen gets the text of a skill: through DSH's loader tool, inline, or from a file.
#[derive(Clone, Copy, PartialEq)]
enum SkillFormat {
    Loader,
    Body,
    Path,
}

/// Composes the update of the skills. `can_load` says whether Jiuwen has DSH's tool that loads a
/// skill.
pub async fn compose(
    settings: &JiuwenSettings,
    host: &mut Host,
    gateway: &mut Gateway,
    known: &[Digest],
    can_load: bool,
) -> Result<InstructionUpdate> {
    if settings.host_skill_inject == SkillInjection::Off
        || !settings.sync.has(SyncFeature::SkillInstall)
    {
        return Ok(InstructionUpdate::none(known));
    }
    let listed: Option<Vec<ListedSkill>> = gateway.read_during(host.ask(HostRequest::Skills)).await;
    let Some(listed) = listed else {
        return Ok(InstructionUpdate::none(known));
    };
    let usable = listed.into_iter().filter(|skill| !skill.is_withheld());
    let mut names: Vec<_> = usable.filter_map(|skill| skill.name).collect();
    let past_limit = names.split_off(settings.skill_sync_max.min(names.len()));
    let mut unreadable = Vec::new();
    let mut digests = Vec::new();
    let mut changed = Vec::new();
    let mut bodies_chars = 0;
    for name in names {
        let request = HostRequest::Skill { name: name.clone() };
        let skill: Option<SkillText> = gateway.read_during(host.ask(request)).await;
        let Some(skill) = skill else {
            unreadable.push(name);
            continue;
        };
        let is_past_bodies = bodies_chars >= MAX_BODIES_CHARS;
        let form = if can_load
            && (is_past_bodies || settings.host_skill_inject == SkillInjection::Index)
        {
            SkillFormat::Loader
        } else if is_past_bodies && skill.path.is_some() {
            SkillFormat::Path
        } else {
            SkillFormat::Body
        };
        let text = describe(settings, &name, &skill, form);
        if form == SkillFormat::Body {
            bodies_chars += text.chars().count();
        }
        let digest = Digest::of(&name, &text);
        if !known.contains(&digest) {
            changed.push((name, text));
        }
        digests.push(digest);
    }
    if !changed.is_empty() {
        let native = gateway.ask_or_default(requests::skills()).await?;
        changed.retain(|(name, _)| !has_usable(&native, name));
    }
    let mut paragraphs: Vec<_> = changed.into_iter().map(|(_, text)| text).collect();
    let withdrawn = known
        .iter()
        .filter(|old| digests.iter().all(|digest| digest.name != old.name));
    paragraphs
        .extend(withdrawn.map(|old| format!("The skill {} is no longer available.", old.name)));
    let text = (!paragraphs.is_empty()).then(|| {
        format!(
            "{INTRO}\n{}",
            tagged("host-skills", &paragraphs.join("\n\n"))
        )
    });
    let limit = settings.skill_sync_max;
    let warnings = [
        code_list(&past_limit).map(|names| phrase!("notices.skillsPastLimit", limit, names)),
        code_list(&unreadable).map(|names| phrase!("notices.skillsUnreadable", names)),
    ];
    Ok(InstructionUpdate {
        text,
        digests,
        warnings: warnings.into_iter().flatten().collect(),
    })
}

fn code_list(names: &[String]) -> Option<String> {
    let shown: Vec<_> = names.iter().map(|name| markdown::code(name)).collect();
    (!shown.is_empty()).then(|| shown.join(", "))
}

fn has_usable(native: &SkillList, name: &str) -> bool {
    let mut usable = native
        .skills
        .iter()
        .filter(|skill| skill.is_installed() && skill.is_enabled());
    usable.any(|skill| skill.name.as_deref() == Some(name))
}

fn describe(settings: &JiuwenSettings, name: &str, skill: &SkillText, form: SkillFormat) -> String {
    let description = text::one_line(&redacted(settings, &skill.description));
    let heading = format!(
        "## Skill: {}\n{}",
        text::one_line(name),
        markdown::abridge(&description, MAX_DESCRIPTION_CHARS)
    );
    let whole = redacted(settings, &skill.content);
    // The version changes this text whenever the skill is edited, so Jiuwen loads the skill again.
    let version = &Digest::of(name, &whole).hash[..6];
    if let (SkillFormat::Path, Some(path)) = (form, &skill.path) {
        return format!("{heading}\nRead version {version} in {path}.");
    }
    if form == SkillFormat::Loader {
        let loader = &settings.tools.skill_loader_tool;
        return format!("{heading}\nLoad version {version} with the host's tool {loader}.");
    }
    let body = text::head(&whole, settings.skill_body_max_chars);
    if body.len() == whole.len() {
        return format!("{heading}\n\n{body}");
    }
    let rest = skill
        .path
        .as_ref()
        .map(|path| format!("; the whole is in {path}"))
        .unwrap_or_default();
    format!("{heading}\n\n{body}\n[cut at jiuwen.skillBodyMaxChars{rest}]")
}

/// Masks secrets if the settings ask for it. This must happen before the text is cut, or half a
/// secret could remain.
fn redacted<'a>(settings: &JiuwenSettings, text: &'a str) -> Cow<'a, str> {
    if settings.redact_skill_output {
        secrets::redact(text.trim())
    } else {
        text.trim().into()
    }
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
            let skill = SkillText {
                content: content.into(),
                description: content.into(),
                path: None,
            };
            describe(&JiuwenSettings::default(), "s", &skill, SkillFormat::Body)
        };
        for spelling in spellings {
            let text = shown(&spelling.replace('$', secret));
            assert!(
                !text.contains("S3cret") && text.contains("[redacted]"),
                "{text}"
            );
        }
        assert!(
            !shown("Set token: $TOKEN, then see https://host:8080/a@b. A secret is kept.")
                .contains("[redacted]")
        );
    }
}
