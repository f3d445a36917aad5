//! Finds the text that a reader sees and that no node holds: the content of `::before` and
//! `::after`, and the labels of a list's items.

use cssparser::{ParseError, Parser, Token};

use super::{
    cascade::Matched,
    compute::{self, Computed},
    counters::{Counters, LIST_ITEM, Place},
    numerals::Numerals,
    selector::Pseudo,
    values::{Property, Values},
};
use crate::{
    html::dom::{
        style::Style,
        tree::{GeneratedText, Node, Tree},
    },
    rendered,
};

/// A rule repeats its text for each element, so the text of a page is limited to this many bytes
/// for each node, and a first share.
const BYTES_PER_NODE: usize = 32;
const FREE_BYTES: usize = 1 << 20;
/// These signs mean something next to a word or a number. All others only decorate.
const SIGNS: &str = "$€£¥￥₹₩%‰°+-−–.,:：*✓✔✗✘★☆()（）[]";
const CURRENCIES: [char; 7] = ['$', '€', '£', '¥', '￥', '₹', '₩'];

#[derive(Clone, Copy, PartialEq)]
enum ListStyle<'a> {
    Bullet,
    Unmarked,
    Numbered(Numerals),
    /// The value is a string in the syntax of CSS.
    Literal(&'a str),
}

struct OpenList<'a> {
    end: usize,
    style: ListStyle<'a>,
    step: i32,
}

pub struct Generator<'a> {
    tree: &'a Tree,
    has_linked_sheets: bool,
    counters: Counters,
    lists: Vec<OpenList<'a>>,
    /// The open elements that have an `::after`, whose counters are read where they end.
    waiting: Vec<(usize, Values<'a>)>,
    texts: Vec<GeneratedText>,
    /// The items that are numbered in digits, which Markdown can do itself.
    numbers: Vec<(usize, u32)>,
    bytes_left: usize,
}

impl<'a> Generator<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let is_sheet = |node: &Node| node.tag() == "link" && node.attribute_is("rel", "stylesheet");
        Self {
            tree,
            has_linked_sheets: tree.nodes().any(is_sheet),
            counters: Counters::default(),
            lists: Vec::new(),
            waiting: Vec::new(),
            texts: Vec::new(),
            numbers: Vec::new(),
            bytes_left: FREE_BYTES + BYTES_PER_NODE * tree.len(),
        }
    }

    /// Takes in the next element in document order.
    pub fn enter(
        &mut self,
        id: usize,
        values: &Values<'a>,
        style: Computed,
        matched: &Matched<'a, '_>,
    ) {
        self.close_until(id);
        let node = &self.tree[id];
        let is_computed = style.flags.contains(Style::COMPUTED);
        let pseudo = |pseudo| {
            if is_computed {
                Values::default()
            } else {
                matched.values(pseudo, &[])
            }
        };
        if !values.is_empty() && !style.flags.contains(Style::HIDDEN) {
            self.counters.apply(values, self.place_of(id));
        }
        let before = pseudo(Pseudo::Before);
        match node.tag() {
            "ol" | "ul" | "menu" | "dir" => self.open_list(id, values),
            "li" if is_computed => self.label_as_rendered(id),
            "li" => {
                let has_own_label = before.get(Property::Content).is_some();
                self.label_item(id, values, style, &pseudo(Pseudo::Marker), has_own_label);
            }
            _ => {}
        }
        if is_computed {
            for (name, is_after) in [(rendered::BEFORE, false), (rendered::AFTER, true)] {
                if let Some(text) = node.attribute(name) {
                    self.add(id, is_after, text.into());
                }
            }
        } else {
            self.generate(id, false, &before);
            let after = pseudo(Pseudo::After);
            self.waiting
                .extend((!after.is_empty()).then_some((id, after)));
        }
    }

    pub fn finish(mut self) -> (Vec<GeneratedText>, Vec<(usize, u32)>) {
        self.close_until(self.tree.len());
        (self.texts, self.numbers)
    }

    fn close_until(&mut self, id: usize) {
        while let Some((host, after)) = self.waiting.pop_if(|(host, _)| self.tree[*host].end <= id)
        {
            self.generate(host, true, &after);
        }
        while self.lists.pop_if(|list| list.end <= id).is_some() {}
    }

    fn place_of(&self, id: usize) -> Place {
        self.place_in(self.tree[id].parent, id)
    }

    fn place_in(&self, parent: usize, node: usize) -> Place {
        Place {
            node,
            parent,
            parent_end: self.tree[parent].end,
        }
    }

    fn open_list(&mut self, id: usize, values: &Values<'a>) {
        let node = &self.tree[id];
        let is_ordered = node.tag() == "ol";
        let is_reversed = is_ordered && node.attribute("reversed").is_some();
        let items = || {
            self.tree
                .child_elements(id)
                .filter(|&child| self.tree[child].tag() == "li")
        };
        let start = number(node, "start")
            .filter(|_| is_ordered)
            .unwrap_or_else(|| {
                if is_reversed {
                    i32::try_from(items().count()).unwrap_or(1)
                } else {
                    1
                }
            });
        let step = if is_reversed { -1 } else { 1 };
        self.counters
            .reset(LIST_ITEM, start.saturating_sub(step), self.place_in(id, id));
        let by_tag = if is_ordered {
            ListStyle::Numbered(Numerals::Decimal)
        } else {
            ListStyle::Bullet
        };
        let style = list_style(node, values).unwrap_or(by_tag);
        let end = node.end;
        self.lists.push(OpenList { end, style, step });
    }

    fn label_item(
        &mut self,
        id: usize,
        values: &Values<'a>,
        style: Computed,
        marker: &Values,
        has_own_label: bool,
    ) {
        let node = &self.tree[id];
        let Some(list) = self.lists.last() else {
            return;
        };
        let list_style = list_style(node, values).unwrap_or(list.style);
        // A hidden item takes no number.
        let step = if style.flags.contains(Style::HIDDEN) {
            0
        } else {
            list.step
        };
        let place = self.place_of(id);
        let next = |last: i32| number(node, "value").unwrap_or(last.saturating_add(step));
        let value = self.counters.change(LIST_ITEM, place, next);
        // A page often resets all lists in its own rules, and numbers them again in a linked sheet.
        let may_be_numbered = self.has_linked_sheets
            && !has_own_label
            && self.tree[node.parent].tag() == "ol"
            && [node, &self.tree[node.parent]].iter().all(|own| {
                own.inline_style("list-style-type")
                    .or(own.inline_style("list-style"))
                    .is_none()
            });
        let label = match (marker.get(Property::Content), list_style) {
            (Some(content), _) | (_, ListStyle::Literal(content)) => {
                self.content(id, content, place)
            }
            (_, ListStyle::Numbered(numerals)) => numerals.write(value) + numerals.suffix(),
            (_, ListStyle::Unmarked) if may_be_numbered => format!("{value}. "),
            _ => return,
        };
        self.set_label(id, &label);
    }

    fn label_as_rendered(&mut self, id: usize) {
        if let Some(label) = self.tree[id].attribute(rendered::MARKER) {
            self.set_label(id, label);
        }
    }

    fn set_label(&mut self, id: usize, label: &str) {
        let digits = label.trim_end().strip_suffix('.');
        match digits.and_then(|digits| {
            digits
                .parse::<u32>()
                .ok()
                .filter(|own| own.to_string() == digits)
        }) {
            Some(number) => self.numbers.push((id, number)),
            None if label.ends_with('、') => self.add(id, false, label.into()),
            None if label.contains(char::is_alphanumeric) => {
                self.add(id, false, format!("{} ", label.trim()));
            }
            None => {}
        }
    }

    fn generate(&mut self, host: usize, is_after: bool, values: &Values) {
        let node = &self.tree[host];
        let Some(content) = values.get(Property::Content) else {
            return;
        };
        if compute::conceals(node, values)
            || compute::concealment(node, values).contains(Style::TEXT_HIDDEN)
        {
            return;
        }
        let place = self.place_in(host, if is_after { node.end - 1 } else { host });
        self.counters.apply(values, place);
        let text = self.content(host, content, place);
        // An icon font draws a picture for a letter or a word. The font may be set in a linked sheet.
        let may_be_icon = values.get(Property::FontFamily).is_some()
            || node.tag() == "i"
            || node.class().contains("icon");
        if may_be_icon && !content.contains("counter") && !text.trim().contains(' ') {
            return;
        }
        let is_apart =
            compute::layout(values, false).contains(Style::BOX) && !text.ends_with(CURRENCIES);
        let text = match (is_apart, is_after) {
            (false, _) => text,
            (true, false) => text + " ",
            (true, true) => format!(" {text}"),
        };
        self.add(host, is_after, text);
    }

    /// Evaluates a value of `content`.
    fn content(&mut self, host: usize, content: &str, place: Place) -> String {
        let mut text = String::new();
        let mut input = Parser::new(content);
        while let Some(token) = input
            .next()
            .ok()
            .cloned()
            .filter(|_| text.len() < self.bytes_left)
        {
            match token {
                Token::QuotedString(string) => text += &string,
                // An alternative text for screen readers follows.
                Token::Delim('/') => break,
                Token::Function(name) => {
                    let arguments =
                        input.parse_nested_block(|inner| Ok::<_, ParseError<()>>(words_of(inner)));
                    let arguments = arguments.unwrap_or_default();
                    text += &self
                        .call(host, &name, &arguments, place)
                        .unwrap_or_default();
                }
                _ => {}
            }
        }
        self.bytes_left = self.bytes_left.saturating_sub(text.len());
        text
    }

    fn call(
        &mut self,
        host: usize,
        function: &str,
        arguments: &[String],
        place: Place,
    ) -> Option<String> {
        let numerals = |at: usize| {
            let named = arguments.get(at).and_then(|name| Numerals::named(name));
            named.unwrap_or(Numerals::Decimal)
        };
        let name = arguments.first()?;
        match function {
            "attr" => self.tree[host].attribute(name).map(String::from),
            "counter" => Some(numerals(1).write(self.counters.values(name, place).last()?)),
            "counters" => {
                let all = self.counters.values(name, place);
                let all: Vec<_> = all.map(|value| numerals(2).write(value)).collect();
                Some(all.join(crate::text::head(arguments.get(1)?, 8)))
            }
            _ => None,
        }
    }

    /// Adds a text, unless it only decorates.
    fn add(&mut self, host: usize, is_after: bool, mut text: String) {
        let node = &self.tree[host];
        text.retain(|c| !matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..));
        let signs = text.trim();
        let is_sign = !signs.is_empty() && signs.chars().all(|c| SIGNS.contains(c));
        // A sign at the start of an item is its bullet, and the writer sets a quotation's marks.
        let is_bullet = !is_after && node.tag() == "li" && !signs.contains(['✓', '✔', '✗', '✘']);
        if (text.contains(char::is_alphanumeric) || is_sign && !is_bullet) && node.tag() != "q" {
            self.texts.push(GeneratedText {
                host,
                is_after,
                text,
            });
        }
    }
}

/// Reads the names and the strings among the arguments of a function.
fn words_of(input: &mut Parser) -> Vec<String> {
    let mut words = Vec::new();
    while let Ok(token) = input.next() {
        if let Token::Ident(word) | Token::QuotedString(word) = token {
            words.push(word.to_string());
        }
    }
    words
}

fn number(node: &Node, attribute: &str) -> Option<i32> {
    node.attribute(attribute)?.trim().parse().ok()
}

fn list_style<'a>(node: &Node, values: &Values<'a>) -> Option<ListStyle<'a>> {
    let by_rule = values.get(Property::ListStyle).and_then(|value| {
        if value.starts_with(['"', '\'']) {
            return Some(ListStyle::Literal(value));
        }
        let words = || value.split_ascii_whitespace();
        let has = |names: &[&str]| words().any(|word| names.contains(&word));
        (words().find_map(Numerals::named).map(ListStyle::Numbered))
            .or(has(&["disc", "circle", "square"]).then_some(ListStyle::Bullet))
            .or(has(&["none"]).then_some(ListStyle::Unmarked))
    });
    by_rule.or_else(|| Numerals::of_type(node.attribute("type")?).map(ListStyle::Numbered))
}
