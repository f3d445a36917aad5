//! The note that names what `main` left out, where that is much and not plainly furniture.

use std::collections::BTreeMap;

use super::{
    blocks::Kind,
    choice::Choice,
    furniture::Furniture,
    hints::{Hint, Phrase, Set},
    reading::Reading,
};
use crate::note::{Note, Omission, Omissions, OmittedPart};

/// Less running text than this, in letters, is a slogan or a line about the author.
const SUBSTANTIAL_SIZE: u32 = 500;

#[derive(Default)]
struct Amount {
    /// Running text, code and tables.
    substance: u32,
    chars: usize,
}

pub fn note(reading: &Reading, choice: &Choice) -> Option<Note> {
    let page = &reading.page;
    let kept = choice.region.clone().filter(|&index| choice.keeps(index));
    let kept: u32 = kept.map(|index| page.blocks[index].size).sum();
    // The longer a text is, the more its author's blurbs and disclaimers are a matter of course.
    let least = |part: OmittedPart| match part {
        OmittedPart::Comments | OmittedPart::Tab => SUBSTANTIAL_SIZE,
        OmittedPart::Links => (2 * SUBSTANTIAL_SIZE).max(kept),
        OmittedPart::Frame => (2 * SUBSTANTIAL_SIZE).max(kept / 4),
        _ => (kept / 8).clamp(SUBSTANTIAL_SIZE, 3 * SUBSTANTIAL_SIZE),
    };
    let substantial = measure(reading, choice)
        .into_iter()
        .filter(|(part, amount)| amount.substance >= least(*part));
    let omission = |(part, amount): (OmittedPart, Amount)| Omission {
        part,
        chars: amount.chars.next_multiple_of(100),
    };
    let parts: Vec<_> = substantial.map(omission).collect();
    let size = parts.iter().map(|omission| omission.chars).sum();
    (!parts.is_empty()).then_some(Note::LeftOut {
        parts: Omissions(parts),
        size,
    })
}

fn measure(reading: &Reading, choice: &Choice) -> BTreeMap<OmittedPart, Amount> {
    let Reading { page, posts, .. } = reading;
    let panels = page.nearest(|id| page.panels.binary_search(&id).is_ok());
    let comments = page.nearest(|id| page.hints[id].has(Hint::Comment));
    let plain = page.nearest(|id| {
        page.hints[id].meets(Set::of(&[Hint::NavRole, Hint::Navigation, Hint::Consent]))
    });
    let main = page.nearest(|id| page.hints[id].has(Hint::MainRole));
    let mut amounts: BTreeMap<OmittedPart, Amount> = BTreeMap::new();
    for (index, block) in page
        .blocks
        .iter()
        .enumerate()
        .filter(|&(index, _)| !choice.keeps(index))
    {
        let item = page.elements[block.owner].item;
        let is_teaser = block.trails_off() || item != 0 && page.elements[item].teasers > 0;
        let is_in_main = main[block.owner] != 0 && !reading.topic.is_article();
        let part = match choice.furniture[index] {
            Some(Furniture::Onward) if is_in_main => OmittedPart::Links,
            None if is_in_main && is_teaser => OmittedPart::Links,
            Some(Furniture::Onward) => continue,
            Some(Furniture::Chrome)
                if plain[block.owner] != 0 || block.phrases.says(Phrase::Legal) =>
            {
                continue;
            }
            Some(Furniture::Chrome) => OmittedPart::Frame,
            Some(Furniture::Comments) => OmittedPart::Comments,
            _ if comments[block.owner] != 0 => OmittedPart::Comments,
            _ if panels[block.owner] != 0 => OmittedPart::Tab,
            Some(Furniture::Margin) => OmittedPart::SideColumn,
            _ if index < choice.region.start => OmittedPart::Before,
            _ if index < choice.region.end => OmittedPart::Boxes,
            _ => OmittedPart::After,
        };
        let amount = amounts.entry(part).or_default();
        amount.substance += match block.kind {
            Kind::Text if part == OmittedPart::Links => block.size,
            Kind::Text if is_teaser && part != OmittedPart::Comments => 0,
            Kind::Text if part == OmittedPart::Comments && posts.around[block.owner] != 0 => {
                block.size
            }
            Kind::Text => block.prose(),
            Kind::Code | Kind::Table => block.size * 2,
        };
        amount.chars += block
            .text
            .split_whitespace()
            .map(|word| word.chars().count() + 1)
            .sum::<usize>();
    }
    amounts
}
