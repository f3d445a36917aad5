//! Collects what a file holds outside its body, and the caveats about what was not read.

use reader_protocol::Caveat;

use super::{model::Block, text::note_labels::NoteLabels};

/// The cells of all sheets may give this much text, and this much more for each byte of the file.
/// A shared string or a repeated row lets a small file stand for any amount.
const BASE_SHEET_BYTES: usize = 32 << 20;
const SHEET_BYTES_PER_BYTE: usize = 100;
const MAX_SHEET_BYTES: usize = 192 << 20;

#[derive(Default)]
pub struct Appendix {
    pub title: Option<String>,
    /// Headers and footers, and the text that a master puts on each slide.
    pub running_text: Vec<Block>,
    /// Text boxes and notes to which nothing in the body refers.
    pub unanchored: Vec<Block>,
    pub unanchored_comments: Vec<Block>,
    pub note_labels: NoteLabels,
    /// The name and the body of each embedded document.
    pub embedded: Vec<(String, Vec<Block>)>,
    /// The number of documents around the one that is being read.
    pub nesting: usize,
    /// The bytes of text that sheets may still give.
    pub sheet_allowance: usize,
    /// The number of picture files, which counts those that have no place in the text too.
    pub picture_files: usize,
    pub caveats: Vec<Caveat>,
}

impl Appendix {
    pub fn for_file_of(bytes: usize) -> Self {
        let allowance = BASE_SHEET_BYTES.saturating_add(bytes.saturating_mul(SHEET_BYTES_PER_BYTE));
        Self {
            sheet_allowance: allowance.min(MAX_SHEET_BYTES),
            ..Self::default()
        }
    }

    /// Adds a caveat. One of a kind that is there already adds its count or its names to that one.
    pub fn note(&mut self, caveat: Caveat) {
        use Caveat::{
            ConditionalFormats, DamagedParts, FormulaObjects, SheetsTooLarge, UnnamedCurrency,
            UnreadFiles, UnreadParts,
        };
        let kind = std::mem::discriminant(&caveat);
        let mut known = self.caveats.iter_mut();
        let earlier = known.find(|own| std::mem::discriminant(*own) == kind);
        match (earlier, caveat) {
            (None, caveat) => self.caveats.push(caveat),
            (
                Some(DamagedParts(count) | FormulaObjects(count)),
                DamagedParts(more) | FormulaObjects(more),
            ) => *count += more,
            (
                Some(
                    UnreadParts(names)
                    | UnreadFiles(names)
                    | SheetsTooLarge(names)
                    | ConditionalFormats(names)
                    | UnnamedCurrency(names),
                ),
                UnreadParts(more)
                | UnreadFiles(more)
                | SheetsTooLarge(more)
                | ConditionalFormats(more)
                | UnnamedCurrency(more),
            ) => names.extend(more),
            _ => {}
        }
    }

    pub fn note_damage(&mut self) {
        self.note(Caveat::DamagedParts(1));
    }

    pub fn note_unread_part(&mut self, name: &str) {
        self.note(Caveat::UnreadParts(vec![name.to_owned()]));
    }

    pub fn note_unread_file(&mut self, name: &str) {
        self.note(Caveat::UnreadFiles(vec![name.to_owned()]));
    }

    /// Sets the title, unless it is that of an embedded document.
    pub fn set_title(&mut self, title: &str) {
        if self.nesting == 0 {
            self.title = Some(title.to_owned());
        }
    }
}
