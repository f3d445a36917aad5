//! `find` in a list of links, pages or entries: the lines that match.

use percent_encoding::percent_decode_str;

use super::find::Query;

/// Those with the most of the query's terms, in their order.
pub fn filter(list: &str, query: &Query) -> String {
    let fit = |line: &str| {
        let folded = folded(line);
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

/// The lines with the rarest of the query's terms. Of equals the shorter wins, as it is nearer the
/// top of a site.
pub fn best(list: &str, query: &Query, count: usize) -> String {
    let lines = list.split_inclusive('\n');
    let lines: Vec<_> = lines
        .map(|line| (query.terms_in(&folded(line)), line))
        .collect();
    let rarity = |term: usize| {
        let holders = lines.iter().filter(|(has, _)| has[term]).count();
        ((lines.len() + 1) as f32 / (holders + 1) as f32).ln()
    };
    let rarities: Vec<_> = (0..query.terms.len()).map(rarity).collect();
    let score = |has: &[bool]| -> f32 {
        has.iter()
            .zip(&rarities)
            .map(|(has, rarity)| f32::from(*has) * rarity)
            .sum()
    };
    let mut ranked: Vec<_> = lines
        .iter()
        .map(|(has, line)| (score(has), *line))
        .collect();
    ranked.sort_by(|one, other| {
        other
            .0
            .total_cmp(&one.0)
            .then(one.1.len().cmp(&other.1.len()))
    });
    ranked
        .into_iter()
        .take(count)
        .map(|(_, line)| line)
        .collect()
}

fn folded(line: &str) -> String {
    percent_decode_str(line).decode_utf8_lossy().to_lowercase()
}
