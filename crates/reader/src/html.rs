//! Builds the plain HTML of a reply. Text from a file is always escaped.

use reader_protocol::HtmlPart;

#[derive(Default)]
pub struct Html(String);

impl Html {
    pub fn text(&mut self, text: &str) {
        html_escape::encode_text_to_string(text, &mut self.0);
    }

    /// Appends HTML without escaping it, for content that is HTML already, such as a feed's entry.
    pub fn markup(&mut self, html: &str) {
        self.0.push_str(html);
    }

    pub fn open(&mut self, tag: &str) {
        self.open_with(tag, &[]);
    }

    pub fn open_with(&mut self, tag: &str, attributes: &[(&str, &str)]) {
        self.0.extend(["<", tag]);
        for (name, value) in attributes {
            self.0.extend([
                " ",
                name,
                "=\"",
                &html_escape::encode_double_quoted_attribute(value),
                "\"",
            ]);
        }
        self.0.push('>');
    }

    pub fn close(&mut self, tag: &str) {
        self.0.extend(["</", tag, ">"]);
    }

    pub fn element(&mut self, tag: &str, text: &str) {
        self.open(tag);
        self.text(text);
        self.close(tag);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_part(self) -> HtmlPart {
        HtmlPart {
            html: self.0,
            base: None,
        }
    }
}

pub fn heading_tag(level: usize) -> &'static str {
    ["h1", "h2", "h3", "h4", "h5", "h6"][level.clamp(1, 6) - 1]
}
