//! Reads an RSS or Atom feed, and gives each entry a heading, a date, its links and its text.

use std::sync::LazyLock;

use feed_rs::model::{Entry, Link};
use reader_protocol::{FileContent, FileProblem, HtmlPart, Part};

use regex::{Captures, Regex};

use crate::{html::Html, pattern::pattern};

static PICTURE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"<img\s[^>]*?src=["']?([^"'\s>]+)"#));

pub fn read(bytes: &[u8]) -> Result<FileContent, FileProblem> {
    let feed = feed_rs::parser::parse(mended(&String::from_utf8_lossy(bytes)).as_bytes())
        .map_err(FileProblem::broken)?;
    // The parser skips the elements of a version that it does not know.
    if feed.entries.is_empty()
        && pattern(r"<(?:\w+:)?(?:entry|item)[\s>]").is_match(&String::from_utf8_lossy(bytes))
    {
        return Err(FileProblem::broken("its entries cannot be read"));
    }
    let mut head = Html::default();
    if let Some(title) = &feed.title {
        head.open("h1");
        write_text(
            &mut head,
            &title.content,
            is_html(title.content_type.as_str()),
        );
        head.close("h1");
    }
    if let Some(description) = &feed.description {
        write_text(
            &mut head,
            &description.content,
            is_html(description.content_type.as_str()),
        );
    }
    let mut parts = vec![head.into_part()];
    // Each entry is a separate part, so that a tag which one entry leaves open cannot swallow the
    // next entry.
    parts.extend(feed.entries.iter().map(entry));
    Ok(FileContent {
        title: feed.title.map(|title| title.content),
        parts: parts.into_iter().map(Part::Html).collect(),
        ..FileContent::default()
    })
}

/// Escapes each `&` that starts no reference of XML, and gives Atom 0.3 the names of Atom 1.
fn mended(xml: &str) -> String {
    let ampersands = pattern(r"(?s)<!\[CDATA\[.*?\]\]>|&(?:#?\w+;)?");
    let xml = ampersands.replace_all(xml, |found: &Captures| match &found[0] {
        own if own.starts_with('<') => own.to_owned(),
        own => html_escape::encode_quoted_attribute(&html_escape::decode_html_entities(own))
            .into_owned(),
    });
    if !xml.contains(r#"xmlns="http://purl.org/atom/ns#""#) {
        return xml.into_owned();
    }
    let changes = [
        ("http://purl.org/atom/ns#", "http://www.w3.org/2005/Atom"),
        ("tagline>", "subtitle>"),
        ("<tagline ", "<subtitle "),
        (r#" type="text/plain""#, r#" type="text""#),
        ("issued>", "published>"),
        ("modified>", "updated>"),
        (r#" type="application/xhtml+xml""#, r#" type="xhtml""#),
    ];
    changes
        .iter()
        .fold(xml.into_owned(), |xml, (old, new)| xml.replace(old, new))
}

fn entry(entry: &Entry) -> HtmlPart {
    let mut html = Html::default();
    html.open("h2");
    match &entry.title {
        Some(title) => write_text(
            &mut html,
            &title.content,
            is_html(title.content_type.as_str()),
        ),
        None => html.text("Untitled entry"),
    }
    html.close("h2");

    let date = entry
        .published
        .or(entry.updated)
        .map(|date| date.format("%Y-%m-%d %H:%M UTC").to_string());
    let authors = entry
        .authors
        .iter()
        .filter_map(|author| author.name.clone().or(author.email.clone()));
    html.element(
        "p",
        &date
            .into_iter()
            .chain(authors)
            .collect::<Vec<_>>()
            .join(", "),
    );
    let is_shown =
        |link: &&Link| matches!(link.rel.as_deref(), None | Some("alternate" | "enclosure"));
    let links = entry
        .links
        .iter()
        .filter(is_shown)
        .map(|link| link.href.as_str());
    let media = entry
        .media
        .iter()
        .flat_map(|media| &media.content)
        .filter_map(|content| content.url.as_ref());
    let addresses: Vec<_> = links.chain(media.map(AsRef::as_ref)).collect();
    for address in &addresses {
        html.open("p");
        html.open_with("a", &[("href", address)]);
        html.text(address);
        html.close("a");
        html.close("p");
    }

    let content = entry
        .content
        .as_ref()
        .and_then(|content| Some((content.body.as_ref()?, &content.content_type)));
    let described = entry
        .media
        .iter()
        .find_map(|media| media.description.as_ref());
    let summary = entry
        .summary
        .as_ref()
        .or(described)
        .map(|summary| (&summary.content, &summary.content_type));
    // A summary usually repeats the start of the content. It is kept only when it says something
    // else.
    let is_repeated = |summary: &str| {
        content.is_some_and(|(body, _)| {
            alphanumerics(body).contains(without_ending(&alphanumerics(summary)))
                && PICTURE
                    .captures_iter(summary)
                    .all(|picture| body.contains(&picture[1]))
        })
    };
    for (text, media_type) in summary
        .filter(|(summary, _)| !is_repeated(summary))
        .into_iter()
        .chain(content)
    {
        html.open("div");
        write_text(&mut html, text, is_html(media_type.as_str()));
        html.close("div");
    }
    HtmlPart {
        base: addresses.first().map(|&address| address.to_owned()),
        ..html.into_part()
    }
}

fn is_html(media_type: &str) -> bool {
    media_type.contains("html")
}

fn write_text(html: &mut Html, text: &str, is_html: bool) {
    if is_html {
        return html.markup(text);
    }
    for (index, line) in text.lines().enumerate() {
        if index > 0 {
            html.open("br");
        }
        html.text(line);
    }
}

/// Returns the letters and digits that are outside of tags.
fn alphanumerics(html: &str) -> String {
    let texts = html
        .split('<')
        .map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    texts
        .flat_map(str::chars)
        .filter(|c| c.is_alphanumeric())
        .collect()
}

/// Returns the first three quarters of a summary, since its end often says "read more".
fn without_ending(alphanumerics: &str) -> &str {
    &alphanumerics[..alphanumerics.floor_char_boundary(alphanumerics.len() * 3 / 4)]
}
