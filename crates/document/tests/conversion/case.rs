//! Parses the input files of the snapshot tests.
//!
//! A `.cases` file holds many small cases:
//!
//! ```text
//! Free text, which describes the file.
//! @url https://site.example/a
//!
//! === a sentence that names the behaviour
//! @read {"mode": "full"}
//! @read {"find": "tide"}
//! <p>The input runs to the next case.
//! ```
//!
//! Settings above the first case hold for each case that does not set its own. They are:
//!
//! - `@url`: the address of the input.
//! - `@frame`: the page that is put around the input. See [`Frame`].
//! - `@read`: a [`Request`] as JSON. It may be repeated. The default is `{}`, the main content.
//!
//! An input may hold placeholders for running text. See [`filler::expand`].

use regex::Regex;

use crate::{filler, request::Request};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Frame {
    /// `none`: the input is the whole document.
    #[default]
    None,
    /// `site`: the input is the content of a site with menus, adverts and a footer.
    Site,
    /// `article`: the input stands between two paragraphs of an article on that site. The snapshot
    /// shows only the Markdown between the two.
    Article,
}

#[derive(Clone, Default)]
pub struct Case {
    pub name: String,
    pub url: Option<String>,
    pub frame: Frame,
    /// The JSON of each request, as the file has it.
    requests: Vec<String>,
    /// The input, with its placeholders and without its frame.
    pub source: String,
}

impl Case {
    /// Makes a case of a whole page. Its address is that of its canonical link.
    pub fn of_page(name: &str, html: &str) -> Self {
        let canonical = Regex::new(r#"rel="canonical" href="(.+?)""#).unwrap();
        Self {
            name: name.into(),
            url: canonical.captures(html).map(|link| link[1].into()),
            source: html.into(),
            ..Self::default()
        }
    }

    pub fn parse_all(file: &str) -> Vec<Self> {
        let file = format!("\n{file}");
        let mut sections = file.split("\n=== ");
        let header = sections.next().unwrap().lines();
        let defaults = Self::default().with(header.filter(|line| line.starts_with('@')));
        let cases: Vec<_> = sections.map(|section| defaults.parse(section)).collect();
        assert!(!cases.is_empty(), "The file has no case.");
        cases
    }

    /// Parses one case, which inherits the settings of `self`.
    fn parse(&self, section: &str) -> Self {
        let mut lines = section.trim_end_matches('\n').lines().peekable();
        let name = lines.next().unwrap().into();
        let settings = std::iter::from_fn(|| lines.next_if(|line| line.starts_with('@')));
        let case = self.clone().with(settings);
        Self {
            name,
            source: lines.collect::<Vec<_>>().join("\n"),
            ..case
        }
    }

    fn with<'a>(mut self, settings: impl Iterator<Item = &'a str>) -> Self {
        let mut requests = Vec::new();
        for line in settings {
            match line.split_once(' ') {
                Some(("@url", url)) => self.url = Some(url.into()),
                Some(("@frame", "none")) => self.frame = Frame::None,
                Some(("@frame", "site")) => self.frame = Frame::Site,
                Some(("@frame", "article")) => self.frame = Frame::Article,
                Some(("@read", json)) => requests.push(json.into()),
                _ => panic!("This setting is unknown: {line}"),
            }
        }
        if !requests.is_empty() {
            self.requests = requests;
        }
        self
    }

    /// Returns each request with its JSON.
    pub fn requests(&self) -> Vec<(&str, Request)> {
        if self.requests.is_empty() {
            return vec![("{}", Request::default())];
        }
        let parse = |json| serde_json::from_str(json).unwrap_or_else(|why| panic!("{json}: {why}"));
        let all = self.requests.iter().map(String::as_str);
        all.map(|json| (json, parse(json))).collect()
    }

    /// Returns the document that the converter is given.
    pub fn input(&self) -> String {
        let content = filler::expand(&self.source);
        match self.frame {
            Frame::None => content,
            Frame::Site => filler::site(&content),
            Frame::Article => filler::article(&content),
        }
    }
}
