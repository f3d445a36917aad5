//! The pages to read: those that were given, the likeliest of a site, or what a search finds.

use std::collections::HashSet;

use document::{
    LinkStyle,
    view::{find::Query, listing},
};

use super::{addresses::listed_addresses, request::ResearchRequest};
use crate::{
    call::Call,
    config::EngineId,
    deadline::Deadline,
    error::{Error, Result},
    fetch::{
        Fetcher, PageKind, {self},
    },
    net::address,
    note::{Note, ResearchNote},
    runtime::lanes::Lane,
    search::{self, SearchRequest},
};

#[derive(Default)]
pub struct CandidatePages {
    pub pages: Vec<CandidatePage>,
    pub engine: Option<EngineId>,
    pub notes: Vec<Note>,
}

pub struct CandidatePage {
    /// As it was given, so it may be no URL at all.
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
    let mut seen = HashSet::new();
    candidates
        .pages
        .retain(|candidate| seen.insert(identity(&candidate.url)));
    let unread = candidates
        .pages
        .split_off(request.max_pages().min(candidates.pages.len()));
    if !unread.is_empty() {
        let count = unread.len();
        let urls = listed_addresses(unread.iter().map(|candidate| candidate.url.as_str()));
        candidates
            .notes
            .push(ResearchNote::PagesUnread { count, urls }.into());
    }
    Ok(candidates)
}

/// Addresses that differ in their fragment alone are one page.
fn identity(typed: &str) -> String {
    let whole = address::parse_typed(typed).map_or_else(|_| typed.to_owned(), String::from);
    let page = whole
        .split_once('#')
        .filter(|(_, fragment)| !fragment.starts_with(['/', '!']));
    page.map_or(whole.as_str(), |(page, _)| page).into()
}

impl CandidatePages {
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
        let results = search::search(call, &search, deadline).await?;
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
        Ok(())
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
        let own = list.url.to_string();
        let total = list.links.len();
        let pick = move |_: &_| {
            let best = listing::best(list.text.as_str(), &Query::new(&question), room);
            Ok(best
                .into_iter()
                .map(|line| list.links[line].clone())
                .collect::<Vec<_>>())
        };
        let picked = call.tasks.compute(Lane::SmallText, pick).await?;
        let count = picked.len();
        self.pages
            .extend(picked.into_iter().map(|page| CandidatePage {
                url: page.address,
                title: Some(page.text).filter(|title| !title.is_empty()),
            }));
        if count < room {
            self.pages.push(CandidatePage {
                url: own,
                title: None,
            });
        } else if count < total {
            self.notes
                .push(ResearchNote::SitePicked { total, count }.into());
        }
        Ok(())
    }
}
