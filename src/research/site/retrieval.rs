//! Loads the pages that match a question best from a site's index.

use std::sync::Arc;

use document::{Content, Conversion, view::find::TermStatistics};
use futures_util::future::try_join_all;

use super::task::SiteTask;
use crate::{
    error::Result,
    fetch::{self, Page, site::docsify},
    research::pages::{LoadedPage, TextOrigin},
    runtime::lanes::Lane,
    site_index::{
        IndexedPage, PackedText, PageRecord, PageState, SiteIndex, Snapshot, UnpackedText,
    },
};

/// The passages are chosen from this many pages, or from fewer if they have this many bytes.
const MAX_RANKED_PAGES: usize = 24;
const MAX_RANKED_BYTES: usize = 4 << 20;
/// This many of the best pages are checked or downloaded first, if their copy is stale or flat.
pub const MAX_QUOTED_PAGES: usize = 10;
/// An `llms-full.txt` is passed over for a page whose best chunk has this share of its score. That is
/// most likely the same text, with a better address.
const SAME_TEXT_SHARE: f64 = 0.85;

pub async fn best_pages(
    task: &SiteTask<'_>,
    index: &SiteIndex,
    snapshot: &Snapshot,
    unstored: Vec<IndexedPage>,
) -> Result<(Vec<LoadedPage>, TermStatistics)> {
    let (hits, found) = index
        .search_with_texts(task.query.clone(), MAX_RANKED_PAGES)
        .await?;
    let scores: Vec<_> = hits.pages.iter().map(|(_, score)| *score).collect();
    let is_passed_over =
        |(rank, (record, _)): &(usize, (PageRecord, PackedText))| match &record.state {
            PageState::FromSearchIndex(_) => *rank >= MAX_QUOTED_PAGES,
            PageState::FromFullText(file) if *file == record.url => {
                let rival = scores.get(usize::from(*rank == 0));
                rival.is_some_and(|rival| *rival >= SAME_TEXT_SHARE * scores[*rank])
            }
            _ => false,
        };
    let found: Vec<_> = found
        .into_iter()
        .enumerate()
        .filter(|hit| !is_passed_over(hit))
        .map(|(_, page)| page)
        .collect();

    let style = task.link_style;
    let unpack = move |_: &_| {
        let mut pages = Vec::new();
        let mut bytes = 0;
        for (record, text) in found {
            if bytes < MAX_RANKED_BYTES {
                let unpacked = text.unpack(style)?;
                bytes += unpacked.text.as_str().len();
                pages.push((record, unpacked));
            }
        }
        for page in unstored {
            pages.push((page.record, page.text.unpack(style)?));
        }
        Ok(pages)
    };
    let unpacked = task.call.tasks.compute(Lane::SmallText, unpack).await?;
    let loads = unpacked
        .into_iter()
        .map(|(record, text)| load(task, snapshot, record, text));
    let statistics = TermStatistics {
        chunks: snapshot.pages.values().map(|page| page.chunks).sum(),
        holders: hits.holders,
    };
    Ok((try_join_all(loads).await?, statistics))
}

/// A page that was indexed with another style of links is converted again, so that its offsets are
/// those of the caller's next read.
async fn load(
    task: &SiteTask<'_>,
    snapshot: &Snapshot,
    record: PageRecord,
    unpacked: UnpackedText,
) -> Result<LoadedPage> {
    let text = match unpacked.source {
        Some(source) => {
            let conversion = Conversion::new(Content::Main, task.link_style);
            fetch::convert_source(task.call, record.url.clone(), source, conversion)
                .await?
                .text
        }
        None => unpacked.text,
    };
    let route = snapshot
        .site
        .docsify
        .as_ref()
        .and_then(|site| docsify::route_of(site, &record.url));
    let origin = match (record.text_file(), route) {
        (Some(file), _) if *file != record.url => TextOrigin::SiteFile(file.clone()),
        (_, Some(route)) => TextOrigin::Docsify(route),
        _ => TextOrigin::Page,
    };
    Ok(LoadedPage {
        requested_url: record.url.to_string(),
        page: Arc::new(Page {
            title: record.title,
            text,
            ..Page::of_text("http", record.url)
        }),
        origin,
    })
}
