//! The pages to read: those that were given, the likeliest of a site, or what a search finds.

use std::{collections::HashSet, time::Duration};

use super::{addresses::listed_addresses, request::ResearchRequest};
use crate::{
    call::Call,
    config::EngineId,
    document::Mode,
    error::{Error, Result},
    fetch::{self, FetchRequest, Fetcher, Query, listing, site},
    net::address,
    note::{Note, note},
    runtime::lanes::Lane,
    search::{self, SearchRequest},
};

#[derive(Default)]
pub struct Leads {
    pub pages: Vec<Lead>,
    pub engine: Option<EngineId>,
    pub notes: Vec<Note>,
}

pub struct Lead {
    /// As it was given, so it may be no URL at all.
    pub url: String,
    pub title: Option<String>,
}

pub async fn choose(
    call: &Call,
    fetcher: &Fetcher,
    request: &ResearchRequest,
    time: Duration,
) -> Result<Leads> {
    let given = request.urls.iter().flatten();
    let mut leads = Leads {
        pages: given
            .map(|url| Lead {
                url: url.clone(),
                title: None,
            })
            .collect(),
        ..Leads::default()
    };
    match &request.site {
        Some(site) => {
            leads
                .add_from_site(call, fetcher, site, request, time)
                .await?;
        }
        None if leads.pages.is_empty() => leads.add_from_search(call, request, time).await?,
        None => {}
    }
    let mut seen = HashSet::new();
    leads.pages.retain(|lead| seen.insert(identity(&lead.url)));
    let unread = leads
        .pages
        .split_off(request.max_pages().min(leads.pages.len()));
    if !unread.is_empty() {
        let count = unread.len();
        let urls = listed_addresses(unread.iter().map(|lead| lead.url.as_str()));
        leads.notes.push(note!(
            "pagesUnread",
            "Not read, as they are past maxPages: {count}. They start with {urls}",
            count,
            urls
        ));
    }
    Ok(leads)
}

/// Addresses that differ in their fragment alone are one page.
fn identity(typed: &str) -> String {
    let whole = address::parse_typed(typed).map_or_else(|_| typed.to_owned(), String::from);
    let page = whole
        .split_once('#')
        .filter(|(_, fragment)| !fragment.starts_with(['/', '!']));
    page.map_or(whole.as_str(), |(page, _)| page).into()
}

impl Leads {
    async fn add_from_search(
        &mut self,
        call: &Call,
        request: &ResearchRequest,
        time: Duration,
    ) -> Result<()> {
        let search = SearchRequest {
            query: request.question.clone(),
            max_results: Some(request.max_pages()),
            ..SearchRequest::default()
        };
        let results = search::search(call, &search, time).await?;
        self.engine = Some(results.engine);
        self.notes = results.notes;
        self.notes.extend(
            results
                .sources
                .is_empty()
                .then(|| note!("nothingFound", "The search found no page. Try other words.")),
        );
        let sources = results.sources.into_iter();
        self.pages.extend(sources.map(|source| Lead {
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
        time: Duration,
    ) -> Result<()> {
        let whole = FetchRequest {
            url: site.into(),
            mode: Some(Mode::Site),
            budget: Some(time),
            ..FetchRequest::default()
        };
        let list = fetch::whole_page(call, fetcher, &whole).await?;
        if list.status >= 400 {
            return Err(Error::BadStatus(list.status));
        }
        self.notes.extend(list.notes.iter().cloned());
        let room = request.max_pages().saturating_sub(self.pages.len());
        let question = request.question.clone();
        let own = list.url.to_string();
        let total = list.text.as_str().lines().count();
        let pick = move |_: &_| {
            let best = listing::best(list.text.as_str(), &Query::new(&question), room);
            Ok(site::links_in(&best, &list.url))
        };
        let picked = call.tasks.compute(Lane::SmallText, pick).await?;
        let count = picked.len();
        self.pages.extend(picked.into_iter().map(|page| Lead {
            url: page.url.into(),
            title: Some(page.title).filter(|title| !title.is_empty()),
        }));
        if count < room {
            self.pages.push(Lead {
                url: own,
                title: None,
            });
        } else if count < total {
            self.notes.push(note!(
                "sitePicked",
                "Of the site's {total} pages, the {count} were read whose titles and addresses fit best. \
                 web_read with mode \"site\" lists them all.",
                total, count
            ));
        }
        Ok(())
    }
}
