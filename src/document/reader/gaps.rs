//! The notes that say what a document's text lacks, and how to get it.

use super::reply::Gap;
use crate::note::{Note, note};

const MAX_RANGES: usize = 30;

impl Gap {
    pub(super) fn describe(&self) -> Note {
        match self {
            Self::ScannedPages(pages) => about_pages(
                Note::new(
                    "scannedPages",
                    "These pages have no text, as they are scanned",
                ),
                pages,
            ),
            Self::DrawnPages(pages) => about_pages(
                Note::new(
                    "drawnPages",
                    "These pages have no text, only drawings, which may show words",
                ),
                pages,
            ),
            Self::PagesWithPictures(pages) => about_pages(
                Note::new(
                    "picturePages",
                    "The pictures on these pages are not in the text",
                ),
                pages,
            ),
            Self::DamagedPages(pages) => about_pages(
                Note::new(
                    "damagedPages",
                    "The file is damaged, and some or all of these pages is missing",
                ),
                pages,
            ),
            Self::PagesWithUnknownGlyphs(pages) => about_pages(
                Note::new(
                    "unknownGlyphs",
                    "On these pages a font does not say what its glyphs mean, so some are \u{fffd} \
                     or missing",
                ),
                pages,
            ),
            Self::PagesWithDoubtfulTables(pages) => about_pages(
                Note::new(
                    "doubtfulTables",
                    "A table whose cells are in doubt is given in its layout, in a fenced block, on \
                     these pages",
                ),
                pages,
            ),
            Self::DamagedParts(count) => note!(
                "damagedParts",
                "The file is damaged. Parts of it that could not be read, and are missing: {count}.",
                count
            ),
            Self::HiddenCellsShown => note!(
                "hiddenCellsShown",
                "Rows, columns or sheets that the workbook hides are included."
            ),
            Self::HiddenCellsLeftOut => note!(
                "hiddenCellsLeftOut",
                "Any rows, columns or sheets that this binary workbook hides are left out. An \
                 XLSX has them."
            ),
            Self::FormulasWithoutValues => note!(
                "formulasWithoutValues",
                "Some cells are empty here, as the file holds their formulas but no values."
            ),
        }
    }
}

fn about_pages(lead: Note, pages: &[usize]) -> Note {
    let list = ranges(pages);
    let first = pages.first().unwrap_or(&1);
    let text = format!(
        "{lead}: {list}. To see one, call web_read with mode \"image\" and the URL ending in \
         #page={first}."
    );
    Note {
        text,
        ..lead.with("pages", list)
    }
}

/// As in "2, 5-7, 12".
fn ranges(pages: &[usize]) -> String {
    let runs = pages.chunk_by(|page, next| page + 1 == *next);
    let name = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let named: Vec<_> = runs.clone().take(MAX_RANGES).map(name).collect();
    match runs.skip(MAX_RANGES).map(<[usize]>::len).sum::<usize>() {
        0 => named.join(", "),
        more => format!("{} and {more} later ones", named.join(", ")),
    }
}
