//! Reads the text of a PDF, or renders one of its pages.
//!
//! A PDF says only where glyphs and lines are drawn. The hayro library reports those positions, and
//! this module infers the structure from them in these steps:
//!
//! 1. [`graphics`] records the glyphs, lines and images of each page.
//! 2. [`words`] joins glyphs into words, and [`rules`] joins line segments into rules. The result
//!    is a [`PdfPage`].
//! 3. [`typography`] measures the body text of the whole document, and [`headers_footers`] removes
//!    repeated headers, footers and page numbers.
//! 4. [`page`] divides each page into [`PdfBlock`]s. It takes out the ruled and tagged [`tables`],
//!    groups the other words into [`lines`], and orders those by [`columns`]. In each column it
//!    finds the unruled tables, and the paragraphs of [`text`].
//! 5. Headings are chosen from the bookmarks ([`navigation`]), the [`tags`] and the font sizes.
//! 6. [`write`](mod@write) turns the blocks of each page into HTML.

mod block;
mod columns;
mod geometry;
mod graphics;
mod headers_footers;
mod inflation;
mod lines;
mod navigation;
mod page;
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
    PixmapSettings, RenderCache, RenderSettings,
    hayro_interpret::{InterpreterCache, InterpreterSettings},
    hayro_syntax::{
        self, DecryptionError, LoadPdfError, Pdf,
        object::{Array, Dict, Stream},
    },
    vello_cpu::color::palette::css::WHITE,
};
use reader_protocol::{Caveat, FileContent, FileProblem, Part, Picture};

use self::{
    block::PdfBlock,
    geometry::Rect,
    graphics::fonts::Fonts,
    page::{PageCategory, PdfPage},
    text::{headings, hyphens::Vocabulary},
};
use crate::picture;

fn open(bytes: Vec<u8>) -> Result<Pdf, FileProblem> {
    let size = bytes.len();
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::InvalidEncryption) => {
            FileProblem::InvalidEncryption
        }
        LoadPdfError::Decryption(_) => FileProblem::Encrypted,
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

pub fn read(bytes: Vec<u8>) -> Result<FileContent, FileProblem> {
    let pdf = open(bytes)?;
    let (mut pages, fonts) = read_pages(&pdf);
    let body = typography::measure(&mut pages, &fonts.faces());
    headers_footers::remove(&mut pages, &body);

    let catalog = pdf
        .xref()
        .get::<Dict>(pdf.xref().root_id())
        .unwrap_or_default();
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
    Ok(FileContent {
        title: pdf.metadata().title.as_deref().map(strings::decode),
        parts: blocks
            .iter()
            .map(|blocks| Part::Html(write::page(blocks, &vocabulary).into_part()))
            .collect(),
        withheld: None,
        is_paged: true,
        caveats: caveats(&pdf, &pages, &blocks),
    })
}

fn read_pages(pdf: &Pdf) -> (Vec<PdfPage>, Fonts) {
    let cache = InterpreterCache::new();
    let mut fonts = Fonts::default();
    let mut pages = Vec::new();
    for page in pdf.pages().iter() {
        let (right, bottom) = page.render_dimensions();
        let graphics = graphics::of_page(page, &cache, &mut fonts);
        pages.push(PdfPage::new(
            graphics,
            Rect {
                left: 0.0,
                top: 0.0,
                right,
                bottom,
            },
            &fonts,
            &navigation::links(page),
        ));
    }
    (pages, fonts)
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

/// Renders the page with this number. Pages count from 1.
pub fn draw(bytes: Vec<u8>, number: usize) -> Result<Picture, FileProblem> {
    let pdf = open(bytes)?;
    let count = pdf.pages().len();
    let page = pdf
        .pages()
        .get(number.wrapping_sub(1))
        .ok_or(FileProblem::NoSuchPage { count })?;
    let (width, height) = page.render_dimensions();
    let scale = picture::scale_to_fit(width, height, 0.6 * picture::USEFUL_PIXELS);
    let size = PixmapSettings {
        x_scale: scale,
        y_scale: scale,
        bg_color: WHITE,
    };
    let drawn = hayro::render(
        page,
        &RenderCache::new(),
        &InterpreterSettings::default(),
        &RenderSettings::default(),
        &size,
    );
    let image = image::RgbaImage::from_raw(
        drawn.width().into(),
        drawn.height().into(),
        drawn.data_as_u8_slice().to_vec(),
    );
    let image = image::DynamicImage::from(image.ok_or(FileProblem::PageWithoutSize)?);
    Ok(Picture {
        pages: Some(count),
        ..picture::png(&image.into_rgb8().into())?
    })
}
