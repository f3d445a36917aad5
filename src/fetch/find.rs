//! The passages of a document that best match a question, ranked by BM25. Pure.

use std::{collections::HashMap, ops::Range};

use rust_stemmers::{Algorithm, Stemmer};
use tokio_util::sync::CancellationToken;

use super::text::{Text, best_cut, units};
use crate::{
    document::outline::{self, Block},
    error::{Error, Result},
    text,
};

/// Blocks under one heading are joined up to the first size, and a block is split above the second.
const JOINED_BYTES: usize = 700;
const SPLIT_BYTES: usize = 2400;
const MAX_PASSAGES: usize = 8;
const MAX_TERMS: usize = 64;
/// A passage that scores under this share of the best is noise.
const WEAKEST: f32 = 0.35;
const STOP_WORDS: &str = "a an and are as at be by can do does for from how i in is it of on or that the this to was \
    what when where which who why with 的 了 是 吗 呢 什 么 怎 如 何 什么 怎么 如何";

pub struct Passage {
    pub offset: usize,
    pub headings: Vec<String>,
    pub markdown: String,
}

struct Piece<'a> {
    bytes: Range<usize>,
    headings: [&'a str; 6],
    /// The opening fence or the table header that the piece lacks, if it starts inside one.
    lead: &'a str,
}

/// Best first, from `from` on, and within `limit` characters once [`show`]n.
pub fn search(
    document: &Text,
    question: &str,
    from: usize,
    limit: usize,
    cancel: &CancellationToken,
) -> Result<Vec<Passage>> {
    let markdown = document.as_str();
    let query = Query::new(question);
    let mut pieces = pieces(markdown);
    pieces.retain(|piece| document.offset_of(piece.bytes.end) > from);
    let mut matches = Vec::new();
    for piece in &pieces {
        if cancel.is_cancelled() {
            return Err(Error::Aborted);
        }
        matches.extend(query.matches(piece, &markdown[piece.bytes.clone()]));
    }
    let ranked = query.rank(&matches, pieces.len());
    let mut passages = Vec::new();
    let mut room = limit;
    for &(_, piece) in ranked
        .iter()
        .take(MAX_PASSAGES)
        .filter(|(score, _)| *score >= WEAKEST * ranked[0].0)
    {
        let headings = piece
            .headings
            .iter()
            .filter(|heading| !heading.is_empty())
            .map(|heading| outline::plain(heading));
        let mut passage = Passage {
            offset: document.offset_of(piece.bytes.start),
            headings: headings.collect(),
            markdown: closed(format!(
                "{}{}",
                piece.lead,
                markdown[piece.bytes.clone()].trim_end()
            )),
        };
        let size = units(&show(std::slice::from_ref(&passage))) + 2;
        if size <= room {
            room -= size;
            passages.push(passage);
        } else if passages.is_empty() {
            passage.markdown = query.excerpt(
                &passage.markdown,
                room.saturating_sub(size - units(&passage.markdown)).max(1),
            );
            return Ok(vec![passage]);
        }
    }
    Ok(passages)
}

pub fn show(passages: &[Passage]) -> String {
    let show_one = |Passage {
                        offset,
                        headings,
                        markdown,
                    }: &Passage| {
        let place = if headings.is_empty() {
            "Passage".into()
        } else {
            headings.join(" > ")
        };
        format!("## {place} (offset {offset})\n\n{markdown}")
    };
    passages
        .iter()
        .map(show_one)
        .collect::<Vec<_>>()
        .join("\n\n")
}

fn closed(mut markdown: String) -> String {
    outline::close_fence(&mut markdown);
    markdown
}

fn pieces(markdown: &str) -> Vec<Piece<'_>> {
    let mut pieces: Vec<Piece> = Vec::new();
    let mut headings = [""; 6];
    let mut blocks = outline::blocks(markdown).peekable();
    while let Some(Block { bytes, heading }) = blocks.next() {
        let block = &markdown[bytes.clone()];
        if let Some(heading) = heading {
            headings[heading.level - 1..].fill("");
            headings[heading.level - 1] = text::head(heading.text, 300);
            // A heading is shown above its text, so it is a passage only if it has none.
            if blocks.peek().is_none_or(|next| next.heading.is_some()) {
                pieces.push(Piece {
                    bytes,
                    headings,
                    lead: "",
                });
            }
            continue;
        }
        let is_neighbour = |last: &&mut Piece| {
            last.headings == headings && markdown[last.bytes.end..bytes.start].trim().is_empty()
        };
        // What introduces a block of code stays with it.
        let room = if block.starts_with("```") {
            SPLIT_BYTES
        } else {
            JOINED_BYTES
        };
        if let Some(last) = pieces
            .last_mut()
            .filter(|last| bytes.end - last.bytes.start <= room)
            .filter(is_neighbour)
        {
            last.bytes.end = bytes.end;
            continue;
        }
        let mut start = bytes.start;
        while start < bytes.end {
            let rest = &markdown[start..bytes.end];
            let length = if rest.len() <= SPLIT_BYTES {
                rest.len()
            } else {
                best_cut(&rest[..rest.floor_char_boundary(SPLIT_BYTES / 2)])
            };
            pieces.push(Piece {
                bytes: start..start + length,
                headings,
                lead: if start == bytes.start {
                    ""
                } else {
                    lead_of(block)
                },
            });
            start += length;
        }
    }
    pieces
}

fn lead_of(block: &str) -> &str {
    let lines = if block.starts_with('|') {
        2
    } else {
        usize::from(block.starts_with("```") || block.starts_with("~~~"))
    };
    let start = &block[..block.floor_char_boundary(SPLIT_BYTES / 4)];
    start
        .match_indices('\n')
        .take(lines)
        .last()
        .map_or("", |(end, _)| &block[..=end])
}

struct Query {
    phrase: String,
    terms: HashMap<String, usize>,
    stemmer: Stemmer,
}

struct Match<'a> {
    piece: &'a Piece<'a>,
    counts: Vec<u16>,
    has_phrase: bool,
}

impl Query {
    fn new(question: &str) -> Self {
        let phrase = text::one_line(question)
            .to_lowercase()
            .trim_matches(['?', '？', '"', '“', '”'])
            .to_owned();
        let mut query = Self {
            phrase,
            terms: HashMap::new(),
            stemmer: Stemmer::create(Algorithm::English),
        };
        let mut words: Vec<_> = words(&query.phrase).collect();
        let is_telling = |word: &&str| !STOP_WORDS.split_whitespace().any(|stop| stop == *word);
        if words.iter().any(is_telling) {
            words.retain(is_telling);
        }
        for word in words.into_iter().take(MAX_TERMS) {
            let index = query.terms.len();
            query
                .terms
                .entry(query.stemmer.stem(word).into_owned())
                .or_insert(index);
        }
        query
    }

    fn term(&self, word: &str) -> Option<usize> {
        // Stemming is slow, and never changes the first letter.
        let may_match = word.is_ascii()
            && self
                .terms
                .keys()
                .any(|term| term.as_bytes().first() == word.as_bytes().first());
        if may_match {
            self.terms.get(&*self.stemmer.stem(word))
        } else {
            self.terms.get(word)
        }
        .copied()
    }

    fn matches<'a>(&self, piece: &'a Piece, body: &str) -> Option<Match<'a>> {
        let own_heading = piece
            .headings
            .iter()
            .rfind(|heading| !heading.is_empty())
            .unwrap_or(&"");
        // The nearest heading counts twice.
        let folded = [&piece.headings.join("\n"), *own_heading, body]
            .join("\n")
            .to_lowercase();
        let mut counts = vec![0_u16; self.terms.len()];
        for term in words(&folded).filter_map(|word| self.term(word)) {
            counts[term] = counts[term].saturating_add(1);
        }
        let has_phrase = !self.phrase.is_empty() && folded.contains(&self.phrase);
        (has_phrase || counts.iter().any(|&count| count > 0)).then_some(Match {
            piece,
            counts,
            has_phrase,
        })
    }

    fn rank<'a>(&self, matches: &[Match<'a>], pieces: usize) -> Vec<(f32, &'a Piece<'a>)> {
        let rarity = |holders: usize| {
            (1.0 + ((pieces - holders) as f32 + 0.5) / (holders as f32 + 0.5)).ln()
        };
        let rarities: Vec<_> = (0..self.terms.len())
            .map(|term| {
                rarity(
                    matches
                        .iter()
                        .filter(|found| found.counts[term] > 0)
                        .count(),
                )
            })
            .collect();
        let phrase_rarity = rarity(matches.iter().filter(|found| found.has_phrase).count());
        let score = |found: &Match| {
            let damping = 0.8 + 0.4 * found.piece.bytes.len() as f32 / JOINED_BYTES as f32;
            let weights = found
                .counts
                .iter()
                .map(|&count| 2.2 * f32::from(count) / (f32::from(count) + damping));
            weights
                .zip(&rarities)
                .map(|(weight, rarity)| weight * rarity)
                .sum::<f32>()
                + f32::from(found.has_phrase) * phrase_rarity
        };
        let mut ranked: Vec<_> = matches
            .iter()
            .map(|found| (score(found), found.piece))
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked
    }

    /// The sentence with the most matches and what follows it, for a limit smaller than a passage.
    fn excerpt(&self, markdown: &str, limit: usize) -> String {
        let sentences: Vec<_> = markdown.split_inclusive(['.', '。', '\n']).collect();
        let hits = |at: &usize| {
            words(&sentences[*at].to_lowercase())
                .filter_map(|word| self.term(word))
                .count()
        };
        let best = (0..sentences.len()).rev().max_by_key(hits).unwrap_or(0);
        text::shorten(sentences[best..].concat().trim_start(), limit)
    }
}

/// Runs of letters and digits. In CJK text, which has no spaces, each character and each pair.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let spaced = text
        .split(|c: char| !c.is_alphanumeric() || text::is_cjk(c))
        .filter(|word| !word.is_empty());
    let unspaced = text
        .char_indices()
        .filter(|(_, c)| text::is_cjk(*c))
        .flat_map(|(at, c)| {
            let end = at + c.len_utf8();
            let next = text[end..]
                .chars()
                .next()
                .filter(|next| text::is_cjk(*next));
            std::iter::once(&text[at..end]).chain(next.map(|next| &text[at..end + next.len_utf8()]))
        });
    spaced.chain(unspaced)
}
