//! Reads a docsify site without a browser. Each of its `#/routes` is a Markdown file, which the
//! app's script downloads.

use regex::Regex;
use url::Url;

use crate::site_index::Docsify;

/// Reads the app's settings from its page. Returns `None` if the page is no docsify app.
pub fn detect(page: &Url, source: &str) -> Option<Docsify> {
    // A page that only explains docsify has the word in its text, and not in a script.
    let start = Regex::new(r"(?s)<script[^>]*>[^<]*?[$]docsify\s*=")
        .ok()?
        .find(source)?
        .end();
    let setting = |name: &str| {
        let pattern = format!(r#"\b{name}["']?\s*:\s*(?:["']([^"']*)["']|(true))"#);
        let (_, [value]) = Regex::new(&pattern)
            .ok()?
            .captures(&source[start..])?
            .extract();
        Some(value)
    };
    let mut app = page.clone();
    app.set_fragment(None);
    let base = setting("basePath")
        .filter(|path| !path.is_empty())
        .unwrap_or(".");
    Some(Docsify {
        base: app.join(&format!("{}/", base.trim_end_matches('/'))).ok()?,
        homepage: setting("homepage").unwrap_or("README.md").into(),
        sidebar: setting("loadSidebar")
            .filter(|name| *name != "true")
            .unwrap_or("_sidebar.md")
            .into(),
        has_relative_links: setting("relativePath").is_some(),
        app,
    })
}

/// Returns the file that a link in the file `from` leads to. A link to anywhere else is returned as
/// it is.
pub fn file_of(site: &Docsify, from: &Url, reference: &str) -> Option<Url> {
    let reference = reference
        .strip_prefix(site.app.as_str())
        .unwrap_or(reference);
    let route = match reference.split_once("#/") {
        Some(("" | "/" | "./", route)) => &format!("/{route}"),
        _ if Url::parse(reference).is_ok() => return Url::parse(reference).ok(),
        _ => reference,
    };
    let path = route
        .split(['?', '#'])
        .next()
        .filter(|path| !path.is_empty())?;
    let mut file = match path.strip_prefix('/') {
        None if site.has_relative_links => from.join(path),
        below_base => site.base.join(&format!("./{}", below_base.unwrap_or(path))),
    }
    .ok()?;
    let has_extension = |name: &str| {
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        extension.is_some_and(|extension| extension.chars().all(|c| c.is_ascii_alphabetic()))
    };
    match file.path().rsplit('/').next() {
        _ if file == site.base => return site.base.join(&site.homepage).ok(),
        Some("") => return file.join("README.md").ok(),
        Some(name) if !has_extension(name) => file.set_path(&format!("{}.md", file.path())),
        _ => {}
    }
    Some(file)
}

/// Returns the address at which a person sees a file.
pub fn route_of(site: &Docsify, file: &Url) -> Option<Url> {
    let path = file.as_str().strip_prefix(site.base.as_str())?;
    let route = path.strip_suffix(".md")?;
    let mut url = site.app.clone();
    url.set_fragment(Some(&format!("/{route}")));
    Some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn site(settings: &str) -> Docsify {
        let source =
            format!("<div id=app></div><script>\n window.$docsify = {{ {settings} }}</script>");
        detect(&"https://a.example/d/#/x".parse().unwrap(), &source).unwrap()
    }

    #[test]
    fn each_way_to_write_a_link_leads_to_its_file() {
        let from = "https://a.example/d/guide/a.md".parse().unwrap();
        for (settings, reference, file) in [
            ("", "start", "/d/start.md"),
            ("", "/guide/b.md?id=x", "/d/guide/b.md"),
            ("", "#/zh-cn/", "/d/zh-cn/README.md"),
            ("", "https://a.example/d/#/v1.2", "/d/v1.2.md"),
            ("homepage: 'home.md'", "/", "/d/home.md"),
            ("relativePath: true", "b", "/d/guide/b.md"),
            ("basePath: \"/files\"", "b", "/files/b.md"),
        ] {
            assert_eq!(
                file_of(&site(settings), &from, reference).unwrap().path(),
                file
            );
        }
        assert_eq!(file_of(&site(""), &from, "#top"), None);
        assert_eq!(
            route_of(&site(""), &from).unwrap().as_str(),
            "https://a.example/d/#/guide/a"
        );
    }

    #[test]
    fn a_page_about_docsify_is_no_app() {
        let source = "<script src=a.js></script><pre>&lt;script>window.$docsify = {}</pre>";
        assert!(detect(&"https://a.example".parse().unwrap(), source).is_none());
    }
}
