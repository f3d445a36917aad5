//! Reads a page's subject and kind from its metadata and address, and measures how closely a text
//! matches that subject.

use url::Url;

use crate::{html::dom::tree::Tree, text};

const WORD_SLOTS: usize = 8192;
/// This many of a script's `@type` values are read. The next constant limits the length of each.
const MAX_TYPE_CLAIMS: usize = 20;
const TYPE_CLAIM_CHARS: usize = 28;
/// How many of the URL's parameters count as signs of its kind.
const MAX_PARAMETERS: usize = 8;
/// The topic's words come from this many characters of the description.
const DESCRIPTION_CHARS: usize = 300;
/// This much of a block is looked for in this much of the story that the metadata has.
const COMPARED_BYTES: usize = 36;
const CLAIMED_BODY_CHARS: usize = 30_000;

pub struct PageTopic {
    title: String,
    description: String,
    words: Vec<bool>,
    /// The kinds that the page claims in its metadata and address, in lower case.
    claims: String,
    pub is_home: bool,
    path: String,
    /// The host without its first label, if it has three or more.
    site: String,
    /// The story's text, if the page's metadata has it.
    claimed_body: String,
}

impl PageTopic {
    pub fn read(tree: &Tree, title: Option<&str>, url: Option<&Url>) -> Self {
        let mut description = "";
        let mut claims = String::new();
        let mut claimed_body = None;
        for (id, node) in tree.nodes().enumerate().filter(|(_, node)| !node.is_text()) {
            match node.tag() {
                "meta" => match (
                    node.attribute("name").or(node.attribute("property")),
                    node.attribute("content"),
                ) {
                    (Some("description" | "og:description"), Some(content))
                        if description.is_empty() =>
                    {
                        description = content;
                    }
                    (Some("og:type" | "generator"), Some(content)) => claims.extend([" ", content]),
                    _ => {}
                },
                "script"
                    if node.attribute_is("type", "application/ld+json") && node.end > id + 1 =>
                {
                    claimed_body = claimed_body.or_else(|| article_body(tree[id + 1].text()));
                    claims.extend(
                        tree[id + 1]
                            .text()
                            .split("\"@type\"")
                            .skip(1)
                            .take(MAX_TYPE_CLAIMS)
                            .map(|rest| text::head(rest, TYPE_CLAIM_CHARS)),
                    );
                }
                _ => claims.extend(node.attribute("itemtype")),
            }
        }
        let path = url.map_or("", Url::path);
        claims.extend(
            url.and_then(Url::host_str)
                .and_then(|host| host.split('.').next())
                .into_iter()
                .flat_map(|label| [" /", label]),
        );
        // With each number as 0, `/topics/7` can be told from `/topics/sport`.
        claims.extend(
            path.chars()
                .map(|c| if c.is_ascii_digit() { '0' } else { c }),
        );
        claims.extend(
            url.into_iter()
                .flat_map(Url::query_pairs)
                .take(MAX_PARAMETERS)
                .map(|(name, _)| format!(" ?{name}")),
        );
        let title = fold(title.unwrap_or(""));
        let description = fold(text::head(description, DESCRIPTION_CHARS));
        let mut words = vec![false; WORD_SLOTS];
        for source in [&title, &description] {
            each_word(source, |slot| words[slot] = true);
        }

        Self {
            title,
            description,
            words,
            claims: claims.to_ascii_lowercase(),
            is_home: path == "/",
            path: path.into(),
            site: site_of(url.and_then(Url::host_str).unwrap_or("")).into(),
            claimed_body: claimed_body.unwrap_or_default(),
        }
    }

    pub fn claims(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.claims.contains(word))
    }

    pub fn is_article(&self) -> bool {
        self.claims(&["article", "blogposting", "/blog", "/news"])
    }

    #[rustfmt::skip]
    pub fn is_thread(&self) -> bool {
        self.claims(&[
            "qapage", "discourse", "vbulletin", "discuz", "forum", "/thread", "showthread", "viewtopic", "showtopic",
            "/topic/", "/t/", "/question", "/bbs", "/discuss", "/community", "/comments/", "/issues/", "/pull/",
            "viewthread", "/wenda", "/luntan", "?tid", "/topics/0",
        ])
    }

    #[rustfmt::skip]
    pub fn is_manual(&self) -> bool {
        self.claims(&[
            "techarticle", "apireference", "docusaurus", "mkdocs", "sphinx", "docutils", "vitepress", "vuepress",
            "gitbook", "rustdoc", "doxygen", "javadoc", "starlight", "/docs", "/doc/", "/documentation", "/manual",
            "/reference/", "/api/",
        ])
    }

    /// Whether nothing says that the page is a thread, a manual or a list.
    pub fn may_be_story(&self) -> bool {
        let list_paths = [
            "/categor",
            "/tag",
            "/search",
            "/collection",
            "/page/",
            "/list",
        ];
        let is_list = self.claims(&["collectionpage", "?page"])
            || list_paths.iter().any(|path| self.path.contains(path));
        !self.is_home
            && !self.is_thread()
            && !self.is_manual()
            && (!is_list || self.is_declared_story())
    }

    pub fn is_declared_story(&self) -> bool {
        self.claims(&["newsarticle", "blogposting"])
    }

    /// Whether a link stays on the page's site.
    pub fn is_on_site(&self, href: &str) -> bool {
        let address = href
            .trim_start_matches("https:")
            .trim_start_matches("http:");
        address.strip_prefix("//").is_none_or(|rest| {
            rest.split(['/', ':'])
                .next()
                .is_some_and(|host| host.ends_with(&self.site))
        })
    }

    /// Whether the story's text in the metadata has the start of this text. The result is `None` if
    /// there is no such text, or too little to compare.
    pub fn is_in_claimed_body(&self, text: &str) -> Option<bool> {
        let start = text
            .get(..text.floor_char_boundary(COMPARED_BYTES))
            .filter(|_| text.len() >= COMPARED_BYTES)?;
        (!self.claimed_body.is_empty()).then(|| self.claimed_body.contains(&letters_of(start)))
    }

    /// Whether a link leads to the page itself, as one in a site's menu does.
    pub fn is_own_address(&self, href: &str) -> bool {
        let below = href.trim_start_matches("../").trim_start_matches("./");
        let is_whole_name =
            |rest: &str| rest.ends_with('/') && (below.contains('/') || !href.starts_with("../"));
        self.path.len() > 1
            && (href.starts_with(['/', 'h']) && href.ends_with(&self.path)
                || !below.is_empty() && self.path.strip_suffix(below).is_some_and(is_whole_name))
    }

    /// Returns the share of the title that this text makes up.
    pub fn title_share(&self, text: &str) -> f32 {
        if text.len() < 4 || text.len() * 5 < self.title.len() || text.len() > self.title.len() + 40
        {
            return 0.0;
        }
        let text = fold(text);
        if has_part(&self.title, &text) {
            text.len() as f32 / self.title.len() as f32
        } else {
            0.0
        }
    }

    /// Whether the description quotes the start of this text.
    pub fn is_quoted(&self, text: &str) -> bool {
        text.len() >= 40
            && self.description.len() >= 30
            && has_part(
                &self.description,
                &fold(&text[..text.floor_char_boundary(36)]),
            )
    }

    /// The share of the text's words that the title or description has too.
    pub fn overlap(&self, text: &str) -> f32 {
        let mut shared = 0;
        let mut all = 0;
        each_word(&text[..text.floor_char_boundary(400)], |slot| {
            shared += u32::from(self.words[slot]);
            all += 1;
        });
        super::numbers::ratio(shared, all)
    }
}

fn site_of(host: &str) -> &str {
    host.split_once('.')
        .map(|(_, rest)| rest)
        .filter(|rest| rest.contains('.'))
        .unwrap_or(host)
}

/// Reads the `articleBody` of a JSON-LD script.
fn article_body(script: &str) -> Option<String> {
    let (_, rest) = script.split_once("\"articleBody\"")?;
    let mut values = serde_json::Deserializer::from_str(rest.trim_start().strip_prefix(':')?)
        .into_iter::<String>();
    Some(letters_of(text::head(
        &values.next()?.ok()?,
        CLAIMED_BODY_CHARS,
    )))
}

fn letters_of(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

fn fold(text: &str) -> String {
    let mut line = text::one_line(text);
    line.make_ascii_lowercase();
    line
}

/// `str::contains` takes longer to prepare a long needle than these short texts take to search.
fn has_part(text: &str, part: &str) -> bool {
    let (text, part) = (text.as_bytes(), part.as_bytes());
    part.first().is_none_or(|&first| {
        memchr::memchr_iter(first, text).any(|at| text[at..].starts_with(part))
    })
}

/// Hashes each word of four letters or more, and each pair of CJK characters.
fn each_word(text: &str, mut visit: impl FnMut(usize)) {
    let mix = |hash: usize, c: char| (hash * 31 + c.to_ascii_lowercase() as usize) % WORD_SLOTS;
    let mut hash = 0;
    let mut length = 0;
    let mut previous = ' ';
    for c in text.chars().chain([' ']) {
        if !c.is_ascii() && text::is_cjk(c) {
            visit(mix(previous as usize * 7, c));
        } else if c.is_alphanumeric() {
            hash = mix(hash, c);
            length += 1;
        } else {
            if length >= 4 {
                visit(hash);
            }
            hash = 0;
            length = 0;
        }
        previous = c;
    }
}
