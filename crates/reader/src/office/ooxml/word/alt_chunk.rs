//! Reads a file that Word merges into a document when it opens it. Programs that export a web page
//! as DOCX often put the whole page there.

use encoding_rs::{Encoding, UTF_8};
use mailparse::ParsedMail;

use crate::{
    office::{self, appendix::Appendix, embedded, model::Block, ooxml::part::Part},
    package::{extension, file_name},
    pattern::pattern,
    xml::Element,
};

pub fn read(part: &Part, chunk: &Element, appendix: &mut Appendix) -> Vec<Block> {
    let Some(source) = part.referenced(chunk, "id") else {
        return Vec::new();
    };
    let name = file_name(&source.target);
    let bytes = part.package.bytes(&source.target).unwrap_or_default();
    if office::is_office_file(&bytes) {
        return embedded::nested(name, appendix, |appendix| {
            office::read_body(&bytes, appendix)
        });
    }
    let message = mailparse::parse_mail(bytes.trim_ascii_start()).ok();
    let pages: Vec<_> = message
        .iter()
        .flat_map(ParsedMail::parts)
        .filter(|own| own.ctype.mimetype == "text/html")
        .collect();
    if !pages.is_empty() {
        let bodies = pages.iter().filter_map(|page| {
            let label = page
                .ctype
                .params
                .get("charset")
                .and_then(|label| Encoding::for_label(label.as_bytes()));
            Some(Block::Html(decode(&page.get_body_raw().ok()?, label)))
        });
        return bodies.collect();
    }
    match decode(&bytes, None) {
        text if extension(name) == "txt" => text.lines().map(Block::plain).collect(),
        html => vec![Block::Html(html)],
    }
}

fn decode(page: &[u8], label: Option<&'static Encoding>) -> String {
    let start = String::from_utf8_lossy(&page[..page.len().min(4096)]);
    let declared = pattern(r#"(?i)<meta[^>]+charset=["']?([\w-]+)"#).captures(&start);
    let declared = declared.and_then(|found| Encoding::for_label(found[1].as_bytes()));
    let encoding = label
        .or(declared.map(Encoding::output_encoding))
        .unwrap_or(UTF_8);
    encoding.decode(page).0.into_owned()
}
