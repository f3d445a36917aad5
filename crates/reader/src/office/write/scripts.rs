//! Keeps raised and lowered text apart from the text before it, so that 10² does not become 102.

use crate::office::model::{Inline, Script};

const PLAIN: &str = "0123456789+-−–=() ";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ ";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ ";
/// These read correctly on the baseline.
const RAISED_BY_HABIT: [&str; 12] = [
    "st", "nd", "rd", "th", "er", "re", "ème", "®", "™", "©", "°", "*",
];
/// Text that is moved by some points is a power or an index only if it is this short.
const MAX_SHIFTED_CHARS: usize = 4;

pub fn tag(script: Script) -> Option<&'static str> {
    match script {
        Script::Super | Script::Raised => Some("sup"),
        Script::Sub | Script::Lowered => Some("sub"),
        Script::Baseline => None,
    }
}

fn script_of(inline: &Inline) -> Script {
    match inline {
        Inline::Text(run) => run.style.script,
        _ => Script::Baseline,
    }
}

/// Rewrites numbers with Unicode's raised and lowered digits. Other text keeps its script, for a tag.
pub fn resolve(inlines: &mut [Inline]) {
    let mut follows_text = false;
    for stretch in inlines.chunk_by_mut(|one, next| script_of(one) == script_of(next)) {
        let script = script_of(&stretch[0]);
        if script == Script::Baseline {
            follows_text =
                matches!(stretch.last(), Some(Inline::Text(run)) if !run.text.ends_with(' '));
            continue;
        }
        let text = crate::office::model::text_of(stretch);
        let text = text.trim();
        let is_aligned = matches!(script, Script::Raised | Script::Lowered)
            && !(follows_text && text.chars().count() <= MAX_SHIFTED_CHARS);
        let is_plain = is_aligned || RAISED_BY_HABIT.contains(&text);
        if !is_plain && !text.chars().all(|c| PLAIN.contains(c)) {
            continue;
        }
        let digits = if tag(script) == Some("sup") {
            RAISED
        } else {
            LOWERED
        };
        let moved = |c: char| {
            let mut pairs = PLAIN.chars().zip(digits.chars());
            pairs.find(|pair| pair.0 == c).map_or(c, |pair| pair.1)
        };
        for inline in stretch {
            if let Inline::Text(run) = inline {
                run.style.script = Script::Baseline;
                if !is_plain {
                    run.text = run.text.chars().map(moved).collect();
                }
            }
        }
    }
}
