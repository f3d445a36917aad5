//! Turns the parts of a formula that are stacked into single words of TeX: fractions, roots and the
//! limits of sums. The rest of a formula mostly reads as a line. Where it does not, the formula
//! keeps its layout.
//!
//! A program draws the parts of a formula one after the other, which tells a fraction from two
//! rows of a table with a rule between them.

use std::ops::Range;

use super::{
    geometry::Rect,
    graphics::{Glyph, unicode::is_cjk},
    lines::{self, TextLine, rect_of},
    words::Word,
};

const OPERATORS: [(&str, &str); 11] = [
    ("∑", "\\sum"),
    ("∏", "\\prod"),
    ("∫", "\\int"),
    ("⋃", "\\bigcup"),
    ("⋂", "\\bigcap"),
    ("lim", "\\lim"),
    ("max", "\\max"),
    ("min", "\\min"),
    ("sup", "\\sup"),
    ("inf", "\\inf"),
    ("Σ", "\\sum"),
];
/// TeX's large signs hang from their baseline, which is therefore above that of their line.
const HANGING_SIGNS: &str = "∑∏∫⋃⋂√()[]{}";
/// A page with more short rules than this has a table or a drawing, and they are not examined.
const MAX_BARS: usize = 300;
const MAX_BAR_WIDTH: f32 = 400.0;

/// Ends a word where the bar of a root starts or ends, so that the root gets only what is under it.
pub fn set_roots_apart(glyphs: &mut [Glyph], rules: &[Rect]) {
    let signs = (0..glyphs.len()).filter(|index| glyphs[*index].text.as_deref() == Some("√"));
    for index in signs.take(MAX_BARS).collect::<Vec<_>>() {
        let Glyph {
            x,
            y,
            advance,
            size,
            ..
        } = glyphs[index];
        let touches = |bar: &&Rect| {
            (bar.left - x - advance).abs() < 0.2 * size && (bar.top - y).abs() < 1.2 * size
        };
        if let Some(bar) = rules.iter().find(touches) {
            let is_under =
                |glyph: &&Glyph| (bar.left..bar.right).contains(&(glyph.x + glyph.advance / 2.0));
            let count = glyphs[index + 1..].iter().take_while(is_under).count();
            for start in [index, index + 1, index + 1 + count] {
                glyphs
                    .iter_mut()
                    .skip(start)
                    .take(1)
                    .for_each(|glyph| glyph.starts_word = true);
            }
        }
    }
}

/// Returns the runs of lines that are one displayed formula, of which some parts are still stacked.
pub fn stacked_lines(lines: &[TextLine]) -> Vec<Range<usize>> {
    let is_formula = |line: &TextLine| {
        let is_prose = |word: &&&Word| {
            !word.is_formula && word.text.chars().filter(|c| c.is_alphabetic()).count() > 3
        };
        line.words.iter().filter(is_prose).count() <= 1
            && !line.words.iter().any(|word| word.text.contains(is_cjk))
    };
    // The powers of large brackets stand well above their line.
    let is_only_scripts = |line: &TextLine, size: f32| {
        line.words
            .iter()
            .all(|word| word.size < 0.85 * size || is_hanging(word))
    };
    let overlaps = |above: &TextLine, below: &TextLine| {
        let size = above.size.max(below.size);
        let has_scripts = [(above, below), (below, above)].iter().any(|(one, other)| {
            is_only_scripts(one, size)
                && other
                    .words
                    .iter()
                    .any(|word| word.is_formula || is_hanging(word))
        });
        let reach = if has_scripts {
            1.8 * size
        } else {
            1.05 * above.size.min(below.size)
        };
        below.baseline - above.baseline < reach && above.rect.overlap_x(below.rect) > -size
    };
    let mut start = 0;
    let mut found = Vec::new();
    for run in lines
        .chunk_by(|above, below| overlaps(above, below) && is_formula(above) && is_formula(below))
    {
        let mut words = run.iter().flat_map(|line| &line.words);
        if run.len() > 1
            && words.any(|word| word.is_formula || word.text.contains(['=', '∑', '∫', '∏', '√']))
        {
            found.push(start..start + run.len());
        }
        start += run.len();
    }
    found
}

/// `words` are in the order of their drawing. The bars that are used are removed from `rules`.
pub fn combine(words: &mut Vec<Word>, rules: &mut Vec<Rect>) {
    let is_bar = |rule: &Rect| rule.height() < 1.5 && (2.0..MAX_BAR_WIDTH).contains(&rule.width());
    if rules.iter().filter(|rule| is_bar(rule)).count() <= MAX_BARS {
        let mut bars: Vec<_> = rules.extract_if(.., |rule| is_bar(rule)).collect();
        // An inner fraction has the shorter bar.
        bars.sort_by(|a, b| a.width().total_cmp(&b.width()));
        bars.retain(|bar| {
            root(words, *bar)
                .or_else(|| fraction(words, *bar))
                .is_none()
        });
        rules.extend(bars);
    }
    for index in (0..words.len()).rev() {
        let is_short = words.get(index).is_some_and(|word| word.text.len() <= 3);
        if is_short && limits(words, index).is_none() {
            lower_sign(words, index);
        }
    }
}

/// Returns the TeX for some words of one line.
fn tex(words: &[Word]) -> String {
    let base = largest(words);
    let script = |word: &Word| match (base.baseline - word.baseline) / base.size {
        _ if word.size > 0.9 * base.size => "",
        0.15.. => "^",
        ..-0.08 => "_",
        _ => "",
    };
    let mut tex = String::new();
    for run in words.chunk_by(|a, b| script(a) == script(b)) {
        if script(&run[0]).is_empty() {
            tex += &lines::text_of(&run.iter().collect::<Vec<_>>());
        } else {
            tex.extend([script(&run[0]), "{", &self::tex(run), "}"]);
        }
    }
    tex
}

/// Returns the first of the largest words that is no hanging sign, if there is one.
fn largest(words: &[Word]) -> &Word {
    let rank = |word: &Word| if is_hanging(word) { 0.0 } else { word.size };
    words
        .iter()
        .reduce(|best, next| {
            if rank(next) > 1.05 * rank(best) {
                next
            } else {
                best
            }
        })
        .unwrap_or(&words[0])
}

fn is_hanging(word: &Word) -> bool {
    word.text.chars().count() == 1 && HANGING_SIGNS.contains(&word.text)
}

fn around(words: &[Word]) -> Rect {
    rect_of(&words.iter().collect::<Vec<_>>())
}

/// Returns the run of words that pass a test, from one of them on.
fn run_from(words: &[Word], start: usize, test: impl Fn(&Word) -> bool) -> Range<usize> {
    start..start + words[start..].iter().take_while(|word| test(word)).count()
}

/// Puts one word in the place of several, on the line of `like`.
fn replace(words: &mut Vec<Word>, range: Range<usize>, text: String, across: Rect, like: &Word) {
    let rect = Rect {
        top: like.rect.top,
        bottom: like.rect.bottom,
        ..across.union(around(&words[range.clone()]))
    };
    let word = Word {
        text,
        rect,
        order: words[range.start].order,
        is_formula: true,
        ..like.clone()
    };
    words.splice(range, [word]);
}

fn is_within(word: &Word, bar: Rect) -> bool {
    word.rect.left > bar.left - 0.2 * word.size && word.rect.right < bar.right + 0.2 * word.size
}

fn root(words: &mut Vec<Word>, bar: Rect) -> Option<()> {
    let touches = |word: &Word| {
        (word.rect.right - bar.left).abs() < 0.2 * word.size
            && (word.baseline - bar.top).abs() < 1.2 * word.size
            && word.text.ends_with('√')
    };
    let sign = words.iter().position(touches)?;
    let is_under = |word: &Word| {
        is_within(word, bar) && (0.0..3.5 * word.size).contains(&(word.baseline - bar.top))
    };
    let content = Some(run_from(words, sign + 1, is_under)).filter(|own| !own.is_empty())?;
    let before = words[sign].text.trim_end_matches('√');
    let text = format!("{before}\\sqrt{{{}}}", tex(&words[content.clone()]));
    let like = largest(&words[content.clone()]).clone();
    replace(words, sign..content.end, text, bar, &like);
    Some(())
}

fn fraction(words: &mut Vec<Word>, bar: Rect) -> Option<()> {
    let is_above = |word: &Word| {
        is_within(word, bar) && (0.0..2.0 * word.size).contains(&(bar.top - word.baseline))
    };
    let is_below = |word: &Word| {
        is_within(word, bar) && (0.0..2.2 * word.size).contains(&(word.baseline - bar.top))
    };
    let middle = words
        .windows(2)
        .position(|pair| is_above(&pair[0]) && is_below(&pair[1]))?
        + 1;
    let start = middle
        - words[..middle]
            .iter()
            .rev()
            .take_while(|word| is_above(word))
            .count();
    let end = run_from(words, middle, is_below).end;
    let (above, below) = (&words[start..middle], &words[middle..end]);
    let size = largest(&words[start..end]).size;
    let is_centred = |part: &[Word]| (around(part).middle_x() - bar.middle_x()).abs() < 0.4 * size;
    let is_tight = around(&words[start..end]).width() > bar.width() - 1.2 * size;
    // The bar is at the height of the minus sign of the line in which the fraction stands.
    let is_beside = |word: &&Word| {
        (0.1..0.5).contains(&((word.baseline - bar.middle_y()) / word.size))
            && word.rect.overlap_x(bar) > -1.5 * word.size
    };
    let neighbours = words[..start]
        .iter()
        .rev()
        .take(3)
        .chain(words[end..].iter().take(3));
    let mut like = neighbours.clone().find(is_beside).cloned();
    if like.is_none()
        && neighbours
            .take(6)
            .any(|word| is_hanging(word) && word.rect.overlap_x(bar) > -0.5 * size)
    {
        let own = largest(above);
        let drop = bar.middle_y() + 0.25 * size - own.baseline;
        let rect = Rect {
            top: own.rect.top + drop,
            bottom: own.rect.bottom + drop,
            ..own.rect
        };
        like = Some(Word {
            baseline: own.baseline + drop,
            rect,
            ..own.clone()
        });
    }
    let like = like.filter(|_| is_tight && is_centred(above) && is_centred(below))?;
    let text = format!("\\frac{{{}}}{{{}}}", tex(above), tex(below));
    replace(words, start..end, text, bar, &like);
    Some(())
}

/// Joins an operator with the small words that are centred above and below it.
fn limits(words: &mut Vec<Word>, index: usize) -> Option<()> {
    let sign = &words[index];
    let (_, command) = OPERATORS.iter().find(|(own, _)| *own == sign.text)?;
    let is_limit = |word: &Word, is_upper: bool| {
        let drop = (word.baseline - sign.baseline) / sign.size;
        word.size < 0.9 * sign.size
            && word.rect.overlap_x(sign.rect) > -2.0 * sign.size
            && if is_upper {
                (-2.0..-0.1).contains(&drop)
            } else {
                (0.4..2.8).contains(&drop)
            }
    };
    let start = index
        - words[..index]
            .iter()
            .rev()
            .take_while(|word| is_limit(word, true))
            .count();
    let end = run_from(words, index + 1, |word| {
        is_limit(word, true) || is_limit(word, false)
    })
    .end;
    let parts = words[start..index]
        .iter()
        .chain(&words[index + 1..end])
        .cloned();
    let (upper, lower): (Vec<_>, Vec<_>) = parts.partition(|word| is_limit(word, true));
    let is_centred =
        |part: &[Word]| (around(part).middle_x() - sign.rect.middle_x()).abs() < 0.3 * sign.size;
    let like = words
        .get(end)
        .filter(|next| (next.baseline - sign.baseline).abs() < 1.6 * sign.size)?
        .clone();
    if lower.is_empty() || !is_centred(&lower) {
        return None;
    }
    let mut text = format!("{command}_{{{}}}", tex(&lower));
    if !upper.is_empty() {
        text.extend(["^{", &tex(&upper), "}"]);
    }
    let across = sign.rect;
    replace(words, start..end, text, across, &like);
    Some(())
}

/// Moves a hanging sign down to the line of the word that it touches.
fn lower_sign(words: &mut [Word], index: usize) {
    let sign = &words[index];
    if !is_hanging(sign) {
        return;
    }
    let is_beside = |word: &&Word| {
        word.size > 0.9 * sign.size
            && !is_hanging(word)
            && word.rect.overlap_x(sign.rect) > -1.5 * sign.size
    };
    let near = words[index + 1..]
        .iter()
        .take(4)
        .chain(words[..index].iter().rev().take(4));
    let drops = near
        .filter(is_beside)
        .map(|word| word.baseline - sign.baseline);
    let drop = drops.min_by(|a, b| a.abs().total_cmp(&b.abs()));
    let is_sign = sign.text.contains(|c: char| !c.is_ascii())
        || words
            .get(index.wrapping_sub(1))
            .into_iter()
            .chain(words.get(index + 1))
            .any(|word| word.is_formula);
    if let Some(drop) = drop.filter(|drop| is_sign && (0.5..1.8).contains(&(drop / sign.size))) {
        let sign = &mut words[index];
        sign.baseline += drop;
        sign.rect = Rect {
            top: sign.rect.top + drop,
            bottom: sign.rect.bottom + drop,
            ..sign.rect
        };
    }
}
