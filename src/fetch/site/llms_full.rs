//! Splits `llms-full.txt` into the pages that it is made of.
//!
//! No standard defines the file. Its generators start a page with a title and a line such as
//! `Source: URL`, or with front matter that has a `url`.

use std::sync::LazyLock;

use document::markdown::syntax::{self, LineKind, MarkdownLine};
use regex::Regex;
use url::Url;

use super::page_list::{ListedPage, ListedText};
use crate::text;

/// Front matter has no more lines than this.
const MAX_FRONT_MATTER_LINES: usize = 30;
/// The address of a page is within this many lines below its title.
const ADDRESS_REACH: usize = 2;

/// The start of a page within the file.
struct PageHeader<'a> {
    start: usize,
    body_start: usize,
    title: &'a str,
    address: &'a str,
}

/// Returns the pages of the file. If it does not say where most of its text is from, it is one page
/// itself.
pub fn parse(markdown: &str, file: &Url) -> Vec<ListedPage> {
    if is_web_page(markdown) || markdown.trim().is_empty() {
        return Vec::new();
    }
    let is_prose =
        |line: &MarkdownLine| line.kind != LineKind::Code && !line.text.trim().is_empty();
    let lines: Vec<_> = syntax::lines(markdown).filter(is_prose).collect();
    let mut headers: Vec<PageHeader> = Vec::new();
    for place in 0..lines.len() {
        if headers
            .last()
            .is_none_or(|last| last.body_start <= lines[place].start)
        {
            let rest = &lines[place..];
            headers.extend(front_matter(rest).or_else(|| title_and_address(rest)));
        }
    }
    let ends = headers
        .iter()
        .skip(1)
        .map(|next| next.start)
        .chain([markdown.len()]);
    let page = |(header, end): (&PageHeader, usize)| {
        let body = markdown[header.body_start..end]
            .trim()
            .trim_end_matches("\n---")
            .trim_end();
        let has_title = body.starts_with("# ") || header.title.is_empty();
        let whole = if has_title {
            body.into()
        } else {
            format!("# {}\n\n{body}", header.title)
        };
        let first_line = whole
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("# "));
        Some(ListedPage {
            title: text::one_line(text::head(
                first_line.unwrap_or(header.title),
                document::MAX_TITLE_CHARS,
            )),
            text: Some(ListedText::Markdown(whole)),
            ..ListedPage::untitled(file.join(header.address).ok()?)
        })
    };
    let pages: Vec<_> = headers.iter().zip(ends).filter_map(page).collect();
    let is_own = |page: &ListedPage| page.url.host() == file.host();
    let has_little_preface = headers
        .first()
        .is_some_and(|first| first.start <= 2000.max(markdown.len() / 20));
    if has_little_preface && pages.iter().any(is_own) {
        return pages;
    }
    vec![ListedPage {
        text: Some(ListedText::Markdown(markdown.into())),
        ..ListedPage::untitled(file.clone())
    }]
}

/// Many sites answer any path with a web page.
fn is_web_page(text: &str) -> bool {
    let start = text::head(text.trim_start(), 1000).to_lowercase();
    start.starts_with('<')
        && [
            "<!doctype",
            "<html",
            "<head",
            "<body",
            "<title",
            "<script",
            "<h1",
            "<p>",
        ]
        .iter()
        .any(|tag| start.contains(tag))
}

fn address_in<'a>(line: &MarkdownLine<'a>) -> Option<&'a str> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?i)^[\s>*]*(?:source|url|source[_ ]url|html|link|permalink)[*]*:[\s*]*[<"']?((?:https?://|/)[^\s>"']*)[>"']?\s*$"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    Some(ADDRESS.captures(line.text)?.get(1)?.as_str())
}

fn front_matter<'a>(lines: &[MarkdownLine<'a>]) -> Option<PageHeader<'a>> {
    let is_rule = |line: &MarkdownLine| line.text.trim() == "---";
    let (first, rest) = lines.split_first().filter(|(first, _)| is_rule(first))?;
    let length = rest.iter().take(MAX_FRONT_MATTER_LINES).position(is_rule)?;
    let fields = &rest[..length];
    // Two rules with a short page between them are no front matter.
    fields
        .first()
        .filter(|line| !line.text.starts_with('#') && line.text.contains(':'))?;
    let title = fields
        .iter()
        .find_map(|line| line.text.strip_prefix("title:"));
    Some(PageHeader {
        start: first.start,
        body_start: rest[length].end(),
        title: title.unwrap_or("").trim().trim_matches(['"', '\'']),
        address: fields.iter().find_map(address_in)?,
    })
}

fn title_and_address<'a>(lines: &[MarkdownLine<'a>]) -> Option<PageHeader<'a>> {
    let (first, rest) = lines.split_first()?;
    let title = first.text.strip_prefix("# ")?.trim();
    let below = rest
        .iter()
        .take(ADDRESS_REACH)
        .take_while(|line| !line.text.starts_with('#') && line.text.trim() != "---");
    let (place, address) = below
        .enumerate()
        .find_map(|(place, line)| Some((place, address_in(line)?)))?;
    Some(PageHeader {
        start: first.start,
        // A line between the two is a part of the page, and then the address stays in it too.
        body_start: if place == 0 {
            rest[0].end()
        } else {
            first.end()
        },
        title,
        address,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pages(markdown: &str) -> Vec<(String, String)> {
        let file = "https://a.example/llms-full.txt".parse().unwrap();
        let described = |page: ListedPage| match page.text {
            Some(ListedText::Markdown(text)) => (page.url.path().to_owned(), text),
            _ => panic!("the page has no Markdown"),
        };
        parse(markdown, &file).into_iter().map(described).collect()
    }

    #[test]
    fn each_generator_s_pages_are_found() {
        let expected = [("/a", "# A\n\nOne."), ("/b", "# B\n\nTwo.")]
            .map(|(path, text)| (path.into(), text.into()));
        for file in [
            "# A\nSource: https://a.example/a\n\nOne.\n\n# B\nSource: https://a.example/b\n\nTwo.\n",
            "# Site\n\n# A\r\n\r\nURL: /a\r\n\r\nOne.\n\n---\n\n# B\n\n**URL:** /b\n\nTwo.\n",
            "---\nurl: /a\n---\n# A\n\nOne.\n\n---\n\n---\ntitle: \"B\"\nsource_url:\n  html: https://a.example/b\n---\nTwo.",
        ] {
            assert_eq!(pages(file), expected, "{file}");
        }
    }

    #[test]
    fn a_header_in_code_or_a_source_in_prose_starts_no_page() {
        let body = "```\n# B\nSource: /b\n```\n\nSource: /c";
        assert_eq!(
            pages(&format!("# A\nSource: /a\n{body}")),
            [("/a".into(), format!("# A\n\n{body}"))]
        );
    }

    #[test]
    fn a_file_that_names_no_page_of_the_site_is_a_page_itself() {
        for file in [
            "<SYSTEM>All docs</SYSTEM>\n\n# A\n\nOne.",
            "# A\nSource: https://code.example/a.md\n\nOne.",
        ] {
            assert_eq!(pages(file), [("/llms-full.txt".into(), file.into())]);
        }
        assert_eq!(pages("<!DOCTYPE html><p>Not found"), []);
    }
}
