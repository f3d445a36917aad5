//! What the first forest knows of each block: its text, its surroundings and its page. None names a
//! site.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::{
    bearings,
    blocks::{Block, Kind},
    forest::Signals,
    hints::{self, Hint, NAMES, PHRASES, Phrase, Set},
    numbers::{first_greatest, ratio},
    outline::Outline,
    posts::Posts,
    story,
    topic::Topic,
};

pub fn measure(page: &Outline, topic: &Topic, posts: &Posts) -> Signals {
    let mut signals = Signals::default();
    wording(&mut signals, page, topic);
    names(&mut signals, page);
    surroundings(&mut signals, page);
    repetition(&mut signals, page);
    sections(&mut signals, page);
    landmarks(&mut signals, page, topic);
    discussion(&mut signals, page, topic, posts);
    story::add(&mut signals, page, posts);
    whole_page(&mut signals, page, topic);
    signals
}

fn wording(signals: &mut Signals, page: &Outline, topic: &Topic) {
    let mut add = |name: &str, value: &dyn Fn(&Block) -> f32| {
        signals.add(name, page.blocks.iter().map(value));
    };
    let density = |block: &Block, test: fn(&u8) -> bool| {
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
    add("pieces", &|block| block.pieces as f32);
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
    add("code", &|block| (block.kind == Kind::Code).into());
    add("table", &|block| (block.kind == Kind::Table).into());
    add("heading", &|block| {
        page.heading_level(block)
            .map_or(0.0, |level| 7.0 - level as f32)
    });
    for tag in ["p", "li", "div", "dt", "dd", "td"] {
        add(tag, &|block| (page.tree[block.holder].tag() == tag).into());
    }
    add("is price", &|block| block.is_price().into());
    add("has identifier", &|block| block.has_identifier().into());
    let menus = page.nearest(|id| page.is_site_menu(id));
    add("in site menu", &|block| (menus[block.owner] != 0).into());
    add("is anchored", &|block| {
        page.tree[block.holder].attribute("id").is_some().into()
    });
    add("has class", &|block| {
        (!page.tree[block.holder].class().is_empty()).into()
    });
    add("topic", &|block| topic.overlap(&block.text));
    for (phrase, _) in PHRASES {
        add(&format!("says {phrase:?}"), &|block| {
            block.phrases.says(phrase).into()
        });
    }
}

/// For each hint, how much of the page the nearest element with it covers; more than all of it if
/// that is a wrapper.
fn names(signals: &mut Signals, page: &Outline) {
    let hinted: Vec<_> = page
        .filled
        .iter()
        .copied()
        .filter(|&id| page.hints[id] != Set::default())
        .collect();
    let singles = NAMES
        .iter()
        .map(|(hint, _)| (format!("{hint:?}"), Set::of(&[*hint])));
    for (name, hints) in singles.chain([
        ("clutter".into(), hints::CLUTTER),
        ("margin".into(), hints::MARGIN),
    ]) {
        let mut waiting = hinted
            .iter()
            .copied()
            .filter(|&id| page.hints[id].meets(hints))
            .peekable();
        let mut open = Vec::new();
        let shares = page.blocks.iter().map(|block| {
            while let Some(id) = waiting.next_if(|&id| id <= block.nodes.start) {
                open.push((
                    page.tree[id].end,
                    page.share(id) + f32::from(page.frames_page(id)),
                ));
            }
            while open.pop_if(|(end, _)| *end < block.nodes.end).is_some() {}
            open.last().map_or(3.0, |&(_, share)| share)
        });
        signals.add(format!("in {name}"), shares);
    }
}

fn surroundings(signals: &mut Signals, page: &Outline) {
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
            neighbours().map(|block| block.map_or(1.0, Block::link_share)),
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

fn repetition(signals: &mut Signals, page: &Outline) {
    let mut by_path: HashMap<u64, [u32; 3], RandomState> = HashMap::default();
    let mut by_text: HashMap<&str, (u32, &Block), RandomState> = HashMap::default();
    for block in &page.blocks {
        let [count, size, linked] = by_path.entry(page.elements[block.holder].path).or_default();
        *count += 1;
        *size += block.size;
        *linked += block.linked;
        by_text.entry(&block.text).or_insert((0, block)).0 += 1;
    }
    let alike: Vec<_> = page
        .blocks
        .iter()
        .map(|block| by_path[&page.elements[block.holder].path])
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
    let is_copy = |block: &Block, first: &Block| page.levels(block)[0] != page.levels(first)[0];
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
            format!("{name} twins"),
            around().map(|item| item.twins as f32),
        );
        signals.add(
            format!("{name} rank"),
            around().map(|item| item.rank as f32),
        );
        signals.add(
            format!("{name} size"),
            around().map(|item| ratio(item.twins_size, item.twins)),
        );
        signals.add(
            format!("{name} share"),
            around().map(|item| ratio(item.twins_size, page.size())),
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

/// What the heading above a block announces, while the block is within that heading's reach.
fn sections(signals: &mut Signals, page: &Outline) {
    for phrase in [Phrase::Onward, Phrase::Discussion, Phrase::Appeal] {
        let mut section: Option<(usize, usize)> = None;
        let shares = page.blocks.iter().map(|block| {
            let level = page.heading_level(block);
            section.take_if(|(scope, own)| {
                !page.contains(*scope, block.owner) || level.is_some_and(|level| level <= *own)
            });
            if block.size < 40
                && block.phrases.says(phrase)
                && (level.is_some() || page.hints[block.owner].has(Hint::Title))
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

/// Where a block stands to the headline, to the densest prose and to the text that the description
/// quotes.
fn landmarks(signals: &mut Signals, page: &Outline, topic: &Topic) {
    signals.add(
        "title",
        page.blocks
            .iter()
            .map(|block| topic.title_share(&block.text)),
    );
    bearings::add(
        signals,
        page,
        "headline",
        page.headline.map(|index| page.blocks[index].owner),
    );

    let comments = page.nearest(|id| page.hints[id].has(Hint::Comment));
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
    bearings::add(signals, page, "core", core);
    let quoted = page
        .blocks
        .iter()
        .find(|block| topic.is_quoted(&block.text));
    bearings::add(signals, page, "quoted", quoted.map(|block| block.owner));

    let commented = page
        .blocks
        .iter()
        .filter(|block| comments[block.owner] != 0)
        .map(Block::prose)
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

/// Posts are content in a thread, and seldom under an article.
fn discussion(signals: &mut Signals, page: &Outline, topic: &Topic, posts: &Posts) {
    let share = posts.share(page);
    let is_thread = topic.is_thread();
    let span = posts
        .bodies
        .first()
        .zip(posts.bodies.last())
        .map_or(0..0, |(&first, &last)| first..page.tree[last].end);
    let mut add = |name: &str, value: &dyn Fn(&Block) -> f32| {
        signals.add(name, page.blocks.iter().map(value));
    };
    let in_post = |block: &Block| f32::from(posts.around[block.owner] != 0);
    add("in posts", &|block| in_post(block) * share);
    add("between posts", &|block| {
        (1.0 - in_post(block)) * f32::from(span.contains(&block.nodes.start)) * share
    });
    add("in thread's posts", &|block| {
        f32::from(is_thread) * (2.0 * in_post(block) - 1.0) * share
    });
}

fn whole_page(signals: &mut Signals, page: &Outline, topic: &Topic) {
    let mut add = |name: &str, value: f32| signals.add(name, page.blocks.iter().map(|_| value));
    add(
        "has main",
        page.filled
            .iter()
            .any(|&id| page.hints[id].has(Hint::MainRole))
            .into(),
    );
    add(
        "has prose",
        page.filled
            .iter()
            .any(|&id| page.hints[id].has(Hint::Prose) && page.share(id) > 0.1)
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
            .filter(|block| block.coded > 0 || block.kind == Kind::Code)
            .count() as f32,
    );
    add("prose share", ratio(page.elements[0].prose, page.size()));
    add("claims thread", topic.is_thread().into());
}
