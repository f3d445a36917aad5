//! Parses a sitemap, which is either XML or a text with one address on each line.

use quick_xml::{
    escape::resolve_xml_entity,
    events::{BytesRef, Event},
    name::QName,
};
use url::Url;

use super::{files::SiteFile, xml::LenientEvents};

pub struct Sitemap {
    pub addresses: Vec<Url>,
    /// Whether the addresses are those of other sitemaps.
    pub is_index: bool,
    /// Whether the file, or an address in it, breaks off. Only whole addresses are listed.
    pub is_cut: bool,
}

/// Returns `None` if the file is no sitemap. Many sites answer any path with a web page.
pub fn parse(file: &SiteFile) -> Option<Sitemap> {
    if !file.text.trim_start().starts_with("http") {
        return parse_xml(&file.text, &file.url);
    }
    let lines = file.whole_lines().lines();
    Some(Sitemap {
        addresses: lines.filter_map(|line| Url::parse(line).ok()).collect(),
        is_index: false,
        is_cut: file.is_cut,
    })
}

fn parse_xml(xml: &str, base: &Url) -> Option<Sitemap> {
    let mut addresses = Vec::new();
    // This stays `None` until a root element is seen.
    let mut is_index = None;
    let mut is_root_open = false;
    let mut has_lost_address = false;
    // This holds the text so far of the `<loc>` element that is open.
    let mut location: Option<String> = None;
    let mut events = LenientEvents::new(xml);
    for event in &mut events {
        match (&event, &mut location) {
            (Event::Start(tag) | Event::Empty(tag), _) => {
                let is_open = matches!(event, Event::Start(_));
                // Without its end tag, an address may have lost its own end.
                has_lost_address |= location.is_some();
                location = (is_open && is_page_location(tag.name())).then(String::new);
                if is_root(tag.name()) {
                    is_index.get_or_insert(tag.local_name().as_ref() == "sitemapindex");
                    is_root_open = is_open;
                }
            }
            (Event::End(tag), _) => {
                is_root_open &= !is_root(tag.name());
                let address = location.take().filter(|text| !text.trim().is_empty());
                addresses.extend(address.and_then(|address| base.join(&address).ok()));
            }
            (Event::Text(text), Some(address)) => address.push_str(text),
            (Event::CData(text), Some(address)) => address.push_str(text),
            (Event::GeneralRef(reference), Some(address)) => push_reference(address, reference),
            _ => {}
        }
    }
    Some(Sitemap {
        addresses,
        is_index: is_index?,
        is_cut: is_root_open || has_lost_address || events.has_given_up,
    })
}

fn is_root(name: QName) -> bool {
    matches!(name.local_name().as_ref(), "urlset" | "sitemapindex")
}

/// The pictures and videos on a page have `loc` elements too, under prefixes of their own.
fn is_page_location(name: QName) -> bool {
    name.local_name().as_ref() == "loc" && !matches!(name.as_ref(), "image:loc" | "video:loc")
}

/// Appends the character that a reference stands for. An unknown reference is kept as it is
/// written, since it is probably part of a query whose `&` was not escaped.
fn push_reference(address: &mut String, reference: &BytesRef) {
    if let Ok(Some(character)) = reference.resolve_char_ref() {
        address.push(character);
    } else if let Some(text) = resolve_xml_entity(reference) {
        address.push_str(text);
    } else {
        address.extend(["&", reference, ";"]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_text(text: &str, is_cut: bool) -> Option<Sitemap> {
        let url = Url::parse("https://site.example/sitemap.xml").unwrap();
        parse(&SiteFile {
            url,
            text: text.into(),
            is_cut,
        })
    }

    fn paths(sitemap: &Sitemap) -> Vec<&str> {
        let urls = sitemap.addresses.iter();
        urls.map(|url| &url[url::Position::BeforePath..]).collect()
    }

    #[test]
    fn an_address_is_read_however_it_is_escaped() {
        for (written, expected) in [
            ("\n /a?b&amp;c&#38;d&#x26;e&#47; ", "/a?b&c&d&e/"),
            ("/a?b=1&c=2&copy;d&", "/a?b=1&c=2&copy;d&"),
            ("/a?b&amp;amp;c", "/a?b&amp;c"),
            (" <![CDATA[/a?b&amp;c]]> ", "/a?b&amp;c"),
            ("/<![CDATA[潮]]><!-- note -->b", "/%E6%BD%AEb"),
        ] {
            let xml = format!("<urlset><url><loc>{written}</loc></url></urlset>");
            let sitemap = parse_text(&xml, false).unwrap();
            assert_eq!((paths(&sitemap), sitemap.is_cut), (vec![expected], false));
        }
    }

    #[test]
    fn nothing_around_the_addresses_adds_or_costs_one() {
        for (before, between) in [
            (
                "\u{feff}\u{feff}\n<?xml version='1.0' encoding='GBK'?>",
                "<loc/><loc> </loc>",
            ),
            (
                "<br><b>Warning</b>: 1 < 2, it's <!broken>\u{feff}é<'",
                "</p>",
            ),
            ("<?xml version='1.0'>", "<?stylesheet?>"),
            ("<!-- <sitemapindex> -->", "<!-- <loc>/old</loc> -->"),
            ("", "<image:loc>/p.png</image:loc><video:loc>/v</video:loc>"),
            ("", "<image:title>Q&A: <5 o'clock</image:title>"),
            ("", "<link href=\"/de/>"),
        ] {
            let xml = format!(
                "{before}<s:urlset><s:loc>/a</s:loc>{between}<s:loc>/b</s:loc>{between}</s:urlset>"
            );
            let sitemap = parse_text(&xml, false).unwrap();
            assert_eq!(paths(&sitemap), ["/a", "/b"], "{xml}");
            assert!(!sitemap.is_cut && !sitemap.is_index, "{xml}");
        }
    }

    #[test]
    fn a_sitemap_that_breaks_off_anywhere_gives_its_whole_addresses() {
        let xml =
            "<sitemapindex a=\"b\"><loc>/a?b&amp;c</loc><loc><![CDATA[/de]]></loc></sitemapindex";
        for end in "<sitemapindex".len()..xml.len() {
            let start = &xml[..end];
            let sitemap = parse_text(start, false).unwrap();
            let whole = start.matches("</").count().min(2);
            assert_eq!(paths(&sitemap), ["/a?b&c", "/de"][..whole], "{start}");
            assert!(sitemap.is_cut && sitemap.is_index, "{start}");
        }
    }

    #[test]
    fn an_address_that_is_lost_to_errors_marks_the_sitemap_as_cut() {
        let endless_errors = format!("<urlset/>{}<loc>/a</loc>", "<!--".repeat(1000));
        for xml in ["<urlset><loc>/a<lastmod/></urlset>", &endless_errors] {
            let sitemap = parse_text(xml, false).unwrap();
            assert_eq!((paths(&sitemap), sitemap.is_cut), (vec![], true));
        }
    }

    #[test]
    fn a_text_sitemap_loses_only_a_line_that_broke_off() {
        let text = "\nhttps://site.example/a\r\nhttps://site.example/b";
        assert_eq!(paths(&parse_text(text, false).unwrap()), ["/a", "/b"]);
        assert_eq!(paths(&parse_text(text, true).unwrap()), ["/a"]);
    }

    #[test]
    fn a_web_page_is_no_sitemap() {
        for text in [
            "",
            "Not found",
            "<!doctype html><script>a<b</script><loc>/a</loc>",
        ] {
            assert!(parse_text(text, false).is_none(), "{text}");
        }
    }
}
