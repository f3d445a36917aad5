//! Reads a PDF's bookmarks and its links to the web.

use std::collections::{HashMap, HashSet};

use hayro::{
    hayro_interpret::{RectExt, TransformExt},
    hayro_syntax::{
        object::{self, Array, Dict, Name, Object, ObjectIdentifier},
        page::Page,
    },
    kurbo::Point,
};

use super::{
    geometry::{Rect, to_f32},
    strings,
};

pub struct Bookmark {
    pub title: String,
    /// The depth in the outline, where 1 is the outermost level.
    pub level: usize,
    /// The distance of the bookmark's target from the top of its page.
    pub top: Option<f32>,
}

/// Returns, for each page, the bookmarks that point to it.
pub fn bookmarks(
    catalog: &Dict,
    pages: &[Page],
    page_ids: &HashMap<ObjectIdentifier, usize>,
) -> Vec<Vec<Bookmark>> {
    let mut found: Vec<Vec<_>> = pages.iter().map(|_| Vec::new()).collect();
    let Some(first) = catalog
        .get::<Dict>("Outlines")
        .and_then(|root| root.get::<Dict>("First"))
    else {
        return found;
    };
    let names = named_destinations(catalog);
    let mut seen = HashSet::new();
    let mut pending = vec![(first, 1)];
    while let Some((item, level)) = pending.pop() {
        if !seen.insert(item.data().as_ptr()) {
            continue;
        }
        pending.extend(item.get("Next").map(|next| (next, level)));
        pending.extend(item.get("First").map(|child| (child, level + 1)));
        let Some((title, place)) = item
            .get::<object::String>("Title")
            .zip(destination(&item, &names))
        else {
            continue;
        };
        let page = place
            .raw_iter()
            .next()
            .and_then(|page| page_ids.get(&page.as_obj_ref()?.into()));
        let Some(&page) = page else { continue };
        let top = height_of(&place).map(|y| {
            to_f32((pages[page].initial_transform(true).to_kurbo() * Point::new(0.0, y)).y)
        });
        found[page].push(Bookmark {
            title: strings::decode(title.as_bytes()),
            level,
            top,
        });
    }
    found
}

fn destination<'a>(item: &Dict<'a>, names: &HashMap<Vec<u8>, Object<'a>>) -> Option<Array<'a>> {
    let target = match item
        .get::<Object>("Dest")
        .or_else(|| item.get::<Dict>("A")?.get("D"))?
    {
        Object::String(name) => names.get(name.as_bytes())?.clone(),
        Object::Name(name) => names.get(&*name)?.clone(),
        direct => direct,
    };
    match target {
        Object::Dict(wrapper) => wrapper.get("D"),
        other => other.into_array(),
    }
}

fn height_of(destination: &Array) -> Option<f64> {
    let parts: Vec<_> = destination.iter::<Object>().collect();
    let at = match parts.get(1)?.clone().into_name()?.as_str() {
        "XYZ" => 3,
        "FitH" | "FitBH" => 2,
        _ => return None,
    };
    Some(parts.get(at)?.clone().into_number()?.as_f64())
}

fn named_destinations<'a>(catalog: &Dict<'a>) -> HashMap<Vec<u8>, Object<'a>> {
    let mut names = HashMap::new();
    let table = catalog.get::<Dict>("Dests").unwrap_or_default();
    names.extend(
        table
            .keys()
            .filter_map(|name: Name| Some((name.to_vec(), table.get(name)?))),
    );
    names.extend(name_tree(catalog, "Dests"));
    names
}

/// Returns the entries of one of the catalog's trees of names.
pub fn name_tree<'a>(catalog: &Dict<'a>, tree: &str) -> Vec<(Vec<u8>, Object<'a>)> {
    let mut names = Vec::new();
    let mut seen = HashSet::new();
    let mut pending: Vec<Dict> = catalog
        .get::<Dict>("Names")
        .and_then(|trees| trees.get(tree))
        .into_iter()
        .collect();
    while let Some(node) = pending.pop() {
        if !seen.insert(node.data().as_ptr()) {
            continue;
        }
        pending.extend(
            node.get::<Array>("Kids")
                .iter()
                .flat_map(Array::filter_iter::<Dict>),
        );
        let entries: Vec<_> = node
            .get::<Array>("Names")
            .iter()
            .flat_map(Array::iter::<Object>)
            .collect();
        for entry in entries.chunks_exact(2) {
            if let Object::String(name) = &entry[0] {
                names.push((name.as_bytes().to_vec(), entry[1].clone()));
            }
        }
    }
    names
}

/// Returns the area and the URL of each link on a page.
pub fn links(page: &Page) -> Vec<(Rect, String)> {
    let transform = page.initial_transform(true).to_kurbo();
    let link = |annotation: Dict| {
        let address = annotation.get::<Dict>("A")?.get::<object::String>("URI")?;
        let place =
            transform.transform_rect_bbox(annotation.get::<object::Rect>("Rect")?.to_kurbo());
        Some((
            place.into(),
            String::from_utf8_lossy(address.as_bytes()).into_owned(),
        ))
    };
    page.raw()
        .get::<Array>("Annots")
        .iter()
        .flat_map(Array::filter_iter::<Dict>)
        .filter_map(link)
        .collect()
}
