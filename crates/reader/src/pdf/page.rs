//! One page: its words and lines as they were drawn, and their layout as blocks.

use std::collections::HashSet;

use super::{
    block::Block,
    columns::{self, Content, Item},
    geometry::{Angle, Rect},
    ink::{self, Ink, fonts::Fonts},
    lines::{self, Line},
    rules::Rules,
    tables,
    tags::PageTags,
    text::{Body, paragraphs},
    words::{self, Word},
};

/// A picture that covers less of a page is a logo or an ornament.
const NOTABLE_PICTURE: f32 = 0.08;
/// Only the directions of writing with the most letters are examined for ruled tables.
const TABLE_LAYERS: usize = 2;

pub struct Page {
    /// That with most of the text comes first.
    pub layers: Vec<Layer>,
    /// As the first layer sees it.
    pub bounds: Rect,
    pub look: Look,
    pub has_unknown_glyphs: bool,
}

/// The words that run in one direction, with the page turned so that they are level.
pub struct Layer {
    pub angle: Angle,
    pub words: Vec<Word>,
    pub rules: Rules,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Text,
    TextWithPictures,
    Scan,
    Drawing,
}

impl Page {
    pub fn new(mut ink: Ink, bounds: Rect, fonts: &Fonts, links: &[(Rect, String)]) -> Self {
        let mut layers = Vec::new();
        for (angle, mut words) in words::of_glyphs(std::mem::take(&mut ink.glyphs), fonts) {
            for (place, address) in links {
                let place = place.levelled(angle);
                for word in words
                    .iter_mut()
                    .filter(|word| place.holds_middle_of(word.rect))
                {
                    word.link = Some(address.clone());
                }
            }
            if angle == Angle::default() {
                words::add_underscores(&mut words, &ink.shapes.lines);
            }
            words.shrink_to_fit();
            layers.push(Layer {
                angle,
                words,
                rules: Rules::default(),
            });
        }
        let letters = |layer: &Layer| {
            layer
                .words
                .iter()
                .map(|word| word.text.len())
                .sum::<usize>()
        };
        layers.sort_by_cached_key(|layer| std::cmp::Reverse(letters(layer)));
        // A few labels or a stamp hold no table.
        for layer in layers
            .iter_mut()
            .take(TABLE_LAYERS)
            .filter(|layer| layer.words.len() >= 4)
        {
            layer.rules = Rules::of(ink.shapes.levelled(layer.angle));
        }
        let is_unknown = |word: &Word| word.text.contains(ink::unicode::UNKNOWN);
        let mut page = Self {
            look: look(&ink, bounds, layers.iter().map(letters).sum()),
            bounds: bounds.levelled(layers.first().map(|main| main.angle).unwrap_or_default()),
            has_unknown_glyphs: ink.has_unreadable_font
                || layers.iter().flat_map(|layer| &layer.words).any(is_unknown),
            layers,
        };
        page.adopt_turned_cells();
        page
    }

    /// A narrow column's heading often runs upwards. It belongs to the table that it stands in.
    fn adopt_turned_cells(&mut self) {
        let [main, others @ ..] = &mut self.layers[..] else {
            return;
        };
        if others.is_empty() {
            return;
        }
        let found = tables::ruled::find(&main.words.iter().collect::<Vec<_>>(), &main.rules);
        let tables = found
            .iter()
            .filter(|found| matches!(found.block, Block::Table(_)));
        let frames: Vec<_> = tables.map(|table| table.rect).collect();
        for other in others.iter_mut().filter(|other| other.angle.is_square()) {
            let place = |word: &Word| word.rect.levelled(main.angle.beside(other.angle));
            let is_inside = |word: &mut Word| {
                frames
                    .iter()
                    .any(|frame| frame.holds_middle_of(place(word)))
            };
            for word in other.words.extract_if(.., is_inside) {
                let rect = place(&word);
                main.words.push(Word {
                    rect,
                    baseline: rect.bottom,
                    is_turned: true,
                    ..word
                });
            }
        }
    }

    pub fn blocks<'a>(&'a self, body: &Body, tags: &PageTags) -> Vec<Block<'a>> {
        let mut blocks: Vec<_> = self
            .layers
            .iter()
            .flat_map(|layer| layer.blocks(body, tags))
            .collect();
        tags.reorder(&mut blocks);
        blocks
    }
}

fn look(ink: &Ink, bounds: Rect, letters: usize) -> Look {
    let covered = ink
        .pictures
        .iter()
        .map(|picture| picture.area())
        .sum::<f32>()
        / bounds.area();
    // A scan may have a stamp or a number typed on it.
    if letters == 0 && covered > NOTABLE_PICTURE || letters < 8 && covered > 0.8 {
        Look::Scan
    } else if letters == 0 && !(ink.shapes.drawings.is_empty() && ink.pictures.is_empty()) {
        Look::Drawing
    } else if covered > NOTABLE_PICTURE {
        Look::TextWithPictures
    } else {
        Look::Text
    }
}

impl Layer {
    /// Each word ends up in exactly one block.
    fn blocks<'a>(&'a self, body: &Body, tags: &PageTags) -> Vec<Block<'a>> {
        let mut free: Vec<_> = self.words.iter().collect();
        let mut items = Vec::new();
        let mut claim = |free: &mut Vec<&'a Word>, tables: Vec<tables::Found<'a>>| {
            let taken: HashSet<_> = tables
                .iter()
                .flat_map(|table| table.block.words())
                .map(|word| word.order)
                .collect();
            free.retain(|word| !taken.contains(&word.order));
            items.extend(tables.into_iter().map(Item::table));
        };
        let ruled = tables::ruled::find(&free, &self.rules);
        claim(&mut free, ruled);
        let tagged = tables::tagged::find(&free, tags);
        claim(&mut free, tagged);
        for line in lines::of_words(free) {
            items.extend(line.phrases().map(Item::phrase));
        }
        columns::split(items, &self.rules)
            .into_iter()
            .flat_map(|region| self.column(region, body, tags))
            .collect()
    }

    fn column<'a>(&self, items: Vec<Item<'a>>, body: &Body, tags: &PageTags) -> Vec<Block<'a>> {
        let margin = Rect::around(items.iter().map(|item| item.rect)).right;
        let mut words = Vec::new();
        let mut tables = Vec::new();
        for item in items {
            match item.content {
                Content::Phrase(phrase) => words.extend(phrase),
                Content::Table(table) => tables.push(table),
            }
        }
        let lines = lines::of_words(words);
        let mut rest = &lines[..];
        let mut blocks = Vec::new();
        for table in tables {
            let (above, below) =
                rest.split_at(rest.partition_point(|line| line.baseline < table.rect.middle_y()));
            blocks.extend(self.flow(above, margin, body, tags));
            blocks.push(table.block);
            rest = below;
        }
        blocks.extend(self.flow(rest, margin, body, tags));
        blocks
    }

    /// Paragraphs, and the tables that only white space shows.
    fn flow<'a>(
        &self,
        lines: &[Line<'a>],
        margin: f32,
        body: &Body,
        tags: &PageTags,
    ) -> Vec<Block<'a>> {
        let mut blocks = Vec::new();
        let mut done = 0;
        for (range, table) in tables::unruled::find(lines, &self.rules, body) {
            blocks.extend(paragraphs::of_lines(
                &lines[done..range.start],
                margin,
                body,
                tags,
            ));
            blocks.push(table);
            done = range.end;
        }
        blocks.extend(paragraphs::of_lines(&lines[done..], margin, body, tags));
        blocks
    }
}
