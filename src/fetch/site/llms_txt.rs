//! Parses `llms.txt`, a Markdown file that lists pages as `- [title](address): summary`.
//!
//! Each line is parsed by itself. Many of these files are generated carelessly, and an indent or an
//! unclosed fence would otherwise turn the entries after it into code.

use pulldown_cmark::{CowStr, Event, LinkType, Parser, Tag, TagEnd};
use url::Url;

use super::page_list::ListedPage;
use crate::text;

const MAX_SUMMARY_CHARS: usize = 300;
const EMPHASIS: [char; 2] = ['*', '_'];

/// A line that starts with a link, split into its parts.
struct LinkLine<'a> {
    /// The link's text, still as Markdown.
    title: &'a str,
    address: CowStr<'a>,
    after_link: &'a str,
}

/// Returns a page for each line that starts with a link, with or without a list marker.
pub fn parse(markdown: &str, base: &Url) -> Vec<ListedPage> {
    // Many sites answer any path with a web page.
    if markdown.trim_start().starts_with('<') {
        return Vec::new();
    }
    let lines = markdown.split(['\n', '\r']);
    lines.filter_map(|line| page_in(line, base)).collect()
}

fn page_in(line: &str, base: &Url) -> Option<ListedPage> {
    // A link may be in bold or in italics.
    let line = without_list_marker(line).trim_start_matches(EMPHASIS);
    if !line.starts_with('[') {
        return None;
    }
    let parts = commonmark_link(line)
        .or_else(|| malformed_link(line))
        .filter(|parts| !parts.address.is_empty())?;
    let summary = parts
        .after_link
        .trim_start_matches(EMPHASIS)
        .trim_start_matches([':', '-', ' ', '\t']);
    Some(ListedPage {
        title: text::one_line(parts.title),
        summary: text::shorten(&text::one_line(summary), MAX_SUMMARY_CHARS),
        ..ListedPage::untitled(base.join(&parts.address).ok()?)
    })
}

/// Strips a bullet or a number. Unlike CommonMark, this does not require a space after it.
fn without_list_marker(line: &str) -> &str {
    let line = line.trim_start();
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    line.strip_prefix(['-', '*', '+'])
        .or_else(|| after_digits.strip_prefix('.'))
        .unwrap_or(line)
        .trim_start()
}

fn commonmark_link(line: &str) -> Option<LinkLine<'_>> {
    // The first event opens the paragraph.
    let mut events = Parser::new(line).into_offset_iter().skip(1);
    let (
        Event::Start(Tag::Link {
            link_type: LinkType::Inline,
            dest_url,
            ..
        }),
        span,
    ) = events.next()?
    else {
        return None;
    };
    let title_end = events
        .take_while(|(event, _)| *event != Event::End(TagEnd::Link))
        .map(|(_, range)| range.end)
        .max();
    Some(LinkLine {
        title: line.get(1..title_end.unwrap_or(1))?,
        address: dest_url,
        after_link: line.get(span.end..)?,
    })
}

/// Reads what was meant as a link, but is none in CommonMark. Generators write addresses with
/// spaces, and titles with an unpaired bracket or backtick.
fn malformed_link(line: &str) -> Option<LinkLine<'_>> {
    let (title, rest) = line.strip_prefix('[')?.split_once("](")?;
    // In a line such as `[new] see [this](address)`, the link is not at the start.
    let first_bracket = title.find(['[', ']', '\\']);
    if first_bracket.is_some_and(|at| title[at..].starts_with(']')) {
        return None;
    }
    let mut depth = 1_usize;
    let end = rest.find(|c| {
        depth = depth + usize::from(c == '(') - usize::from(c == ')');
        depth == 0
    })?;
    let destination = &rest[..end];
    let address = destination
        .split_once(" \"")
        .map_or(destination, |(address, _tooltip)| address);
    Some(LinkLine {
        title,
        address: address.trim_matches(['<', '>', ' ']).into(),
        after_link: &rest[end + 1..],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives each page as `title|address|summary`.
    fn pages(markdown: &str) -> Vec<String> {
        let base = Url::parse("https://site.example/llms.txt").unwrap();
        let describe = |page: ListedPage| {
            let address = &page.url[url::Position::BeforePath..];
            format!("{}|{address}|{}", page.title, page.summary)
        };
        parse(markdown, &base).into_iter().map(describe).collect()
    }

    #[test]
    fn a_line_that_starts_with_a_link_is_a_page() {
        for (line, expected) in [
            ("- [A](/a): One", "A|/a|One"),
            ("[A](a) - One", "A|/a|One"),
            ("\t\t*[A](/a)", "A|/a|"),
            ("12. [](/a \"Tip\"): See [B](/b)", "|/a|See [B](/b)"),
            (r"+ [`a` **b** \[c\]](/a)", r"`a` **b** \[c\]|/a|"),
            (
                "- [A [new]](/a_(b(c))?d[]=1&e)",
                "A [new]|/a_(b(c))?d[]=1&e|",
            ),
            ("- **[A](/a)**: *One*", "A|/a|*One*"),
            ("**[A](/a)**", "A|/a|"),
            ("1. _[A](/a)_ - One", "A|/a|One"),
            ("- [A](</a b>)", "A|/a%20b|"),
            (
                "- [A](/a b (c).md \"Tip\"): One (two)",
                "A|/a%20b%20(c).md|One (two)",
            ),
            ("- [A [new]](/a b)", "A [new]|/a%20b|"),
            ("- [The ` key](/a): Type `a`", "The ` key|/a|Type `a`"),
            ("- [Range [0, 1)](/a)", "Range [0, 1)|/a|"),
        ] {
            assert_eq!(pages(line), [expected], "{line}");
        }
    }

    #[test]
    fn other_lines_and_web_pages_list_nothing() {
        for markdown in [
            "See [A](/a).",
            "- [new] See [A](/a)",
            "- [A]()",
            "- [A](/a_(b)",
            "[A]: /a",
            " <!doctype html>\n[A](/a)",
        ] {
            assert_eq!(pages(markdown), [""; 0], "{markdown}");
        }
    }

    #[test]
    fn no_line_hides_the_lines_after_it() {
        let markdown = "# Docs\r\n```\r\n- [A](/a)\r\n\r\n<div>\n        - [B](/b)";
        assert_eq!(pages(markdown), ["A|/a|", "B|/b|"]);
    }
}
