//! Measures the signals of the first forest, from each block's text, its surroundings and its page.
//! No signal names a site.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::{article, distance, forest::Signals};
use crate::html::content::page::{
    blocks::{BlockKind, ContentBlock},
    cues::{self, Cue, CueSet, NAMES, PHRASES, StockPhrase},
    numbers::{first_greatest, ratio},
    posts::Posts,
    segmented::SegmentedPage,
    topic::PageTopic,
};

pub fn measure(page: &SegmentedPage, topic: &PageTopic, posts: &Posts) -> Signals {
    let mut signals = Signals::default();
    wording(&mut signals, page, topic);
    names(&mut signals, page);
    surroundings(&mut signals, page);
    repetition(&mut signals, page);
    sections(&mut signals, page);
    landmarks(&mut signals, page, topic);
    discussion(&mut signals, page, topic, posts);
    article::add(&mut signals, page, posts);
    whole_page(&mut signals, page, topic);
    signals
}

fn wording(signals: &mut Signals, page: &SegmentedPage, topic: &PageTopic) {
    let mut add = |name: &str, value: &dyn Fn(&ContentBlock) -> f32| {
        signals.add(name, page.blocks.iter().map(value));
    };
    let density = |block: &ContentBlock, test: fn(&u8) -> bool| {
        block.text.bytes().filter(test).count() as f32 / block.size as f32
    };
    add("size", &|block| block.size as f32);
    add("share", &|block| ratio(block.size, page.size()));
    add("linked", &|block| ratio(block.linked, block.size));
    add("linked within", &|block| {
        ratio(block.linked_within, block.size)
    });
    add("bold", &|block| ratio(block.bold, block.size));
    add("control", &|block| ratio(block.control, block.size));
    add("coded", &|block| ratio(block.coded, block.size));
    add("is quoted", &|block| topic.is_quoted(&block.text).into());
    add("text nodes", &|block| block.text_nodes as f32);
    add("digits", &|block| density(block, u8::is_ascii_digit));
    add("capitals", &|block| density(block, u8::is_ascii_uppercase));
    add("stops", &|block| {
        ratio(
            block
                .text
                .chars()
                .map(|c| u32::from(matches!(c, '.' | ',' | '。' | '，' | '、')))
                .sum(),
            block.size,
        )
    });
    add("ending", &|block| match block.text.chars().next_back() {
        _ if block.trails_off() => -1.0,
        Some(':' | '：') => 1.0,
        Some('?' | '？' | '!' | '！') => 2.0,
        Some('.' | '。' | '"' | '”') => 3.0,
        _ => 0.0,
    });
    add("names a person", &|block| (block.person as u8).into());
    add("code", &|block| (block.kind == BlockKind::Code).into());
    add("table", &|block| (block.kind == BlockKind::Table).into());
    add("heading", &|block| {
        page.heading_level(block)
            .map_or(0.0, |level| 7.0 - level as f32)
    });
    for tag in ["p", "li", "div", "dt", "dd", "td"] {
        add(tag, &|block| {
            (page.tree[block.block_element].tag() == tag).into()
        });
    }
    add("is price", &|block| block.is_price().into());
    add("has identifier", &|block| block.has_identifier().into());
    let menus = page.nearest(|id| page.is_site_menu(id));
    add("in site menu", &|block| (menus[block.owner] != 0).into());
    add("is anchored", &|block| {
        page.tree[block.block_element]
            .attribute("id")
            .is_some()
            .into()
    });
    add("has class", &|block| {
        (!page.tree[block.block_element].class().is_empty()).into()
    });
    add("topic", &|block| topic.overlap(&block.text));
    for (phrase, _) in PHRASES {
        add(&format!("says {phrase:?}"), &|block| {
            block.phrases.has_phrase(phrase).into()
        });
    }
}

/// Adds a signal for each cue: the share of the page that the nearest element with that cue covers.
/// It is above 1 if that element wraps the whole page.
fn names(signals: &mut Signals, page: &SegmentedPage) {
    let with_cues: Vec<_> = page
        .text_elements
        .iter()
        .copied()
        .filter(|&id| page.cues[id] != CueSet::default())
        .collect();
    let singles = NAMES
        .iter()
        .map(|(cue, _)| (format!("{cue:?}"), CueSet::of(&[*cue])));
    for (name, cues) in singles.chain([
        ("clutter".into(), cues::CLUTTER),
        ("site-wide".into(), cues::SITE_WIDE),
    ]) {
        let mut waiting = with_cues
            .iter()
            .copied()
            .filter(|&id| page.cues[id].intersects(cues))
            .peekable();
        let mut open = Vec::new();
        let shares = page.blocks.iter().map(|block| {
            while let Some(id) = waiting.next_if(|&id| id <= block.nodes.start) {
                open.push((
                    page.tree[id].end,
                    page.share(id) + f32::from(page.wraps_page(id)),
                ));
            }
            while open.pop_if(|(end, _)| *end < block.nodes.end).is_some() {}
            open.last().map_or(3.0, |&(_, share)| share)
        });
        signals.add(format!("in {name}"), shares);
    }
}

fn surroundings(signals: &mut Signals, page: &SegmentedPage) {
    let levels: Vec<_> = page.blocks.iter().map(|block| page.levels(block)).collect();
    for level in 0..3 {
        let around = || levels.iter().map(|levels| &page.elements[levels[level]]);
        signals.add(
            format!("size {level}"),
            around().map(|element| element.size as f32),
        );
        signals.add(
            format!("linked {level}"),
            around().map(|element| ratio(element.linked, element.size)),
        );
        signals.add(
            format!("prose {level}"),
            around().map(|element| ratio(element.prose, element.size)),
        );
        signals.add(
            format!("page prose {level}"),
            around().map(|element| ratio(element.prose, page.elements[0].prose)),
        );
        signals.add(
            format!("block size {level}"),
            around().map(|element| ratio(element.size, element.blocks)),
        );
        signals.add(
            format!("images {level}"),
            around().map(|element| ratio(element.images, element.blocks)),
        );
        signals.add(
            format!("teasers {level}"),
            around().map(|element| 100.0 * ratio(element.teasers, element.size)),
        );
        signals.add(
            format!("fields {level}"),
            around().map(|element| ratio(element.fields, element.blocks)),
        );
        let places = page.blocks.iter().zip(around());
        signals.add(
            format!("place {level}"),
            places.map(|(block, element)| ratio(page.offset(block) - element.offset, element.size)),
        );
    }
    for step in [-2, -1, 1, 2] {
        let neighbours =
            || (0..page.blocks.len()).map(|index| page.blocks.get(index.wrapping_add_signed(step)));
        signals.add(
            format!("size at {step}"),
            neighbours().map(|block| block.map_or(0.0, |block| block.size as f32)),
        );
        signals.add(
            format!("linked at {step}"),
            neighbours().map(|block| block.map_or(1.0, ContentBlock::link_share)),
        );
    }
    signals.add(
        "place",
        page.blocks
            .iter()
            .map(|block| ratio(page.offset(block), page.size())),
    );
    let mut before = 0;
    signals.add(
        "prose before",
        page.blocks.iter().map(|block| {
            before += block.prose();
            ratio(before - block.prose(), page.elements[0].prose)
        }),
    );
}

fn repetition(signals: &mut Signals, page: &SegmentedPage) {
    let mut by_path: HashMap<u64, [u32; 3], RandomState> = HashMap::default();
    let mut by_text: HashMap<&str, (u32, &ContentBlock), RandomState> = HashMap::default();
    for block in &page.blocks {
        let [count, size, linked] = by_path
            .entry(page.elements[block.block_element].path)
            .or_default();
        *count += 1;
        *size += block.size;
        *linked += block.linked;
        by_text.entry(&block.text).or_insert((0, block)).0 += 1;
    }
    let alike: Vec<_> = page
        .blocks
        .iter()
        .map(|block| by_path[&page.elements[block.block_element].path])
        .collect();
    let largest = alike
        .iter()
        .map(|[_, size, linked]| size - linked)
        .max()
        .unwrap_or(0);
    signals.add("path count", alike.iter().map(|&[count, ..]| count as f32));
    signals.add(
        "path size",
        alike.iter().map(|&[count, size, _]| ratio(size, count)),
    );
    signals.add(
        "path linked",
        alike.iter().map(|&[_, size, linked]| ratio(linked, size)),
    );
    signals.add(
        "path share",
        alike
            .iter()
            .map(|&[_, size, linked]| ratio(size - linked, largest)),
    );
    // A refrain within one text is not a copy.
    let copies: Vec<_> = page
        .blocks
        .iter()
        .map(|block| by_text[block.text.as_str()])
        .collect();
    let is_copy =
        |block: &ContentBlock, first: &ContentBlock| page.levels(block)[0] != page.levels(first)[0];
    signals.add(
        "is copy",
        page.blocks
            .iter()
            .zip(&copies)
            .map(|(block, (_, first))| is_copy(block, first).into()),
    );
    signals.add(
        "label copies",
        page.blocks
            .iter()
            .zip(&copies)
            .map(|(block, (count, _))| if block.size < 40 { *count as f32 } else { 1.0 }),
    );

    let mut items: Vec<_> = page
        .blocks
        .iter()
        .map(|block| page.elements[block.owner].item)
        .collect();
    for name in ["item", "outer item"] {
        let around = || items.iter().map(|&item| &page.elements[item]);
        signals.add(
            format!("{name} similar siblings"),
            around().map(|item| item.similar_siblings as f32),
        );
        signals.add(
            format!("{name} rank"),
            around().map(|item| item.rank as f32),
        );
        signals.add(
            format!("{name} size"),
            around().map(|item| ratio(item.similar_siblings_size, item.similar_siblings)),
        );
        signals.add(
            format!("{name} share"),
            around().map(|item| ratio(item.similar_siblings_size, page.size())),
        );
        signals.add(
            format!("{name} linked"),
            around().map(|item| ratio(item.linked, item.size)),
        );
        for item in &mut items {
            *item = page.elements[page.tree[*item].parent].item;
        }
    }
}

/// Adds signals for the stock phrase in the heading above a block, as long as the block is in that
/// heading's section.
fn sections(signals: &mut Signals, page: &SegmentedPage) {
    for phrase in [
        StockPhrase::Related,
        StockPhrase::Discussion,
        StockPhrase::Appeal,
    ] {
        let mut section: Option<(usize, usize)> = None;
        let shares = page.blocks.iter().map(|block| {
            let level = page.heading_level(block);
            section.take_if(|(scope, own)| {
                !page.contains(*scope, block.owner) || level.is_some_and(|level| level <= *own)
            });
            if block.size < 40
                && block.phrases.has_phrase(phrase)
                && (level.is_some() || page.cues[block.owner].has(Cue::Title))
            {
                let scope = page
                    .levels(block)
                    .into_iter()
                    .find(|&scope| page.elements[scope].size > 3 * block.size);
                section = Some((scope.unwrap_or(0), level.unwrap_or(2)));
            }
            section.map_or(2.0, |(scope, _)| page.share(scope))
        });
        signals.add(format!("under {phrase:?}"), shares);
    }
}

/// Adds signals for a block's position relative to the headline, to the densest prose and to the
/// text that the description quotes.
fn landmarks(signals: &mut Signals, page: &SegmentedPage, topic: &PageTopic) {
    signals.add(
        "title",
        page.blocks
            .iter()
            .map(|block| topic.title_share(&block.text)),
    );
    distance::add(
        signals,
        page,
        "headline",
        page.headline.map(|index| page.blocks[index].owner),
    );

    let comments = page.nearest(|id| page.cues[id].has(Cue::Comment));
    let mut gathered = vec![0.0; page.tree.len()];
    for block in &page.blocks {
        let weight = if comments[block.owner] == 0 { 1.0 } else { 0.2 };
        for (level, part) in page
            .levels(block)
            .into_iter()
            .zip([1.0, 0.5, 0.25])
            .filter(|(level, _)| *level != 0)
        {
            gathered[level] += block.prose() as f32 * part * weight;
        }
    }
    let core = first_greatest(gathered.into_iter());
    distance::add(signals, page, "core", core);
    let quoted = page
        .blocks
        .iter()
        .find(|block| topic.is_quoted(&block.text));
    distance::add(signals, page, "quoted", quoted.map(|block| block.owner));

    let commented = page
        .blocks
        .iter()
        .filter(|block| comments[block.owner] != 0)
        .map(ContentBlock::prose)
        .sum();
    let core = page.elements[core.unwrap_or(0)];
    let all = page.elements[0].prose;
    for (name, value) in [
        ("comments", ratio(commented, all)),
        ("core share", ratio(core.prose, all)),
    ] {
        signals.add(name, page.blocks.iter().map(|_| value));
    }
}

/// Adds signals about posts, which are content in a thread, but seldom under an article.
fn discussion(signals: &mut Signals, page: &SegmentedPage, topic: &PageTopic, posts: &Posts) {
    let share = posts.share(page);
    let is_thread = topic.is_thread();
    let span = posts
        .bodies
        .first()
        .zip(posts.bodies.last())
        .map_or(0..0, |(&first, &last)| first..page.tree[last].end);
    let mut add = |name: &str, value: &dyn Fn(&ContentBlock) -> f32| {
        signals.add(name, page.blocks.iter().map(value));
    };
    let in_post = |block: &ContentBlock| f32::from(posts.around[block.owner] != 0);
    add("in posts", &|block| in_post(block) * share);
    add("between posts", &|block| {
        (1.0 - in_post(block)) * f32::from(span.contains(&block.nodes.start)) * share
    });
    add("in thread's posts", &|block| {
        f32::from(is_thread) * (2.0 * in_post(block) - 1.0) * share
    });
}

fn whole_page(signals: &mut Signals, page: &SegmentedPage, topic: &PageTopic) {
    let mut add = |name: &str, value: f32| signals.add(name, page.blocks.iter().map(|_| value));
    add(
        "has main",
        page.text_elements
            .iter()
            .any(|&id| page.cues[id].has(Cue::MainRole))
            .into(),
    );
    add(
        "has prose",
        page.text_elements
            .iter()
            .any(|&id| page.cues[id].has(Cue::Prose) && page.share(id) > 0.1)
            .into(),
    );
    add("is home", topic.is_home.into());
    add("claims article", topic.is_article().into());
    add(
        "claims shop",
        topic
            .claims(&["product", "/collection", "/categor", "/shop"])
            .into(),
    );
    add("claims manual", topic.is_manual().into());
    add(
        "coded blocks",
        page.blocks
            .iter()
            .filter(|block| block.coded > 0 || block.kind == BlockKind::Code)
            .count() as f32,
    );
    add("prose share", ratio(page.elements[0].prose, page.size()));
    add("claims thread", topic.is_thread().into());
}
