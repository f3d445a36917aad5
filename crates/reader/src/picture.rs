//! Fits images to the limits of what DSH stores and models accept.

use std::io::Cursor;

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use reader_protocol::{FileProblem, Picture};

/// DSH refuses an image that exceeds any of these three limits.
const MAX_BYTES: usize = 20 << 20;
const MAX_SIDE: u32 = 8192;
const MAX_PIXELS: u64 = 64_000_000;
/// DSH shrinks the images that it stores to this many pixels, so more would be wasted.
pub const USEFUL_PIXELS: f32 = 2048.0 * 2048.0;

/// Returns the image unchanged if DSH accepts it. Otherwise it is shrunk as needed and encoded as
/// PNG, which models know.
pub fn fit(bytes: &[u8]) -> Result<Picture, FileProblem> {
    let format = image::guess_format(bytes).map_err(problem_of)?;
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format)
        .into_decoder()
        .map_err(problem_of)?;
    let (width, height) = decoder.dimensions();
    let fits = bytes.len() <= MAX_BYTES
        && width.max(height) <= MAX_SIDE
        && u64::from(width) * u64::from(height) <= MAX_PIXELS;
    if fits && format != ImageFormat::Bmp {
        return Ok(encoded(bytes, format));
    }
    image::Limits::default()
        .reserve(decoder.total_bytes())
        .map_err(problem_of)?;
    let orientation = decoder.orientation().map_err(problem_of)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(problem_of)?;
    if !fits {
        let scale = scale_to_fit(width as f32, height as f32, USEFUL_PIXELS).min(1.0);
        image = image.thumbnail(pixels(width as f32 * scale), pixels(height as f32 * scale));
    }
    image.apply_orientation(orientation);
    Ok(Picture {
        shrunk_from: (!fits).then_some((width, height)),
        ..png(&image)?
    })
}

/// Returns the largest scale at which an image has at most `pixels` pixels and no side over the
/// limit.
pub fn scale_to_fit(width: f32, height: f32, pixels: f32) -> f32 {
    (pixels / (width * height))
        .sqrt()
        .min(MAX_SIDE as f32 / width.max(height))
}

pub fn png(image: &DynamicImage) -> Result<Picture, FileProblem> {
    let mut bytes = Cursor::new(Vec::new());
    image
        .write_to(&mut bytes, ImageFormat::Png)
        .map_err(problem_of)?;
    Ok(encoded(bytes.get_ref(), ImageFormat::Png))
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "a length that was scaled down"
)]
fn pixels(length: f32) -> u32 {
    length.max(1.0) as u32
}

fn encoded(bytes: &[u8], format: ImageFormat) -> Picture {
    let media_type = format.to_mime_type().into();
    Picture {
        data: BASE64_STANDARD.encode(bytes),
        media_type,
        pages: None,
        shrunk_from: None,
    }
}

fn problem_of(error: ImageError) -> FileProblem {
    match error {
        ImageError::Limits(_) => FileProblem::TooManyPixels,
        other => FileProblem::broken(other),
    }
}
