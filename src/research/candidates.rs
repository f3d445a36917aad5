//! Chooses the pages to read: the URLs that the caller gave, the best matches on a site, or the
//! hits of a search.

use std::collections::HashSet;

use document::{
    LinkStyle, ListedLink,
    view::{find::Query, listing},
};

use super::{addresses::listed_addresses, request::ResearchRequest};
use crate::{
    call::Call,
    config::EngineId,
    deadline::Deadline,
    error::{Error, Result},
    fetch::{self, Fetcher, PageKind},
    net::address,
    note::{Note, ResearchNote},
    runtime::lanes::Lane,
    search::{self, SearchRequest, SearchResults},
};

#[derive(Default)]
pub struct CandidatePages {
    pub pages: Vec<CandidatePage>,
    pub engine: Option<EngineId>,
    pub notes: Vec<Note>,
}

pub struct CandidatePage {
    /// The address as it was given, which may not be a valid URL.
    pub url: String,
    pub title: Option<String>,
}

pub async fn choose(
    call: &Call,
    fetcher: &Fetcher,
    request: &ResearchRequest,
    deadline: Deadline,
) -> Result<CandidatePages> {
    let given = request.urls.iter().flatten();
    let mut candidates = CandidatePages {
        pages: given
            .map(|url| CandidatePage {
                url: url.clone(),
                title: None,
            })
            .collect(),
        ..CandidatePages::default()
    };
    match &request.site {
        Some(site) => {
            candidates
                .add_from_site(call, fetcher, site, request, deadline)
                .await?;
        }
        None if candidates.pages.is_empty() => {
            candidates.add_from_search(call, request, deadline).await?;
        }
        None => {}
    }
    candidates.keep_distinct(request.max_pages());
    Ok(candidates)
}

/// Makes the key by which duplicates are found. Addresses that differ only in their fragment are
/// one page, unless the fragment is the route of a web app (`#/` or `#!`).
fn page_key(typed: &str) -> String {
    let whole = address::parse_typed(typed).map_or_else(|_| typed.to_owned(), String::from);
    let page = whole
        .split_once('#')
        .filter(|(_, fragment)| !fragment.starts_with(['/', '!']));
    page.map_or(whole.as_str(), |(page, _)| page).into()
}

impl CandidatePages {
    /// Drops duplicates, and then keeps the first `max_pages`. A note names the pages beyond that
    /// limit.
    fn keep_distinct(&mut self, max_pages: usize) {
        let mut seen = HashSet::new();
        self.pages
            .retain(|candidate| seen.insert(page_key(&candidate.url)));
        let unread = self.pages.split_off(max_pages.min(self.pages.len()));
        if !unread.is_empty() {
            let count = unread.len();
            let urls = listed_addresses(unread.iter().map(|candidate| candidate.url.as_str()));
            self.notes
                .push(ResearchNote::PagesUnread { count, urls }.into());
        }
    }

    async fn add_from_search(
        &mut self,
        call: &Call,
        request: &ResearchRequest,
        deadline: Deadline,
    ) -> Result<()> {
        let search = SearchRequest {
            query: request.question.clone(),
            max_results: Some(request.max_pages()),
            ..SearchRequest::default()
        };
        self.add_hits(search::search(call, &search, deadline).await?);
        Ok(())
    }

    fn add_hits(&mut self, results: SearchResults) {
        self.engine = Some(results.engine);
        self.notes = results.notes;
        self.notes.extend(
            results
                .sources
                .is_empty()
                .then(|| ResearchNote::NothingFound.into()),
        );
        let sources = results.sources.into_iter();
        self.pages.extend(sources.map(|source| CandidatePage {
            url: source.url.into(),
            title: source.title,
        }));
    }

    async fn add_from_site(
        &mut self,
        call: &Call,
        fetcher: &Fetcher,
        site: &str,
        request: &ResearchRequest,
        deadline: Deadline,
    ) -> Result<()> {
        let kind = PageKind::site_list(LinkStyle::Absolute);
        let list = fetch::whole_page(call, fetcher, site, kind, deadline).await?;
        if list.status >= 400 {
            return Err(Error::BadStatus(list.status));
        }
        self.notes.extend(list.notes.iter().cloned());
        let room = request.max_pages().saturating_sub(self.pages.len());
        let question = request.question.clone();
        let site_url = list.url.to_string();
        let total = list.links.len();
        let pick = move |_: &_| {
            let best = listing::best(list.text.as_str(), &Query::new(&question), room);
            Ok(best
                .into_iter()
                .map(|line| list.links[line].clone())
                .collect::<Vec<_>>())
        };
        let picked = call.tasks.compute(Lane::SmallText, pick).await?;
        self.add_picked(picked, site_url, total, room);
        Ok(())
    }

    /// Adds the links that were picked from a site's `total` pages. If they leave some of the
    /// `room` unused, the site's own page is added too.
    fn add_picked(&mut self, picked: Vec<ListedLink>, site_url: String, total: usize, room: usize) {
        let count = picked.len();
        self.pages
            .extend(picked.into_iter().map(|page| CandidatePage {
                url: page.address,
                title: Some(page.text).filter(|title| !title.is_empty()),
            }));
        if count < room {
            self.pages.push(CandidatePage {
                url: site_url,
                title: None,
            });
        } else if count < total {
            self.notes
                .push(ResearchNote::SitePicked { total, count }.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{note::SearchNote, search::SearchHit};

    fn candidates(urls: &[&str]) -> CandidatePages {
        let pages = urls.iter().map(|&url| CandidatePage {
            url: url.into(),
            title: None,
        });
        CandidatePages {
            pages: pages.collect(),
            ..CandidatePages::default()
        }
    }

    fn urls(candidates: &CandidatePages) -> Vec<&str> {
        candidates
            .pages
            .iter()
            .map(|page| page.url.as_str())
            .collect()
    }

    #[test]
    fn spellings_of_one_page_are_merged_but_the_routes_of_an_app_are_not() {
        let distinct = [
            "a.example/x#top",
            "a.example/x#/one",
            "a.example/x#!two",
            "a.example/x?page=2",
            "no url",
        ];
        let repeats = ["https://A.example/x", "a.example/x#end", "no url"];
        let mut all = candidates(&[&distinct[..], &repeats].concat());
        all.keep_distinct(distinct.len());
        assert_eq!(urls(&all), distinct);
        assert_eq!(all.notes, []);
    }

    #[test]
    fn pages_beyond_the_limit_are_counted_and_the_first_ten_are_named() {
        let given: Vec<_> = (0..14).map(|n| format!("a.example/{n}")).collect();
        let mut all = candidates(&given.iter().map(String::as_str).collect::<Vec<_>>());
        all.keep_distinct(2);
        assert_eq!(urls(&all), given[..2]);
        let urls = given[2..12].join(" ");
        assert_eq!(
            all.notes,
            [ResearchNote::PagesUnread { count: 12, urls }.into()]
        );
    }

    #[test]
    fn a_search_passes_on_its_notes_and_says_if_it_found_nothing() {
        let search_note = Note::from(SearchNote::TimeRangeDropped);
        let after_search = |sources| {
            let mut all = CandidatePages::default();
            all.add_hits(SearchResults {
                engine: EngineId::Exa,
                answer: None,
                sources,
                notes: vec![search_note.clone()],
            });
            all
        };
        assert_eq!(
            after_search(Vec::new()).notes,
            [search_note.clone(), ResearchNote::NothingFound.into()]
        );
        let all = after_search(vec![SearchHit {
            url: "https://a.example/".parse().unwrap(),
            title: None,
            snippet: None,
            published_at: None,
        }]);
        assert_eq!(urls(&all), ["https://a.example/"]);
        assert_eq!(
            (all.engine, all.notes),
            (Some(EngineId::Exa), vec![search_note])
        );
    }

    #[test]
    fn the_page_of_a_site_is_read_only_if_the_picked_pages_leave_room() {
        let after_picking = |room| {
            let mut all = CandidatePages::default();
            let link = ListedLink {
                address: "a.example/guide".into(),
                text: String::new(),
            };
            all.add_picked(vec![link], "a.example".into(), 40, room);
            all
        };
        let roomy = after_picking(2);
        assert_eq!(urls(&roomy), ["a.example/guide", "a.example"]);
        assert_eq!(roomy.notes, []);
        let full = after_picking(1);
        assert_eq!(urls(&full), ["a.example/guide"]);
        assert_eq!(
            full.notes,
            [ResearchNote::SitePicked {
                total: 40,
                count: 1
            }
            .into()]
        );
    }
}
