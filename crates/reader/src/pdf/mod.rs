//! Reads the text of a PDF, or renders one of its pages.
//!
//! A PDF says only where glyphs and lines are drawn. The hayro library reports those positions, and
//! this module infers the structure from them in these steps:
//!
//! 1. [`graphics`] records the glyphs, lines and images of each page, with the values of the
//!    form fields among its [`annotations`].
//! 2. [`glyphs`] corrects the glyphs, [`words`] joins them into words, [`formulas`] joins what is
//!    stacked, and [`rules`] joins line segments into rules. The result is a [`PdfPage`].
//! 3. [`typography`] measures the body text of the whole document, and [`headers_footers`] removes
//!    repeated headers, footers and page numbers.
//! 4. [`page`] divides each page into [`PdfBlock`]s. It takes out the ruled and tagged [`tables`],
//!    groups the other words into [`lines`], and orders those by [`columns`]. In each column it
//!    finds the unruled tables, and the paragraphs of [`text`].
//! 5. Headings are chosen from the bookmarks ([`navigation`]), the [`tags`] and the font sizes.
//! 6. [`write`](mod@write) turns the blocks of each page into HTML.

mod annotations;
pub mod attachments;
mod block;
mod columns;
mod draw;
mod formulas;
mod geometry;
mod glyphs;
mod graphics;
mod headers_footers;
mod inflation;
mod lines;
mod navigation;
mod page;
mod reading_order;
mod rules;
mod strings;
mod tables;
mod tags;
mod text;
mod typography;
mod words;
mod write;

use std::collections::HashMap;

use hayro::{
    hayro_interpret::{InterpreterCache, InterpreterSettings},
    hayro_syntax::{
        self, DecryptionError, LoadPdfError, Pdf,
        object::{Array, Dict, Stream},
    },
};
use reader_protocol::{Caveat, FileContent, FileProblem, Part};

pub use self::draw::draw;
use self::{
    annotations::{Annotations, forms},
    block::PdfBlock,
    geometry::Rect,
    graphics::fonts::Fonts,
    page::{PageCategory, PdfPage},
    text::{headings, hyphens::Vocabulary},
};

fn open(bytes: Vec<u8>) -> Result<Pdf, FileProblem> {
    let size = bytes.len();
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) => FileProblem::Encrypted,
        LoadPdfError::Decryption(_) => FileProblem::OtherEncryption,
        LoadPdfError::Invalid => FileProblem::NoPageTree,
    })?;
    if pdf.pages().is_empty() {
        return Err(FileProblem::NoPages);
    }
    if inflation::is_excessive(&pdf, size) {
        Err(FileProblem::Inflates)
    } else {
        Ok(pdf)
    }
}

fn catalog(pdf: &Pdf) -> Dict<'_> {
    pdf.xref().get(pdf.xref().root_id()).unwrap_or_default()
}

pub fn read(bytes: Vec<u8>) -> Result<FileContent, FileProblem> {
    let pdf = open(bytes)?;
    let mut annotations: Vec<_> = pdf.pages().iter().map(Annotations::of).collect();
    let (mut pages, fonts) = read_pages(&pdf, &mut annotations);
    let body = typography::measure(&mut pages, &fonts.faces());
    headers_footers::remove(&mut pages, &body);

    let catalog = catalog(&pdf);
    let page_ids: HashMap<_, _> = pdf
        .pages()
        .iter()
        .enumerate()
        .filter_map(|(index, page)| Some((page.raw().obj_id()?, index)))
        .collect();
    let tags = tags::read(&catalog, &page_ids, pages.len());
    let mut blocks: Vec<_> = pages
        .iter()
        .zip(&tags)
        .map(|(page, tags)| page.blocks(&body, tags))
        .collect();
    headings::mark(
        &mut blocks,
        navigation::bookmarks(&catalog, pdf.pages(), &page_ids),
        &body,
    );
    tables::continued::repeat_headers(&mut blocks);

    let vocabulary = Vocabulary::of(&pages);
    let mut written: Vec<_> = blocks
        .iter()
        .map(|blocks| write::page(blocks, &vocabulary))
        .collect();
    for (html, page) in written.iter_mut().zip(&pages) {
        write::comments::comments(html, page);
    }
    let unshown = forms::unshown_values(&catalog);
    if let Some(last) = written.last_mut().filter(|_| !unshown.is_empty()) {
        write::comments::quote(
            last,
            &format!("Form fields that no page shows:\n{}", unshown.join("\n")),
        );
    }
    Ok(FileContent {
        title: pdf.metadata().title.as_deref().map(strings::decode),
        parts: written
            .into_iter()
            .map(|html| Part::Html(html.into_part()))
            .collect(),
        withheld: None,
        is_paged: true,
        caveats: [
            caveats(&pdf, &pages, &blocks),
            unread(&pdf, &catalog, annotations),
        ]
        .concat(),
    })
}

fn read_pages(pdf: &Pdf, annotations: &mut [Annotations]) -> (Vec<PdfPage>, Fonts) {
    let cache = InterpreterCache::new();
    let mut fonts = Fonts::default();
    let mut pages = Vec::new();
    for (page, annotations) in pdf.pages().iter().zip(annotations) {
        let (right, bottom) = page.render_dimensions();
        let bounds = Rect {
            left: 0.0,
            top: 0.0,
            right,
            bottom,
        };
        let mut graphics = graphics::of_page(
            page,
            annotations,
            InterpreterSettings::default(),
            &cache,
            &mut fonts,
        );
        glyphs::correct(&mut graphics, &annotations.strikes);
        let comments = std::mem::take(&mut annotations.comments);
        pages.push(PdfPage::new(
            graphics,
            bounds,
            &fonts,
            &navigation::links(page),
            comments,
        ));
    }
    (pages, fonts)
}

/// Returns the caveats that name the attachments, and the other things that are not read.
fn unread(pdf: &Pdf, catalog: &Dict, annotations: Vec<Annotations>) -> Vec<Caveat> {
    let files = attachments::names(pdf);
    let mut parts = Vec::from_iter(forms::is_dynamic(catalog).then(|| "XFA form".to_owned()));
    parts.extend(annotations.into_iter().flat_map(|own| own.unread));
    let caveats = [
        (!files.is_empty()).then_some(Caveat::Attachments(files)),
        (!parts.is_empty()).then_some(Caveat::UnreadParts(parts)),
    ];
    caveats.into_iter().flatten().collect()
}

fn caveats(pdf: &Pdf, pages: &[PdfPage], blocks: &[Vec<PdfBlock>]) -> Vec<Caveat> {
    let mut caveats = Vec::new();
    let mut add = |caveat: fn(Vec<usize>) -> Caveat, test: &dyn Fn(usize) -> bool| {
        let numbers: Vec<_> = (1..=pages.len())
            .filter(|number| test(number - 1))
            .collect();
        caveats.extend((!numbers.is_empty()).then(|| caveat(numbers)));
    };
    add(Caveat::ScannedPages, &|index| {
        pages[index].category == PageCategory::Scan
    });
    add(Caveat::DrawnPages, &|index| {
        pages[index].category == PageCategory::Drawing
    });
    add(Caveat::DamagedPages, &|index| {
        is_damaged(&pdf.pages()[index])
    });
    add(Caveat::PagesWithUnknownGlyphs, &|index| {
        pages[index].has_unknown_glyphs
    });
    add(Caveat::PagesWithDoubtfulTables, &|index| {
        blocks[index]
            .iter()
            .any(|block| matches!(block, PdfBlock::Layout(_)))
    });
    add(Caveat::PagesWithPictures, &|index| {
        pages[index].category == PageCategory::TextWithPictures
    });
    caveats
}

/// Whether some of a page's drawing commands are missing from the file, or cannot be unpacked.
fn is_damaged(page: &hayro_syntax::page::Page) -> bool {
    match page.raw().get::<Array>("Contents") {
        Some(streams) => streams.filter_iter::<Stream>().count() < streams.raw_iter().count(),
        None => page.raw().contains_key("Contents") && page.page_stream().is_none(),
    }
}
