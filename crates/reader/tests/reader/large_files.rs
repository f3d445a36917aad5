//! Tests whose input or output is too large to store.

use std::{fmt::Write, fs, io::Cursor, sync::LazyLock};

use base64::{Engine, prelude::BASE64_STANDARD};
use document::{
    Error, Names, Note,
    reader::{FileProblem, notes_on_picture},
};
use image::{GenericImageView, GrayImage, ImageFormat};

use crate::{
    cases,
    package::Parts,
    program::{self, convert, unlabelled},
};

const BOMB_BYTES: u32 = 200 << 20;

/// A small Word document whose body unpacks to `BOMB_BYTES` spaces.
static BOMB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    parts_of("office/docx-is-read-by-its-bytes-alone.docx.parts")
        .with("word/document.xml", " ".repeat(BOMB_BYTES as usize))
        .zip()
});

fn parts_of(case: &str) -> Parts {
    Parts::parse(&fs::read_to_string(cases::root().join(case)).unwrap())
}

fn problem_of(file: &[u8]) -> FileProblem {
    match convert(&unlabelled(file)) {
        Err(Error::Unreadable { problem, .. }) => problem,
        other => panic!("the file was not refused as unreadable: {other:?}"),
    }
}

#[test]
fn a_zip_bomb_is_refused_with_its_cause() {
    assert_eq!(problem_of(&BOMB), FileProblem::Inflates);
}

#[test]
fn a_zip_bomb_that_lies_about_its_size_is_refused_with_its_cause() {
    let mut bomb = BOMB.clone();
    let sizes: Vec<_> = (0..bomb.len())
        .filter(|&at| bomb[at..].starts_with(&BOMB_BYTES.to_le_bytes()))
        .collect();
    assert_eq!(sizes.len(), 2, "a header and the directory hold the size");
    for at in sizes {
        bomb[at..at + 4].copy_from_slice(&1000_u32.to_le_bytes());
    }
    let problem = problem_of(&bomb);
    assert!(
        matches!(problem, FileProblem::Inflates | FileProblem::Broken { .. }),
        "{problem:?}"
    );
}

#[test]
fn a_sheet_of_a_million_cells_is_read_whole() {
    let mut sheet = String::from(
        r#"<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>"#,
    );
    for row in 1..=40_000 {
        write!(sheet, r#"<row r="{row}">"#).unwrap();
        for (column, value) in ('A'..='Y').zip((row - 1) * 25..) {
            write!(sheet, r#"<c r="{column}{row}" s="0"><v>{value}</v></c>"#).unwrap();
        }
        sheet.push_str("</row>");
    }
    sheet.push_str("</sheetData></worksheet>");
    let workbook = parts_of("office/a-formula-that-was-never-worked-out-has-a-note.xlsx.parts")
        .with("xl/worksheets/sheet0.xml", sheet)
        .zip();

    let markdown = convert(&unlabelled(&workbook)).unwrap().markdown;
    let numbers = markdown
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|digits| digits.parse::<u32>().ok());
    assert!(numbers.eq(0..1_000_000));
    assert!(markdown.ends_with("| 999998 | 999999 |"));
}

#[test]
fn a_sheet_that_unpacks_past_the_limit_does_not_take_the_others_with_it() {
    let workbook = parts_of("office/xlsx-is-read-by-its-bytes-alone.xlsx.parts")
        .with("xl/worksheets/sheet0.xml", " ".repeat(BOMB_BYTES as usize))
        .zip();
    let document = convert(&unlabelled(&workbook)).unwrap();
    assert!(document.markdown.contains("## 备注\n\n| a\\|b | 0.3 |"));
    let names = Names(vec!["Dues".into()]);
    assert_eq!(document.notes, [Note::SheetsTooLarge { names }]);
}

#[test]
fn a_picture_that_dsh_would_refuse_is_shrunk_with_a_note() {
    let (width, height) = (100, 16_384);
    let mut file = Cursor::new(Vec::new());
    GrayImage::new(width, height)
        .write_to(&mut file, ImageFormat::Png)
        .unwrap();

    let reader = |task, bytes: &[u8]| Ok(program::run(task, bytes));
    let picture = document::draw(&unlabelled(file.get_ref()), 1, &reader)
        .unwrap()
        .expect("the reader draws a PNG file");
    let shrunk = image::load_from_memory(&BASE64_STANDARD.decode(&picture.data).unwrap()).unwrap();
    assert_eq!(shrunk.dimensions(), (50, 8192));
    let notes = notes_on_picture(&picture, 1);
    assert_eq!(notes, [Note::PictureShrunk { width, height }]);
    assert!(notes[0].to_string().contains("shrunk from 100 by 16384"));
}
