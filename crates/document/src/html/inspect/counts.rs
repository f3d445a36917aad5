//! Reads a line that says which part of a list a page shows, such as "1 to 10 of 554".

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// A line with more words than these around its numbers is a sentence about something else.
const MAX_OTHER_WORDS: usize = 4;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Count {
    /// The page shows this many of the entries, and not all.
    Entries { shown: u64, total: u64 },
    /// The line gives only a page's number or a total.
    Other,
}

static COUNT: LazyLock<Regex> = LazyLock::new(|| {
    const NUMBER: &str = "[0-9][0-9,]{0,12}";
    const OF: &str = "(?:of|out of|[，,]? ?[总總]?共) ?(?:about |over )?";
    Regex::new(&format!(
        "(?<from>{NUMBER}) ?(?:to|-|–|—|至|到|~) ?(?:第 ?)?(?<to>{NUMBER}) ?(?:[a-z]+ |[条项條項][记录结果]* ?)?{OF}(?<total>{NUMBER})\
         |(?:showing|viewing|displaying|viewed|seen):? (?<shown>{NUMBER}) (?:[a-z]+ )?{OF}(?<all>{NUMBER})\
         |page {NUMBER} (?:of|/) {NUMBER}|{NUMBER} ?/ ?{NUMBER} ?[页頁]|共 ?{NUMBER} ?[条页條頁]|^total:? {NUMBER}(?: items)?$"
    ))
    .expect("the pattern is valid")
});

/// Whether a text may be a part of a count. This is much cheaper than [`read`].
pub fn may_be_in(text: &str) -> bool {
    text.contains("of ")
        || text.trim_end().ends_with("of")
        || text.contains("otal")
        || !text.is_ascii() && text.contains(['共', '页', '頁'])
}

pub fn read(line: &str) -> Option<Count> {
    let line = line.to_lowercase();
    let found = COUNT.captures(&line)?;
    let whole = found.get(0)?;
    // DataTables adds "(filtered from 554 total entries)".
    let after = line[whole.end()..].split(['(', '（']).next()?;
    let others = [&line[..whole.start()], after].map(|part| {
        let letters = part.chars().filter(|c| crate::text::is_cjk(*c)).count();
        part.split_whitespace()
            .filter(|word| word.contains(char::is_alphabetic))
            .count()
            + letters / 6
    });
    if others.iter().sum::<usize>() > MAX_OTHER_WORDS {
        return None;
    }
    let Some(total) = number(&found, "total").or(number(&found, "all")) else {
        return Some(Count::Other);
    };
    let shown = match number(&found, "shown") {
        Some(shown) => shown,
        None => number(&found, "to")?.checked_sub(number(&found, "from")?)? + 1,
    };
    (shown <= total).then_some(if shown < total {
        Count::Entries { shown, total }
    } else {
        Count::Other
    })
}

fn number(found: &Captures, name: &str) -> Option<u64> {
    found.name(name)?.as_str().replace(',', "").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_read_in_its_common_wordings_and_not_in_a_sentence() {
        let part = |shown, total| Some(Count::Entries { shown, total });
        for (line, count) in [
            ("Showing 1 to 10 of 554 entries", part(10, 554)),
            (
                "Showing 1 to 10 of 37 entries (filtered from 554 total entries)",
                part(10, 37),
            ),
            ("Results 21–40 of about 1,200", part(20, 1200)),
            ("You've viewed 24 of 96 products", part(24, 96)),
            ("显示第 1 至 10 项结果，共 554 项", part(10, 554)),
            ("显示第 1 到第 10 条记录，总共 554 条记录", part(10, 554)),
            ("Showing 1 to 7 of 7 entries", Some(Count::Other)),
            ("Page 2 of 56", Some(Count::Other)),
            ("共 554 条", Some(Count::Other)),
            (
                "Only 2 to 3 of 10 ships that sail today will come back",
                None,
            ),
            ("9 to 5 of 3", None),
        ] {
            assert_eq!(read(line), count, "{line}");
            assert!(may_be_in(line), "{line}");
        }
    }
}
