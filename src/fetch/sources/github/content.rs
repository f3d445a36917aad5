//! What was read from the API, as a file would be served.

pub struct Content {
    pub title: String,
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

impl Content {
    pub fn markdown(title: String, markdown: String) -> Self {
        Self {
            title,
            media_type: "text/markdown",
            bytes: markdown.into_bytes(),
        }
    }
}
