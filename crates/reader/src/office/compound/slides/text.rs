//! Reads the text of one shape.

use std::collections::HashMap;

use super::{
    Presentation,
    text_properties::{self, CharacterFormat, Runs},
};
use crate::{
    bytes::Bytes,
    office::{
        appendix::Appendix,
        compound::office_art::Record,
        model::{Block, ListMarker, Mark, Role, Script, Style},
        slide::AutoNumbers,
        text::{fields::ANY_PAGE, story::Story},
    },
};

const TEXT_START: u16 = 0x0f9f;
const WIDE_TEXT: u16 = 0x0fa0;
const FORMATS: u16 = 0x0fa1;
const MASTER_STYLE: u16 = 0x0fa3;
const NARROW_TEXT: u16 = 0x0fa8;
const OUTLINE_NUMBERING: u16 = 0x0fae;
const ACTION_RANGE: u16 = 0x0fdf;
const ACTION: u16 = 0x0ff2;
/// Each of these marks a star in the text, and has what stands for it. The header, the footer and a
/// fixed date are given apart from the slides.
const FIELDS: [(u16, &str); 6] = [
    (0x0fd8, ANY_PAGE),
    (0x0ff7, "[today's date]"),
    (0x1015, "[today's date]"),
    (0x0ff8, ""),
    (0x0ff9, ""),
    (0x0ffa, ""),
];

const BODY: u16 = 1;

pub struct TextBox<'a> {
    /// The records from the one that starts the text on.
    records: Vec<Record<'a>>,
    pub numbering: &'a [u8],
}

/// Returns the automatic numbering of the placeholders, by their slide's id and their index.
pub fn outline_numbering(document: Record<'_>) -> HashMap<(u32, u16), &[u8]> {
    let records: Vec<_> = document
        .find_all(OUTLINE_NUMBERING)
        .into_iter()
        .flat_map(Record::children)
        .collect();
    let pairs = records.as_chunks().0.iter();
    pairs
        .map(|[head, own]| ((head.body.u32_at(0), head.instance), own.body))
        .collect()
}

fn format_at<T: Copy + Default>(runs: &Runs<T>, at: usize) -> T {
    runs.get(runs.partition_point(|(end, _)| *end <= at))
        .map(|own| own.1)
        .unwrap_or_default()
}

impl<'a> TextBox<'a> {
    pub fn all(records: &[Record<'a>]) -> Vec<Self> {
        let texts = records.chunk_by(|_, next| next.kind != TEXT_START);
        let texts = texts.filter(|own| own[0].kind == TEXT_START);
        texts
            .map(|own| Self {
                records: own.to_vec(),
                numbering: &[],
            })
            .collect()
    }

    fn kind(&self) -> u16 {
        self.records[0].body.u16_at(0)
    }

    pub fn is_title(&self) -> bool {
        matches!(self.kind(), 0 | 6)
    }

    fn get(&self, kind: u16) -> &'a [u8] {
        self.records
            .iter()
            .find(|own| own.kind == kind)
            .map_or(&[], |own| own.body)
    }

    /// Returns whether the master gives bullets to each level of this kind of text.
    fn inherited_bullets(&self, master: Record) -> impl Fn(usize) -> bool {
        // The halves and the quarters of a body are based on the body.
        let kinds = [
            self.kind(),
            if matches!(self.kind(), 7 | 8) {
                BODY
            } else {
                self.kind()
            },
        ];
        let levels = kinds.map(|kind| {
            let style = master
                .all(MASTER_STYLE)
                .find(|own| own.instance == kind)
                .unwrap_or_default();
            text_properties::master_bullets(style.body, kind >= 5)
        });
        move |level| {
            levels.iter().find_map(|own| {
                own.iter()
                    .take(level.saturating_add(1))
                    .rev()
                    .find_map(|own| *own)
            }) == Some(true)
        }
    }

    pub fn blocks(
        &self,
        presentation: &Presentation,
        master: Record,
        appendix: &mut Appendix,
    ) -> Vec<Block> {
        let wide = self.get(WIDE_TEXT).chunks(2).map(|unit| unit.u16_at(0));
        let units: Vec<u16> = wide
            .chain(self.get(NARROW_TEXT).iter().map(|byte| (*byte).into()))
            .collect();
        let (paragraphs, characters) = text_properties::runs(self.get(FORMATS), units.len());
        let numberings = text_properties::numberings(self.numbering);
        let has_inherited_bullet = self.inherited_bullets(master);
        let fields: HashMap<_, _> = (self.records.iter())
            .filter_map(|own| {
                let (_, text) = FIELDS.iter().find(|(kind, _)| *kind == own.kind)?;
                Some((own.body.size32_at(0), *text))
            })
            .collect();
        let links: Vec<_> = (self.records.windows(2))
            .filter(|pair| pair[0].kind == ACTION && pair[1].kind == ACTION_RANGE)
            .filter_map(|pair| {
                let url = presentation
                    .links
                    .get(&pair[0].children().next()?.body.u32_at(4))?;
                Some((pair[1].body.size32_at(0)..pair[1].body.size32_at(4), url))
            })
            .collect();

        let mut story = Story::default();
        let mut numbers = AutoNumbers::default();
        let (mut start, mut numbering) = (0, 0);
        for paragraph in units.split(|unit| *unit == 0x0d) {
            let mut at = start;
            for c in char::decode_utf16(paragraph.iter().copied()) {
                let c = c.unwrap_or(char::REPLACEMENT_CHARACTER);
                story.link = links
                    .iter()
                    .find(|(range, _)| range.contains(&at))
                    .map(|own| own.1.clone());
                let text = match fields.get(&at) {
                    Some(field) if c == '*' => (*field).to_owned(),
                    _ if c == '\u{b}' => "\n".into(),
                    _ => c.into(),
                };
                write(&mut story, &text, format_at(&characters, at), presentation);
                at += c.len_utf16();
            }
            let format = format_at(&paragraphs, start);
            let level = format.level;
            // Only the last four bits of the index are stored, and it never goes back.
            let low_bits = format_at(&characters, start).numbering;
            let ahead = numbering + (low_bits + 16 - numbering % 16) % 16;
            numbering = if ahead < numberings.len() {
                ahead
            } else {
                low_bits
            };
            let has_bullet = format
                .has_bullet
                .unwrap_or_else(|| has_inherited_bullet(level));
            let marker = match numberings.get(numbering) {
                _ if !story.has_content() => None,
                Some(Some((scheme, first))) if has_bullet => {
                    Some(numbers.advance(level, scheme, *first, appendix))
                }
                _ => {
                    numbers.interrupt(level);
                    has_bullet.then(|| ListMarker {
                        level,
                        label: String::new(),
                    })
                }
            };
            story.end_paragraph(Role::Body, marker);
            start += paragraph.len() + 1;
        }
        story.finish()
    }
}

fn write(story: &mut Story, text: &str, format: CharacterFormat, presentation: &Presentation) {
    let font = |index: Option<usize>| *presentation.fonts.get(index?)?;
    let mut style = Style::default();
    style.set(Mark::Bold, format.is_bold);
    style.set(Mark::Italic, format.is_italic);
    style.font = font(format.font);
    style.script = match format.position {
        1.. => Script::Super,
        0 => Script::Baseline,
        ..0 => Script::Sub,
    };
    match font(format.symbol_font) {
        Some(symbols) => story.text(&symbols.translate_private(text), style),
        None => story.text(text, style),
    }
}
