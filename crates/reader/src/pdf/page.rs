//! Holds the words and rules of one page, and divides them into blocks.

use std::collections::HashSet;

use super::{
    annotations::Comment,
    block::{Paragraph, ParagraphRole, PdfBlock},
    columns::{self, LayoutContent, LayoutItem},
    formulas,
    geometry::{Angle, Rect},
    graphics::{self, PageGraphics, fonts::Fonts},
    lines::{self, TextLine},
    rules::Rules,
    tables,
    tags::PageTags,
    text::{BodyStyle, paragraphs},
    words::{self, Word},
};

/// Images that cover more than this share of a page get a note, wherever they are.
const NOTABLE_PICTURE: f32 = 0.08;
/// An image with this share of the page has room for a few words. A smaller one is an icon.
const LEGIBLE_PICTURE: f32 = 0.002;
/// A small image within this share of the page's top or bottom is taken for a logo.
const LOGO_MARGIN: f32 = 0.12;
/// Only this many layers, those with the most letters, are searched for ruled tables.
const TABLE_LAYERS: usize = 2;

pub struct PdfPage {
    /// The layer with the most text comes first, and is called the main layer.
    pub layers: Vec<TextLayer>,
    /// The bounds of the page, in the coordinates of the main layer.
    pub bounds: Rect,
    pub category: PageCategory,
    pub has_unknown_glyphs: bool,
    pub comments: Vec<Comment>,
}

/// The words that run in one direction, in coordinates that are rotated so that the words are
/// horizontal.
pub struct TextLayer {
    pub angle: Angle,
    pub is_watermark: bool,
    pub words: Vec<Word>,
    pub rules: Rules,
}

/// What kind of content a page has. Every category but `Text` has content that is not extracted.
#[derive(Clone, Copy, PartialEq)]
pub enum PageCategory {
    Text,
    TextWithPictures,
    Scan,
    Drawing,
}

impl PdfPage {
    pub fn new(
        mut graphics: PageGraphics,
        bounds: Rect,
        fonts: &Fonts,
        links: &[(Rect, String)],
        comments: Vec<Comment>,
    ) -> Self {
        let mut layers = Vec::new();
        for ((angle, is_watermark), mut words) in
            words::of_glyphs(std::mem::take(&mut graphics.glyphs), fonts)
        {
            for (place, address) in links {
                let place = place.unrotated(angle);
                for word in words
                    .iter_mut()
                    .filter(|word| place.contains_centre_of(word.rect))
                {
                    word.link = Some(address.clone());
                }
            }
            if angle == Angle::default() && !is_watermark {
                words::add_underscores(&mut words, &graphics.shapes.lines);
                formulas::combine(&mut words, &mut graphics.shapes.lines);
            }
            words.shrink_to_fit();
            layers.push(TextLayer {
                angle,
                is_watermark,
                words,
                rules: Rules::default(),
            });
        }
        let letters = |layer: &TextLayer| {
            layer
                .words
                .iter()
                .map(|word| word.text.len())
                .sum::<usize>()
        };
        layers.sort_by_cached_key(|layer| (layer.is_watermark, std::cmp::Reverse(letters(layer))));
        // A layer with only a few words is a label or a stamp, and holds no table.
        for layer in layers
            .iter_mut()
            .take(TABLE_LAYERS)
            .filter(|layer| layer.words.len() >= 4 && !layer.is_watermark)
        {
            layer.rules = Rules::of(graphics.shapes.unrotated(layer.angle));
        }
        let is_unknown = |word: &Word| word.text.contains(graphics::unicode::UNKNOWN);
        let mut page = Self {
            category: category(
                &graphics,
                bounds,
                layers
                    .iter()
                    .filter(|layer| !layer.is_watermark || graphics.pictures.is_empty())
                    .map(letters)
                    .sum(),
            ),
            bounds: bounds.unrotated(layers.first().map(|main| main.angle).unwrap_or_default()),
            has_unknown_glyphs: graphics.has_unreadable_font
                || layers.iter().flat_map(|layer| &layer.words).any(is_unknown),
            layers,
            comments,
        };
        page.claim_rotated_cells();
        page
    }

    /// Moves rotated words that lie inside a table into the main layer. The heading of a narrow
    /// column often runs upwards.
    fn claim_rotated_cells(&mut self) {
        let [main, others @ ..] = &mut self.layers[..] else {
            return;
        };
        if others.is_empty() {
            return;
        }
        let found = tables::ruled::find(&main.words.iter().collect::<Vec<_>>(), &main.rules);
        let tables = found
            .iter()
            .filter(|found| matches!(found.block, PdfBlock::Table(_)));
        let frames: Vec<_> = tables.map(|table| table.rect).collect();
        for other in others
            .iter_mut()
            .filter(|other| other.angle.is_axis_aligned() && !other.is_watermark)
        {
            let place = |word: &Word| word.rect.unrotated(main.angle.relative_to(other.angle));
            let is_inside = |word: &mut Word| {
                frames
                    .iter()
                    .any(|frame| frame.contains_centre_of(place(word)))
            };
            for word in other.words.extract_if(.., is_inside) {
                let rect = place(&word);
                main.words.push(Word {
                    rect,
                    baseline: rect.bottom,
                    is_rotated: true,
                    ..word
                });
            }
        }
    }

    pub fn blocks<'a>(&'a self, body: &BodyStyle, tags: &PageTags) -> Vec<PdfBlock<'a>> {
        let mut blocks: Vec<_> = self
            .layers
            .iter()
            .flat_map(|layer| layer.blocks(body, tags))
            .collect();
        tags.reorder(&mut blocks);
        blocks
    }
}

fn category(graphics: &PageGraphics, bounds: Rect, letters: usize) -> PageCategory {
    let covered = graphics
        .pictures
        .iter()
        .map(|picture| picture.area())
        .sum::<f32>()
        / bounds.area();
    let margin = LOGO_MARGIN * (bounds.bottom - bounds.top);
    let is_figure = |picture: &Rect| {
        picture.area() > LEGIBLE_PICTURE * bounds.area()
            && (bounds.top + margin..bounds.bottom - margin).contains(&picture.middle_y())
    };
    // A scanned page may still have a few letters of real text, such as a stamp or a page number.
    if letters == 0 && covered > NOTABLE_PICTURE || letters < 8 && covered > 0.8 {
        PageCategory::Scan
    } else if letters == 0 && !(graphics.shapes.drawings.is_empty() && graphics.pictures.is_empty())
    {
        PageCategory::Drawing
    } else if covered > NOTABLE_PICTURE || graphics.pictures.iter().any(is_figure) {
        PageCategory::TextWithPictures
    } else {
        PageCategory::Text
    }
}

impl TextLayer {
    /// Divides the layer into blocks, so that each word is in exactly one block.
    fn blocks<'a>(&'a self, body: &BodyStyle, tags: &PageTags) -> Vec<PdfBlock<'a>> {
        if self.is_watermark {
            let paragraph = |line| Paragraph {
                lines: vec![line],
                role: ParagraphRole::Text,
                margin: 0.0,
            };
            return lines::of_words(&self.words)
                .into_iter()
                .map(paragraph)
                .map(PdfBlock::Paragraph)
                .collect();
        }
        let mut free: Vec<_> = self.words.iter().collect();
        let mut items = Vec::new();
        let mut claim = |free: &mut Vec<&'a Word>, tables: Vec<tables::DetectedTable<'a>>| {
            let taken: HashSet<_> = tables
                .iter()
                .flat_map(|table| table.block.words())
                .map(|word| word.order)
                .collect();
            free.retain(|word| !taken.contains(&word.order));
            items.extend(tables.into_iter().map(LayoutItem::table));
        };
        let ruled = tables::ruled::find(&free, &self.rules);
        claim(&mut free, ruled);
        let tagged = tables::tagged::find(&free, tags);
        claim(&mut free, tagged);
        for line in lines::of_words(free) {
            items.extend(line.phrases().map(LayoutItem::phrase));
        }
        columns::split(items, &self.rules)
            .into_iter()
            .flat_map(|region| self.column(region, body, tags))
            .collect()
    }

    fn column<'a>(
        &self,
        items: Vec<LayoutItem<'a>>,
        body: &BodyStyle,
        tags: &PageTags,
    ) -> Vec<PdfBlock<'a>> {
        let margin = Rect::around(items.iter().map(|item| item.rect)).right;
        let mut words = Vec::new();
        let mut tables = Vec::new();
        for item in items {
            match item.content {
                LayoutContent::Phrase(phrase) => words.extend(phrase),
                LayoutContent::Table(table) => tables.push(table),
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

    /// Divides consecutive lines into displayed formulas and the text between them.
    fn flow<'a>(
        &self,
        lines: &[TextLine<'a>],
        margin: f32,
        body: &BodyStyle,
        tags: &PageTags,
    ) -> Vec<PdfBlock<'a>> {
        let mut blocks = Vec::new();
        let mut done = 0;
        for formula in formulas::stacked_lines(lines) {
            blocks.extend(self.text(&lines[done..formula.start], margin, body, tags));
            done = formula.end;
            blocks.push(PdfBlock::Figure(lines[formula].to_vec()));
        }
        blocks.extend(self.text(&lines[done..], margin, body, tags));
        blocks
    }

    /// Divides consecutive lines into paragraphs and unruled tables.
    fn text<'a>(
        &self,
        lines: &[TextLine<'a>],
        margin: f32,
        body: &BodyStyle,
        tags: &PageTags,
    ) -> Vec<PdfBlock<'a>> {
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
