//! The notes that say what a document's text lacks, and how to get it.

use super::reply::Gap;

const MAX_RANGES: usize = 30;

impl Gap {
    pub(super) fn describe(&self) -> String {
        let (what, pages) = match self {
            Self::ScannedPages(pages) => ("These pages have no text, as they are scanned", pages),
            Self::DrawnPages(pages) => (
                "These pages have no text, only drawings, which may show words",
                pages,
            ),
            Self::PagesWithPictures(pages) => {
                ("The pictures on these pages are not in the text", pages)
            }
            Self::DamagedPages(pages) => (
                "The file is damaged, and some or all of these pages is missing",
                pages,
            ),
            Self::PagesWithUnknownGlyphs(pages) => (
                "On these pages a font does not say what its glyphs mean, so some are \u{fffd} \
                 or missing",
                pages,
            ),
            Self::PagesWithDoubtfulTables(pages) => (
                "A table whose cells are in doubt is given in its layout, in a fenced block, on \
                 these pages",
                pages,
            ),
            Self::DamagedParts(count) => {
                return format!(
                    "The file is damaged. Parts of it that could not be read, and are missing: \
                     {count}."
                );
            }
            Self::HiddenCellsShown => {
                return "Rows, columns or sheets that the workbook hides are included.".into();
            }
            Self::HiddenCellsLeftOut => {
                return "Any rows, columns or sheets that this binary workbook hides are left out. \
                     An XLSX has them."
                    .into();
            }
            Self::FormulasWithoutValues => {
                return "Some cells are empty here, as the file holds their formulas but no values.".into();
            }
        };
        let list = ranges(pages);
        let first = pages.first().unwrap_or(&1);
        format!(
            "{what}: {list}. To see one, call web_read with mode \"image\" and the URL ending \
             in #page={first}."
        )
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
