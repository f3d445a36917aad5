//! Records what a page draws: glyphs, lines, shaded boxes and images.
//!
//! hayro interprets the page's content stream and calls a [`Recorder`], which collects the visible
//! results in a [`PageGraphics`]. On the way, [`fonts`] and [`unicode`] find the text of each
//! glyph, and [`shapes`] classifies each path.

pub mod fonts;
mod shapes;
pub mod unicode;

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use hayro::{
    hayro_interpret::{
        BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
        InterpreterCache, InterpreterSettings, InterpreterWarning, Paint, RenderContent, SoftMask,
        TransformExt,
        font::{self, GlyphRun},
        hayro_cmap::WritingMode,
        interpret_page,
    },
    hayro_syntax::{
        object::{self, Dict},
        page::Page,
    },
    kurbo::{self, Affine, BezPath, Point, Shape, Vec2},
};

use self::fonts::{FontId, Fonts};
pub use self::shapes::{ShadedBox, Shapes};
use super::{
    annotations::Annotations,
    geometry::{Angle, Rect, to_f32},
    strings,
};

/// The size of the em square, in the units of a glyph's outline.
const EM: f64 = 1000.0;

#[derive(Clone, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct Glyph {
    /// The glyph's text, or `None` if its font does not map it to Unicode.
    pub text: Option<String>,
    pub code: u32,
    /// `x` and `y` are the start of the glyph on its baseline.
    pub x: f32,
    pub y: f32,
    pub angle: Angle,
    pub advance: f32,
    pub size: f32,
    pub font: FontId,
    /// Whether the glyph's outline is stroked, which is how a font without a bold face is made
    /// bold.
    pub is_stroked: bool,
    /// Whether the glyph is light grey or partly transparent.
    pub is_faint: bool,
    pub is_struck: bool,
    /// Whether the glyph starts a word, though it may touch the one before it.
    pub starts_word: bool,
    /// Whether this stands for the whole value of a form's field.
    pub is_field_value: bool,
    /// The ID of the marked content that contains the glyph. The tag tree refers to content by this
    /// ID.
    pub mark: Option<i32>,
}

#[derive(Default)]
pub struct PageGraphics {
    pub glyphs: Vec<Glyph>,
    pub shapes: Shapes,
    pub pictures: Vec<Rect>,
    pub has_unreadable_font: bool,
}

pub fn of_page<'a>(
    page: &Page<'a>,
    annotations: &Annotations,
    settings: InterpreterSettings,
    cache: &InterpreterCache<'a>,
    fonts: &mut Fonts,
) -> PageGraphics {
    let (width, height) = page.render_dimensions();
    let bounds = kurbo::Rect::new(0.0, 0.0, width.into(), height.into());
    let has_unreadable_font = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&has_unreadable_font);
    let warning_sink = Arc::new(move |warning| {
        flag.fetch_or(
            matches!(warning, InterpreterWarning::UnsupportedFont),
            Ordering::Relaxed,
        );
    });
    let settings = InterpreterSettings {
        warning_sink,
        ..settings
    };
    let mut recorder = Recorder {
        graphics: PageGraphics::default(),
        fonts,
        page: bounds.into(),
        clips: Vec::new(),
        marks: Vec::new(),
        opacities: Vec::new(),
    };
    let mut record = |render_content| {
        let transform = page.initial_transform(true).to_kurbo();
        let settings = InterpreterSettings {
            render_content,
            ..settings.clone()
        };
        let mut context = Context::new(transform, bounds, cache, page.xref(), settings);
        interpret_page(page, &mut context, &mut recorder);
        recorder.graphics.glyphs.len()
    };
    let page_glyphs = record(RenderContent::PAGE);
    if annotations.is_drawn {
        record(RenderContent::ANNOTATIONS);
    }
    let like = Glyph {
        font: recorder.fonts.id_for_fields(),
        ..Glyph::default()
    };
    for widget in &annotations.widgets {
        widget.place(&mut recorder.graphics.glyphs, page_glyphs, &like);
    }
    PageGraphics {
        has_unreadable_font: has_unreadable_font.load(Ordering::Relaxed),
        ..recorder.graphics
    }
}

struct Recorder<'a> {
    graphics: PageGraphics,
    fonts: &'a mut Fonts,
    page: Rect,
    /// The stack of clipping boxes. `None` is a clip that hides everything.
    clips: Vec<Option<Rect>>,
    marks: Vec<MarkedContent>,
    /// The opacity of each transparency group that is open.
    opacities: Vec<f32>,
}

struct MarkedContent {
    id: Option<i32>,
    /// The `ActualText` property, which the author gave as the text of the enclosed glyphs.
    actual_text: Option<String>,
    first_glyph: usize,
}

impl Recorder<'_> {
    fn clip(&self) -> Option<Rect> {
        self.clips.last().copied().unwrap_or(Some(self.page))
    }

    /// White text is not faint, since it stands on something dark.
    fn is_faint(&self, paint: &Paint) -> bool {
        let Paint::Color(colour) = paint else {
            return false;
        };
        let [red, green, blue, alpha] = colour.to_rgba().to_rgba8();
        let opacity = f32::from(alpha) / 255.0 * self.opacities.iter().product::<f32>();
        opacity < 0.7 || (150..250).contains(&red.min(green).min(blue))
    }
}

impl<'a> Device<'a> for Recorder<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let Some((clip, first)) = self.clip().zip(run.glyphs().first()) else {
            return;
        };
        let font = self.fonts.id_of(first);
        let is_stretched = self.fonts.is_stretched(font, run);
        let is_faint = self.is_faint(&props.paint);
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let [right_x, right_y, up_x, up_y, ..] = transform.as_coeffs();
            let right = Vec2::new(right_x, right_y);
            let up = Vec2::new(up_x, up_y);
            let height = right.cross(up).abs() / right.hypot();
            let width = match &**glyph {
                font::Glyph::Outline(outline) => outline.advance_width(),
                font::Glyph::Type3(drawn) => drawn.advance_width(),
            };
            let width = width.map_or(EM / 2.0, f64::from);
            let (origin, direction, advance) = if run.writing_mode() == WritingMode::Vertical {
                (
                    transform * Point::new(0.2 * EM, 0.88 * EM),
                    -up,
                    EM * height,
                )
            } else {
                (
                    transform * Point::ZERO,
                    right,
                    width * if is_stretched { height } else { right.hypot() },
                )
            };
            let x = to_f32(origin.x);
            let y = to_f32(origin.y);
            let size = to_f32(EM * height);
            if size > 0.0 && advance.is_finite() && clip.grown(size).contains(x, y) {
                self.graphics.glyphs.push(Glyph {
                    text: self.fonts.read(font, glyph),
                    code: glyph.char_code(),
                    x,
                    y,
                    angle: Angle::of(direction),
                    advance: to_f32(advance.abs()),
                    size,
                    font,
                    is_stroked: matches!(mode, DrawMode::Stroke(_)),
                    is_faint,
                    mark: self.marks.last().and_then(|mark| mark.id),
                    ..Glyph::default()
                });
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        if let Some(clip) = self.clip() {
            self.graphics.shapes.add(path, &props, mode, clip);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = kurbo::Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let place = Rect::from(Affine::transform_rect_bbox(props.transform, pixels));
        match self.clip().and_then(|clip| clip.intersection(place)) {
            // Some programs draw lines as thin images.
            Some(place) if shapes::is_thin(place) => self.graphics.shapes.lines.push(place),
            place => self.graphics.pictures.extend(place),
        }
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.clips.push(
            self.clip()
                .and_then(|outer| outer.intersection(clip.path.bounding_box().into())),
        );
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let own_id = properties.and_then(|properties| properties.get("MCID"));
        let actual_text =
            properties.and_then(|properties| properties.get::<object::String>("ActualText"));
        self.marks.push(MarkedContent {
            id: own_id.or(self.marks.last().and_then(|outer| outer.id)),
            actual_text: actual_text.map(|text| strings::decode(text.as_bytes())),
            first_glyph: self.graphics.glyphs.len(),
        });
    }

    fn end_marked_content(&mut self) {
        let Some(MarkedContent {
            actual_text: Some(mut text),
            first_glyph,
            ..
        }) = self.marks.pop()
        else {
            return;
        };
        let glyphs = &mut self.graphics.glyphs[first_glyph..];
        // The glyphs' own text is preferred. `ActualText` replaces it only if some glyph has no
        // known text.
        if glyphs.iter().any(|glyph| glyph.text.is_none()) {
            for glyph in glyphs {
                glyph.text = Some(std::mem::take(&mut text));
            }
            return;
        }
        // A font may use one glyph both for a capital and for a lower-case letter that is set in
        // capitals, but can map it to only one of them. The letter case is therefore taken from
        // `ActualText`.
        for (glyph, meant) in glyphs.iter_mut().zip(text.chars()) {
            if glyph
                .text
                .as_ref()
                .is_some_and(|shown| shown.to_lowercase() == meant.to_lowercase().to_string())
            {
                glyph.text = Some(meant.into());
            }
        }
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
        self.opacities.push(opacity);
    }

    fn pop_transparency_group(&mut self) {
        self.opacities.pop();
    }
}
