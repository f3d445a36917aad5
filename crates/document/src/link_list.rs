//! A document's links as a list, each once.

use std::{collections::HashMap, fmt::Write};

use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd};
use url::Url;

use crate::{
    document::{Document, ListedLink},
    html::{bracket_text, links::Links},
    link_style::Linking,
    markdown::syntax,
    note::Note,
    text,
};

const MAX_TEXT_CHARS: usize = 200;

#[derive(Default)]
pub struct LinkList {
    /// Addresses, with their texts.
    links: Vec<(String, String)>,
    places: HashMap<String, usize>,
}

impl LinkList {
    /// Of two links to one address the first counts, unless it has no text.
    pub fn add(&mut self, address: String, said: &str) {
        let next = self.links.len();
        let place = *self.places.entry(address.clone()).or_insert(next);
        if place == next {
            self.links.push((address, String::new()));
        }
        let known = &mut self.links[place].1;
        if !known.contains(char::is_alphanumeric) && !said.trim().is_empty() {
            *known = text::shorten(&text::one_line(said), MAX_TEXT_CHARS);
        }
    }

    pub fn of_markdown(markdown: &str, base: Option<&Url>, linking: Linking) -> Document {
        let links = Links::new(base, linking, markdown.len());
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
                    Event::Text(said) | Event::Code(said) => {
                        if let Some((_, all)) = &mut open {
                            all.push_str(&said);
                        }
                    }
                    Event::End(TagEnd::Link) => {
                        if let Some((reference, said)) = open.take()
                            && let Some(address) = links.address(&reference)
                        {
                            list.add(address, &said);
                        }
                    }
                    _ => {}
                }
            }
        }
        list.into_document(&links)
    }

    pub fn into_document(self, links: &Links) -> Document {
        let mut document = links.document();
        for (address, said) in self.links {
            let text = bracket_text(&said);
            let _ = writeln!(document.markdown, "- [{text}]({address})");
            document.links.push(ListedLink { address, text });
        }
        if document.links.is_empty() {
            document.notes.push(Note::NoLinks);
        }
        document
    }
}
