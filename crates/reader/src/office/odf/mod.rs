//! Reads the OpenDocument formats: ODT, ODS, ODP and ODG.

mod drawing;
mod lists;
mod sheet;
mod slides;
mod styles;
mod text;

use std::collections::HashMap;

use reader_protocol::FileProblem;

use self::{lists::ListState, styles::Styles};
use super::{
    appendix::Appendix,
    model::{Block, NoteKind, Style},
    sheet::print_header,
    text::{numerals::Numerals, story::Story},
};
use crate::{
    package::Package,
    xml::{Element, XmlStream},
};

/// The reader of one document, which may be an object in a folder of the package.
struct Reader<'a> {
    package: &'a Package<'a>,
    /// The path of the document's `content.xml`.
    path: String,
    styles: Styles,
    lists: ListState,
    /// The content that each tracked change deletes, by the change's id.
    deletions: HashMap<String, Element>,
    /// What each control of a form shows, by its id.
    controls: HashMap<String, String>,
    appendix: &'a mut Appendix,
}

pub fn is_open_document(package: &Package) -> bool {
    package.has("content.xml") && (package.has("mimetype") || package.has("META-INF/manifest.xml"))
}

pub fn read(package: &Package, appendix: &mut Appendix) -> Result<Vec<Block>, FileProblem> {
    if package
        .optional_xml("META-INF/manifest.xml")
        .find("encryption-data")
        .exists()
    {
        return Err(FileProblem::Encrypted);
    }
    appendix.set_title(package.optional_xml("meta.xml").find("title").text());
    let body = read_document(package, "content.xml", appendix).ok_or(FileProblem::Inflates)?;
    if package.damaged_parts() > 0 && !body.iter().any(Block::is_shown) {
        return Err(FileProblem::broken("its part content.xml cannot be read"));
    }
    Ok(body)
}

fn read_document(package: &Package, path: &str, appendix: &mut Appendix) -> Option<Vec<Block>> {
    let shared = package.optional_xml(&crate::package::resolve(path, "styles.xml"));
    let mut reader = Reader {
        package,
        path: path.to_owned(),
        styles: Styles::default(),
        lists: ListState::default(),
        deletions: HashMap::new(),
        controls: HashMap::new(),
        appendix,
    };
    // The automatic styles of the two parts may have the same names, so the headers are read first.
    shared.children().for_each(|list| reader.styles.add(list));
    for notes in shared.find_all("notes-configuration") {
        let kind = match notes.attribute("note-class") {
            Some("endnote") => NoteKind::Endnote,
            _ => NoteKind::Footnote,
        };
        let numerals = notes.attribute("num-format").map(Numerals::of_sample);
        // LibreOffice saves the number before the first.
        let start = notes
            .number("start-value")
            .and_then(|own: u32| own.checked_add(1));
        reader
            .appendix
            .note_labels
            .set_format(kind, numerals, start);
    }
    let masters = reader.read_masters(shared.get("master-styles"));
    package.stream(path, |xml| reader.read_content(xml, masters))
}

impl Reader<'_> {
    /// Returns the text that each master page puts on its pages, by the master's name.
    fn read_masters(&mut self, list: &Element) -> Vec<(String, Vec<Block>)> {
        let mut masters = Vec::new();
        for master in list.all("master-page") {
            let mut story = Story::running();
            let is_shown = |own: &&Element| {
                own.flag("display") != Some(false)
                    && own.attribute("class").is_none()
                    && own.name() != "notes"
            };
            master
                .children()
                .filter(is_shown)
                .for_each(|own| self.block(own, &mut story));
            let mut blocks = story.finish();
            blocks.retain(|block| match block {
                Block::Paragraph(own) => {
                    let text = super::model::text_of(&own.inlines);
                    text.trim().is_empty() || !print_header::is_page_number(&text)
                }
                _ => true,
            });
            masters.push((master.attribute("name").unwrap_or("").to_owned(), blocks));
        }
        masters
    }

    fn read_content(
        &mut self,
        xml: &mut XmlStream,
        mut masters: Vec<(String, Vec<Block>)>,
    ) -> Vec<Block> {
        let mut body = Vec::new();
        while let Some(start) = xml.next_start() {
            body = match start.name() {
                "font-face-decls" | "automatic-styles" => {
                    self.styles.add(&xml.finish(start));
                    continue;
                }
                "spreadsheet" => self.sheets(xml),
                "text" => self.blocks(&xml.finish(start)),
                "presentation" | "drawing" => {
                    let root = xml.finish(start);
                    masters.retain(|(name, _)| {
                        root.all("page")
                            .any(|page| page.attribute("master-page-name") == Some(name))
                    });
                    self.slides(&root)
                }
                "chart" => drawing::chart(&xml.finish(start)),
                "math" => vec![drawing::formula(&xml.finish(start))],
                _ => continue,
            };
        }
        self.appendix
            .running_text
            .extend(masters.into_iter().flat_map(|(_, blocks)| blocks));
        body
    }

    /// Reads the content of an element as a story of its own.
    fn blocks(&mut self, parent: &Element) -> Vec<Block> {
        let mut story = Story::default();
        self.apart(parent, &mut story, Style::default());
        story.finish()
    }
}
