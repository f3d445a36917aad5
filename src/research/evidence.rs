//! Selects the best passages of all pages, and labels each with its address and the call that reads
//! around it.

use document::{
    Cancellation, Hint,
    view::{
        find::{self, CorpusMatches, MatchQuality, Passage, Query, TermStatistics, TitledText},
        units,
    },
};

use super::{
    addresses::listed_addresses,
    pages::{LoadedPage, TextOrigin},
    read_around::ReadAround,
};
use crate::{
    error::Result,
    fetch::names_route,
    note::{CallerHint, CrawlNote, Note, ResearchNote},
    text,
};

const SEPARATOR: &str = "\n\n";
const TITLE_CHARS: usize = 60;
const HEADING_CHARS: usize = 40;

/// The pages whose passages are ranked together: those of one site, or all the single ones.
pub struct PageGroup {
    pub pages: Vec<LoadedPage>,
    /// The site's folder, and how common the terms are in all of it.
    pub site: Option<(String, TermStatistics)>,
}

/// A passage with the page that it is from.
pub struct EvidencePassage {
    pub url: String,
    pub title: Option<String>,
    pub passage: Passage,
}

#[derive(Default)]
pub struct SelectedEvidence {
    /// The passages of one group after another, each group's best first.
    pub evidence: Vec<EvidencePassage>,
    /// The passages with their labels, within the limit on characters.
    pub markdown: String,
    /// These notes say how good the passages are, and report the matches that are not among them.
    pub notes: Vec<Note>,
    /// The pages of sites that are quoted, each once.
    pub quoted_site_pages: Vec<LoadedPage>,
}

/// Each group gets an equal share of the limit, so that one call can compare sites. What a group
/// leaves goes to those after it.
pub fn select(
    mut groups: Vec<PageGroup>,
    query: &Query,
    limit: usize,
    around: &ReadAround,
    cancel: &Cancellation,
) -> Result<SelectedEvidence> {
    let mut selected = SelectedEvidence::default();
    groups.sort_by_key(|group| !group.pages.is_empty());
    let mut groups_left = groups
        .iter()
        .filter(|group| !group.pages.is_empty())
        .count();
    for group in groups {
        let used = if selected.markdown.is_empty() {
            0
        } else {
            units(&selected.markdown) + SEPARATOR.len()
        };
        let share = limit.saturating_sub(used) / groups_left.max(1);
        groups_left -= usize::from(!group.pages.is_empty());
        selected.add(group, query, share, around, cancel)?;
    }
    Ok(selected)
}

impl SelectedEvidence {
    fn add(
        &mut self,
        group: PageGroup,
        query: &Query,
        limit: usize,
        around: &ReadAround,
        cancel: &Cancellation,
    ) -> Result<()> {
        let pages = &group.pages;
        let documents: Vec<_> = pages
            .iter()
            .map(|loaded| TitledText {
                title: loaded.page.title.as_deref(),
                text: &loaded.page.text,
            })
            .collect();
        let render = |page: usize, passage: &Passage| render_passage(&pages[page], passage, around);
        let statistics = group.site.as_ref().map(|(_, statistics)| statistics);
        let matches = find::across(&documents, query, statistics, limit, &render, cancel)?;
        for note in notes_on(&matches, &group, query) {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }

        let mut is_quoted = vec![false; pages.len()];
        for (page, mut passage) in matches.passages {
            if !self.markdown.is_empty() {
                self.markdown.push_str(SEPARATOR);
            }
            self.markdown.push_str(&render(page, &passage));
            is_quoted[page] = group.site.is_some();
            if matches!(pages[page].origin, TextOrigin::SiteFile(_)) {
                passage.offset = 0;
            }
            self.evidence.push(EvidencePassage {
                url: pages[page].page.url.to_string(),
                title: pages[page].page.title.clone(),
                passage,
            });
        }
        let quoted = group
            .pages
            .into_iter()
            .zip(is_quoted)
            .filter(|(_, is_quoted)| *is_quoted);
        self.quoted_site_pages.extend(quoted.map(|(page, _)| page));
        Ok(())
    }
}

fn notes_on(matches: &CorpusMatches, group: &PageGroup, query: &Query) -> Vec<Note> {
    let source = group
        .site
        .as_ref()
        .map_or("these pages", |(folder, _)| folder)
        .to_owned();
    let has_keywords = query.has_keywords();
    let has_searched = group.site.is_some() || !group.pages.is_empty();
    let mut notes: Vec<Note> = Vec::new();
    let quality = match matches.quality {
        _ if matches.passages.is_empty() && matches.left_out == 0 && has_searched => {
            Some(ResearchNote::NoEvidence {
                source,
                has_keywords,
            })
        }
        MatchQuality::Good => None,
        MatchQuality::Weak => Some(ResearchNote::WeakMatch {
            source,
            has_keywords,
        }),
        MatchQuality::UnknownWords => Some(ResearchNote::UnknownWords {
            source,
            has_keywords,
        }),
    };
    notes.extend(quality.map(Note::from));
    notes.extend(matches.is_cut.then(|| CallerHint::EvidenceCut.into()));
    let more = match matches.left_out {
        0 => None,
        _ if group.site.is_some() => Some(CallerHint::MoreSiteEvidence),
        count => Some(CallerHint::MoreEvidence { count }),
    };
    notes.extend(more.map(Note::from));
    notes.extend(repeats_note(&group.pages, &matches.repeats));
    for (page, passage) in &matches.passages {
        notes.extend(passage.long_header.map(|offset| Note::AboutPage {
            url: group.pages[*page].page.url.to_string(),
            note: Box::new(Note::Document(Hint::HeaderTooLong { offset }.into())),
        }));
        if let TextOrigin::SiteFile(file) = &group.pages[*page].origin {
            notes.push(
                CrawlNote::QuotedFromFile {
                    url: listed_addresses([file.as_str()].into_iter()),
                }
                .into(),
            );
        }
    }
    notes
}

fn repeats_note(pages: &[LoadedPage], repeats: &[(usize, Passage)]) -> Option<Note> {
    let mut addresses = Vec::new();
    for (page, passage) in repeats {
        let address = address(&pages[*page], passage);
        if !addresses.contains(&address) {
            addresses.push(address);
        }
    }
    let count = addresses.len();
    let urls = listed_addresses(addresses.iter().map(String::as_str));
    (count > 0).then(|| CallerHint::RepeatedEvidence { count, urls }.into())
}

fn render_passage(loaded: &LoadedPage, passage: &Passage, around: &ReadAround) -> String {
    let address = address(loaded, passage);
    format!(
        "## {}\n{address}\nMore: {}\n\n{}",
        label(loaded, passage),
        around.call(loaded, &address, passage.offset),
        passage.markdown
    )
}

/// Gives the page's title, and the heading nearest to the passage.
fn label(loaded: &LoadedPage, passage: &Passage) -> String {
    let first_heading = passage.headings.first().map(String::as_str);
    let title = loaded
        .page
        .title
        .as_deref()
        .or(first_heading)
        .unwrap_or("Untitled");
    let heading = passage
        .headings
        .last()
        .filter(|heading| !title.contains(*heading));
    let heading = heading.map(|heading| format!(" > {}", text::shorten(heading, HEADING_CHARS)));
    text::shorten(title, TITLE_CHARS) + &heading.unwrap_or_default()
}

fn address(loaded: &LoadedPage, passage: &Passage) -> String {
    let url = loaded.page.url.as_str();
    match (&loaded.origin, passage.fragment()) {
        (TextOrigin::Docsify(route), Some(fragment)) => {
            format!("{route}{}", fragment.replacen('#', "?id=", 1))
        }
        (TextOrigin::Docsify(route), None) => route.to_string(),
        // A route is the only fragment that the address can have.
        (_, Some(fragment)) if !loaded.page.url.fragment().is_some_and(names_route) => {
            format!("{}{fragment}", url.split('#').next().unwrap_or(url))
        }
        _ => url.into(),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use document::view::IndexedText;

    use super::*;
    use crate::{config::Settings, diagnostic::FrontEnd, fetch::Page};

    fn around(front_end: FrontEnd) -> ReadAround {
        ReadAround::new(front_end, None, &Settings::default())
    }

    fn page(address: &str, title: Option<&str>, markdown: &str) -> LoadedPage {
        let url = format!("https://{address}").parse().unwrap();
        let page = Page {
            title: title.map(String::from),
            text: IndexedText::flat(markdown.into()),
            ..Page::of_text("http", url)
        };
        LoadedPage {
            requested_url: address.into(),
            page: Arc::new(page),
            origin: TextOrigin::Page,
        }
    }

    fn passage(headings: &[&str]) -> Passage {
        Passage {
            lines: None,
            pointer: None,
            long_header: None,
            is_verbatim: false,
            offset: 120,
            headings: headings.iter().map(|&heading| heading.into()).collect(),
            markdown: "The text.".into(),
            anchor: None,
            page: None,
        }
    }

    fn select_from(pages: &[LoadedPage], limit: usize) -> SelectedEvidence {
        let copy = |loaded: &LoadedPage| LoadedPage {
            requested_url: loaded.requested_url.clone(),
            page: loaded.page.clone(),
            origin: TextOrigin::Page,
        };
        let pages = pages.iter().map(copy).collect();
        select(
            vec![PageGroup { pages, site: None }],
            &Query::new("quokka"),
            limit,
            &around(FrontEnd::Tools),
            &Cancellation::default(),
        )
        .unwrap()
    }

    #[test]
    fn each_front_end_is_told_its_own_way_to_read_around_a_passage() {
        let page = page("a.example/x", Some("Guide"), "");
        for (front_end, more) in [
            (
                FrontEnd::Tools,
                r#"web_read {"url":"a.example/x","offset":120,"maxChars":5000}"#,
            ),
            (
                FrontEnd::Command,
                "dsh-uplink fetch URL --offset 120 --max-chars 5000",
            ),
        ] {
            assert_eq!(
                render_passage(&page, &passage(&["Setup"]), &around(front_end)),
                format!("## Guide > Setup\nhttps://a.example/x\nMore: {more}\n\nThe text.")
            );
        }
    }

    #[test]
    fn the_call_that_reads_around_a_passage_keeps_the_link_style_and_the_hosts() {
        let mut settings = Settings::default();
        let rule = |text: &str| text.to_owned().try_into().unwrap();
        settings.fetch.allow_hosts = vec![rule("wiki:8000"), rule("*.example")];
        settings.fetch.signed_in_hosts = vec![rule("a.example")];
        let call = |front_end| {
            let around = ReadAround::new(front_end, Some(document::LinkStyle::None), &settings);
            around.call(&page("a.example", None, ""), "", 7)
        };
        assert_eq!(
            call(FrontEnd::Command),
            "dsh-uplink fetch URL --offset 7 --max-chars 5000 --link-style none \
             --allow-host wiki:8000 --allow-host \"*.example\" --signed-in a.example"
        );
        assert_eq!(
            call(FrontEnd::Tools),
            r#"web_read {"url":"a.example","offset":7,"maxChars":5000,"linkStyle":"none"}"#
        );
    }

    #[test]
    fn a_label_has_the_title_and_the_nearest_heading_that_adds_to_it() {
        let label = |title, headings| label(&page("a.example", title, ""), &passage(headings));
        assert_eq!(label(Some("Guide"), &["Setup", "Linux"]), "Guide > Linux");
        assert_eq!(label(Some("Setup | Guide"), &["Setup"]), "Setup | Guide");
        assert_eq!(label(None, &["Setup", "Linux"]), "Setup > Linux");
        assert_eq!(label(None, &[]), "Untitled");
    }

    #[test]
    fn an_address_leads_to_the_page_or_the_anchor_of_the_passage() {
        let loaded = page("a.example/x#given", None, "");
        let address = |anchor: Option<&str>, page| {
            address(
                &loaded,
                &Passage {
                    anchor: anchor.map(String::from),
                    page,
                    ..passage(&[])
                },
            )
        };
        assert_eq!(address(None, None), "https://a.example/x#given");
        assert_eq!(address(Some("setup"), None), "https://a.example/x#setup");
        assert_eq!(
            address(Some("setup"), Some(3)),
            "https://a.example/x#page=3"
        );
    }

    #[test]
    fn the_limit_counts_the_labels_and_a_note_counts_what_did_not_fit() {
        let pages: Vec<_> = (0..8)
            .map(|n| {
                page(
                    &format!("a.example/{n}"),
                    None,
                    &format!("The quokka lives on island {n}."),
                )
            })
            .collect();
        let all = select_from(&pages, 4000);
        assert_eq!((all.evidence.len(), all.notes), (8, vec![]));
        for limit in [200, 450, 900] {
            let some = select_from(&pages, limit);
            assert!(
                units(&some.markdown) <= limit && !some.evidence.is_empty(),
                "{limit}"
            );
            let count = 8 - some.evidence.len();
            assert_eq!(some.notes, [CallerHint::MoreEvidence { count }.into()]);
        }
    }

    #[test]
    fn a_passage_that_is_larger_than_the_limit_is_cut_with_a_note() {
        let text = format!(
            "The quokka is small. {}",
            "It eats leaves at night. ".repeat(12)
        );
        let selected = select_from(&[page("a.example", None, &text)], 200);
        assert!(
            units(&selected.markdown) <= 200 && selected.markdown.contains("The quokka is small.")
        );
        assert_eq!(selected.notes, [CallerHint::EvidenceCut.into()]);
    }

    #[test]
    fn a_repeated_passage_is_quoted_once_and_its_other_places_are_named() {
        let text =
            "The quokka is a small marsupial that lives on a few islands off Western Australia.";
        let pages = ["a.example", "b.example", "c.example"].map(|host| page(host, None, text));
        let selected = select_from(&pages, 4000);
        let quoted: Vec<_> = selected
            .evidence
            .iter()
            .map(|evidence| &evidence.url)
            .collect();
        assert_eq!(quoted, ["https://a.example/"]);
        let urls = "https://b.example/ https://c.example/".into();
        assert_eq!(
            selected.notes,
            [CallerHint::RepeatedEvidence { count: 2, urls }.into()]
        );
    }

    #[test]
    fn a_lack_of_matches_is_noted_only_if_a_page_was_read() {
        let unrelated = [page("a.example", None, "Wombats dig burrows.")];
        assert_eq!(
            select_from(&unrelated, 4000).notes,
            [ResearchNote::NoEvidence {
                source: "these pages".into(),
                has_keywords: false
            }
            .into()]
        );
        assert_eq!(select_from(&[], 4000).notes, []);
    }
}
