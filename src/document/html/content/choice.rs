//! Turns chances into a choice. The model learned from noisy labels, so rules guard what must never be lost.

mod drop;
mod keep;

use super::{
    blocks::Block,
    hints::CLUTTER,
    outline::{Outline, ratio},
    posts::Posts,
    topic::Topic,
};

pub struct Choice {
    /// For each node, whether it is shown.
    pub nodes: Vec<bool>,
    pub note: Option<String>,
}

/// `None` if nothing stands out, so the whole page should be shown.
pub fn make(page: &Outline, topic: &Topic, posts: &Posts, chances: &[f32]) -> Option<Choice> {
    let bar = bar(page, chances);
    let kept = chances.iter().map(|&chance| chance >= bar).collect();
    let mut chooser = Chooser { page, chances, kept, clutter: &page.marked(CLUTTER) };
    chooser.drop_chrome();
    chooser.keep_look_alikes();
    chooser.keep_posts(topic, posts);
    chooser.drop_teasers(topic);
    chooser.keep_plain_page();
    chooser.keep_listing(topic);
    chooser.keep_flow();
    chooser.keep_code_and_tables(topic);
    chooser.keep_contents(topic);
    chooser.keep_summary(topic);
    chooser.keep_cards();
    chooser.keep_prices();
    chooser.drop_furniture();
    chooser.keep_headings(topic);
    chooser.kept.contains(&true).then(|| Choice { nodes: chooser.nodes(), note: chooser.note() })
}

/// The chance from which keeping a block raises the expected F1. The more doubtful the page, the lower it is.
fn bar(page: &Outline, chances: &[f32]) -> f32 {
    let mut blocks: Vec<_> =
        chances.iter().zip(&page.blocks).map(|(&chance, block)| (chance, block.size as f32)).collect();
    blocks.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let content: f32 = blocks.iter().map(|(chance, size)| chance * size).sum();
    let (mut hits, mut kept, mut half_best) = (0.0, 0.0, 0.0_f32);
    for (chance, size) in blocks {
        (hits, kept) = (hits + chance * size, kept + size);
        half_best = half_best.max(hits / (kept + content));
    }
    half_best
}

struct Chooser<'a> {
    page: &'a Outline<'a>,
    chances: &'a [f32],
    kept: Vec<bool>,
    /// For each element, the nearest one around it that is marked as clutter, or 0.
    clutter: &'a [usize],
}

impl Chooser<'_> {
    fn kept_sizes(&self) -> Vec<f32> {
        self.page.totals(|index| f32::from(self.kept[index]) * self.page.blocks[index].size as f32)
    }

    /// The running text in the blocks that pass the test, which is told whether each is kept.
    fn prose_where(&self, test: impl Fn(&Block, bool) -> bool) -> u32 {
        let blocks = self.page.blocks.iter().zip(&self.kept);
        blocks.filter(|&(block, &is_kept)| test(block, is_kept)).map(|(block, _)| block.prose()).sum()
    }

    fn set_where(&mut self, keep: bool, test: impl Fn(&Block, f32) -> bool) {
        for ((kept, block), &chance) in self.kept.iter_mut().zip(&self.page.blocks).zip(self.chances) {
            if *kept != keep && test(block, chance) {
                *kept = keep;
            }
        }
    }

    fn note(&self) -> Option<String> {
        let (kept, lost) = (self.prose_where(|_, is_kept| is_kept), self.prose_where(|_, is_kept| !is_kept));
        (lost >= 500 && lost * 2 >= kept).then(|| {
            let percent = 100.0 * ratio(lost, lost + kept);
            format!("About {percent:.0}% of the page's running text was left out as comments or side content. Mode \"full\" gives all of it.")
        })
    }

    /// Text follows its block, a picture follows the text around it, and an element is shown if anything in it is.
    fn nodes(&self) -> Vec<bool> {
        let (page, sizes) = (self.page, self.kept_sizes());
        let mut nodes = vec![false; page.tree.len()];
        for (id, node) in page.tree.nodes().enumerate() {
            let element = &page.elements[id];
            nodes[id] = if element.blocks == 0 { nodes[node.parent] } else { sizes[id] >= 0.7 * element.size as f32 };
        }
        for (block, &kept) in page.blocks.iter().zip(&self.kept) {
            nodes[block.nodes.clone()].fill(kept);
        }
        for id in (1..nodes.len()).rev() {
            nodes[page.tree[id].parent] |= nodes[id];
        }
        nodes
    }
}
