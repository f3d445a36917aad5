//! Chooses the passages of several documents that answer a question.

use dsh_uplink_document::{
    Cancellation, Document,
    view::{
        IndexedText,
        find::{self, CorpusMatches, MatchQuality, Passage, Query, TitledText},
        units,
    },
};

use crate::filler::prose;

fn text_of(markdown: &str) -> IndexedText {
    let document = Document::verbatim(markdown.into());
    IndexedText::new(document.markdown, document.contents)
}

fn render(_: usize, passage: &Passage) -> String {
    format!(
        "{} {}\n{}",
        passage.headings.join(">"),
        passage.offset,
        passage.markdown
    )
}

fn search(texts: &[IndexedText], query: &Query, limit: usize) -> CorpusMatches {
    let documents: Vec<_> = texts
        .iter()
        .map(|text| TitledText { title: None, text })
        .collect();
    find::across(
        &documents,
        query,
        None,
        limit,
        &render,
        &Cancellation::default(),
    )
    .unwrap()
}

#[test]
fn passages_fit_the_limit_and_each_is_the_text_at_its_offset_and_is_shown_once() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..150 {
        let block = |n: usize| match random.u8(..8) {
            0 => format!("## Part {n}"),
            1 => format!("### 水闸 {n}"),
            2 => format!("The sluice {n} opens 🌊."),
            3 => format!("{} The sluice is shut.", prose(n, 9)),
            _ => prose(n, 1 + n % 5),
        };
        let markdown = (0..30).map(block).collect::<Vec<_>>().join("\n\n");
        let texts = [text_of(&markdown)];
        let limit = random.usize(300..5000);
        let found = search(&texts, &Query::new("When does the sluice open?"), limit);
        let shown: Vec<_> = found
            .passages
            .iter()
            .map(|(_, passage)| render(0, passage))
            .collect();
        assert!(units(&shown.join("\n\n")) <= limit, "round {round}");
        let mut passages: Vec<_> = found.passages.iter().map(|(_, passage)| passage).collect();
        passages.sort_by_key(|passage| passage.offset);
        let mut end = 0;
        for passage in passages.into_iter().filter(|_| !found.is_cut) {
            let there = texts[0].window(passage.offset, usize::MAX).unwrap().text;
            assert!(
                passage.offset >= end && there.starts_with(&passage.markdown),
                "round {round}"
            );
            end = passage.offset + units(&passage.markdown);
        }
    }
}

#[test]
fn an_everyday_word_finds_its_synonym_and_the_word_itself_is_better() {
    let texts = [
        "This terminates the pump.",
        "This oils the pump.",
        "This kills the pump.",
    ]
    .map(text_of);
    let found = search(
        &texts,
        &Query::with_keywords("How do I kill the pump?", &[]),
        4000,
    );
    let order: Vec<_> = found
        .passages
        .iter()
        .map(|(document, _)| *document)
        .collect();
    assert_eq!(order[..2], [2, 0]);
}

#[test]
fn the_quality_of_a_match_is_that_of_its_best_wording() {
    let texts = [
        "Eastport can select a gate for the update of its sluice.",
        "The dredger works at night.",
    ]
    .map(text_of);
    for (question, keywords, quality) in [
        ("When does the dredger work?", "", MatchQuality::Good),
        (
            "Eastport 的水闸什么时候开启",
            "",
            MatchQuality::UnknownWords,
        ),
        (
            "Eastport 的水闸什么时候开启",
            "sluice gate",
            MatchQuality::Good,
        ),
        (
            "dredger at night near the sluice gate",
            "",
            MatchQuality::Weak,
        ),
        ("select_for_update", "", MatchQuality::Weak),
    ] {
        let query = Query::with_keywords(question, &[keywords.into()]);
        assert_eq!(
            search(&texts, &query, 4000).quality,
            quality,
            "{question} {keywords}"
        );
    }
}
