//! Finds the links of a Markdown text that a crawler follows.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::{document::OutgoingLink, markdown::syntax, text};

/// A label is cut to this length.
pub const MAX_LABEL_CHARS: usize = 300;

/// Returns each link with its text. The label of a list item's first link also has the rest of its
/// line, which often sums the page up.
pub fn markdown_links(markdown: &str) -> Vec<OutgoingLink> {
    let mut links: Vec<OutgoingLink> = Vec::new();
    for block in syntax::blocks(markdown) {
        let (mut is_in_link, mut is_item_start, mut is_summary) = (false, false, false);
        for event in Parser::new(&markdown[block.bytes]) {
            match event {
                Event::Start(Tag::Item) => (is_item_start, is_summary) = (true, false),
                Event::Start(Tag::Link { dest_url, .. }) => {
                    (is_in_link, is_summary) = (true, std::mem::take(&mut is_item_start));
                    links.push(OutgoingLink {
                        reference: dest_url.into_string(),
                        label: String::new(),
                    });
                }
                Event::End(TagEnd::Link) => is_in_link = false,
                Event::End(TagEnd::Item) | Event::SoftBreak => is_summary = false,
                Event::Text(words) | Event::Code(words) if is_in_link || is_summary => {
                    if let Some(link) = links.last_mut() {
                        link.label.push_str(&words);
                    }
                }
                _ => {}
            }
        }
    }
    for link in &mut links {
        link.label = text::one_line(text::head(&link.label, MAX_LABEL_CHARS));
    }
    links
}
