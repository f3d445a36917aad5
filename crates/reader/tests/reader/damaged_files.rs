//! Tests on Office files with faults, which are made from the stored cases.

use std::fs;

use document::{Note, reader::Task};

use crate::{
    cases::{inputs_under, load, root},
    package::Parts,
    program::{convert, run, unlabelled},
};

/// `ROUNDS` in the environment gives a longer run.
const USUAL_ROUNDS: u64 = 8;
const WORD_FILE: &str = "office/forms-boxes-notes-and-headers-are-read.doc";

#[test]
fn a_compound_file_whose_table_is_longer_than_the_file_is_read_whole() {
    let mut file = load(&root().join(WORD_FILE));
    let expected = convert(&unlabelled(&file)).unwrap();
    let table = 512 * (1 + u32::from_le_bytes(file[76..80].try_into().unwrap()) as usize);
    file[table + 508..table + 512].copy_from_slice(&0xffff_fffe_u32.to_le_bytes());
    let document = convert(&unlabelled(&file)).unwrap();
    assert_eq!(
        (document.markdown, document.notes),
        (expected.markdown, vec![])
    );
}

#[test]
fn a_binary_file_that_is_cut_short_is_never_taken_for_whole() {
    let workbook = "office/a-sheet-that-a-script-wrote-is-read.xls";
    for name in [
        WORD_FILE,
        workbook,
        "office/forms-boxes-notes-and-headers-are-read.rtf",
    ] {
        let file = load(&root().join(name));
        for tenths in 1..10 {
            if let Ok(document) = convert(&unlabelled(&file[..file.len() * tenths / 10])) {
                let is_noted = matches!(document.notes[..], [Note::DamagedParts { .. }, ..]);
                assert!(
                    is_noted || tenths == 1,
                    "{name} at {tenths}: {:?}",
                    document.notes
                );
            }
        }
    }
}

/// `run` fails the test if the reader gives no reply.
#[test]
fn no_change_of_bytes_makes_the_reader_crash() {
    let rounds = std::env::var("ROUNDS").map_or(USUAL_ROUNDS, |own| own.parse().unwrap());
    for path in inputs_under(&root().join("office")) {
        let original = fs::read(&path).unwrap();
        let is_package = path.extension().is_some_and(|own| own == "parts");
        let places: Vec<_> = (0..original.len())
            .filter(|at| original[*at] != 0)
            .collect();
        for seed in 0..rounds {
            println!("{}, seed {seed}", path.display());
            let mut random = fastrand::Rng::with_seed(seed);
            let mut file = original.clone();
            if is_package {
                // Only the values are changed, so that the XML stays well formed.
                let text = String::from_utf8(file).unwrap();
                let extremes = [
                    "0",
                    "9",
                    "-1",
                    "4294967295",
                    "18446744073709551615",
                    "1e308",
                    "",
                    "é",
                ];
                let values = text.split('"').enumerate().map(|(index, own)| {
                    let is_number = index % 2 == 1 && own.len() < 8;
                    if is_number && random.u8(..8) == 0 {
                        random.choice(extremes).unwrap()
                    } else {
                        own
                    }
                });
                file = Parts::parse(&values.collect::<Vec<_>>().join("\"")).zip();
            } else {
                for _ in 0..8 {
                    let any = random.u8(..);
                    file[*random.choice(&places).unwrap()] =
                        random.choice([0, 0xff, 0x7f, any]).unwrap();
                }
            }
            run(Task::Read, &file);
        }
    }
}
