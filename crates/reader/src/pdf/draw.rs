//! Renders one page of a PDF.

use std::sync::{Arc, OnceLock};

use hayro::{
    PixmapSettings, RenderCache, RenderSettings,
    hayro_interpret::{
        InterpreterCache, InterpreterSettings,
        font::{FontData, FontQuery},
    },
    hayro_syntax::page::Page,
    vello_cpu::color::palette::css::WHITE,
};
use reader_protocol::{FileProblem, Picture};
use skrifa::{FontRef, MetadataProvider};

use super::{
    annotations::Annotations,
    graphics::{self, fonts::Fonts, unicode::is_cjk},
};
use crate::picture;

/// A font of the system is used if it has this share of the characters that the page needs.
const MIN_COVERAGE: f32 = 0.9;

/// Renders the page with this number. Pages count from 1.
pub fn draw(bytes: Vec<u8>, number: usize) -> Result<Picture, FileProblem> {
    let pdf = super::open(bytes)?;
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
    let mut settings = InterpreterSettings::default();
    let missing = characters_without_font(page);
    if !missing.is_empty() {
        let font = system_font(&missing).ok_or(FileProblem::NoFont)?;
        settings = with_fallback(move || Some(font.clone()));
    }
    let drawn = hayro::render(
        page,
        &RenderCache::new(),
        &settings,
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

/// Returns settings that take `font` for each font of many characters that the file does not embed.
fn with_fallback(
    font: impl Fn() -> Option<(FontData, u32)> + Send + Sync + 'static,
) -> InterpreterSettings {
    let mut settings = InterpreterSettings::default();
    let standard = settings.font_resolver;
    settings.font_resolver = Arc::new(move |query| match query {
        FontQuery::Fallback(own) if own.character_collection.is_some() => font(),
        other => standard(other),
    });
    settings
}

/// Returns the East Asian characters of a page, if some of them are in a font that is not embedded.
fn characters_without_font(page: &Page) -> Vec<char> {
    let characters = |settings| -> Vec<char> {
        let annotations = Annotations {
            is_drawn: true,
            ..Annotations::default()
        };
        let drawn = graphics::of_page(
            page,
            &annotations,
            settings,
            &InterpreterCache::new(),
            &mut Fonts::default(),
        );
        let texts = drawn
            .glyphs
            .iter()
            .filter_map(|glyph| glyph.text.as_deref());
        texts
            .flat_map(str::chars)
            .filter(|c| is_cjk(*c) || matches!(c, '\u{ac00}'..='\u{d7af}'))
            .collect()
    };
    let was_asked = Arc::new(OnceLock::new());
    let flag = Arc::clone(&was_asked);
    let embedded = characters(with_fallback(move || flag.set(()).ok().and(None)));
    let all = was_asked
        .get()
        .map(|()| characters(InterpreterSettings::default()));
    all.filter(|all| all.len() > embedded.len())
        .unwrap_or_default()
}

/// Returns the installed font that has the most of these characters.
fn system_font(characters: &[char]) -> Option<(FontData, u32)> {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    let coverage = |face: &fontdb::FaceInfo| {
        let count = fonts.with_face_data(face.id, |data, index| {
            let table = FontRef::from_index(data, index).ok()?.charmap();
            Some(
                characters
                    .iter()
                    .filter(|c| table.map(**c).is_some())
                    .count(),
            )
        });
        let is_regular =
            face.weight == fontdb::Weight::NORMAL && face.style == fontdb::Style::Normal;
        (count.flatten().unwrap_or(0), is_regular)
    };
    // macOS has a font of placeholders for every character.
    let faces = fonts
        .faces()
        .filter(|face| !face.post_script_name.contains("LastResort"));
    let (best, (count, _)) = faces
        .map(|face| (face.id, coverage(face)))
        .max_by_key(|own| own.1)?;
    (count as f32 >= MIN_COVERAGE * characters.len() as f32).then_some(())?;
    fonts.with_face_data(best, |data, index| {
        (Arc::new(data.to_vec()) as FontData, index)
    })
}
