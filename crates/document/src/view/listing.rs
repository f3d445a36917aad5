//! Searches a list of links, pages or entries for the lines that match a query.

use percent_encoding::percent_decode_str;

use super::find::Query;

/// Returns the lines with the most of the query's terms, in their original order.
pub fn filter(list: &str, query: &Query) -> String {
    let fit = |line: &str| {
        let lowercase = lowercase(line);
        if lowercase.contains(&query.phrase) {
            query.terms.len().max(1)
        } else {
            query.terms_in(&lowercase).len()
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

/// Returns the indexes of the `count` lines with the rarest of the query's terms, best first. Of
/// two equal lines the shorter wins, as its page is nearer the top of a site.
pub fn best(list: &str, query: &Query, count: usize) -> Vec<usize> {
    let lines = list.split_inclusive('\n');
    let lines: Vec<_> = lines
        .map(|line| (query.terms_in(&lowercase(line)), line))
        .collect();
    let mut holders = vec![0_usize; query.terms.len()];
    for term in lines.iter().flat_map(|(terms, _)| terms) {
        holders[*term] += 1;
    }
    let rarity = |term: &usize| ((lines.len() + 1) as f32 / (holders[*term] + 1) as f32).ln();
    let score = |terms: &[usize]| terms.iter().map(rarity).fold(0.0, |sum, more| sum + more);
    let mut ranked: Vec<(f32, usize, usize)> = lines
        .iter()
        .enumerate()
        .map(|(index, (terms, line))| (score(terms), line.len(), index))
        .collect();
    ranked.sort_by(|one, other| other.0.total_cmp(&one.0).then(one.1.cmp(&other.1)));
    ranked
        .into_iter()
        .take(count)
        .map(|(_, _, index)| index)
        .collect()
}

fn lowercase(line: &str) -> String {
    percent_decode_str(line).decode_utf8_lossy().to_lowercase()
}
