//! Drives html5ever's tree builder within limits, into a linked arena that a `Tree` then flattens.

use std::{
    borrow::Cow,
    cell::{Cell, Ref, RefCell},
};

use encoding_rs::Encoding;
use html5ever::{
    Attribute, QualName, local_name, ns,
    tendril::StrTendril,
    tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeBuilder, TreeBuilderOpts, TreeSink},
};

use super::{
    budget::CpuBudget,
    tokens::{self, Pause},
};
use crate::{
    cancellation::Cancellation,
    error::{Error, Result},
};

pub const MAX_DEPTH: usize = 4096;
/// The parser may take this many steps for each byte. html5ever searches its open elements at most
/// tags, and real pages take under one step a byte.
const STEPS_PER_BYTE: usize = 16;
const FREE_STEPS: usize = 40_000_000;
/// A page may have this many nodes beyond what its size explains. The parser copies misnested
/// formatting tags into every later paragraph.
const FREE_NODES: usize = 100_000;
/// An attribute counts as one node, and one more for this many bytes of its value.
const ATTRIBUTE_BYTES_PER_NODE: usize = 16;
/// A node takes about 200 bytes. A table of 50,000 rows by 10 columns, with a link in each cell,
/// has half of these.
const MAX_NODES: usize = 3_000_000;
/// With these, most pages fit the arena that is reserved for them.
const USUAL_BYTES_PER_NODE: usize = 32;
const MAX_RESERVED_NODES: usize = 20_000;

pub fn nodes(html: &str, budget: &mut CpuBudget) -> Result<Vec<ArenaNode>> {
    Ok(run(html, budget, |_| false)?.nodes.into_inner())
}

/// Finds the charset that a `<meta>` declares, however late in the page.
pub fn declared_encoding(bytes: &[u8], cancel: &Cancellation) -> Option<&'static Encoding> {
    let mut declared = None;
    let _ = run(
        &String::from_utf8_lossy(bytes),
        &mut CpuBudget::new(cancel),
        |label| {
            // A page whose tag could be read as ASCII is not UTF-16, whatever it says.
            declared =
                Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding);
            declared.is_some()
        },
    );
    declared
}

/// Parses to the end, or until `stop_at_charset` accepts a label.
fn run(
    html: &str,
    budget: &mut CpuBudget,
    mut stop_at_charset: impl FnMut(&str) -> bool,
) -> Result<Arena> {
    // With scripting off, <noscript> is markup: some forums keep their posts there.
    let options = TreeBuilderOpts {
        scripting_enabled: false,
        ..TreeBuilderOpts::default()
    };
    let builder = TreeBuilder::new(Arena::new(html.len()), options);
    let mut budgeted = 0;
    for pause in tokens::feed(html.trim_start_matches('\u{feff}'), &builder) {
        match pause {
            Pause::Charset(label) if stop_at_charset(&label) => break,
            Pause::Charset(_) => {}
            Pause::BytesRead(read) => {
                budget.extend_for(read - std::mem::replace(&mut budgeted, read));
                budget.check()?;
                builder.sink.check_limits(read)?;
            }
        }
    }
    budget.extend_for(html.len() - budgeted);
    budget.check()?;
    builder.sink.check_limits(html.len())?;
    Ok(builder.sink)
}

pub fn too_deep() -> Error {
    Error::TooDeep { limit: MAX_DEPTH }
}

/// An index into the arena. 0 is the document, which is nobody's child or sibling, so it also means
/// "none".
type Id = u32;

pub struct ArenaNode {
    /// The name is empty for text and comments.
    pub name: QualName,
    pub attributes: Vec<Attribute>,
    pub text: StrTendril,
    pub first_child: Id,
    pub next: Id,
    last_child: Id,
    previous: Id,
    parent: Option<Id>,
    depth: u32,
}

impl ArenaNode {
    fn new(name: QualName, attributes: Vec<Attribute>, text: StrTendril) -> Self {
        Self {
            name,
            attributes,
            text,
            first_child: 0,
            next: 0,
            last_child: 0,
            previous: 0,
            parent: None,
            depth: 0,
        }
    }

    fn text(text: StrTendril) -> Self {
        Self::new(
            QualName::new(None, ns!(), local_name!("")),
            Vec::new(),
            text,
        )
    }
}

struct Arena {
    nodes: RefCell<Vec<ArenaNode>>,
    deepest: Cell<u32>,
    steps: Cell<usize>,
    attributes: Cell<usize>,
}

impl Arena {
    fn new(page_bytes: usize) -> Self {
        let mut nodes =
            Vec::with_capacity((page_bytes / USUAL_BYTES_PER_NODE).min(MAX_RESERVED_NODES));
        nodes.push(ArenaNode::text(StrTendril::new()));
        Self {
            nodes: RefCell::new(nodes),
            deepest: Cell::new(0),
            steps: Cell::new(0),
            attributes: Cell::new(0),
        }
    }

    fn check_limits(&self, bytes_read: usize) -> Result<()> {
        if self.deepest.get() as usize > MAX_DEPTH {
            return Err(too_deep());
        }
        let nodes = self.nodes.borrow().len();
        if nodes > MAX_NODES
            || nodes.max(self.attributes.get()) > FREE_NODES + bytes_read / 2
            || self.steps.get() > FREE_STEPS + bytes_read * STEPS_PER_BYTE
        {
            return Err(Error::TooDense);
        }
        Ok(())
    }

    fn holds_rows_or_cells(&self, id: Id) -> bool {
        matches!(
            self.nodes.borrow()[id as usize].name.local,
            local_name!("tr") | local_name!("tbody")
        )
    }

    fn add(&self, node: ArenaNode) -> Id {
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(node);
        Id::try_from(nodes.len() - 1).expect("the size limit keeps the count small")
    }

    /// Puts `child` into `parent` before `next`, or last if `next` is 0.
    fn insert(&self, parent: Id, next: Id, child: NodeOrText<Id>) {
        if let NodeOrText::AppendNode(node) = &child {
            self.remove_from_parent(node);
        }
        let previous = {
            let nodes = self.nodes.borrow();
            if next == 0 {
                nodes[parent as usize].last_child
            } else {
                nodes[next as usize].previous
            }
        };
        let child = match child {
            NodeOrText::AppendNode(node) => node,
            // The white space between cells is a third of a long table's nodes, and never shows.
            NodeOrText::AppendText(text)
                if self.holds_rows_or_cells(parent) && text.trim_ascii().is_empty() =>
            {
                return;
            }
            NodeOrText::AppendText(text)
                if !self.nodes.borrow()[previous as usize].text.is_empty() =>
            {
                return self.nodes.borrow_mut()[previous as usize]
                    .text
                    .push_tendril(&text);
            }
            NodeOrText::AppendText(text) => self.add(ArenaNode::text(text)),
        };
        let mut nodes = self.nodes.borrow_mut();
        let depth = nodes[parent as usize].depth + 1;
        let node = &mut nodes[child as usize];
        node.parent = Some(parent);
        node.previous = previous;
        node.next = next;
        node.depth = depth;
        if !node.name.local.is_empty() {
            self.deepest.set(self.deepest.get().max(depth));
        }
        link(&mut nodes, parent, previous, child);
        link(&mut nodes, parent, child, next);
    }
}

/// Makes two children of `parent` neighbours. 0 stands for either end.
fn link(nodes: &mut [ArenaNode], parent: Id, left: Id, right: Id) {
    if left == 0 {
        nodes[parent as usize].first_child = right;
    } else {
        nodes[left as usize].next = right;
    }
    if right == 0 {
        nodes[parent as usize].last_child = left;
    } else {
        nodes[right as usize].previous = left;
    }
}

impl TreeSink for Arena {
    type Handle = Id;
    type Output = Self;
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) -> Self {
        self
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn get_document(&self) -> Id {
        0
    }

    fn elem_name<'a>(&'a self, target: &'a Id) -> Ref<'a, QualName> {
        self.steps.set(self.steps.get() + 1);
        Ref::map(self.nodes.borrow(), |nodes| &nodes[*target as usize].name)
    }

    fn same_node(&self, x: &Id, y: &Id) -> bool {
        self.steps.set(self.steps.get() + 1);
        x == y
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> Id {
        let weight = |attribute: &Attribute| 1 + attribute.value.len() / ATTRIBUTE_BYTES_PER_NODE;
        self.attributes
            .set(self.attributes.get() + attributes.iter().map(weight).sum::<usize>());
        self.add(ArenaNode::new(name, attributes, StrTendril::new()))
    }

    fn create_comment(&self, _: StrTendril) -> Id {
        self.add(ArenaNode::text(StrTendril::new()))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> Id {
        self.create_comment(data)
    }

    fn get_template_contents(&self, target: &Id) -> Id {
        *target
    }

    /// A shadow root stays a template here, and the tree expands it.
    fn allow_declarative_shadow_roots(&self, _: &Id) -> bool {
        false
    }

    fn append(&self, parent: &Id, child: NodeOrText<Id>) {
        self.insert(*parent, 0, child);
    }

    fn append_before_sibling(&self, sibling: &Id, child: NodeOrText<Id>) {
        let parent = self.nodes.borrow()[*sibling as usize].parent;
        if let Some(parent) = parent {
            self.insert(parent, *sibling, child);
        }
    }

    fn append_based_on_parent_node(
        &self,
        element: &Id,
        fallback_parent: &Id,
        child: NodeOrText<Id>,
    ) {
        if self.nodes.borrow()[*element as usize].parent.is_some() {
            self.append_before_sibling(element, child);
        } else {
            self.append(fallback_parent, child);
        }
    }

    fn add_attrs_if_missing(&self, target: &Id, attributes: Vec<Attribute>) {
        let known = &mut self.nodes.borrow_mut()[*target as usize].attributes;
        self.steps
            .set(self.steps.get() + known.len() * attributes.len());
        for attribute in attributes {
            if known.iter().all(|other| other.name != attribute.name) {
                known.push(attribute);
            }
        }
    }

    fn remove_from_parent(&self, target: &Id) {
        let mut nodes = self.nodes.borrow_mut();
        let node = &mut nodes[*target as usize];
        if let (Some(parent), previous, next) = (node.parent.take(), node.previous, node.next) {
            link(&mut nodes, parent, previous, next);
        }
    }

    fn reparent_children(&self, node: &Id, new_parent: &Id) {
        let first_child =
            || Some(self.nodes.borrow()[*node as usize].first_child).filter(|child| *child != 0);
        while let Some(child) = first_child() {
            self.steps.set(self.steps.get() + 1);
            self.append(new_parent, NodeOrText::AppendNode(child));
        }
    }
}

#[cfg(test)]
mod tests {
    use html5ever::{ParseOpts, tendril::TendrilSink};

    use super::*;

    #[rustfmt::skip]
    const PIECES: [&str; 62] = [
        "<p>", "</p>", "<b>", "</B>", "<a href=x HREF='y'>", "</a>", "<table>", "<li>", "<td>", "</table>", "<pre>",
        "<script>", "</script>", "</script ", "<style>", "</style>", "<title>", "</title>", "<textarea>", "</textarea>",
        "<svg>", "</svg>", "<![CDATA[", "]]>", "<!--", "-->", "--!>", "<!DOCTYPE html>", "<?xml ", "?>", "<br/>",
        "<!doctype html PUBLIC \"-//W3C//DTD HTML 3.2//EN\">", "<div ", "data-long-name=", "中=", "\"", "'", "=", "/",
        "<", ">", "</", "&", "&amp;", "&amp", "&notit;", "&#x4e2d;", "&#0;", "&#13;", "&#", "\r", "\n", "\r\n", "\0", " ",
        "word", "中文", "é", "😀", "<plaintext>", "<xmp>", "<select><option>",
    ];

    /// Lists the nodes under `id` with their names, attributes and texts.
    fn outline(nodes: &[ArenaNode], id: Id) -> String {
        let node = &nodes[id as usize];
        let attributes: Vec<_> = node
            .attributes
            .iter()
            .map(|own| (&*own.name.local, &*own.value))
            .collect();
        let present = |id: Id| (id != 0).then_some(id);
        let children = std::iter::successors(present(node.first_child), |&child| {
            present(nodes[child as usize].next)
        });
        let children: String = children.map(|child| outline(nodes, child)).collect();
        format!(
            "({} {attributes:?} {:?} {children})",
            node.name.local, &*node.text
        )
    }

    #[test]
    fn any_markup_gives_the_nodes_that_html5evers_own_tokenizer_gives() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let pieces = (0..random.usize(1..25)).map(|_| PIECES[random.usize(..PIECES.len())]);
            let html = pieces.collect::<String>() + "\"'>";
            let mut options = ParseOpts::default();
            options.tree_builder.scripting_enabled = false;
            let expected = html5ever::parse_document(Arena::new(0), options).one(&*html);
            let own = nodes(&html, &mut CpuBudget::new(&Cancellation::default())).unwrap();
            assert_eq!(
                outline(&own, 0),
                outline(&expected.nodes.borrow(), 0),
                "{html:?}"
            );
        }
    }
}
