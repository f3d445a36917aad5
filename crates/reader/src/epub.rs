//! Reads the chapters of an EPUB e-book, in the order that its spine lists them.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use percent_encoding::percent_decode_str;
use reader_protocol::{Caveat, FileContent, FileProblem, HtmlPart, Part};
use regex::{Captures, Regex};

use crate::{
    html::Html,
    package::{Package, file_name, resolve},
    pattern::pattern,
    xml::Element,
};

const CONTAINER: &str = "META-INF/container.xml";

/// Matches a self-closing XHTML tag. An HTML parser would take `<title/>` as the start of an
/// element that holds the whole chapter.
static SELF_CLOSED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<([A-Za-z][\w:.-]*)((?:\s[^<>]*)?)/>"));

pub fn is_book(package: &Package) -> bool {
    let media_type = package
        .has("mimetype")
        .then(|| package.text("mimetype"))
        .flatten();
    package.has(CONTAINER) || media_type.is_some_and(|own| own.starts_with("application/epub"))
}

pub fn read(package: &Package) -> Result<FileContent, FileProblem> {
    let container = package.xml(CONTAINER);
    let index_path = container
        .descendants()
        .find_map(|own| own.attribute("full-path"));
    let index_path = index_path.ok_or(FileProblem::NoChapterList)?;
    let index = package.xml(index_path);
    if !index.exists() {
        return Err(FileProblem::NoChapterList);
    }
    let files: HashMap<_, _> = index
        .find_all("item")
        .map(|item| (item.attribute("id"), item))
        .collect();
    // Only an encrypted chapter counts as DRM. Fonts are often encrypted too, which does no harm.
    let encryption = package.optional_xml("META-INF/encryption.xml");
    let decoded = |path: &str| percent_decode_str(path).decode_utf8_lossy().into_owned();
    let encrypted: HashSet<_> = encryption
        .descendants()
        .chain([&encryption])
        .filter_map(|own| own.attribute("URI"))
        .map(decoded)
        .collect();
    let is_encrypted = |path: &str| encrypted.contains(&decoded(path));

    let mut parts = Vec::new();
    let (mut damaged, mut pictures) = (0, 0);
    let mut unread = Vec::new();
    for entry in index.find_all("itemref") {
        let Some(file) = files.get(&entry.attribute("idref")) else {
            damaged += 1;
            continue;
        };
        let path = resolve(index_path, file.attribute("href").unwrap_or_default());
        let media_type = file.attribute("media-type").unwrap_or("html");
        if is_encrypted(&path) {
            return Err(FileProblem::CopyProtected);
        } else if package.is_too_large(&path) {
            return Err(FileProblem::Inflates);
        } else if media_type.starts_with("image/") && !media_type.contains("svg") {
            // A comic lists its pages as picture files.
            pictures += 1;
            let mut html = Html::default();
            html.open_with("img", &[("alt", "picture")]);
            parts.push(Part::Html(html.into_part()));
        } else if !["html", "xml", "text/"]
            .iter()
            .any(|own| media_type.contains(own))
        {
            unread.push(file_name(&path).to_owned());
        } else if let Some(chapter) = package.text(&path) {
            parts.push(chapter_part(&chapter));
        }
    }
    if parts.is_empty() {
        return Err(FileProblem::NoReadableChapter);
    }
    // A chapter may link to a page that the spine leaves out, as to its notes.
    let is_page = |item: &&Element| {
        let has = |name, part| item.attribute(name).is_some_and(|own| own.contains(part));
        has("media-type", "html") && !has("properties", "nav")
    };
    for item in index.find_all("item").filter(is_page) {
        let path = resolve(index_path, item.attribute("href").unwrap_or_default());
        if !package.is_unread(&path) {
            continue;
        }
        match package.text(&path).filter(|_| !is_encrypted(&path)) {
            Some(page) => parts.push(chapter_part(&page)),
            None => unread.push(file_name(&path).to_owned()),
        }
    }
    damaged += package.damaged_parts();
    let caveats = [
        (damaged > 0).then_some(Caveat::DamagedParts(damaged)),
        (pictures > 0).then_some(Caveat::Pictures(pictures)),
        (!unread.is_empty()).then_some(Caveat::UnreadFiles(unread)),
    ];
    Ok(FileContent {
        title: Some(index.find("title").text().to_owned()),
        parts,
        caveats: caveats.into_iter().flatten().collect(),
        ..FileContent::default()
    })
}

fn chapter_part(xhtml: &str) -> Part {
    Part::Html(HtmlPart {
        html: as_html(xhtml),
        base: None,
    })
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
