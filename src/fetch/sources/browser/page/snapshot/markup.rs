//! Writes the nodes of a snapshot as HTML.

use std::fmt::Write;

use document::rendered;

use super::{
    style::Styles,
    wire::{COMMENT, DOCTYPE, ELEMENT, Frame, Snapshot, TEXT},
};

#[rustfmt::skip]
const VOID_TAGS: [&str; 15] = [
    "area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta", "param", "source",
    "track", "wbr",
];
/// The text in these is markup or code, and is not escaped.
const RAW_TAGS: [&str; 7] = [
    "script", "style", "noscript", "iframe", "noembed", "noframes", "xmp",
];

impl Snapshot {
    /// Returns the HTML of the page's document, or only the body of one of its frames. The result
    /// is `None` if the snapshot lacks that frame.
    pub fn markup(&self, frame_id: &str, is_inner: bool) -> Option<String> {
        let is_asked = |index: i64| {
            let own = usize::try_from(index)
                .ok()
                .and_then(|index| self.strings.get(index));
            own.is_some_and(|own| own == frame_id)
        };
        let columns = self.documents.iter().find(|own| is_asked(own.frame_id))?;
        let frame = Frame::new(columns, &self.strings);
        let is_body = |&node: &usize| matches!(frame.name(node), "BODY" | "FRAMESET");
        let root = if is_inner {
            (0..frame.len()).find(is_body)?
        } else {
            0
        };
        let mut writer = Writer {
            frame: &frame,
            styles: Styles::of(&frame),
            is_inner,
            html: String::new(),
            open: vec![(root, String::new())],
        };
        writer.write_from(root + 1);
        Some(writer.html)
    }
}

struct Writer<'a> {
    frame: &'a Frame<'a>,
    styles: Styles<'a>,
    is_inner: bool,
    html: String,
    /// Each open element with its tag. The first entry is the root, which is not written.
    open: Vec<(usize, String)>,
}

impl Writer<'_> {
    fn write_from(&mut self, first: usize) {
        let frame = self.frame;
        let mut is_skipped = vec![false; frame.len()];
        for node in first..frame.len() {
            let Some(parent) = frame.parent(node).filter(|parent| parent + 1 >= first) else {
                break;
            };
            // The rules of a shadow tree or of a frame would apply to the whole page here.
            let is_scoped_sheet =
                frame.name(node) == "STYLE" && (self.is_inner || frame.is_in_shadow_tree(node));
            is_skipped[node] = is_skipped[parent]
                || is_scoped_sheet
                || frame.pseudo(node).is_some()
                || frame.name(parent) == "TEXTAREA";
            if is_skipped[node] {
                continue;
            }
            self.close_until(parent);
            let value = frame.value(node);
            match frame.kind(node) {
                ELEMENT => self.open_element(node),
                TEXT => self.text(value),
                COMMENT => drop(write!(self.html, "<!--{}-->", value.replace('>', "&gt;"))),
                DOCTYPE => self.html += "<!DOCTYPE html>",
                _ => {}
            }
        }
        self.close_until(first - 1);
    }

    fn close_until(&mut self, parent: usize) {
        while let Some((_, tag)) = self.open.pop_if(|(node, _)| *node > parent) {
            if !VOID_TAGS.contains(&tag.as_str()) {
                let _ = write!(self.html, "</{tag}>");
            }
        }
    }

    fn text(&mut self, text: &str) {
        let holder = self.open.last().map_or("", |(_, tag)| tag.as_str());
        if !RAW_TAGS.contains(&holder) {
            return escape(text, false, &mut self.html);
        }
        // A script can put an end tag into such a text, and what follows it would pass for markup.
        let end_tag = format!("</{holder}");
        let folded = text.to_ascii_lowercase();
        let mut copied = 0;
        for (at, _) in folded.match_indices(&end_tag) {
            self.html.extend([&text[copied..=at], "\\"]);
            copied = at + 1;
        }
        self.html += &text[copied..];
    }

    fn open_element(&mut self, node: usize) {
        let frame = self.frame;
        let tag = match frame.name(node) {
            // A parser drops all text inside a frameset.
            "FRAMESET" => "div".into(),
            name if is_name(name) => name.to_ascii_lowercase(),
            _ => "span".into(),
        };
        let _ = write!(self.html, "<{tag}");
        let id = frame
            .backend_id(node)
            .filter(|_| !self.is_inner && frame.is_laid_out(node));
        for (name, value) in self
            .styles
            .attributes(node)
            .chain(id.map(|id| (rendered::NODE, id.to_string())))
        {
            write_attribute(name, &value, &mut self.html);
        }
        let is_password = frame
            .attributes(node)
            .any(|(name, value)| name == "type" && value.eq_ignore_ascii_case("password"));
        let field_value = frame.field_value(node).filter(|_| !is_password);
        for (name, value) in frame.attributes(node) {
            let is_outdated =
                name == "value" && field_value.is_some() || name == "selected" && tag == "option";
            let is_forged = name.to_ascii_lowercase().starts_with(rendered::PREFIX);
            if is_name(name) && !is_outdated && !is_forged {
                write_attribute(name, value, &mut self.html);
            }
        }
        if let Some(value) = field_value.filter(|_| tag == "input") {
            write_attribute("value", value, &mut self.html);
        }
        self.html += if frame.is_selected(node) {
            " selected>"
        } else {
            ">"
        };
        if let Some(value) = field_value.filter(|_| tag == "textarea") {
            escape(value, false, &mut self.html);
        }
        self.open.push((node, tag));
    }
}

/// Whether a name that a script has chosen can stand in a tag.
fn is_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || "\"'<>/=".contains(c))
}

fn write_attribute(name: &str, value: &str, html: &mut String) {
    html.extend([" ", name, "=\""]);
    escape(value, true, html);
    html.push('"');
}

fn escape(text: &str, is_attribute: bool, html: &mut String) {
    for c in text.chars() {
        match c {
            '&' => *html += "&amp;",
            '<' => *html += "&lt;",
            '>' => *html += "&gt;",
            '"' if is_attribute => *html += "&quot;",
            _ => html.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_a_script_puts_into_a_name_or_a_text_stays_text() {
        let strings = [
            "main",
            "#document",
            "SCRIPT",
            "#text",
            "a</SCRIPT><p>b",
            "P",
            "UPLINK-style",
            "x\"y",
            "title",
            "<b>",
        ];
        let snapshot: Snapshot = serde_json::from_value(json!({
            "strings": strings,
            "documents": [{
                "frameId": 0,
                "layout": {},
                "nodes": {
                    "parentIndex": [-1, 0, 1, 0, 3],
                    "nodeType": [9, 1, 3, 1, 3],
                    "nodeName": [1, 2, 3, 5, 3],
                    "nodeValue": [-1, -1, 4, -1, 9],
                    "attributes": [[], [], [], [6, -1, 7, -1, 8, 7], []],
                },
            }],
        }))
        .unwrap();
        assert_eq!(
            snapshot.markup("main", false).unwrap(),
            r#"<script>a<\/SCRIPT><p>b</script><p title="x&quot;y">&lt;b&gt;</p>"#
        );
        assert_eq!(snapshot.markup("other", false), None);
    }
}
