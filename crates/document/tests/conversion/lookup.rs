//! Finds one part of a long page, by its name, its words, its fragment or the outline.

use std::collections::BTreeSet;

use dsh_uplink_document::{
    Hint, MatchKind, Note,
    view::{View, find::Passage, units},
};
use regex::Regex;

use crate::{
    filler::{chinese, each, prose},
    request::{IndexedPage, Mode, Request, assert_matches},
};

fn page(html: &str) -> IndexedPage {
    IndexedPage::new(Request::default().convert(html, Some("https://site.example/a/dock.html")))
}

fn best(view: &View) -> &Passage {
    &view.passages.as_ref().unwrap()[0]
}

/// Builds a manual of 62 entries, which replace `ENTRIES` in `list`. Each is `entry` with its
/// `NAME` and `TEXT`. Every other entry mentions `moor` more often than the entry `moor` does.
fn reference(list: &str, entry: &str) -> IndexedPage {
    let names = (0..60).map(|n| format!("tide_{n}"));
    let names = names.chain(["moor".into(), "moor_all".into()]);
    let write = |name: String| {
        let text = match name.as_str() {
            "moor" => "Ties the vessel up.".into(),
            _ => format!(
                "Unlike <code>moor</code>, this is {name}. Call moor first, or moor later. {}",
                prose(name.len(), 4)
            ),
        };
        entry.replace("NAME", &name).replace("TEXT", &text)
    };
    page(&format!(
        "<title>Dock</title><nav><a href=/home>Home</a> <a id=archive href=/old>Lighthouse archive</a></nav>
        <main><h1>Dock</h1><p>{}</p>{}<h2 id=end>Notes</h2><p>The last words.</p></main>",
        prose(1, 4),
        list.replace("ENTRIES", &names.map(write).collect::<String>()),
    ))
}

fn reference_of_terms() -> IndexedPage {
    reference(
        "<dl>ENTRIES</dl>",
        r#"<dt id="d.NAME">dock.<b>NAME</b>(boat)<dd><p>TEXT</dd>"#,
    )
}

fn reference_of_rows() -> IndexedPage {
    reference(
        "<table><tr><th>Function<th>MeaningENTRIES</table>",
        r#"<tr><td><a id="d.NAME"></a><code>NAME</code> ( boat )<td>TEXT"#,
    )
}

mod a_name_and_a_fragment_each_give_one_entry {
    use super::*;

    fn check(manual: &IndexedPage) {
        for words in [
            "moor",
            "moor()",
            " `MOOR` ",
            "dock.moor",
            "Dock::moor",
            "moor 函数",
        ] {
            let view = manual.view(&Request::find(words));
            let passage = best(&view);
            assert_eq!(passage.anchor.as_deref(), Some("d.moor"), "{words}");
            assert_matches(&passage.markdown, r"(?s)moor.*Ties the vessel up\.( \|)?$");
            assert!(!passage.markdown.contains("Unlike"), "{words}");
            assert!(units(&view.markdown) < 3000, "{words}");
        }

        let entry = manual.view(&Request::fragment("d.moor"));
        let next_offset = entry.next_offset;
        assert_matches(&entry.markdown, "(?s)moor.*Ties the vessel up");
        assert!(!entry.markdown.contains("Unlike"));
        assert_eq!(entry.notes, [Note::OneEntry { next_offset }]);
        let rest = manual.view(&Request {
            offset: next_offset,
            ..Request::fragment("d.moor")
        });
        assert_matches(&rest.markdown, r"(?s)^[^\n]*moor\\?_all.*The last words\.$");

        // The manual is ASCII, so its offsets count bytes too.
        let own_text = &manual.text.as_str()[entry.offset..next_offset.unwrap()];
        assert!(entry.markdown.ends_with(own_text));
        let outline = manual.view(&Request::mode(Mode::Outline));
        assert!(units(&outline.markdown) < manual.text.len() / 10);
        let lines = manual.view(&Request {
            mode: Mode::Outline,
            ..Request::find("moor")
        });
        let line = format!(r"(?m)^- .*moor.* \(#d\.moor, {}\)$", own_text.len());
        assert_matches(&lines.markdown, &line);
    }

    #[test]
    fn of_terms() {
        check(&reference_of_terms());
    }

    #[test]
    fn of_rows() {
        check(&reference_of_rows());
    }

    #[test]
    fn of_headings_in_a_list() {
        check(&reference(
            "<ul>ENTRIES</ul>",
            r#"<li><section id="d.NAME"><h3>NAME</h3><pre>void NAME(Boat)</pre><p>TEXT</section>"#,
        ));
    }

    #[test]
    fn of_headings_with_a_late_anchor() {
        check(&reference(
            "ENTRIES",
            r#"<h3><code>NAME(boat)</code><a id="d.NAME"></a></h3><p>TEXT"#,
        ));
    }

    #[test]
    fn of_signatures_in_paragraphs() {
        check(&reference(
            "ENTRIES",
            r#"<p id="d.NAME"><code>int NAME(boat)</code></p><p>TEXT</p>"#,
        ));
    }

    #[test]
    fn of_boxes_with_headings_of_their_own() {
        check(&reference(
            "ENTRIES",
            r#"<article><h4 id="d.NAME">NAME(Boat) -> ok</h4><div><h3>Types</h3><p>Boat = term</div><p>TEXT</article>"#,
        ));
    }

    #[test]
    fn of_disclosures() {
        check(&reference(
            "ENTRIES",
            r#"<details open><summary id="d.NAME"><code>fn NAME(boat)</code></summary><p>TEXT</details>"#,
        ));
    }
}

#[test]
fn a_row_comes_with_the_header_of_its_table() {
    let manual = reference_of_rows();
    let header_and_row = r"^\| Function \| Meaning \|\n.*\n\| `moor` ";
    assert_matches(
        &manual.view(&Request::fragment("d.moor")).markdown,
        header_and_row,
    );
    assert_matches(
        &best(&manual.view(&Request::find("moor"))).markdown,
        header_and_row,
    );
}

#[test]
fn a_question_that_holds_a_name_leans_to_its_entry() {
    let manual = reference_of_terms();
    for question in ["when should I call dock.tide_7?", "dock.tide_7是做什么用的"] {
        let view = manual.view(&Request::find(question));
        assert_eq!(
            best(&view).anchor.as_deref(),
            Some("d.tide_7"),
            "{question}"
        );
    }
}

/// Returns the HTML of a guide with 250 sections of filler around three that say something.
fn long_guide() -> String {
    let section = |n| {
        let (english, chinese) = (prose(n, 8), chinese(n));
        format!(r#"<h2 id="s{n}">Section {n}</h2><p>{english}</p><p>{chinese}</p>"#)
    };
    format!(
        "<title>Manual</title><h1>Manual</h1>{}
        <h2>Networking</h2><h3>Limits</h3><p>Failed connections are retried seven times.</p>
        <h2>代理</h2><p>如果公司网络需要认证，请在环境变量里填写代理服务器的密码。</p>
        <h2>Codes</h2><table><tr><th>Code<th>Meaning{}</table>
        {}<p>The answer is 42.</p>",
        each(0..150, section),
        each(0..300, |n| format!("<tr><td>E{n}<td>Fault of kind {n}")),
        each(150..250, section),
    )
}

#[test]
fn find_gives_the_best_passages_under_their_headings_at_offsets_that_can_be_read_from() {
    let guide = page(&long_guide());
    for (question, headings, start) in [
        (
            "How often is a connection retried?",
            &["Manual", "Networking", "Limits"][..],
            "Failed connections",
        ),
        ("代理的密码怎么设置？", &["Manual", "代理"], "如果公司"),
    ] {
        let view = guide.view(&Request::find(question));
        let offset = view.offset;
        assert_eq!(best(&view).headings, headings);
        assert_eq!((best(&view).offset, view.next_offset), (offset, None));
        let lead = format!("## {} (offset {offset})\n\n{start}", headings.join(" > "));
        assert!(view.markdown.starts_with(&lead), "{}", view.markdown);
        let window = guide.view(&Request {
            offset: Some(offset),
            ..Request::default()
        });
        assert!(window.markdown.starts_with(start));
    }
    assert_matches(
        &best(&guide.view(&Request::find("E250"))).markdown,
        r"(?s)^\| Code \| Meaning \|\n\| --- \| --- \|\n.*\| E250 \|",
    );
    for max_chars in [120, 2000] {
        let view = guide.view(&Request {
            max_chars: Some(max_chars),
            ..Request::find("lantern")
        });
        assert!(units(&view.markdown) <= max_chars);
    }
    let nothing = guide.view(&Request::find("zebra"));
    assert_eq!(nothing.markdown, "");
    assert!(nothing.passages.unwrap().is_empty());
    assert_eq!(nothing.notes, [Hint::NoMatch.into()]);
}

#[test]
fn a_fragment_starts_at_its_section_in_html() {
    let menu = "<nav><h2 id=menu>Menu</h2><a href=/a>Link</a></nav>";
    let guide = page(&format!("{menu}{}", long_guide()));
    assert_matches(
        &guide.view(&Request::fragment("s200")).markdown,
        "^## Section 200\n",
    );
    assert_eq!(
        guide.view(&Request::fragment("missing")).notes,
        [Note::FragmentUnknown]
    );
}

#[test]
fn the_other_matches_are_counted_and_the_offset_in_the_hint_leads_through_all_of_them() {
    const SECTIONS: usize = 30;
    // Later sections may rank higher, so that the order of rank is not that of the page.
    let sections = each(0..SECTIONS, |n| {
        let heading = if n > 0 {
            format!("<h2>Berth {n}</h2>")
        } else {
            String::new()
        };
        let mentions = "A bollard. ".repeat(1 + n % 7);
        format!("{heading}<p>{mentions}Mark{n}. {}</p>", prose(n, 1 + n % 4))
    });
    let berths = page(&format!("<main>{sections}</main>"));
    let mark = Regex::new(r"Mark\d+").unwrap();
    for max_chars in [30_000, 2000, 700] {
        let mut seen = BTreeSet::new();
        let mut next = Some(0);
        while let Some(offset) = next {
            let view = berths.view(&Request {
                offset: Some(offset),
                max_chars: Some(max_chars),
                ..Request::find("bollard")
            });
            assert!(units(&view.markdown) <= max_chars);
            if offset == 0 {
                let Note::Hint(Hint::MoreMatches { kind, count, .. }) = view.notes[0] else {
                    panic!(
                        "The first note does not count the matches: {:?}",
                        view.notes
                    );
                };
                let shown = view.passages.as_ref().unwrap().len();
                assert_eq!((kind, count), (MatchKind::Words, SECTIONS - shown));
            }
            seen.extend(
                mark.find_iter(&view.markdown)
                    .map(|found| found.as_str().to_owned()),
            );
            next = view.notes.iter().find_map(|note| match note {
                Note::Hint(Hint::RestOfMatches { offset }) => Some(*offset),
                _ => None,
            });
            assert!(next.is_none_or(|next| next > offset));
        }
        assert_eq!(seen.len(), SECTIONS, "{max_chars}");
    }
}

#[test]
fn a_passage_has_its_own_heading_and_not_that_of_a_tip_or_a_signature_before_it() {
    let dock = page(&format!(
        "<main><h1>Dock</h1><p>{}<h3>Gates</h3><p>{}</p>
        <div class=tip><h3>Tip</h3><p>Ask the keeper.</p></div><p>The sluice opens at noon.</p>
        <h3>Commands</h3><div><p id=c1><code>dock moor</code> [<code>-a</code>]</p></div>
        <div><p><code>dock winch</code> <code>boat</code></p></div><p>{}</p></main>",
        prose(1, 4),
        prose(2, 4),
        prose(3, 14),
    ));
    for (words, headings) in [
        ("ask the keeper", &["Dock", "Gates", "Tip"][..]),
        ("sluice at noon", &["Dock", "Gates"]),
        ("winch boat", &["Dock", "Commands"]),
    ] {
        assert_eq!(
            best(&dock.view(&Request::find(words))).headings,
            headings,
            "{words}"
        );
    }
}

#[test]
fn an_anchor_element_in_a_markdown_heading_is_its_anchor_and_no_part_of_its_title() {
    let markdown = "# Gates<a name=\"port-gates\"></a>\n\nThe sluice opens at noon.";
    let dock = IndexedPage::new(dsh_uplink_document::Document::verbatim(markdown.into()));
    let view = dock.view(&Request::find("sluice"));
    assert_eq!(best(&view).headings, ["Gates"]);
    assert_eq!(best(&view).anchor.as_deref(), Some("port-gates"));
}
