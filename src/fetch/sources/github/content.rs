//! The result of reading the API, in the form of a file that a server could have sent.

pub struct GithubContent {
    pub title: String,
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

impl GithubContent {
    pub fn markdown(title: String, markdown: String) -> Self {
        Self {
            title,
            media_type: document::CONVERTED_MEDIA_TYPE,
            bytes: markdown.into_bytes(),
        }
    }
}
