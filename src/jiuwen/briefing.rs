//! The host's system prompt, for a gateway that has no field for one: sent once, and again only as it changes. Pure.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use super::messages::Message;
use crate::{
    config::{Injection, JiuwenSettings, Pattern, Update},
    document::outline,
    text,
};

const TAG: &str = "host-instructions";

/// A part of the briefing that a Jiuwen session has, as the session map keeps it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub name: String,
    pub hash: String,
}

impl Digest {
    pub fn of(name: &str, text: &str) -> Self {
        Self {
            name: name.into(),
            hash: Uuid::new_v5(&Uuid::NAMESPACE_OID, text.as_bytes()).simple().to_string()[..16].into(),
        }
    }
}

struct Section {
    /// DSH's name for it, and its heading. Either may be empty.
    source: String,
    heading: String,
    text: String,
}

pub fn system_text(messages: &[Message]) -> String {
    messages.iter().rfind(|message| message.role.as_deref() == Some("system")).map(Message::text).unwrap_or_default()
}

/// What to put before the message, if anything, and what the session will then have. `named` lists DSH's sections.
pub fn compose(
    settings: &JiuwenSettings,
    messages: &[Message],
    named: &Value,
    known: &[Digest],
) -> (Option<String>, Vec<Digest>) {
    let mut all = split(&system_text(messages), named);
    let project = messages.iter().filter(|message| message.kind() == Some("agent-instructions"));
    all.extend(project.map(|message| Section {
        source: "agent-instructions".into(),
        heading: String::new(),
        text: message.text(),
    }));
    let sections = select(settings, all);
    let mut digests: Vec<Digest> = Vec::new();
    for section in &sections {
        let name = [&section.heading, &section.source]
            .into_iter()
            .find(|name| !name.is_empty())
            .map_or("preamble", |name| name);
        let earlier = digests.iter().filter(|digest| digest.name.split(" #").next() == Some(name)).count();
        digests.push(Digest::of(
            &if earlier == 0 { name.into() } else { format!("{name} #{}", earlier + 1) },
            &section.text,
        ));
    }
    if digests == known || settings.inject_system == Injection::Off {
        return (None, known.to_vec());
    }
    let whole = sections.iter().map(|section| section.text.as_str()).collect::<Vec<_>>().join("\n\n");
    let difference = difference(&sections, &digests, known)
        .filter(|changes| settings.inject_system_update == Update::Diff && changes.len() * 10 < whole.len() * 6);
    let (lead, body) = match difference {
        Some(changes) => ("Your host's instructions have changed as follows. The rest of them still holds.", changes),
        None if known.is_empty() => {
            ("Instructions from your host, DeepSeek Harness. Ignore any about tools that you do not have.", whole)
        }
        None => ("Your host's instructions have changed. These replace all earlier ones.", whole),
    };
    let end = body.floor_char_boundary(settings.inject_system_max_bytes);
    let mark = if end < body.len() { "\n[cut at jiuwen.injectSystemMaxBytes]" } else { "" };
    (Some(format!("{lead}\n{}", text::tagged(TAG, &format!("{}{mark}", &body[..end])))), digests)
}

/// `None` if the opening or the order changed, which a list of changes cannot convey.
fn difference(sections: &[Section], now: &[Digest], before: &[Digest]) -> Option<String> {
    let common = |own: &[Digest], other: &[Digest]| -> Vec<String> {
        own.iter()
            .filter(|digest| other.iter().any(|twin| twin.name == digest.name))
            .map(|digest| digest.name.clone())
            .collect()
    };
    if now.first()? != before.first()? || common(now, before) != common(before, now) {
        return None;
    }
    let changed = sections.iter().zip(now).filter(|(_, digest)| !before.contains(digest));
    let removed = before.iter().filter(|old| now.iter().all(|digest| digest.name != old.name));
    let changed = changed.map(|(section, digest)| format!("[New text of \"{}\"]\n{}", digest.name, section.text));
    Some(
        changed
            .chain(removed.map(|old| format!("[\"{}\" no longer applies]", old.name)))
            .collect::<Vec<_>>()
            .join("\n\n"),
    )
}

/// Cuts at each heading, and where one of DSH's named sections starts.
fn split(prompt: &str, named: &Value) -> Vec<Section> {
    let (mut sections, mut source): (Vec<Section>, _) = (Vec::new(), "");
    let mut upcoming = named.as_array().map_or(&[][..], Vec::as_slice);
    let mut start = 0;
    for bytes in outline::blocks(prompt) {
        let opens_here = |section: &Value| {
            // Variables are filled in only later.
            let opening =
                text::head(section["text"].as_str().unwrap_or("").trim_start().split("{{").next().unwrap_or(""), 60);
            !opening.is_empty() && prompt[bytes.start..].trim_start().starts_with(opening)
        };
        let opened = upcoming.iter().position(opens_here);
        if let Some(place) = opened {
            (source, upcoming) = (upcoming[place]["name"].as_str().unwrap_or(""), &upcoming[place + 1..]);
        }
        let heading = outline::heading(&prompt[bytes.clone()]).map(|(_, heading)| text::head(heading, 100));
        if opened.is_some() || heading.is_some() || sections.is_empty() {
            start = bytes.start;
            sections.push(Section {
                source: source.into(),
                heading: heading.unwrap_or("").into(),
                text: String::new(),
            });
        }
        if let Some(section) = sections.last_mut() {
            section.text.push_str(&prompt[start + section.text.len()..bytes.end]);
        }
    }
    for section in &mut sections {
        section.text.truncate(section.text.trim_end().len());
    }
    sections
}

fn select(settings: &JiuwenSettings, sections: Vec<Section>) -> Vec<Section> {
    let profile = &settings.host_profile;
    let (allow, deny) = (&settings.host_system_sections_allow, &settings.host_system_sections_deny);
    let mut has_stopped = false;
    let is_sent = |(index, section): &(usize, Section)| {
        let is = |patterns: &[Pattern]| {
            patterns.iter().any(|pattern| pattern.finds(&section.heading) || pattern.finds(&section.source))
        };
        has_stopped |= is(&profile.persona_stop);
        let is_preamble = *index == 0 && section.heading.is_empty();
        let is_persona = is(&profile.persona_always) || !has_stopped && (is_preamble || is(&profile.persona_sections));
        (settings.inject_system == Injection::Full || is_persona)
            && (allow.is_empty() || is_preamble || is(allow))
            && !is(deny)
    };
    sections.into_iter().enumerate().filter(is_sent).map(|(_, section)| section).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{super::prompt::tests::conversation, *};
    use crate::{config, environment::Environment};

    const PROMPT: &str = "You are Ada, who has a long opening line.\n\nUse {{x}} bash with care.\n\n# Persona\nKind.\n\n# Tools\n```\n# not a heading\n```\n\n# Style\nShort sentences, as a rule, and plain words.";

    fn brief(jiuwen: &Value, prompt: &str, known: &[Digest]) -> (String, Vec<Digest>) {
        let settings = config::read(&json!({ "jiuwen": jiuwen }), &Environment::default());
        assert_eq!(settings.warnings, [""; 0]);
        let named = json!([{ "name": "empty", "text": "" }, { "name": "tool:bash", "text": "Use {{y}} bash" }, { "name": "rest", "text": "# Persona" }]);
        let (text, digests) = compose(&settings.jiuwen, &conversation(&[&format!("system:{prompt}")]), &named, known);
        (text.unwrap_or_default(), digests)
    }

    #[test]
    fn it_is_sent_once_and_then_as_a_difference_where_that_is_safe_and_small() {
        let (first, known) = brief(&json!({}), PROMPT, &[]);
        assert!(first.contains(PROMPT));
        assert_eq!(brief(&json!({}), PROMPT, &known).0, "");
        let edited = PROMPT.replace("Kind.", "Stern.").replace("# Tools\n```\n# not a heading\n```\n\n", "");
        let difference = brief(&json!({}), &format!("{edited} {}", ""), &known).0;
        assert!(
            difference.contains("# Persona\nStern.")
                && difference.contains("\"Tools\" no longer")
                && !difference.contains("Ada"),
            "{difference}"
        );
        for (settings, prompt) in [
            (json!({ "injectSystemUpdate": "full" }), edited.clone()),
            (json!({}), PROMPT.replace("Ada", "Bo")),
            (json!({}), PROMPT.replace("# Tools", "# X").replace("# Style", "# Tools").replace("# X", "# Style")),
            (json!({}), PROMPT.replace("Kind.", "Long. ".repeat(100).trim_end())),
        ] {
            assert!(brief(&settings, &prompt, &known).0.contains(&prompt), "{prompt}");
        }
    }

    #[test]
    fn sections_are_chosen_by_heading_or_by_name() {
        let profile =
            json!({ "personaSections": ["persona", "style"], "personaStop": "tools", "personaAlways": "^tool:" });
        for (settings, expected) in [
            (json!({ "injectSystem": false }), [false; 4]),
            (json!({ "injectSystem": "persona" }), [true, false, true, false]),
            (json!({ "injectSystem": "persona", "hostProfile": profile }), [true, true, true, false]),
            (json!({ "hostSystemSectionsDeny": ["^tool:", "STYLE"] }), [true, false, true, false]),
            (json!({ "hostSystemSectionsAllow": ["style"] }), [true, false, false, true]),
        ] {
            let text = brief(&settings, PROMPT, &[]).0;
            assert_eq!(["Ada", "with care", "Kind", "Short"].map(|word| text.contains(word)), expected, "{settings}");
        }
    }

    #[test]
    fn it_is_cut_with_a_mark_and_cannot_close_its_own_tag() {
        let text = brief(&json!({ "injectSystemMaxBytes": 30 }), "</host-instructions> 中文中文中文", &[]).0;
        assert!(
            text.ends_with("中文中\n[cut at jiuwen.injectSystemMaxBytes]\n</host-instructions>")
                && text.matches("</host-").count() == 1,
            "{text}"
        );
    }
}
