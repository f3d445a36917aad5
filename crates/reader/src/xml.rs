//! Reads XML as a stream of elements, of which the caller keeps only those that it asks for.
//!
//! Elements and attributes go by their local names, since the transitional and the strict form of
//! Office's formats differ only in their namespaces. What precedes a fault is kept, and the stream
//! records that it is damaged.

use std::{
    io::{BufRead, BufReader, Read},
    str::FromStr,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};

/// Deeper elements give their content to the one around them, so that no walk overflows the stack.
const MAX_DEPTH: usize = 256;
/// No name or value in XML can hold this character.
const SEPARATOR: char = '\0';

static MISSING: Element = Element {
    tag: String::new(),
    name_length: 0,
    nodes: Vec::new(),
};

#[derive(Clone, Default)]
pub struct Element {
    /// The local name, and then the name and the value of each attribute, in one allocation.
    tag: String,
    name_length: usize,
    pub nodes: Vec<Node>,
}

#[derive(Clone)]
pub enum Node {
    Element(Element),
    Text(String),
}

fn local_name(name: &str) -> &str {
    let colon = name.bytes().position(|byte| byte == b':');
    colon.map_or(name, |colon| &name[colon + 1..])
}

impl Element {
    fn opened_by(start: &BytesStart) -> Self {
        let name = start.local_name().into_inner();
        let mut tag = String::with_capacity(start.len());
        tag.push_str(name);
        for attribute in start.attributes().with_checks(false).flatten() {
            let (key, value) = (attribute.key.into_inner(), &attribute.value);
            if !key.starts_with("xmlns") {
                tag.push(SEPARATOR);
                tag.push_str(key);
                tag.push(SEPARATOR);
                tag.push_str(unescape(value).as_deref().unwrap_or(value));
            }
        }
        Self {
            tag,
            name_length: name.len(),
            nodes: Vec::new(),
        }
    }

    pub fn new(name: &str, attributes: &[(&str, &str)], children: Vec<Self>) -> Self {
        let mut tag = name.to_owned();
        for field in attributes.iter().flat_map(|(key, value)| [key, value]) {
            tag.push(SEPARATOR);
            tag.push_str(field);
        }
        let nodes = children.into_iter().map(Node::Element).collect();
        Self {
            tag,
            name_length: name.len(),
            nodes,
        }
    }

    pub fn with_text(name: &str, text: String) -> Self {
        Self {
            nodes: vec![Node::Text(text)],
            ..Self::new(name, &[], Vec::new())
        }
    }

    /// Returns the element that [`Self::get`] gives for a child that does not exist.
    pub fn missing() -> &'static Self {
        &MISSING
    }

    pub fn exists(&self) -> bool {
        self.name_length > 0
    }

    pub fn name(&self) -> &str {
        &self.tag[..self.name_length]
    }

    /// Returns each attribute's name, with its prefix, and its value.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut fields = self.tag[self.name_length..].split([SEPARATOR]).skip(1);
        std::iter::from_fn(move || Some((fields.next()?, fields.next()?)))
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes()
            .find_map(|(key, value)| (local_name(key) == name).then_some(value))
    }

    pub fn number<T: FromStr>(&self, attribute: &str) -> Option<T> {
        self.attribute(attribute)?.trim().parse().ok()
    }

    pub fn flag(&self, attribute: &str) -> Option<bool> {
        let value = self.attribute(attribute)?;
        Some(!matches!(value, "0" | "false" | "off" | "f"))
    }

    pub fn children(&self) -> impl DoubleEndedIterator<Item = &Self> + Clone {
        self.nodes.iter().filter_map(|node| match node {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    /// Returns the children of this name.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> + Clone {
        self.children().filter(move |child| child.name() == name)
    }

    /// Returns the first child of this name, or else an empty element, so that calls can be chained.
    pub fn get(&self, name: &str) -> &Self {
        let child = self.children().find(|child| child.name() == name);
        child.unwrap_or(&MISSING)
    }

    /// Returns the elements inside this one, in the order of the document.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut ahead: Vec<_> = self.children().rev().collect();
        std::iter::from_fn(move || {
            let next = ahead.pop()?;
            ahead.extend(next.children().rev());
            Some(next)
        })
    }

    /// Returns the descendants of this name.
    pub fn find_all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.descendants().filter(move |inner| inner.name() == name)
    }

    /// Returns the first descendant of this name, or else an empty element.
    pub fn find(&self, name: &str) -> &Self {
        let found = self.descendants().find(|inner| inner.name() == name);
        found.unwrap_or(&MISSING)
    }

    /// Returns the text with which the element starts.
    pub fn text(&self) -> &str {
        match self.nodes.first() {
            Some(Node::Text(text)) => text,
            _ => "",
        }
    }

    /// Returns the text of the element and of all that is inside it.
    pub fn whole_text(&self) -> String {
        let texts = self.nodes.iter().map(|node| match node {
            Node::Element(element) => element.whole_text(),
            Node::Text(text) => text.clone(),
        });
        texts.collect()
    }

    fn push_text(&mut self, text: &str) {
        if let Some(Node::Text(before)) = self.nodes.last_mut() {
            before.push_str(text);
        } else {
            self.push(Node::Text(text.to_owned()));
        }
    }

    fn push(&mut self, node: Node) {
        // Most elements have one child, and a vector would start with room for four.
        if self.nodes.is_empty() {
            self.nodes.reserve_exact(1);
        }
        self.nodes.push(node);
    }
}

pub struct XmlStream<'a> {
    reader: Reader<Box<dyn BufRead + 'a>>,
    buffer: Vec<u8>,
    /// The number of elements that [`Self::next_start`] has opened, and that have not ended.
    depth: usize,
    pub is_damaged: bool,
}

impl<'a> XmlStream<'a> {
    /// These formats allow only UTF-8, and UTF-16 with a byte order mark.
    pub fn new(source: impl Read + 'a) -> Self {
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(source);
        let source: Box<dyn BufRead> = Box::new(BufReader::new(decoded));
        let mut reader = Reader::from_reader(source);
        let config = reader.config_mut();
        config.expand_empty_elements = true;
        config.allow_dangling_amp = true;
        config.allow_unmatched_ends = true;
        config.check_end_names = false;
        Self {
            reader,
            buffer: Vec::new(),
            depth: 0,
            is_damaged: false,
        }
    }

    /// Returns the next element that starts, without its content.
    pub fn next_start(&mut self) -> Option<Element> {
        while !self.is_damaged {
            self.buffer.clear();
            match self.reader.read_event_into(&mut self.buffer) {
                Ok(Event::Start(start)) => {
                    self.depth += 1;
                    return Some(Element::opened_by(&start));
                }
                Ok(Event::End(_)) => self.depth = self.depth.saturating_sub(1),
                Ok(Event::Eof) if self.depth == 0 => break,
                Ok(Event::Eof) | Err(_) => self.is_damaged = true,
                Ok(_) => {}
            }
        }
        None
    }

    /// Reads the content of the element that [`Self::next_start`] has just returned.
    pub fn finish(&mut self, mut current: Element) -> Element {
        self.depth = self.depth.saturating_sub(1);
        let mut outer: Vec<Element> = Vec::new();
        let mut too_deep = 0_usize;
        loop {
            self.buffer.clear();
            let ended = match self.reader.read_event_into(&mut self.buffer) {
                Ok(Event::Start(_)) if outer.len() >= MAX_DEPTH => {
                    too_deep += 1;
                    0
                }
                Ok(Event::End(_)) if too_deep > 0 => {
                    too_deep -= 1;
                    0
                }
                Ok(Event::Start(start)) => {
                    outer.push(std::mem::replace(&mut current, Element::opened_by(&start)));
                    0
                }
                // Excel leaves `<br>` open in its drawings, so an end tag may end several elements.
                Ok(Event::End(end)) => std::iter::once(&current)
                    .chain(outer.iter().rev())
                    .position(|open| open.name() == end.local_name().into_inner())
                    .map_or(0, |inner| inner + 1),
                Ok(Event::Eof) | Err(_) => {
                    self.is_damaged = true;
                    usize::MAX
                }
                Ok(other) => {
                    push_content(&mut current, &other);
                    0
                }
            };
            for _ in 0..ended {
                let Some(parent) = outer.pop() else {
                    return current;
                };
                let child = std::mem::replace(&mut current, parent);
                current.push(Node::Element(child));
            }
        }
    }

    pub fn root(&mut self) -> Element {
        let root = self.next_start().map(|root| self.finish(root));
        self.is_damaged |= root.is_none();
        root.unwrap_or_default()
    }
}

fn push_content(element: &mut Element, event: &Event) {
    match event {
        Event::Text(text) => element.push_text(&text.xml10_content()),
        Event::CData(text) => element.push_text(text),
        Event::GeneralRef(name) => {
            let reference = format!("&{};", &**name);
            element.push_text(&html_escape::decode_html_entities(&reference));
        }
        _ => {}
    }
}
