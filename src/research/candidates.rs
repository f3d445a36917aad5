//! Chooses the single pages to read: the URLs that the caller gave, or the hits of a search.

use std::collections::HashSet;

use futures_util::future::{OptionFuture, join};

use super::{addresses::listed_addresses, request::ResearchRequest};
use crate::{
    call::Call,
    config::EngineId,
    deadline::Deadline,
    error::{Error, Result},
    net::address,
    note::{Note, ResearchNote},
    search::{self, SearchRequest, SearchResults},
    text,
};

/// Some engines refuse a longer query.
const MAX_KEYWORD_QUERY_CHARS: usize = 380;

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

/// The web is searched only if the caller named neither pages nor a site.
pub async fn choose(
    call: &Call,
    request: &ResearchRequest,
    sites: usize,
    deadline: Deadline,
) -> Result<CandidatePages> {
    let max_pages = request.max_single_pages(sites)?;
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
    if candidates.pages.is_empty() && sites == 0 {
        candidates.add_hits(search_with_keywords(call, request, max_pages, deadline).await?);
    } else if request.has_search_filter() {
        candidates.notes.push(ResearchNote::FiltersUnused.into());
    }
    candidates.keep_distinct(max_pages);
    Ok(candidates)
}

/// Searches for the question, and at the same time for all keywords as one query. The hits of the two
/// take turns.
async fn search_with_keywords(
    call: &Call,
    request: &ResearchRequest,
    max_results: usize,
    deadline: Deadline,
) -> Result<SearchResults> {
    let search_for = async |query: String| {
        let search = SearchRequest {
            query,
            max_results: Some(max_results),
            time_range: request.time_range,
            include_domains: request.include_domains.clone(),
            exclude_domains: request.exclude_domains.clone(),
            ..SearchRequest::default()
        };
        search::search(call, &search, deadline).await
    };
    let keywords = text::one_line(text::head(
        &request.keywords.join(" "),
        MAX_KEYWORD_QUERY_CHARS,
    ));
    let wider =
        (!keywords.is_empty() && keywords != request.question).then(|| search_for(keywords));
    let (results, wider) = join(
        search_for(request.question.clone()),
        OptionFuture::from(wider),
    )
    .await;
    let mut results = results?;
    match wider {
        None => {}
        Some(Err(error @ (Error::Aborted | Error::Closed))) => return Err(error),
        Some(Err(cause)) => results.notes.push(
            ResearchNote::KeywordSearchFailed {
                cause: Box::new(cause),
            }
            .into(),
        ),
        Some(Ok(mut wider)) => {
            let lists = [std::mem::take(&mut results.sources), wider.sources];
            let mut ranked: Vec<_> = lists
                .into_iter()
                .flat_map(|hits| hits.into_iter().enumerate())
                .collect();
            ranked.sort_by_key(|(rank, _)| *rank);
            let mut seen = HashSet::new();
            let distinct = ranked
                .into_iter()
                .map(|(_, hit)| hit)
                .filter(|hit| seen.insert(duplicate_key(hit.url.as_str())));
            results.sources = distinct.take(max_results).collect();
            wider.notes.retain(|note| !results.notes.contains(note));
            results.notes.extend(wider.notes);
        }
    }
    Ok(results)
}

/// Makes the key by which duplicates are found. Addresses that differ only in their fragment are
/// one page, unless the fragment is the route of a web app (`#/` or `#!`).
fn duplicate_key(typed: &str) -> String {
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
            .retain(|candidate| seen.insert(duplicate_key(&candidate.url)));
        let unread = self.pages.split_off(max_pages.min(self.pages.len()));
        if !unread.is_empty() {
            let count = unread.len();
            let urls = listed_addresses(unread.iter().map(|candidate| candidate.url.as_str()));
            self.notes
                .push(ResearchNote::PagesUnread { count, urls }.into());
        }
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
}
