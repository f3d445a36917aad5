//! The note that names what `main` left out, where that is much and not plainly furniture.

use std::collections::BTreeMap;

use super::{
    blocks::Kind,
    choice::Choice,
    furniture::Furniture,
    hints::{Hint, Phrase, Set},
    reading::Reading,
};
use crate::note::Note;

/// Less running text than this, in letters, is a slogan or a line about the author.
const SUBSTANTIAL_SIZE: u32 = 500;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Comments,
    Tab,
    SideColumn,
    Before,
    Boxes,
    After,
    /// What its markup calls a footer, a promotion or the like.
    Frame,
    /// Links and teasers in what the page marks as its main part.
    Links,
}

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
    let least = |part: Part| match part {
        Part::Comments | Part::Tab => SUBSTANTIAL_SIZE,
        Part::Links => (2 * SUBSTANTIAL_SIZE).max(kept),
        Part::Frame => (2 * SUBSTANTIAL_SIZE).max(kept / 4),
        _ => (kept / 8).clamp(SUBSTANTIAL_SIZE, 3 * SUBSTANTIAL_SIZE),
    };
    let substantial = measure(reading, choice)
        .into_iter()
        .filter(|(part, amount)| amount.substance >= least(*part));
    let parts: Vec<_> = substantial.collect();
    let named: Vec<_> = parts
        .iter()
        .map(|(part, amount)| describe(*part, amount))
        .collect();
    let size: usize = parts
        .iter()
        .map(|(_, amount)| amount.chars.next_multiple_of(100))
        .sum();
    let text = format!(
        "Left out: {}. web_read with mode \"full\" gives all of it.",
        named.join("; ")
    );
    (!parts.is_empty()).then(|| Note::new("leftOut", text).with("size", size))
}

fn measure(reading: &Reading, choice: &Choice) -> BTreeMap<Part, Amount> {
    let Reading { page, posts, .. } = reading;
    let panels = page.nearest(|id| page.panels.binary_search(&id).is_ok());
    let comments = page.nearest(|id| page.hints[id].has(Hint::Comment));
    let plain = page.nearest(|id| {
        page.hints[id].meets(Set::of(&[Hint::NavRole, Hint::Navigation, Hint::Consent]))
    });
    let main = page.nearest(|id| page.hints[id].has(Hint::MainRole));
    let mut amounts: BTreeMap<Part, Amount> = BTreeMap::new();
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
            Some(Furniture::Onward) if is_in_main => Part::Links,
            None if is_in_main && is_teaser => Part::Links,
            Some(Furniture::Onward) => continue,
            Some(Furniture::Chrome)
                if plain[block.owner] != 0 || block.phrases.says(Phrase::Legal) =>
            {
                continue;
            }
            Some(Furniture::Chrome) => Part::Frame,
            Some(Furniture::Comments) => Part::Comments,
            _ if comments[block.owner] != 0 => Part::Comments,
            _ if panels[block.owner] != 0 => Part::Tab,
            Some(Furniture::Margin) => Part::SideColumn,
            _ if index < choice.region.start => Part::Before,
            _ if index < choice.region.end => Part::Boxes,
            _ => Part::After,
        };
        let amount = amounts.entry(part).or_default();
        amount.substance += match block.kind {
            Kind::Text if part == Part::Links => block.size,
            Kind::Text if is_teaser && part != Part::Comments => 0,
            Kind::Text if part == Part::Comments && posts.around[block.owner] != 0 => block.size,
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

fn describe(part: Part, amount: &Amount) -> String {
    let name = match part {
        Part::Comments => "comments",
        Part::Tab => "another tab",
        Part::SideColumn => "a side column",
        Part::Before => "text before the main content",
        Part::Boxes => "boxes within the main content",
        Part::Frame => "text that the page marks as a footer, a promotion or a dialog",
        Part::Links => "a list of links to other pages",
        Part::After => "a second column or other text after the main content",
    };
    format!(
        "{name} (about {} characters)",
        amount.chars.next_multiple_of(100)
    )
}
