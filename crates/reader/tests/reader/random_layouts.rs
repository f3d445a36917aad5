//! Checks that the layout analysis of a PDF neither loses nor repeats a word.

use regex::Regex;

use crate::{
    program::{convert, unlabelled},
    random_pdf::RandomPdf,
};

#[test]
fn every_word_of_any_layout_comes_out_once() {
    let word = Regex::new(r"w[0-9]+[a-z]+|[0-9]{5,}").unwrap();
    for seed in 1..=60 {
        let RandomPdf { bytes, mut words } = RandomPdf::new(seed * 7919);
        let markdown = convert(&unlabelled(&bytes)).unwrap().markdown;
        let mut read = Vec::new();
        let mut previous_page = "";
        for page in markdown.split("<!-- Page") {
            // The header of a table that continues from the previous page is repeated on purpose.
            let is_repeated_header = |line: &str| {
                line.starts_with("| ") && previous_page.lines().any(|other| other == line)
            };
            for line in page.lines().filter(|line| !is_repeated_header(line)) {
                read.extend(word.find_iter(line).map(|found| found.as_str()));
            }
            previous_page = page;
        }
        read.sort_unstable();
        words.sort_unstable();
        assert_eq!(read, words, "seed {seed}");
    }
}
