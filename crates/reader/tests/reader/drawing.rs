//! Tests how a PDF is drawn when it does not embed its Chinese font. Only on Linux can a test choose
//! the system's fonts. `tests/fonts` has one that draws two characters as black squares.
#![cfg(target_os = "linux")]

use std::{fs, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use document::reader::{FileProblem, Reply, Task};

use crate::{cases, program::run_with};

fn draw_with_fonts_of(folder: &str) -> Reply {
    let fonts = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests")
        .join(folder);
    let settings = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{folder}.conf"));
    fs::write(
        &settings,
        format!("<fontconfig><dir>{}</dir></fontconfig>", fonts.display()),
    )
    .unwrap();
    let file = cases::load(&cases::root().join("pdf-text/a-font-that-is-not-embedded.pdf"));
    run_with(Task::Draw(1), &file, &[("FONTCONFIG_FILE", &settings)])
}

#[test]
fn the_characters_are_drawn_with_a_font_of_the_system() {
    let Reply::Picture(picture) = draw_with_fonts_of("fonts") else {
        panic!("the page was not drawn");
    };
    let page = image::load_from_memory(&BASE64_STANDARD.decode(picture.data).unwrap()).unwrap();
    let pixels = page.into_luma8().into_raw();
    let black = pixels.iter().filter(|pixel| **pixel < 128).count() as f64 / pixels.len() as f64;
    let two_squares = 2.0 * 180.0 * 180.0 / (612.0 * 792.0);
    assert!((black - two_squares).abs() < 0.005, "{black}");
}

#[test]
fn without_such_a_font_the_error_says_so() {
    assert!(matches!(
        draw_with_fonts_of("reader"),
        Reply::Problem(FileProblem::NoFont)
    ));
}
