//! `find` in a list of links, pages or entries: the lines that match.

use percent_encoding::percent_decode_str;

use super::find::Query;

/// Those with the most of the query's terms, in their order.
pub fn filter(list: &str, query: &Query) -> String {
    let fit = |line: &str| {
        let folded = percent_decode_str(line).decode_utf8_lossy().to_lowercase();
        let terms = query
            .terms_in(&folded)
            .into_iter()
            .filter(|has| *has)
            .count();
        if folded.contains(&query.phrase) {
            query.terms.len().max(1)
        } else {
            terms
        }
    };
    let lines: Vec<_> = list
        .split_inclusive('\n')
        .map(|line| (fit(line), line))
        .collect();
    let best = lines.iter().map(|(fit, _)| *fit).max().unwrap_or(0).max(1);
    let matching = lines.into_iter().filter(|(fit, _)| *fit == best);
    matching
        .map(|(_, line)| line.trim_start_matches(' '))
        .collect()
}
