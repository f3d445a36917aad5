//! Finds the elements that are boilerplate by their role, their name or their shape.

use std::{collections::HashMap, ops::Range};

use super::kind::{Boilerplate, DOUBTFUL, REJECTED, UNLIKELY};
use crate::html::{
    content::{
        analysis::Analysis,
        genre::Genre,
        page::{
            blocks::{BlockKind, ContentBlock, NameEvidence},
            cues::{self, CLUTTER, Cue, CueSet, StockPhrase},
        },
    },
    dom::tree::is_flow,
};

/// The parts that a site puts around a manual's text. Other names, such as `signature`, may well
/// belong to parts of the manual itself.
#[rustfmt::skip]
const MANUAL_CHROME: CueSet = CueSet::of(&[
    Cue::NavRole, Cue::FooterRole, Cue::Navigation, Cue::Footer, Cue::Share, Cue::Promotion, Cue::Advert,
    Cue::Consent, Cue::Overlay, Cue::Breadcrumb, Cue::Action, Cue::FormRole,
]);
const SIDEBARS: CueSet = CueSet::of(&[Cue::AsideRole, Cue::Sidebar]);
#[rustfmt::skip]
const SUPPLEMENTS: CueSet = CueSet::of(&[
    Cue::Meta, Cue::Author, Cue::Caption, Cue::Filter, Cue::FormRole,
    Cue::Header, Cue::HeaderRole, Cue::Variant,
]);
/// A `<nav>` or a consent dialog is boilerplate up to this relative score, since little other
/// markup is so clear.
const CLEAR_MARKUP_MAX_SCORE: f32 = 1.8;
const MENU_LINKS: u32 = 6;
/// How many siblings are examined for running text.
const SIBLING_REACH: usize = 50;

pub struct ElementClassifier<'a> {
    analysis: &'a Analysis<'a>,
    /// The number of code blocks, tables and terms that each element holds.
    substance: Vec<f32>,
    /// The number of blocks in each element that name a person or say when something was posted.
    bylines: Vec<f32>,
    /// The total size of the elements that each template wrote. It is filled only if the page is a
    /// list.
    alike_sizes: HashMap<u64, u32>,
}

impl<'a> ElementClassifier<'a> {
    pub fn new(analysis: &'a Analysis<'a>) -> Self {
        let page = &analysis.page;
        let is_term = |block: &ContentBlock| {
            page.tree[block.block_element].tag() == "dt" && block.link_share() < 0.5
        };
        let is_substance = |block: &ContentBlock| block.kind != BlockKind::Text || is_term(block);
        let is_byline = |block: &ContentBlock| {
            block.person != NameEvidence::None || block.phrases.has_phrase(StockPhrase::Posted)
        };
        let mut alike_sizes = HashMap::new();
        if matches!(analysis.genre, Genre::List(_)) {
            for element in page.text_elements.iter().map(|&id| &page.elements[id]) {
                *alike_sizes.entry(element.path).or_default() += element.size;
            }
        }
        Self {
            analysis,
            alike_sizes,
            substance: page.totals(|index| is_substance(&page.blocks[index]).into()),
            bylines: page.totals(|index| is_byline(&page.blocks[index]).into()),
        }
    }

    pub fn element(&self, id: usize) -> Option<Boilerplate> {
        let Analysis {
            page,
            probabilities,
            genre,
            posts,
            ..
        } = self.analysis;
        if *genre == Genre::Reference && self.is_menu_column(id) {
            return Some(Boilerplate::Chrome);
        }
        if *genre == Genre::Text && self.is_teaser_wall(id) {
            return Some(Boilerplate::Related);
        }
        if page.elements[id].blocks == 0 || probabilities.share(id) > 0.5 || page.wraps_page(id) {
            return None;
        }
        let cues = self.cues(id);
        let relative_score = probabilities.relative_score_of(page, id);
        let is_contents =
            cues.has(Cue::Contents) && (*genre == Genre::Reference || self.is_in_list(id));
        if is_contents && !cues.intersects(SIDEBARS) {
            return None;
        }
        if cues.intersects(CueSet::of(&[Cue::NavRole, Cue::Consent]))
            && relative_score < CLEAR_MARKUP_MAX_SCORE
        {
            return Some(Boilerplate::Chrome);
        }
        // The classes of a large table or listing describe how it behaves, and not what it is.
        let is_data =
            page.elements[id].blocks == 1 && self.substance[id] > 0.0 && page.share(id) > 0.1;
        if relative_score >= UNLIKELY
            || page.holds_headline(id)
            || is_data && is_flow(&page.tree[id])
        {
            return None;
        }
        match genre {
            Genre::Reference
                if self.is_of_operation(id)
                    || page.tree[id].heading_level().is_some() && cues.has(Cue::Breadcrumb) =>
            {
                None
            }
            Genre::Reference => self.in_manual(id, cues, relative_score),
            Genre::Thread if self.holds_post(id) => None,
            Genre::Thread if posts.around[id] != 0 => self
                .by_name(cues)
                .filter(|&kind| kind == Boilerplate::Chrome),
            Genre::List(list) if self.is_in_list(id) && self.makes_up(id, list) => None,
            Genre::List(_) if self.is_in_list(id) => {
                let supplement = cues
                    .intersects(CueSet::of(&[Cue::Filter, Cue::Variant]))
                    .then_some(Boilerplate::Supplement);
                self.by_name(cues)
                    .filter(|&kind| kind != Boilerplate::Comments)
                    .or(supplement)
            }
            _ => self
                .by_name(cues)
                .or_else(|| self.by_shape(id, relative_score)),
        }
    }

    /// Returns an element's cues. In a manual an entry's id is ignored, since it is the name of
    /// what the entry describes, which may well be `share` or `next`.
    fn cues(&self, id: usize) -> CueSet {
        let Analysis { page, genre, .. } = self.analysis;
        let node = &page.tree[id];
        let cues = page.cues[id];
        let is_entry = || {
            self.is_one_of_many(id) || is_flow(node) && !matches!(node.tag(), "ul" | "table" | "p")
        };
        let may_be_misnamed = *genre == Genre::Reference
            && cues != CueSet::default()
            && node.attribute("id").is_some();
        if may_be_misnamed && is_entry() {
            cues.intersection(cues::without_id(node))
        } else {
            cues
        }
    }

    fn is_one_of_many(&self, id: usize) -> bool {
        let page = &self.analysis.page;
        page.elements[id].similar_siblings > 1 && !page.tree[id].class().is_empty()
    }

    fn is_in_list(&self, id: usize) -> bool {
        let Genre::List(list) = &self.analysis.genre else {
            return false;
        };
        let own = self.analysis.page.blocks_in(id);
        own.start < list.end && own.end > list.start
    }

    /// Whether an element and those like it are most of a list. A site may call each of its cards a
    /// promotion.
    fn makes_up(&self, id: usize, list: &Range<usize>) -> bool {
        let page = &self.analysis.page;
        let size = page.offset(&page.blocks[list.end - 1]) - page.offset(&page.blocks[list.start]);
        2 * self.alike_sizes[&page.elements[id].path] > size
    }

    fn is_of_operation(&self, id: usize) -> bool {
        let Analysis {
            page, operations, ..
        } = self.analysis;
        let own = page.blocks_in(id);
        // An operation's path and its summary may each be a block of their own.
        let first = operations.partition_point(|&index| index + 2 < own.start);
        operations.get(first).is_some_and(|&index| index < own.end)
    }

    fn holds_post(&self, id: usize) -> bool {
        let bodies = &self.analysis.posts.bodies;
        let tree = self.analysis.page.tree;
        bodies
            .get(bodies.partition_point(|&body| body < id))
            .is_some_and(|&body| body < tree[id].end)
    }

    /// Whether the element is a menu in a box of its own, on a page that has other running text.
    fn is_menu_column(&self, id: usize) -> bool {
        let Analysis {
            page,
            probabilities,
            ..
        } = self.analysis;
        let node = &page.tree[id];
        let element = &page.elements[id];
        let cues = page.cues[id];
        let has_text_beside = page.elements[0].prose > element.prose && !element.holds_main;
        if element.links < MENU_LINKS || is_flow(node) || !has_text_beside {
            return false;
        }
        // The site's name at the top of the menu may have been taken for the headline.
        let is_named = cues.intersects(CueSet::of(&[Cue::NavRole, Cue::Navigation, Cue::Sidebar]))
            && element.linked * 4 > element.size * 3
            && probabilities.relative_score_of(page, id) < DOUBTFUL
            && probabilities.share(id) < 0.5;
        let is_section =
            self.is_one_of_many(id) || cues.has(Cue::Related) || page.holds_headline(id);
        let is_among_text = || {
            let mut siblings = page.tree.child_elements(node.parent).take(SIBLING_REACH);
            siblings.any(|sibling| matches!(page.tree[sibling].tag(), "p" | "h1" | "h2"))
        };
        (is_named || page.is_site_menu(id) && !is_section) && !is_among_text()
    }

    /// Whether the element holds nothing but linked headings and cut-off texts, beside an article
    /// that has a text of its own.
    fn is_teaser_wall(&self, id: usize) -> bool {
        let Analysis { page, topic, .. } = self.analysis;
        let element = &page.elements[id];
        element.blocks >= 12
            && element.teasers * 10 >= element.blocks * 9
            && element.linked * 2 < element.size
            && page.elements[0].prose - element.prose >= 1000
            && !page.holds_headline(id)
            && topic.is_article()
    }

    fn by_name(&self, cues: CueSet) -> Option<Boilerplate> {
        let is_thread = self.analysis.genre == Genre::Thread;
        // Outside a thread, a signature is that of a function.
        let chrome = CLUTTER.without(SIDEBARS).without(CueSet::of(if is_thread {
            &[]
        } else {
            &[Cue::Signature]
        }));
        if cues.has(Cue::Comment) && !is_thread {
            Some(Boilerplate::Comments)
        } else if cues.has(Cue::Related) {
            Some(Boilerplate::Related)
        } else if cues.intersects(chrome) {
            Some(Boilerplate::Chrome)
        } else {
            cues.intersects(SIDEBARS).then_some(Boilerplate::Sidebar)
        }
    }

    fn in_manual(&self, id: usize, cues: CueSet, relative_score: f32) -> Option<Boilerplate> {
        let Analysis { page, topic, .. } = self.analysis;
        let element = &page.elements[id];
        let has_substance = self.substance[id] > 0.0;
        // A generator may call a member's description its comment.
        let is_discussion = self.bylines[id] > 0.0 && element.blocks > 2 && element.item == 0;
        let is_beside_main = || {
            let mut around = page.tree.ancestors(id);
            page.elements[0].holds_main && !around.any(|outer| page.cues[outer].has(Cue::MainRole))
        };
        if cues.has(Cue::Comment) && is_discussion && relative_score < 0.5 {
            Some(Boilerplate::Comments)
        } else if cues.intersects(MANUAL_CHROME)
            && relative_score < if has_substance { REJECTED } else { DOUBTFUL }
        {
            Some(Boilerplate::Chrome)
        } else if cues.intersects(SIDEBARS)
            && element.linked * 2 > element.size
            && relative_score < DOUBTFUL
        {
            Some(Boilerplate::Sidebar)
        } else {
            // A manual's own "See also" is content.
            let is_related = cues.has(Cue::Related)
                && !has_substance
                && (!topic.is_manual() || is_beside_main());
            (is_related && relative_score < REJECTED).then_some(Boilerplate::Related)
        }
    }

    /// Recognizes boilerplate by its shape, where no class or role clearly names it.
    fn by_shape(&self, id: usize, relative_score: f32) -> Option<Boilerplate> {
        let page = &self.analysis.page;
        let node = &page.tree[id];
        let element = &page.elements[id];
        let cues = page.cues[id];
        if self.substance[id] > 0.0 || cues.has(Cue::Callout) {
            return None;
        }
        let is_box =
            !is_flow(node) || matches!(node.tag(), "section" | "ul") && !node.class().is_empty();
        let has_teasers = element.teasers >= 2 && relative_score < DOUBTFUL;
        let is_links = element.linked * 5 > element.size * 3 && relative_score < REJECTED;
        if cues.intersects(SUPPLEMENTS) && !cues.has(Cue::FigureRole) && relative_score < DOUBTFUL {
            Some(Boilerplate::Supplement)
        } else if is_box && (has_teasers || is_links) {
            Some(Boilerplate::Related)
        } else {
            // Short texts between posts are counts, ranks and buttons.
            (self.analysis.genre == Genre::Thread && element.prose == 0)
                .then_some(Boilerplate::Chrome)
        }
    }
}
