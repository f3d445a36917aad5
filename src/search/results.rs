//! What a search gives, from any engine.

pub struct SearchResults {
    pub answer: Option<String>,
    pub sources: Vec<Source>,
    pub notes: Vec<String>,
}

pub struct Source {
    pub url: String,
    pub title: Option<String>,
    pub snippet: Option<String>,
    /// ISO 8601.
    pub published_at: Option<String>,
}
