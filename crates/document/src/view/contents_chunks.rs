//! Recognises the chunks of a page that only point to other text, as a table of contents, an index
//! or a pager does.

use super::index::TextChunk;
use crate::markdown::syntax;

/// A page with fewer links is no contents page, however little else it has.
const MIN_PAGE_LINKS: usize = 10;
/// A line with this many letters outside its links says something of its own.
const PROSE_LETTERS: usize = 100;
/// A line with no link does so with this many, if it ends as a sentence does.
const SENTENCE_LETTERS: usize = 15;

/// How much of a text is links. A letter counts by its bytes, as one of CJK says as much as three
/// Latin ones.
#[derive(Default)]
struct LinkCounts {
    lines: usize,
    lines_with_links: usize,
    links: usize,
    letters: usize,
    linked_letters: usize,
    has_prose: bool,
}

/// Says for each chunk of a page whether it only points to other text.
pub fn find(markdown: &str, chunks: &[TextChunk]) -> Vec<bool> {
    let count = |chunk: &TextChunk| {
        let mut counts = LinkCounts::of(&markdown[chunk.bytes.clone()]);
        counts.has_prose |= !chunk.fence.is_empty();
        counts
    };
    let counts: Vec<_> = chunks.iter().map(count).collect();
    let sum = |part: fn(&LinkCounts) -> usize| counts.iter().map(part).sum::<usize>();
    let is_contents_page = sum(|one| one.links) >= MIN_PAGE_LINKS
        && 5 * sum(|one| one.lines_with_links) >= 3 * sum(|one| one.lines)
        && 4 * sum(|one| one.linked_letters) >= sum(|one| one.letters);
    let points_elsewhere = |one: &LinkCounts| is_contents_page && !one.has_prose || one.is_list();
    counts.iter().map(points_elsewhere).collect()
}

/// Whether a text is links and little else.
pub fn is_links(markdown: &str) -> bool {
    LinkCounts::of(markdown).is_list()
}

impl LinkCounts {
    fn of(markdown: &str) -> Self {
        let mut counts = Self::default();
        for line in markdown
            .lines()
            .filter(|line| letters(line) > 0 || line.starts_with("```"))
        {
            let (mut links, mut linked, mut markup) = (0, 0, 0);
            for link in syntax::links(line) {
                // The text of a picture describes it, and names no other page.
                let is_picture = line[link.bytes.clone()].starts_with('!');
                links += usize::from(!is_picture);
                linked += if is_picture { 0 } else { letters(link.text) };
                markup += letters(&line[link.bytes]);
            }
            let own = letters(line) - markup;
            let is_sentence = links == 0
                && own >= SENTENCE_LETTERS
                && line.trim_end().ends_with(['.', '。', '!', '！']);
            counts.has_prose |= own >= PROSE_LETTERS || is_sentence || line.starts_with("```");
            counts.lines += 1;
            counts.lines_with_links += usize::from(links > 0);
            counts.links += links;
            counts.letters += own + linked;
            counts.linked_letters += linked;
        }
        counts
    }

    fn is_list(&self) -> bool {
        !self.has_prose && self.links > 0 && 5 * self.linked_letters >= 3 * self.letters
    }
}

fn letters(text: &str) -> usize {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    text.bytes().filter(is_letter).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{markdown::contents::Contents, view::index::Index};

    fn quotable(markdown: &str) -> String {
        let chunks = Index::new(markdown, &Contents::of_markdown(markdown)).chunks;
        let kept = chunks
            .iter()
            .zip(find(markdown, &chunks))
            .filter(|(_, is_contents)| !is_contents);
        kept.map(|(chunk, _)| markdown[chunk.bytes.clone()].trim())
            .collect()
    }

    #[test]
    fn of_a_contents_page_only_the_prose_is_quotable() {
        let entries = "- [Gate works](a.html): opens and shuts\n".repeat(12);
        let intro = "This chapter is about the gates of the port.";
        assert_eq!(
            quotable(&format!(
                "# A\n\n{intro}\n\n## Parts\n\n{entries}\n## S\n\nsluice"
            )),
            intro
        );
    }

    #[test]
    fn prose_tables_and_code_are_quotable_though_they_have_links() {
        for text in [
            "The sluice opens at noon.\n\n[The gates of the port](a.html) [The dues of the port](b.html)",
            "| [Eastport](e.html) | opens at noon | 4 m deep |",
            "```\n[gates](a.html)\n```",
            "![A plan of the sluice](plan.png) North",
        ] {
            assert_eq!(quotable(text), text);
        }
        assert_eq!(
            quotable("[Previous: Gates](a.html) | [Next: Dues](b.html)"),
            ""
        );
    }
}
