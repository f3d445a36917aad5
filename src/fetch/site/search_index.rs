//! Parses the search index that a documentation generator publishes. MkDocs and mdBook have the text
//! of each section there, without its layout. Sphinx has only the stems that each page has.

use std::{collections::HashMap, fmt::Write, sync::LazyLock};

use quick_xml::escape::escape;
use regex::{Captures, Regex};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use url::Url;

use super::page_list::{ListedPage, ListedText};
use crate::text;

#[derive(Deserialize)]
struct MkdocsIndex {
    docs: Vec<IndexSection>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct IndexSection {
    location: String,
    title: String,
    #[serde(alias = "body")]
    text: String,
}

#[derive(Deserialize)]
struct MdbookIndex {
    doc_urls: Vec<String>,
    index: ElasticlunrIndex,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ElasticlunrIndex {
    document_store: ElasticlunrStore,
}

#[derive(Deserialize)]
struct ElasticlunrStore {
    docs: HashMap<usize, IndexSection>,
}

#[derive(Deserialize)]
struct SphinxIndex {
    docnames: Vec<String>,
    titles: Vec<String>,
    /// Each stem has the number of a page, or a list of such numbers.
    terms: serde_json::Map<String, Value>,
    #[serde(default)]
    titleterms: serde_json::Map<String, Value>,
    /// Each heading has a list of pairs of a page's number and an anchor.
    #[serde(default)]
    alltitles: serde_json::Map<String, Value>,
}

/// Returns `None` if the file is none of these indexes. `has_folders` says how a Sphinx site names
/// its pages.
pub fn parse(source: &str, file: &Url, has_folders: bool) -> Option<Vec<ListedPage>> {
    let json = json_in(source)?;
    if let Some(index) = first_value::<MkdocsIndex>(&json) {
        return Some(pages_of(mkdocs_sections(index), &file.join("..").ok()?));
    }
    if let Some(MdbookIndex { doc_urls, index }) = first_value(&json) {
        let mut docs = index.document_store.docs;
        let section = |(id, location)| {
            Some(IndexSection {
                location,
                ..docs.remove(&id)?
            })
        };
        return Some(pages_of(
            doc_urls
                .into_iter()
                .enumerate()
                .filter_map(section)
                .collect(),
            file,
        ));
    }
    let index = first_value(&json).or_else(|| first_value(&with_quoted_keys(&json)))?;
    Some(sphinx_pages(&index, file, has_folders))
}

/// Cuts off the script before the object. mdBook may also have put the object in a string.
fn json_in(source: &str) -> Option<String> {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\([\\'])").expect("the pattern is valid"));
    let (script, object) = source.split_at(source.find('{')?);
    if script.contains('<') {
        return None;
    }
    Some(if script.ends_with('\'') {
        ESCAPE.replace_all(object, "$1").into()
    } else {
        object.into()
    })
}

/// Parses the value at the start of a text, whatever follows it.
fn first_value<T: DeserializeOwned>(json: &str) -> Option<T> {
    serde_json::Deserializer::from_str(json)
        .into_iter()
        .next()?
        .ok()
}

/// Sphinx before version 5 wrote JavaScript, with no quotes around most keys.
fn with_quoted_keys(object: &str) -> String {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|([{,])([A-Za-z_][A-Za-z0-9_]*):"#)
            .expect("the pattern is valid")
    });
    let quote = |found: &Captures| match (found.get(1), found.get(2)) {
        (Some(before), Some(key)) => format!("{}\"{}\":", before.as_str(), key.as_str()),
        _ => found[0].to_owned(),
    };
    KEY.replace_all(object, quote).into()
}

/// Returns the sections with their text as HTML. The Material theme writes it so. MkDocs itself
/// writes plain text, and has all of a page's text once more in the entry of the page.
fn mkdocs_sections(index: MkdocsIndex) -> Vec<IndexSection> {
    let mut sections = index.docs;
    let starts_paragraph = |section: &IndexSection| section.text.starts_with("<p>");
    if sections.iter().any(starts_paragraph) {
        return sections;
    }
    for place in 0..sections.len() {
        let next = sections.get(place + 1);
        let next = next.filter(|next| {
            next.location
                .starts_with(&format!("{}#", sections[place].location))
        });
        let own_end = next.and_then(|next| sections[place].text.find(&next.title));
        let section = &mut sections[place];
        section.text = escape(&section.text[..own_end.unwrap_or(section.text.len())]).into();
        section.title = escape(&section.title).into();
    }
    sections
}

/// Joins the sections of each page. Their titles and texts are HTML.
fn pages_of(sections: Vec<IndexSection>, base: &Url) -> Vec<ListedPage> {
    let mut pages: Vec<(ListedPage, String)> = Vec::new();
    let mut places = HashMap::new();
    for IndexSection {
        location,
        title,
        text,
    } in sections
    {
        let (path, anchor) = location.split_once('#').unwrap_or((&location, ""));
        let Ok(url) = base.join(&format!("./{path}")) else {
            continue;
        };
        let place = *places.entry(path.to_owned()).or_insert(pages.len());
        if place == pages.len() {
            pages.push((
                ListedPage {
                    title: plain_title(&title),
                    ..ListedPage::untitled(url)
                },
                String::new(),
            ));
        }
        let (page, html) = &mut pages[place];
        page.topics.push(plain_title(&title));
        if !text.trim().is_empty() {
            let _ = write!(
                html,
                "<h2 id=\"{}\">{title}</h2><div>{text}</div>",
                escape(anchor)
            );
        }
    }
    // An index can be set to have only titles.
    let with_text = |(page, html): (ListedPage, String)| ListedPage {
        text: (!html.is_empty()).then_some(ListedText::Html(html)),
        ..page
    };
    pages.into_iter().map(with_text).collect()
}

fn sphinx_pages(index: &SphinxIndex, file: &Url, has_folders: bool) -> Vec<ListedPage> {
    let numbers = |value: &Value| -> Vec<usize> {
        let items = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        let number = |item: &Value| usize::try_from(item.get(0).unwrap_or(item).as_u64()?).ok();
        items
            .iter()
            .filter_map(number)
            .filter(|page| *page < index.docnames.len())
            .collect()
    };
    // The first topic of a page is all its stems.
    let mut topics = vec![vec![String::new()]; index.docnames.len()];
    for (stem, pages) in index.terms.iter().chain(&index.titleterms) {
        for page in numbers(pages) {
            topics[page][0].extend([stem, " "]);
        }
    }
    for (heading, places) in &index.alltitles {
        for page in numbers(places) {
            topics[page].push(heading.clone());
        }
    }
    let page = |((name, title), topics): ((&String, &String), Vec<String>)| {
        let path = match name
            .strip_suffix("index")
            .filter(|folder| folder.is_empty() || folder.ends_with('/'))
        {
            Some(folder) if has_folders => format!("./{folder}"),
            _ if has_folders => format!("./{name}/"),
            _ => format!("./{name}.html"),
        };
        Some(ListedPage {
            title: plain_title(title),
            topics,
            ..ListedPage::untitled(file.join(&path).ok()?)
        })
    };
    index
        .docnames
        .iter()
        .zip(&index.titles)
        .zip(topics)
        .filter_map(page)
        .collect()
}

fn plain_title(html: &str) -> String {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("</?[a-z][^>]*>").expect("the pattern is valid"));
    let untagged = TAG.replace_all(html, "");
    let words = quick_xml::escape::unescape(&untagged).unwrap_or(untagged.as_ref().into());
    text::shorten(&text::one_line(&words), document::MAX_TITLE_CHARS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pages(source: &str, path: &str, has_folders: bool) -> Vec<ListedPage> {
        parse(
            source,
            &format!("https://a.example{path}").parse().unwrap(),
            has_folders,
        )
        .unwrap()
    }

    fn html(page: &ListedPage) -> &str {
        match &page.text {
            Some(ListedText::Html(html)) => html,
            _ => "",
        }
    }

    #[test]
    fn mkdocs_has_each_section_once_and_its_text_stays_text() {
        let source = r##"{"docs":[{"location":"","title":"Home","text":"Hello. Use a <b>"},
            {"location":"#use","title":"Use","text":"a <b>"},{"location":"bare/","title":"Bare","text":""}]}"##;
        let pages = pages(source, "/m/search/search_index.json", false);
        assert_eq!(
            [pages[0].url.path(), pages[1].url.path()],
            ["/m/", "/m/bare/"]
        );
        assert_eq!(
            html(&pages[0]),
            r#"<h2 id="">Home</h2><div>Hello. </div><h2 id="use">Use</h2><div>a &lt;b&gt;</div>"#
        );
        assert!(pages[1].text.is_none());
    }

    #[test]
    fn mdbook_is_read_as_json_as_an_object_and_as_a_string() {
        let json = r#"{"doc_urls":["a.html#x"],"index":{"documentStore":{"docs":{"0":{"title":"It's","body":"a \"b\""}}}}}"#;
        let quoted = json.replace('\\', r"\\").replace('\'', r"\'");
        for source in [
            json.to_owned(),
            format!("Object.assign(window.search, {json});"),
            format!("window.search = Object.assign(window.search, JSON.parse('{quoted}'));"),
        ] {
            let pages = pages(&source, "/m/searchindex.js", false);
            assert_eq!(pages[0].url.path(), "/m/a.html");
            assert_eq!(html(&pages[0]), r#"<h2 id="x">It's</h2><div>a "b"</div>"#);
        }
    }

    #[test]
    fn sphinx_gives_the_stems_of_each_page_in_its_old_form_too() {
        let new = r#"Search.setIndex({"docnames":["index","a/b"],"titles":["Home","<code>b</code>, c:"],"terms":{"sluic":1,"gate":[0,1,7]}})"#;
        let old = new
            .replace(r#""docnames""#, "docnames")
            .replace(r#""sluic""#, "sluic");
        for (source, has_folders, paths) in [
            (new, false, ["/index.html", "/a/b.html"]),
            (&old, true, ["/", "/a/b/"]),
        ] {
            let pages = pages(source, "/searchindex.js", has_folders);
            assert_eq!([pages[0].url.path(), pages[1].url.path()], paths);
            assert_eq!(
                (pages[1].title.as_str(), pages[1].topics[0].as_str()),
                ("b, c:", "sluic gate ")
            );
        }
    }

    #[test]
    fn another_file_is_no_index() {
        let file = "https://a.example/searchindex.js".parse().unwrap();
        for source in [
            "",
            "<style>{\"docs\":[]}",
            "var index = {a: 1}",
            "{\"docs\":[{\"text\":",
        ] {
            assert!(parse(source, &file, false).is_none(), "{source}");
        }
    }
}
