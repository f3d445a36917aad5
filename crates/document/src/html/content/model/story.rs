//! Signals that say where a page's own story ends, and which blocks tell of other stories.

use super::forest::Signals;
use crate::html::content::page::{
    cues::{Cue, CueSet, StockPhrase},
    feeds::Feed,
    segmented::SegmentedPage,
    topic::PageTopic,
};

/// The parts that a site puts below a story.
const CLOSERS: [Cue; 6] = [
    Cue::Share,
    Cue::Breadcrumb,
    Cue::Related,
    Cue::Comment,
    Cue::Author,
    Cue::FooterRole,
];

pub fn add(signals: &mut Signals, page: &SegmentedPage, topic: &PageTopic, feeds: &[Feed]) {
    let blocks = &page.blocks;
    let mut teasers = vec![0.0; blocks.len()];
    for feed in feeds {
        teasers[feed.blocks.clone()].fill(feed.teasers as f32);
    }
    signals.add("feed teasers", teasers.into_iter());
    let sign = |answer: Option<bool>| answer.map_or(0.0, |is_so| if is_so { 1.0 } else { -1.0 });
    signals.add(
        "in claimed body",
        blocks
            .iter()
            .map(|block| sign(topic.is_in_claimed_body(&block.text))),
    );

    let start = page.headline.map_or(0, |headline| headline + 1);
    let lead = (start..blocks.len()).find(|&index| blocks[index].prose() >= 100);
    let mut after_lead = vec![0.0; blocks.len()];
    for feed in feeds.iter().filter(|feed| feed.is_of_site) {
        after_lead[feed.blocks.clone()].fill(
            if lead.is_some_and(|lead| lead < feed.blocks.start) {
                1.0
            } else {
                -1.0
            },
        );
    }
    signals.add("feed after lead", after_lead.into_iter());
    for (name, cue) in [("article", Cue::ArticleRole), ("prose", Cue::Prose)] {
        let around = page.nearest(|id| page.cues[id].has(cue));
        let own = lead
            .map(|lead| around[blocks[lead].owner])
            .filter(|own| *own != 0);
        let is_inside = |owner: usize| own.map(|own| page.contains(own, owner));
        signals.add(
            format!("in lead's {name}"),
            blocks.iter().map(|block| sign(is_inside(block.owner))),
        );
    }

    // These count the kinds of closing part, and the blocks, since the lead and since the last prose.
    let closers = page.marked(CueSet::of(&CLOSERS));
    let mut seen = CueSet::default();
    let mut phrases = 0.0;
    let mut since_prose = 0.0;
    let mut columns = [const { Vec::new() }; 3];
    for (index, block) in blocks.iter().enumerate() {
        if lead.is_some_and(|lead| index > lead) {
            seen = seen.union(page.cues[closers[block.owner]]);
            let endings = [
                StockPhrase::Related,
                StockPhrase::Discussion,
                StockPhrase::Legal,
            ];
            phrases += f32::from(
                block.size < 40
                    && endings
                        .into_iter()
                        .any(|phrase| block.phrases.has_phrase(phrase)),
            );
        }
        columns[0].push(CLOSERS.into_iter().filter(|cue| seen.has(*cue)).count() as f32);
        columns[1].push(phrases);
        columns[2].push(since_prose);
        since_prose = if block.prose() > 0 {
            0.0
        } else {
            since_prose + 1.0
        };
    }
    for (name, column) in [
        "closers since lead",
        "closing phrases since lead",
        "blocks since prose",
    ]
    .into_iter()
    .zip(columns)
    {
        signals.add(name, column.into_iter());
    }
}
