//! Searches a list of links, pages or entries for the lines that match a query.

use percent_encoding::percent_decode_str;

use super::find::Query;

/// Returns the lines with the most terms of each wording, in their original order.
pub fn filter(list: &str, query: &Query) -> String {
    let fits = |line: &str| {
        let lowercase = percent_decode_str(line).decode_utf8_lossy().to_lowercase();
        let terms = query.terms_in(&lowercase);
        let wordings = query.wordings.iter();
        let fits = wordings.map(|wording| {
            if lowercase.contains(&wording.phrase) {
                return wording.terms.len().max(1);
            }
            let is_own = |term: &&usize| wording.terms.binary_search(term).is_ok();
            terms.iter().filter(is_own).count()
        });
        fits.collect::<Vec<_>>()
    };
    let lines: Vec<_> = list
        .split_inclusive('\n')
        .map(|line| (fits(line), line))
        .collect();
    let best_fit = |wording: usize| {
        lines
            .iter()
            .map(|(fits, _)| fits[wording])
            .fold(1, usize::max)
    };
    let best: Vec<_> = (0..query.wordings.len()).map(best_fit).collect();
    let is_best = |fits: &[usize]| fits.iter().zip(&best).any(|(fit, best)| fit == best);
    let matching = lines.iter().filter(|(fits, _)| is_best(fits));
    matching
        .map(|(_, line)| line.trim_start_matches(' '))
        .collect()
}
