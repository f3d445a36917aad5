//! Formats the results of a search for a model.

use super::{
    tool::{SummaryLink, ToolReply, note_lines},
    untrusted::{UNTRUSTED_NOTICE, enclosed},
};
use crate::{
    diagnostic::FrontEnd,
    search::{self, SearchResults},
    text,
};

const MAX_SNIPPET_CHARS: usize = 1800;
const DATE_CHARS: usize = "2026-03-01".len();

pub fn reply(results: SearchResults, front_end: FrontEnd) -> ToolReply {
    let links = results
        .sources
        .iter()
        .map(|source| SummaryLink::new(source.url.as_str(), source.title.as_deref()));
    ToolReply::listing(
        render(&results, front_end),
        results.engine.as_str(),
        links.collect(),
        results.notes,
    )
}

fn render(results: &SearchResults, front_end: FrontEnd) -> String {
    let mut lines = note_lines(&results.notes, front_end);
    if results.sources.is_empty() && results.answer.is_none() {
        lines.push("No results. Try other words, or fewer filters.".into());
        return lines.join("\n");
    }
    let mut blocks = Vec::new();
    if let Some(answer) = &results.answer {
        let engine = search::engine_name(results.engine);
        blocks.push(format!("{engine}'s summary: {answer}"));
    }
    for (number, source) in (1..).zip(&results.sources) {
        let title = source.title.as_deref().unwrap_or("Untitled");
        let day = source
            .published_at
            .as_ref()
            .map(|instant| text::head(instant, DATE_CHARS));
        let date = day.map(|day| format!(" ({day})")).unwrap_or_default();
        let snippet = text::one_line(source.snippet.as_deref().unwrap_or(""));
        let snippet = text::shorten(&snippet, MAX_SNIPPET_CHARS);
        let block = format!("{number}. {title}{date}\n   {}\n   {snippet}", source.url);
        blocks.push(block.trim_end().into());
    }
    lines.push(UNTRUSTED_NOTICE.into());
    lines.push(enclosed(&blocks.join("\n\n")));
    lines.join("\n")
}
