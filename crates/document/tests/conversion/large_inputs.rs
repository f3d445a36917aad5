//! Conversions of inputs that are too large to keep in a file.

use dsh_uplink_document::Note;

use crate::{
    filler::{each, paragraph, paragraphs, site},
    request::{Mode, Request, assert_clutter_is_only_in_full, assert_matches},
};

const URL: Option<&str> = Some("https://site.example/a/b");

#[track_caller]
fn assert_main_and_full_are(html: &str, expected: &str) {
    for mode in [Mode::Main, Mode::Full] {
        let markdown = Request::mode(mode).convert(html, URL).markdown;
        assert_eq!(markdown, expected, "{mode:?}");
    }
}

#[test]
fn a_lazy_image_has_its_address_and_an_inline_image_has_none() {
    let data = "A".repeat(100_000);
    assert_main_and_full_are(
        &format!(
            r#"<p><img alt=Cat src="data:," data-src=c.png> <img alt="A chart" src="data:image/png;base64,{data}">"#
        ),
        "![Cat](https://site.example/a/c.png) ![A chart]()",
    );
}

#[test]
fn the_text_after_a_huge_style_sheet_is_read() {
    let rules = "a{color:red}".repeat(13_000);
    assert_main_and_full_are(&format!("<style>{rules}</style><p>Text"), "Text");
}

#[test]
fn a_long_script_or_style_sheet_ends_where_a_browser_ends_it_wherever_that_falls() {
    let longest = "a<b;".repeat(3000);
    for length in 8180..8210 {
        let code = &longest[..length];
        let html = format!(
            "<p>One<script>{code}</SCRIPT >two<style>{code}</style>three\
             <script>{code}<!--<script>{code}</script>{code}--></script>four"
        );
        let document = Request::mode(Mode::Full).convert(&html, None);
        assert_eq!(document.markdown, "Onetwothreefour", "{length}");
    }
}

#[test]
fn a_long_text_that_repeats_itself_is_main_content_to_its_end() {
    let text = paragraphs(1..2).repeat(800);
    let html = site(&format!(
        r#"<div class="story"><h1>Title</h1>{text}<p>The answer is 42.</p></div>"#
    ));
    let url = Some("https://site.example/a");
    assert_matches(
        &Request::default().convert(&html, url).markdown,
        &format!(r"(?s){}.*The answer is 42\.", regex::escape(&paragraph(1))),
    );
    assert_clutter_is_only_in_full(&html, url);
}

#[test]
fn a_long_address_is_kept_or_else_counted() {
    let link = |length| {
        let signature = "s".repeat(length);
        format!(r#"<p><a href="/file?signature={signature}">Download</a></p>"#)
    };
    let data = "A".repeat(9000);
    let inlined = format!(r#"<img alt="Chart" src="data:image/png;base64,{data}">"#);
    let document = Request::default().convert(&[link(3000), link(9000), inlined].concat(), URL);
    assert_matches(&document.markdown, r"signature=s{3000}\)\n\nDownload\n");
    assert_eq!(document.notes, [Note::LongLinksLeftOut { count: 1 }]);
}

#[test]
fn a_next_page_whose_address_is_too_long_for_a_note_is_still_told() {
    let href = format!("/list?cursor={}", "c".repeat(600));
    let html = site(&format!(
        r#"<article><h1>Title</h1><div class="entry-content">{}</div></article><a href="{href}">Next page</a>"#,
        paragraphs(1..13)
    ));
    let convert =
        |mode| Request::mode(mode).convert(&html, Some("https://site.example/news/story"));
    assert_eq!(convert(Mode::Main).notes, [Note::NextPageUnnamed]);
    assert!(convert(Mode::Links).markdown.contains(&href));
}

#[test]
fn every_tab_of_a_long_strip_has_its_content() {
    let tabs = each(0..90, |n| format!("<li>Region {n}</li>"));
    let panels = each(0..90, |n| {
        let hidden = if n > 0 { " hidden" } else { "" };
        format!("<div{hidden}><p>Rate {n}</p></div>")
    });
    let html = format!(
        r#"<main>{}<section><ul class="tabs">{tabs}</ul>{panels}</section></main>"#,
        paragraphs(1..13)
    );
    let markdown = Request::default().convert(&html, None).markdown;
    assert_eq!(markdown.matches("Rate ").count(), 90);
}

#[test]
fn a_short_item_is_the_content_and_the_feed_below_it_is_not() {
    let sentence = |n: usize| {
        format!(
            "港务局今天宣布，第{n}号码头将于下月起调整停泊费，具体标准另行通知，船主可到服务大厅查询。"
        )
    };
    let item = each(0..3, |n| format!("<p>{}</p>", sentence(n)));
    let summary = |n: usize| {
        format!("摘要{n}：记者从有关部门获悉，今年以来各地积极推进重点项目建设，取得了明显成效。")
            .repeat(4)
    };
    let teasers = |shape: &dyn Fn(String, String) -> String| {
        each(0..20, |n| {
            shape(
                format!("<a href=/n/{n}.html>另一条新闻的标题，第{n}条</a>"),
                summary(n),
            )
        })
    };
    let feeds = [
        format!(
            "<ul>{}</ul>",
            teasers(&|link, text| format!("<li><h3>{link}</h3><p>{text}</p></li>"))
        ),
        format!(
            "<div class=list>{}</div>",
            teasers(&|link, text| format!("<div class=item>{link}<div>{text}</div></div>"))
        ),
        format!(
            "<section>{}</section>",
            teasers(&|link, text| format!("<h4>{link}</h4><p>{text}</p>"))
        ),
        teasers(&|link, text| format!("<article><h2>{link}</h2><p>{text}</p></article>")),
    ];
    for feed in &feeds {
        for date in ["", "<div>2024-05-20 09:30</div>"] {
            let title = "港务局宣布下月起调整停泊费";
            let html = format!(
                "<title>{title}</title><nav><a href=/>首页</a></nav><div><h1>{title}</h1>{date}<div>{item}</div>{feed}</div>"
            );
            let document = Request::default().convert(&html, URL);
            assert_matches(
                &document.markdown,
                "(?s)^# 港务局.*第0号.*第1号.*第2号[^摘]*$",
            );
            assert_matches(
                &document.notes[0].to_string(),
                "a list of links to other pages",
            );
        }
        let section = format!(
            "<title>国内</title><main><h1>国内</h1><p>{}</p>{feed}</main>",
            sentence(0)
        );
        assert_matches(
            &Request::default().convert(&section, URL).markdown,
            "(?s)摘要0.*摘要19",
        );
    }
}

#[test]
fn rules_that_would_take_too_long_to_match_get_a_note() {
    let rules = each(0..400, |n| {
        format!("b ~ i:nth-child({n}n) ~ i {{ display: none }}")
    });
    let html = format!(
        "<style>{rules}</style><b></b><p>{}",
        "<i>a</i> ".repeat(1000)
    );
    let document = Request::mode(Mode::Full).convert(&html, None);
    assert_eq!(document.markdown.matches('a').count(), 1000);
    assert_eq!(document.notes, [Note::StylesCut]);
}

#[test]
fn deeply_nested_css_is_passed_over() {
    let deep = |open: &str| open.repeat(20_000);
    let sheets = [
        deep("a{"),
        deep("@media screen{"),
        deep(":is("),
        deep("p>") + "p{display:none}",
        format!("p{{content:{}", deep("attr(")),
    ];
    for sheet in sheets {
        let html = format!(
            "<style>{sheet}</style><style media='{}'>a{{}}</style><p><a>Text</a>",
            deep("(")
        );
        assert_eq!(
            Request::mode(Mode::Full).convert(&html, None).markdown,
            "Text"
        );
    }
}
