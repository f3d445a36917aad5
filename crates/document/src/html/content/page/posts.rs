//! Finds the posts of a thread or a comment section: a repeated element with a name or a date
//! before each instance.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::{
    blocks::{ContentBlock, NameEvidence},
    cues::{self, Cue, CueSet, SITE_WIDE, StockPhrase},
    numbers::ratio,
    segmented::SegmentedPage,
    topic::PageTopic,
};

/// A byline or a bare link lowers an element's score by this many letters, so that the tightest
/// wrapper wins.
const BOILERPLATE_COST: f32 = 50.0;
/// How many ancestors of a post's body may belong to the post.
const POST_REACH: usize = 12;
/// A post may be signed by its editor and its author.
const MAX_NAMES_BELOW: usize = 2;

pub struct Posts {
    /// The element that holds each post's own words, in order.
    pub bodies: Vec<usize>,
    /// The body that each element is in, or 0 if it is in none.
    pub around: Vec<usize>,
}

/// Elements of one template, which may be the bodies of posts.
#[derive(Default)]
struct PostGroup {
    members: Vec<usize>,
    bylined: u32,
    text_score: f32,
    is_named: bool,
}

impl Posts {
    pub fn find(page: &SegmentedPage, topic: &PageTopic) -> Self {
        let tree = page.tree;
        let is_thread = topic.is_thread();
        let dated = page.nearest(|id| page.cues[id].has(Cue::Meta) && page.elements[id].size < 100);
        let is_byline = |block: &ContentBlock| {
            block.size < 100
                && (block.person != NameEvidence::None
                    || dated[block.owner] != 0
                    || block.phrases.has_phrase(StockPhrase::Posted))
        };
        let bylines: Vec<_> = page
            .blocks
            .iter()
            .filter(|block| is_byline(block))
            .map(|block| block.nodes.start)
            .collect();
        let text_scores = page.totals(|index| match &page.blocks[index] {
            block if is_byline(block) || block.link_share() > 0.7 => -BOILERPLATE_COST,
            block => (block.size - block.linked) as f32,
        });
        let outside = page.marked(SITE_WIDE.union(CueSet::of(&[
            Cue::AsideRole,
            Cue::Related,
            Cue::Signature,
            Cue::Action,
        ])));
        let mut groups: HashMap<_, PostGroup, RandomState> = HashMap::default();
        for &id in page
            .text_elements
            .iter()
            .filter(|&&id| page.elements[id].blocks > 0 && outside[id] == 0)
        {
            // A question and its answers have the same body in different wrappers.
            let is_named = is_thread && page.cues[id].has(Cue::Prose);
            let templates = (
                page.elements[id].template,
                if is_named {
                    0
                } else {
                    page.elements[tree[id].parent].template
                },
            );
            let name = is_named
                .then(|| cues::class_with(&tree[id], Cue::Prose))
                .flatten();
            let group = groups.entry(name.ok_or(templates)).or_default();
            let gap_start = group.members.last().map_or(0, |&last| tree[last].end);
            if id >= gap_start {
                let is_bylined = bylines
                    .get(bylines.partition_point(|&at| at < gap_start))
                    .is_some_and(|&at| at < id);
                group.members.push(id);
                group.bylined += u32::from(is_bylined || is_named && !bylines.is_empty());
                group.is_named = is_named;
                group.text_score += text_scores[id];
            }
        }
        let group_score = |group: &PostGroup| {
            group.text_score
                * (group.bylined as f32 / group.members.len() as f32).powi(3)
                * if group.is_named { 3.0 } else { 1.0 }
        };
        let candidates = groups.into_values().filter(|group| {
            (group.bylined >= 2 || group.is_named)
                && group.bylined as usize * 3 >= group.members.len() * 2
        });
        let best = candidates
            .filter(|group| group.text_score > 0.0)
            .max_by(|a, b| {
                group_score(a)
                    .total_cmp(&group_score(b))
                    .then(a.members.cmp(&b.members))
            });
        let bodies = best.map(|group| group.members).unwrap_or_default();
        Self {
            around: page.nearest(|id| bodies.binary_search(&id).is_ok()),
            bodies,
        }
    }

    /// The share of the page's running text that is in posts.
    pub fn share(&self, page: &SegmentedPage) -> f32 {
        ratio(
            self.bodies
                .iter()
                .map(|&body| page.elements[body].prose)
                .sum(),
            page.elements[0].prose,
        )
    }

    /// Returns the blocks that name the author of the post with this index.
    pub fn byline(&self, page: &SegmentedPage, place: usize) -> Vec<usize> {
        let tree = page.tree;
        let body = self.bodies[place];
        let previous_end = place
            .checked_sub(1)
            .map_or(0, |previous| tree[self.bodies[previous]].end);
        let next = self.bodies.get(place + 1).copied().unwrap_or(usize::MAX);
        let is_own = |&outer: &usize| {
            outer >= previous_end && tree[outer].end <= next && !page.wraps_page(outer)
        };
        let post = tree
            .ancestors(body)
            .take(POST_REACH)
            .take_while(is_own)
            .last()
            .unwrap_or(body);
        let block_at = |node: usize| {
            page.blocks
                .partition_point(|block| block.nodes.start < node)
        };
        let before = block_at(post)..block_at(body);
        let after = block_at(tree[body].end)..block_at(tree[post].end);
        // Some layouts put the name in a row of its own, outside the post.
        let above = block_at(previous_end).max(before.start.saturating_sub(6))..before.start;
        let is = |person| {
            move |&index: &usize| {
                page.blocks[index].person == person && page.blocks[index].size < 150
            }
        };
        for person in [NameEvidence::Linked, NameEvidence::Named] {
            if let Some(first) = before.clone().find(is(person)) {
                return vec![first];
            }
            // Below a post, its editor may come before its author.
            let below: Vec<_> = after
                .clone()
                .filter(|&index| page.blocks[index].size < 40)
                .filter(is(person))
                .take(MAX_NAMES_BELOW)
                .collect();
            if !below.is_empty() {
                return below;
            }
        }
        let unmarked = before.take(1).find(|&index| page.blocks[index].size < 60);
        above
            .rev()
            .find(|index| is(NameEvidence::Linked)(index) || is(NameEvidence::Named)(index))
            .or(unmarked)
            .into_iter()
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        cancellation::Cancellation,
        html::{dom::tree::Tree, visibility},
    };

    #[test]
    fn a_question_and_its_replies_are_posts_although_their_first_classes_differ() {
        let post = |class: &str, text: &str| {
            format!("<div><a href=/u/1>ann</a><div class='{class}'><p>{text}</div></div>")
        };
        let html = post("card markdown", &"A long question. ".repeat(20))
            + &post("markdown", "A reply.").repeat(2);
        let tree = Tree::parse(&html, &Cancellation::default()).unwrap();
        let topic = PageTopic::read(
            &tree,
            None,
            Some(&"https://site.example/topics/7".parse().unwrap()),
        );
        let page = SegmentedPage::new(&visibility::visible_tree(&tree), &topic);
        assert_eq!(Posts::find(&page, &topic).bodies.len(), 3);
    }
}
