//! Writes the note that names what the main content leaves out, where that is substantial and not
//! clearly boilerplate.

use std::collections::BTreeMap;

use super::{
    analysis::Analysis,
    boilerplate::Boilerplate,
    main_content::MainContent,
    page::{
        blocks::BlockKind,
        cues::{Cue, CueSet, StockPhrase},
    },
};
use crate::note::{Note, Omission, Omissions, OmittedPart};

/// Less running text than this, in letters, is a slogan or a line about the author.
const SUBSTANTIAL_SIZE: u32 = 500;

#[derive(Default)]
struct Amount {
    /// The size of the running text, code and tables.
    substance: u32,
    chars: usize,
}

pub fn note(analysis: &Analysis, main_content: &MainContent) -> Option<Note> {
    let page = &analysis.page;
    let kept = main_content
        .region
        .clone()
        .filter(|&index| main_content.keeps(index));
    let kept: u32 = kept.map(|index| page.blocks[index].size).sum();
    // A long text normally comes with blurbs and disclaimers, so more must be missing before a note
    // is due.
    let least = |part: OmittedPart| match part {
        OmittedPart::Comments | OmittedPart::Tab => SUBSTANTIAL_SIZE,
        OmittedPart::Links => (2 * SUBSTANTIAL_SIZE).max(kept),
        OmittedPart::Frame => (2 * SUBSTANTIAL_SIZE).max(kept / 4),
        _ => (kept / 8).clamp(SUBSTANTIAL_SIZE, 3 * SUBSTANTIAL_SIZE),
    };
    let substantial = measure(analysis, main_content)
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

fn measure(analysis: &Analysis, main_content: &MainContent) -> BTreeMap<OmittedPart, Amount> {
    let Analysis { page, posts, .. } = analysis;
    let panels = page.nearest(|id| page.panels.binary_search(&id).is_ok());
    let comments = page.nearest(|id| page.cues[id].has(Cue::Comment));
    let plain = page.nearest(|id| {
        page.cues[id].intersects(CueSet::of(&[Cue::NavRole, Cue::Navigation, Cue::Consent]))
    });
    let main = page.nearest(|id| page.cues[id].has(Cue::MainRole));
    let mut amounts: BTreeMap<OmittedPart, Amount> = BTreeMap::new();
    for (index, block) in page
        .blocks
        .iter()
        .enumerate()
        .filter(|&(index, _)| !main_content.keeps(index))
    {
        let item = page.elements[block.owner].item;
        let is_teaser = block.trails_off() || item != 0 && page.elements[item].teasers > 0;
        let is_in_main = main[block.owner] != 0 && !analysis.topic.is_article();
        let part = match main_content.boilerplate[index] {
            Some(Boilerplate::Feed) => OmittedPart::Links,
            Some(Boilerplate::Related) if is_in_main => OmittedPart::Links,
            None if is_in_main && is_teaser => OmittedPart::Links,
            Some(Boilerplate::Related) => continue,
            Some(Boilerplate::Chrome)
                if plain[block.owner] != 0 || block.phrases.has_phrase(StockPhrase::Legal) =>
            {
                continue;
            }
            Some(Boilerplate::Chrome) => OmittedPart::Frame,
            Some(Boilerplate::Comments) => OmittedPart::Comments,
            _ if comments[block.owner] != 0 => OmittedPart::Comments,
            _ if panels[block.owner] != 0 => OmittedPart::Tab,
            Some(Boilerplate::Sidebar) => OmittedPart::SideColumn,
            _ if index < main_content.region.start => OmittedPart::Before,
            _ if index < main_content.region.end => OmittedPart::Boxes,
            _ => OmittedPart::After,
        };
        let amount = amounts.entry(part).or_default();
        amount.substance += match block.kind {
            BlockKind::Text if part == OmittedPart::Links => block.size,
            BlockKind::Text if is_teaser && part != OmittedPart::Comments => 0,
            BlockKind::Text if part == OmittedPart::Comments && posts.around[block.owner] != 0 => {
                block.size
            }
            BlockKind::Text => block.prose(),
            BlockKind::Code | BlockKind::Table => block.size * 2,
        };
        amount.chars += block
            .text
            .split_whitespace()
            .map(|word| word.chars().count() + 1)
            .sum::<usize>();
    }
    amounts
}
