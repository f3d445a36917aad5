//! Reads the chapters of an EPUB e-book, in the order that its spine lists them.

use std::{collections::HashMap, sync::LazyLock};

use percent_encoding::percent_decode_str;
use reader_protocol::{Caveat, FileContent, FileProblem, HtmlPart};
use regex::{Captures, Regex};

use crate::{
    package::{Package, parse_xml},
    pattern::pattern,
};

/// Matches a self-closing XHTML tag. An HTML parser would take `<title/>` as the start of an
/// element that holds the whole chapter.
static SELF_CLOSED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<([A-Za-z][\w:.-]*)((?:\s[^<>]*)?)/>"));

pub fn read(bytes: &[u8]) -> Result<FileContent, FileProblem> {
    let mut package = Package::open(bytes)?;
    let index_path = index_path(&mut package).ok_or(FileProblem::NoChapterList)?;
    let index = package
        .text(&index_path)
        .ok_or(FileProblem::NoChapterList)?;
    let index = parse_xml(&index).ok_or(FileProblem::NoChapterList)?;
    let named = |name: &'static str| {
        index
            .descendants()
            .filter(move |node| node.tag_name().name() == name)
    };
    let files: HashMap<_, _> = named("item")
        .map(|item| (item.attribute("id"), item.attribute("href")))
        .collect();
    // Only an encrypted chapter counts as DRM. Fonts are often encrypted too, which does no harm.
    let encrypted = package.text("META-INF/encryption.xml").unwrap_or_default();
    let encrypted = percent_decode_str(&encrypted).decode_utf8_lossy();

    let title = named("title")
        .find_map(|title| title.text())
        .map(str::to_owned);
    let mut text = FileContent {
        title,
        ..FileContent::default()
    };
    let mut damaged = 0;
    for entry in named("itemref") {
        let path = files
            .get(&entry.attribute("idref"))
            .copied()
            .flatten()
            .map(|href| resolve(&index_path, href));
        if path.as_ref().is_some_and(|path| encrypted.contains(path)) {
            return Err(FileProblem::CopyProtected);
        }
        match path.and_then(|path| package.text(&path)) {
            Some(chapter) => text.parts.push(HtmlPart {
                html: as_html(&chapter),
                base: None,
            }),
            None => damaged += 1,
        }
    }
    if text.parts.is_empty() {
        return Err(FileProblem::NoReadableChapter);
    }
    text.caveats
        .extend((damaged > 0).then_some(Caveat::DamagedParts(damaged)));
    Ok(text)
}

fn index_path(package: &mut Package) -> Option<String> {
    let container = package.text("META-INF/container.xml")?;
    parse_xml(&container)?
        .descendants()
        .find_map(|node| node.attribute("full-path"))
        .map(str::to_owned)
}

fn resolve(base: &str, href: &str) -> String {
    let href = percent_decode_str(href).decode_utf8_lossy();
    let mut path: Vec<_> = base.split('/').collect();
    path.pop();
    for step in href.split('/') {
        match step {
            ".." => drop(path.pop()),
            "." | "" => {}
            name => path.push(name),
        }
    }
    path.join("/")
}

/// Rewrites an XHTML chapter for an HTML parser. Links between the book's own files are useless
/// outside the book, so they become plain text.
fn as_html(xhtml: &str) -> String {
    static INNER_LINK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(<(?:a|img)\s(?:[^<>]*\s)?)(?:href|src)\s*=\s*(?:"[^"\#:][^":]*"|'[^'\#:][^':]*')"#,
        )
    });
    let closed = SELF_CLOSED.replace_all(xhtml, |found: &Captures| match &found[1] {
        // An HTML parser would take `</br>` as a second line break.
        "br" => "<br>".into(),
        tag => format!("<{tag}{}></{tag}>", &found[2]),
    });
    INNER_LINK.replace_all(&closed, "$1").into_owned()
}
