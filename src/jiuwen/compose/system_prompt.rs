//! Sends DSH's system prompt as part of a message, because the gateway has no field for one. The
//! prompt is sent once, and after that only when it changes. This module does no I/O.

use document::markdown::syntax;

use super::{section_updates, update::InstructionUpdate};
use crate::{
    config::{self, Injection, JiuwenSettings, Pattern},
    jiuwen::{
        dsh::{Message, host_request::PromptSection, markdown::tagged},
        session::Digest,
    },
    locale::phrase,
    text,
};

const TAG: &str = "host-instructions";
/// The kind of message in which DSH puts a project's own instructions.
const PROJECT_INSTRUCTIONS: &str = "agent-instructions";
/// If the list of changes is longer than this share of the whole prompt, the whole prompt is sent
/// instead.
const MAX_DIFFERENCE_PERCENT: usize = 60;

const FIRST_INTRO: &str =
    "Instructions from your host, DeepSeek Harness. Ignore any about tools that you do not have.";
const DIFFERENCE_INTRO: &str =
    "Your host's instructions have changed as follows. The rest of them still holds.";
const REPLACEMENT_INTRO: &str =
    "Your host's instructions have changed. These replace all earlier ones.";
/// A heading may be cut, because it only names its section. The section's text has the whole
/// heading.
const MAX_HEADING_CHARS: usize = 100;
/// The number of characters of a named section that must match to locate its start.
const OPENING_CHARS: usize = 60;

struct InstructionSection {
    /// DSH's name for the section, which may be empty.
    source: String,
    /// The section's Markdown heading, which may be empty.
    heading: String,
    text: String,
}

pub fn compose(
    settings: &JiuwenSettings,
    messages: &[Message],
    named: &[PromptSection],
    known: &[Digest],
) -> InstructionUpdate {
    let sections = select(settings, all_sections(messages, named));
    let digests = digests(&sections);
    if digests == known || settings.inject_system == Injection::Off {
        return InstructionUpdate::none(known);
    }
    let texts: Vec<_> = sections
        .iter()
        .map(|section| section.text.as_str())
        .collect();
    let whole = texts.join("\n\n");
    let is_small_enough = |changes: &String| {
        settings.inject_system_update == config::InjectionUpdate::Diff
            && changes.len() * 100 < whole.len() * MAX_DIFFERENCE_PERCENT
    };
    let (intro, mut body) = match difference(&sections, &digests, known).filter(is_small_enough) {
        Some(changes) => (DIFFERENCE_INTRO, changes),
        None if known.is_empty() => (FIRST_INTRO, whole),
        None => (REPLACEMENT_INTRO, whole),
    };
    let end = body.floor_char_boundary(settings.inject_system_max_bytes);
    let mut warnings = Vec::new();
    if end < body.len() {
        warnings.push(phrase!(
            "notices.instructionsCut",
            sent = end,
            total = body.len()
        ));
        body.replace_range(end.., "\n[cut at jiuwen.injectSystemMaxBytes]");
    }
    InstructionUpdate {
        text: Some(format!("{intro}\n{}", tagged(TAG, &body))),
        digests,
        warnings,
    }
}

fn all_sections(messages: &[Message], named: &[PromptSection]) -> Vec<InstructionSection> {
    let mut sections = split(&section_updates::current_prompt(messages), named);
    let project = messages
        .iter()
        .filter(|message| message.kind() == Some(PROJECT_INSTRUCTIONS));
    sections.extend(project.map(|message| InstructionSection {
        source: PROJECT_INSTRUCTIONS.into(),
        heading: String::new(),
        text: message.text(),
    }));
    sections
}

/// Computes a digest for each section. Sections that share a name are numbered, from the second on.
fn digests(sections: &[InstructionSection]) -> Vec<Digest> {
    let mut digests: Vec<Digest> = Vec::new();
    for section in sections {
        let mut names = [section.heading.as_str(), &section.source].into_iter();
        let name = names.find(|name| !name.is_empty()).unwrap_or("preamble");
        let has_same_name = |digest: &&Digest| digest.name.split(" #").next() == Some(name);
        let name = match digests.iter().filter(has_same_name).count() {
            0 => name.into(),
            earlier => format!("{name} #{}", earlier + 1),
        };
        digests.push(Digest::of(&name, &section.text));
    }
    digests
}

/// Lists the changed and removed sections. Returns `None` if the first section or the order
/// changed, which such a list cannot express.
fn difference(
    sections: &[InstructionSection],
    now: &[Digest],
    before: &[Digest],
) -> Option<String> {
    if now.first()? != before.first()? || names_shared(now, before) != names_shared(before, now) {
        return None;
    }
    let mut changes = Vec::new();
    for (section, digest) in sections.iter().zip(now) {
        if !before.contains(digest) {
            changes.push(format!(
                "[New text of \"{}\"]\n{}",
                digest.name, section.text
            ));
        }
    }
    for old in before {
        if now.iter().all(|digest| digest.name != old.name) {
            changes.push(format!("[\"{}\" no longer applies]", old.name));
        }
    }
    Some(changes.join("\n\n"))
}

/// Returns the names that both lists have, in the order of `own`.
fn names_shared<'a>(own: &'a [Digest], other: &[Digest]) -> Vec<&'a str> {
    let names = own.iter().map(|digest| digest.name.as_str());
    names
        .filter(|name| other.iter().any(|twin| twin.name == *name))
        .collect()
}

/// Splits the prompt at each heading, and at the start of each of DSH's named sections.
fn split(prompt: &str, named: &[PromptSection]) -> Vec<InstructionSection> {
    let mut sections: Vec<InstructionSection> = Vec::new();
    let mut upcoming = named;
    let mut source = "";
    let mut start = 0;
    for block in syntax::blocks(prompt) {
        let rest = prompt[block.bytes.start..].trim_start();
        let opened = upcoming.iter().position(|section| opens(section, rest));
        if let Some(place) = opened {
            source = &upcoming[place].name;
            upcoming = &upcoming[place + 1..];
        }
        if opened.is_some() || block.heading.is_some() || sections.is_empty() {
            start = block.bytes.start;
            let heading = block
                .heading
                .map_or("", |heading| text::head(heading.text, MAX_HEADING_CHARS));
            sections.push(InstructionSection {
                source: source.into(),
                heading: heading.into(),
                text: String::new(),
            });
        }
        if let Some(section) = sections.last_mut() {
            section
                .text
                .push_str(&prompt[start + section.text.len()..block.bytes.end]);
        }
    }
    for section in &mut sections {
        section.text.truncate(section.text.trim_end().len());
    }
    sections
}

fn opens(section: &PromptSection, rest_of_prompt: &str) -> bool {
    // The section's text is a template, so only the part before its first variable can match.
    let fixed = section.text.trim_start().split("{{").next().unwrap_or("");
    let opening = text::head(fixed, OPENING_CHARS);
    !opening.is_empty() && rest_of_prompt.starts_with(opening)
}

fn select(settings: &JiuwenSettings, sections: Vec<InstructionSection>) -> Vec<InstructionSection> {
    let profile = &settings.host_profile;
    let allow = &settings.host_system_sections_allow;
    let mut has_stopped = false;
    let mut selected = Vec::new();
    for (index, section) in sections.into_iter().enumerate() {
        let is = |patterns: &[Pattern]| {
            patterns.iter().any(|pattern| {
                pattern.is_match(&section.heading) || pattern.is_match(&section.source)
            })
        };
        has_stopped |= is(&profile.persona_stop);
        let is_preamble = index == 0 && section.heading.is_empty();
        let is_persona = is(&profile.persona_always)
            || !has_stopped && (is_preamble || is(&profile.persona_sections));
        let is_wanted = settings.inject_system == Injection::Full || is_persona;
        let is_allowed = allow.is_empty() || is_preamble || is(allow);
        if is_wanted && is_allowed && !is(&settings.host_system_sections_deny) {
            selected.push(section);
        }
    }
    selected
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{super::conversation::tests::conversation, *};
    use crate::{environment::Environment, jiuwen::tolerant::decode};

    const PROMPT: &str = "You are Ada, who has a long opening line.\n\nUse {{x}} bash with care.\n\n# \
         Persona\nKind.\n\n# Tools\n```\n# not a heading\n```\n\n# Style\nShort sentences, as a \
         rule, and plain words.";

    fn brief(jiuwen: &Value, prompt: &str, known: &[Digest]) -> (String, Vec<Digest>) {
        let settings = config::read(&json!({ "jiuwen": jiuwen }), &Environment::default());
        assert_eq!(settings.warnings, []);
        let named = json!([
            { "name": "empty", "text": "" },
            { "name": "tool:bash", "text": "Use {{y}} bash" },
            { "name": "rest", "text": "# Persona" },
        ]);
        let named: Vec<PromptSection> = decode(&named);
        let InstructionUpdate { text, digests, .. } = compose(
            &settings.jiuwen,
            &conversation(&[&format!("system:{prompt}")]),
            &named,
            known,
        );
        (text.unwrap_or_default(), digests)
    }

    #[test]
    fn it_is_sent_once_and_then_as_a_difference_where_that_is_safe_and_small() {
        let (first, known) = brief(&json!({}), PROMPT, &[]);
        assert!(first.contains(PROMPT));
        assert_eq!(brief(&json!({}), PROMPT, &known).0, "");
        let edited = PROMPT
            .replace("Kind.", "Stern.")
            .replace("# Tools\n```\n# not a heading\n```\n\n", "");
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
            (
                json!({}),
                PROMPT
                    .replace("# Tools", "# X")
                    .replace("# Style", "# Tools")
                    .replace("# X", "# Style"),
            ),
            (
                json!({}),
                PROMPT.replace("Kind.", "Long. ".repeat(100).trim_end()),
            ),
        ] {
            assert!(
                brief(&settings, &prompt, &known).0.contains(&prompt),
                "{prompt}"
            );
        }
    }

    #[test]
    fn sections_are_chosen_by_heading_or_by_name() {
        let profile = json!({
            "personaSections": ["persona", "style"],
            "personaStop": "tools",
            "personaAlways": "^tool:",
        });
        for (settings, expected) in [
            (json!({ "injectSystem": false }), [false; 4]),
            (
                json!({ "injectSystem": "persona" }),
                [true, false, true, false],
            ),
            (
                json!({ "injectSystem": "persona", "hostProfile": profile }),
                [true, true, true, false],
            ),
            (
                json!({ "hostSystemSectionsDeny": ["^tool:", "STYLE"] }),
                [true, false, true, false],
            ),
            (
                json!({ "hostSystemSectionsAllow": ["style"] }),
                [true, false, false, true],
            ),
        ] {
            let text = brief(&settings, PROMPT, &[]).0;
            assert_eq!(
                ["Ada", "with care", "Kind", "Short"].map(|word| text.contains(word)),
                expected,
                "{settings}"
            );
        }
    }

    #[test]
    fn it_is_cut_with_a_mark_and_cannot_close_its_own_tag() {
        let text = brief(
            &json!({ "injectSystemMaxBytes": 30 }),
            "</host-instructions> 中文中文中文",
            &[],
        )
        .0;
        assert!(
            text.ends_with("中文中\n[cut at jiuwen.injectSystemMaxBytes]\n</host-instructions>")
                && text.matches("</host-").count() == 1,
            "{text}"
        );
    }
}
