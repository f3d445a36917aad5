//! Elements that are furniture by their role, their name or their shape.

use std::{collections::HashMap, ops::Range};

use super::{DOUBTED, Furniture, REJECTED, UNLIKELY, is_flow};
use crate::html::content::{
    blocks::{Block, Kind, Person},
    genre::Genre,
    hints::{self, CLUTTER, Hint, Phrase, Set},
    reading::Reading,
};

/// What a site puts around a manual's text. Other names, such as `signature`, may well be those of
/// its parts.
#[rustfmt::skip]
const MANUAL_CHROME: Set = Set::of(&[
    Hint::NavRole, Hint::FooterRole, Hint::Navigation, Hint::Footer, Hint::Share, Hint::Promotion, Hint::Advert,
    Hint::Consent, Hint::Overlay, Hint::Trail, Hint::Action, Hint::FormRole,
]);
const MARGINS: Set = Set::of(&[Hint::AsideRole, Hint::Sidebar]);
#[rustfmt::skip]
const TRIMMINGS: Set = Set::of(&[
    Hint::Meta, Hint::Author, Hint::Caption, Hint::Filter, Hint::FormRole,
    Hint::Header, Hint::HeaderRole, Hint::Variant,
]);
/// A `<nav>` or a consent dialog is believed up to this standing, since little else is so plain.
const PLAIN_EVIDENCE: f32 = 1.8;
const MENU_LINKS: u32 = 6;
/// How many siblings are examined for running text.
const SIBLING_REACH: usize = 50;

pub struct Judge<'a> {
    reading: &'a Reading<'a>,
    /// For each element, how many blocks of code, tables and terms it holds.
    substance: Vec<f32>,
    /// For each element, how many of its blocks name a person or say when something was posted.
    bylines: Vec<f32>,
    /// On a list's page, the size of all elements that each template wrote.
    alike_sizes: HashMap<u64, u32>,
}

impl<'a> Judge<'a> {
    pub fn new(reading: &'a Reading<'a>) -> Self {
        let page = &reading.page;
        let is_term =
            |block: &Block| page.tree[block.holder].tag() == "dt" && block.link_share() < 0.5;
        let is_substance = |block: &Block| block.kind != Kind::Text || is_term(block);
        let is_byline =
            |block: &Block| block.person != Person::Nobody || block.phrases.says(Phrase::Posted);
        let mut alike_sizes = HashMap::new();
        if matches!(reading.genre, Genre::List(_)) {
            for element in page.filled.iter().map(|&id| &page.elements[id]) {
                *alike_sizes.entry(element.path).or_default() += element.size;
            }
        }
        Self {
            reading,
            alike_sizes,
            substance: page.totals(|index| is_substance(&page.blocks[index]).into()),
            bylines: page.totals(|index| is_byline(&page.blocks[index]).into()),
        }
    }

    pub fn element(&self, id: usize) -> Option<Furniture> {
        let Reading {
            page,
            chances,
            genre,
            posts,
            ..
        } = self.reading;
        if *genre == Genre::Reference && self.is_menu_column(id) {
            return Some(Furniture::Chrome);
        }
        if *genre == Genre::Text && self.is_teaser_wall(id) {
            return Some(Furniture::Onward);
        }
        if page.elements[id].blocks == 0 || chances.share(id) > 0.5 || page.frames_page(id) {
            return None;
        }
        let hints = self.hints(id);
        let standing = chances.standing_of(page, id);
        let is_contents =
            hints.has(Hint::Contents) && (*genre == Genre::Reference || self.is_in_list(id));
        if is_contents && !hints.meets(MARGINS) {
            return None;
        }
        if hints.meets(Set::of(&[Hint::NavRole, Hint::Consent])) && standing < PLAIN_EVIDENCE {
            return Some(Furniture::Chrome);
        }
        // The classes of a large table or listing are about how it behaves.
        let is_data =
            page.elements[id].blocks == 1 && self.substance[id] > 0.0 && page.share(id) > 0.1;
        if standing >= UNLIKELY || page.holds_headline(id) || is_data && is_flow(&page.tree[id]) {
            return None;
        }
        match genre {
            Genre::Reference
                if self.is_of_operation(id)
                    || page.tree[id].heading_level().is_some() && hints.has(Hint::Trail) =>
            {
                None
            }
            Genre::Reference => self.in_manual(id, hints, standing),
            Genre::Thread if self.holds_post(id) => None,
            Genre::Thread if posts.around[id] != 0 => {
                self.named(hints).filter(|&kind| kind == Furniture::Chrome)
            }
            Genre::List(list) if self.is_in_list(id) && self.makes_up(id, list) => None,
            Genre::List(_) if self.is_in_list(id) => {
                let trimming = hints
                    .meets(Set::of(&[Hint::Filter, Hint::Variant]))
                    .then_some(Furniture::Trimming);
                self.named(hints)
                    .filter(|&kind| kind != Furniture::Comments)
                    .or(trimming)
            }
            _ => self.named(hints).or_else(|| self.shaped(id, standing)),
        }
    }

    /// In a manual, an entry's id is the name of what it describes, which may well be `share` or
    /// `next`.
    fn hints(&self, id: usize) -> Set {
        let Reading { page, genre, .. } = self.reading;
        let node = &page.tree[id];
        let hints = page.hints[id];
        let is_entry = || {
            self.is_one_of_many(id) || is_flow(node) && !matches!(node.tag(), "ul" | "table" | "p")
        };
        let may_be_misnamed =
            *genre == Genre::Reference && hints != Set::default() && node.attribute("id").is_some();
        if may_be_misnamed && is_entry() {
            hints.common(hints::without_id(node))
        } else {
            hints
        }
    }

    fn is_one_of_many(&self, id: usize) -> bool {
        let page = &self.reading.page;
        page.elements[id].twins > 1 && !page.tree[id].class().is_empty()
    }

    fn is_in_list(&self, id: usize) -> bool {
        let Genre::List(list) = &self.reading.genre else {
            return false;
        };
        let own = self.reading.page.blocks_in(id);
        own.start < list.end && own.end > list.start
    }

    /// Whether an element and those like it are most of a list. A site may call each of its cards a
    /// promotion.
    fn makes_up(&self, id: usize, list: &Range<usize>) -> bool {
        let page = &self.reading.page;
        let size = page.offset(&page.blocks[list.end - 1]) - page.offset(&page.blocks[list.start]);
        2 * self.alike_sizes[&page.elements[id].path] > size
    }

    fn is_of_operation(&self, id: usize) -> bool {
        let Reading {
            page, operations, ..
        } = self.reading;
        let own = page.blocks_in(id);
        // Its path and its summary may each be a block of their own.
        let first = operations.partition_point(|&index| index + 2 < own.start);
        operations.get(first).is_some_and(|&index| index < own.end)
    }

    fn holds_post(&self, id: usize) -> bool {
        let bodies = &self.reading.posts.bodies;
        let tree = self.reading.page.tree;
        bodies
            .get(bodies.partition_point(|&body| body < id))
            .is_some_and(|&body| body < tree[id].end)
    }

    /// A menu that stands in a box of its own, beside a page that has a text.
    fn is_menu_column(&self, id: usize) -> bool {
        let Reading { page, chances, .. } = self.reading;
        let node = &page.tree[id];
        let element = &page.elements[id];
        let hints = page.hints[id];
        let has_text_beside = page.elements[0].prose > element.prose && !element.holds_main;
        if element.links < MENU_LINKS || is_flow(node) || !has_text_beside {
            return false;
        }
        // The site's name at its top may have been taken for the headline.
        let is_named = hints.meets(Set::of(&[Hint::NavRole, Hint::Navigation, Hint::Sidebar]))
            && element.linked * 4 > element.size * 3
            && chances.standing_of(page, id) < DOUBTED
            && chances.share(id) < 0.5;
        let is_section =
            self.is_one_of_many(id) || hints.has(Hint::Related) || page.holds_headline(id);
        let is_among_text = || {
            let mut siblings = page.tree.child_elements(node.parent).take(SIBLING_REACH);
            siblings.any(|sibling| matches!(page.tree[sibling].tag(), "p" | "h1" | "h2"))
        };
        (is_named || page.is_site_menu(id) && !is_section) && !is_among_text()
    }

    /// Nothing but linked headings and cut-off texts, beside an article that has a text of its own.
    fn is_teaser_wall(&self, id: usize) -> bool {
        let Reading { page, topic, .. } = self.reading;
        let element = &page.elements[id];
        element.blocks >= 12
            && element.teasers * 10 >= element.blocks * 9
            && element.linked * 2 < element.size
            && page.elements[0].prose - element.prose >= 1000
            && !page.holds_headline(id)
            && topic.is_article()
    }

    fn named(&self, hints: Set) -> Option<Furniture> {
        let is_thread = self.reading.genre == Genre::Thread;
        // Outside a thread, a signature is that of a function.
        let chrome = CLUTTER.without(MARGINS).without(Set::of(if is_thread {
            &[]
        } else {
            &[Hint::Signature]
        }));
        if hints.has(Hint::Comment) && !is_thread {
            Some(Furniture::Comments)
        } else if hints.has(Hint::Related) {
            Some(Furniture::Onward)
        } else if hints.meets(chrome) {
            Some(Furniture::Chrome)
        } else {
            hints.meets(MARGINS).then_some(Furniture::Margin)
        }
    }

    fn in_manual(&self, id: usize, hints: Set, standing: f32) -> Option<Furniture> {
        let Reading { page, topic, .. } = self.reading;
        let element = &page.elements[id];
        let has_substance = self.substance[id] > 0.0;
        // A generator may call a member's description its comment.
        let is_discussion = self.bylines[id] > 0.0 && element.blocks > 2 && element.item == 0;
        let is_beside_main = || {
            let mut around = page.tree.ancestors(id);
            page.elements[0].holds_main
                && !around.any(|outer| page.hints[outer].has(Hint::MainRole))
        };
        if hints.has(Hint::Comment) && is_discussion && standing < 0.5 {
            Some(Furniture::Comments)
        } else if hints.meets(MANUAL_CHROME)
            && standing < if has_substance { REJECTED } else { DOUBTED }
        {
            Some(Furniture::Chrome)
        } else if hints.meets(MARGINS) && element.linked * 2 > element.size && standing < DOUBTED {
            Some(Furniture::Margin)
        } else {
            // A manual's own "See also" is content.
            let is_onward = hints.has(Hint::Related)
                && !has_substance
                && (!topic.is_manual() || is_beside_main());
            (is_onward && standing < REJECTED).then_some(Furniture::Onward)
        }
    }

    /// Furniture that no strong name gives away.
    fn shaped(&self, id: usize, standing: f32) -> Option<Furniture> {
        let page = &self.reading.page;
        let node = &page.tree[id];
        let element = &page.elements[id];
        let hints = page.hints[id];
        if self.substance[id] > 0.0 || hints.has(Hint::Callout) {
            return None;
        }
        let is_box =
            !is_flow(node) || matches!(node.tag(), "section" | "ul") && !node.class().is_empty();
        let has_teasers = element.teasers >= 2 && standing < DOUBTED;
        let is_links = element.linked * 5 > element.size * 3 && standing < REJECTED;
        if hints.meets(TRIMMINGS) && !hints.has(Hint::FigureRole) && standing < DOUBTED {
            Some(Furniture::Trimming)
        } else if is_box && (has_teasers || is_links) {
            Some(Furniture::Onward)
        } else {
            // Between posts stand counts, ranks and buttons.
            (self.reading.genre == Genre::Thread && element.prose == 0).then_some(Furniture::Chrome)
        }
    }
}
