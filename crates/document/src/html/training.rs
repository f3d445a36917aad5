//! Shows the trainer of the main-content model what the model sees of a page.
//!
//! Only the crate's examples use this module, when `npm run train` and a benchmark run them.

use url::Url;

pub use super::content::model::Model;
use super::{
    content::{
        self,
        page::{feeds, posts::Posts, segmented::SegmentedPage, topic::PageTopic},
    },
    dom::tree::Tree,
    inspect::head::PageHead,
    visibility, writer,
};
use crate::{
    cancellation::Cancellation,
    error::Result,
    links::{resolver::LinkResolver, style::Linking},
};

/// The inputs of the model for one page, and the Markdown that its predictions lead to.
pub struct Examination {
    /// The text of each block.
    pub texts: Vec<String>,
    /// The name of each signal, with its value for each block.
    pub signals: Vec<(String, Vec<f32>)>,
    /// The main content that the model selects.
    pub markdown: String,
}

/// Examines a page with the given model, in place of the one that ships with the crate.
pub fn examine(html: &str, url: Option<&Url>, model: &Model) -> Result<Examination> {
    let (tree, _) = super::parse(html, false, &Cancellation::default())?;
    let topic = PageTopic::read(&tree, PageHead::read(&tree, url).title.as_deref(), url);
    let mut visible = visibility::visible_tree(&tree);
    let page = SegmentedPage::new(&visible, &topic);
    let (_, signals) = model.predict(
        &page,
        &topic,
        &Posts::find(&page, &topic),
        &feeds::find(&page, &topic),
    );
    let selection = content::select(&visible, &topic, model);
    visible.retain(|id| selection.nodes[id]);
    let links = LinkResolver::new(url, Linking::default(), html.len());
    Ok(Examination {
        texts: page.blocks.into_iter().map(|block| block.text).collect(),
        signals: signals.columns,
        markdown: writer::write(&visible, &links)?.0,
    })
}

/// Parses a page, and returns the number of its nodes.
pub fn parse_only(html: &str) -> Result<usize> {
    Ok(Tree::parse(html, &Cancellation::default())?.len())
}
