//! Gives each element of a page its [`Style`](super::dom::style::Style).
//!
//! 1. `sheet` reads the page's own `<style>` elements, and `media` decides which of their rules hold
//!    on a desktop screen. Linked stylesheets are not loaded.
//! 2. `cascade` matches the rules, through `selector`, and gives each element's winning values.
//!    Where a browser has computed an element's style, that replaces them.
//! 3. `compute` turns the values into a style, and `utility` adds what common class names mean.
//! 4. `generated` adds the text that no node holds: `::before`, `::after` and the labels of lists.

mod cascade;
mod compute;
mod counters;
mod generated;
mod media;
mod name_index;
mod numerals;
mod selector;
mod sheet;
mod utility;
mod values;

use self::{cascade::Cascade, generated::Generator, selector::Pseudo, values::Values};
use super::dom::{style::Style, tree::Tree};
use crate::{note::Note, rendered};

/// Styles the tree. `is_rendered` says that a browser source wrote the attributes of [`rendered`].
/// Returns a note if the stylesheets were too costly to apply in full.
pub fn apply(tree: &mut Tree, is_rendered: bool) -> Option<Note> {
    let mut cascade = Cascade::of(tree);
    let mut generator = Generator::new(tree);
    let mut styles = vec![compute::Computed::default(); tree.len()];
    for (id, node) in tree.nodes().enumerate().filter(|(_, node)| !node.is_text()) {
        let matched = cascade.advance_to(id);
        let computed = is_rendered
            .then(|| node.attribute(rendered::STYLE))
            .flatten();
        let own = computed.or_else(|| node.attribute("style"));
        let own = own.map(values::parse_block).unwrap_or_default();
        let parent = styles[node.parent];
        let values = match computed {
            Some(_) => Values::of(&own),
            None => matched.values(Pseudo::None, &own),
        };
        let mut style = compute::style(node, &values, parent, computed.is_some());
        if style.is_concealed() && matched.opens(node, &own) {
            style.flags |= Style::OPENS;
        }
        styles[id] = style;
        generator.enter(id, &values, style, &matched);
    }
    let is_cut = cascade.is_cut();
    let (generated, numbers) = generator.finish();
    compute::hide_invisible_subtrees(tree, &mut styles);
    tree.set_styles(styles.into_iter().map(|style| style.flags));
    for (item, number) in numbers {
        tree[item].number = Some(number);
    }
    tree.insert_generated(generated);
    is_cut.then_some(Note::StylesCut)
}
