//! Lists a document's links, with each address once.

use std::{collections::HashMap, fmt::Write};

use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd};
use url::Url;

use super::{resolver::LinkResolver, style::Linking};
use crate::{
    document::{Document, ListedLink},
    markdown::{escape::bracket_text, syntax},
    note::Note,
    text,
};

const MAX_TEXT_CHARS: usize = 200;

#[derive(Default)]
pub struct LinkList {
    /// Each link's address and text.
    links: Vec<(String, String)>,
    places: HashMap<String, usize>,
}

impl LinkList {
    /// Adds a link. Of two links to one address the first counts, unless it has no text.
    pub fn add(&mut self, address: String, label: &str) {
        let next = self.links.len();
        let place = *self.places.entry(address.clone()).or_insert(next);
        if place == next {
            self.links.push((address, String::new()));
        }
        let known = &mut self.links[place].1;
        if !known.contains(char::is_alphanumeric) && !label.trim().is_empty() {
            *known = text::shorten(&text::one_line(label), MAX_TEXT_CHARS);
        }
    }

    pub fn of_markdown(markdown: &str, base: Option<&Url>, linking: Linking) -> Document {
        let links = LinkResolver::new(base, linking, markdown.len());
        let mut list = Self::default();
        for block in syntax::blocks(markdown) {
            let mut open: Option<(String, String)> = None;
            for event in Parser::new(&markdown[block.bytes]) {
                match event {
                    Event::Start(Tag::Link {
                        dest_url,
                        link_type,
                        ..
                    }) => {
                        let scheme = if link_type == LinkType::Email {
                            "mailto:"
                        } else {
                            ""
                        };
                        open = Some((format!("{scheme}{dest_url}"), String::new()));
                    }
                    Event::Text(label) | Event::Code(label) => {
                        if let Some((_, all)) = &mut open {
                            all.push_str(&label);
                        }
                    }
                    Event::End(TagEnd::Link) => {
                        if let Some((reference, label)) = open.take()
                            && let Some(address) = links.address(&reference)
                        {
                            list.add(address, &label);
                        }
                    }
                    _ => {}
                }
            }
        }
        list.into_document(&links)
    }

    pub fn into_document(self, links: &LinkResolver) -> Document {
        let mut document = links.document();
        for (address, label) in self.links {
            let text = bracket_text(&label);
            let _ = writeln!(document.markdown, "- [{text}]({address})");
            document.links.push(ListedLink { address, text });
        }
        if document.links.is_empty() {
            document.notes.push(Note::NoLinks);
        }
        document
    }
}
