//! A part of a package, with its relationships to other parts.

use std::collections::HashMap;

use crate::{
    package::{Package, file_name, resolve},
    xml::{Element, Node},
};

/// The extensions of the format whose elements are read. For another, the fallback is.
const KNOWN_EXTENSIONS: [&str; 7] = ["wps", "wpg", "wpc", "w14", "a14", "cx", "x14"];
/// These need a known extension too, but only their fallback can be read.
const UNKNOWN_CONTENT: [&str; 3] = ["contentPart", "slicer", "timeslicer"];

pub struct Part<'a> {
    pub package: &'a Package<'a>,
    pub path: String,
    relationships: Vec<Relationship>,
    indices: HashMap<String, usize>,
}

pub struct Relationship {
    /// The last word of the relationship's type, such as "chart".
    pub kind: String,
    /// The name of a part, or an address outside the package.
    pub target: String,
    pub is_external: bool,
}

impl<'a> Part<'a> {
    pub fn open(package: &'a Package<'a>, path: &str) -> Self {
        let list = resolve(path, &format!("_rels/{}.rels", file_name(path)));
        let mut part = Self {
            package,
            path: path.to_owned(),
            relationships: Vec::new(),
            indices: HashMap::new(),
        };
        for entry in package.optional_xml(&list).children() {
            let value = |name| entry.attribute(name).unwrap_or_default();
            let is_external = value("TargetMode") == "External";
            part.indices
                .insert(value("Id").to_owned(), part.relationships.len());
            part.relationships.push(Relationship {
                kind: file_name(value("Type")).to_owned(),
                target: if is_external {
                    value("Target").to_owned()
                } else {
                    resolve(path, value("Target"))
                },
                is_external,
            });
        }
        part
    }

    pub fn xml(&self) -> Element {
        let mut root = self.package.xml(&self.path);
        choose_alternatives(&mut root);
        root
    }

    pub fn relationship(&self, id: &str) -> Option<&Relationship> {
        self.indices
            .get(id)
            .map(|index| &self.relationships[*index])
    }

    /// Returns the relationship that an attribute such as `r:id` names. An `id` without a prefix is
    /// another attribute.
    pub fn referenced(&self, element: &Element, attribute: &str) -> Option<&Relationship> {
        let is_named = |key: &str| {
            key.split_once(':')
                .is_some_and(|(_, name)| name == attribute)
        };
        let (_, id) = element.attributes().find(|(key, _)| is_named(key))?;
        self.relationship(id)
    }

    pub fn follow(&self, element: &Element, attribute: &str) -> Option<Self> {
        let relationship = self
            .referenced(element, attribute)
            .filter(|own| !own.is_external)?;
        Some(Self::open(self.package, &relationship.target))
    }

    /// Returns the address of the link that an element has, unless that stays within the file.
    pub fn link(&self, element: &Element) -> Option<&str> {
        let relationship = self
            .referenced(element, "id")
            .filter(|own| own.is_external)?;
        Some(relationship.target.as_str()).filter(|url| !url.is_empty() && !url.starts_with('#'))
    }

    /// Returns the names of the parts that have a relationship of this kind.
    pub fn targets<'s>(&'s self, kind: &'s str) -> impl Iterator<Item = &'s str> {
        let all = self.relationships.iter();
        all.filter(move |own| own.kind == kind && !own.is_external)
            .map(|own| own.target.as_str())
    }

    pub fn related<'s>(&'s self, kind: &'s str) -> impl Iterator<Item = Self> + 's {
        self.targets(kind)
            .map(|path| Self::open(self.package, path))
    }

    /// Returns the root of a part without which the document is still whole, such as its styles.
    pub fn optional_xml(&self, kind: &str) -> Element {
        let path = self.targets(kind).next();
        let mut root = path
            .map(|path| self.package.optional_xml(path))
            .unwrap_or_default();
        choose_alternatives(&mut root);
        root
    }

    /// Records that the parts of these kinds repeat what this one holds.
    pub fn account_for(&self, kinds: &[&str]) {
        let paths = kinds.iter().flat_map(|kind| self.targets(kind));
        paths.for_each(|path| self.package.account_for(path));
    }
}

/// Replaces each `AlternateContent` with one of its forms, so that nothing is read twice.
fn choose_alternatives(element: &mut Element) {
    if element
        .children()
        .any(|child| child.name() == "AlternateContent")
    {
        for node in std::mem::take(&mut element.nodes) {
            match node {
                Node::Element(forms) if forms.name() == "AlternateContent" => {
                    element.nodes.extend(chosen_form(forms));
                }
                other => element.nodes.push(other),
            }
        }
    }
    for node in &mut element.nodes {
        if let Node::Element(child) = node {
            choose_alternatives(child);
        }
    }
}

fn chosen_form(alternatives: Element) -> Vec<Node> {
    let rank = |form: &Element| {
        let mut needs = form.attribute("Requires").unwrap_or("").split_whitespace();
        let is_known = needs.all(|need| KNOWN_EXTENSIONS.iter().any(|own| need.starts_with(own)))
            && !form
                .descendants()
                .any(|inner| UNKNOWN_CONTENT.contains(&inner.name()));
        match form.name() {
            "Choice" if is_known => 0,
            "Fallback" if form.children().next().is_some() => 1,
            _ => 2,
        }
    };
    let forms = alternatives
        .nodes
        .into_iter()
        .filter_map(|node| match node {
            Node::Element(form) => Some(form),
            Node::Text(_) => None,
        });
    forms
        .min_by_key(rank)
        .map(|form| form.nodes)
        .unwrap_or_default()
}
