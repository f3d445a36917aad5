//! Evaluates a media query for the desktop screen on which the browser source shows a page.

use cssparser::{ParseError, Parser, Token, match_ignore_ascii_case};

use super::values;

const WIDTH: f32 = 1280.0;
const HEIGHT: f32 = 900.0;

/// Whether any query of the list holds. The result is `None` if that depends on an unknown feature.
pub fn matches(input: &mut Parser) -> Option<bool> {
    if input.is_exhausted() {
        return Some(true);
    }
    let queries = input
        .parse_comma_separated_ignoring_errors(|query| Ok::<_, ParseError<()>>(condition(query)));
    queries.into_iter().fold(Some(false), either)
}

fn either(one: Option<bool>, other: Option<bool>) -> Option<bool> {
    both(one.map(|holds| !holds), other.map(|holds| !holds)).map(|holds| !holds)
}

fn both(one: Option<bool>, other: Option<bool>) -> Option<bool> {
    if one == Some(false) || other == Some(false) {
        Some(false)
    } else {
        one.and(other)
    }
}

fn condition(input: &mut Parser) -> Option<bool> {
    let mut result = Some(true);
    let mut is_negated = false;
    let mut join: fn(_, _) -> _ = both;
    while let Ok(token) = input.next() {
        let part = match token {
            Token::Ident(word) => match_ignore_ascii_case! { word,
                "only" | "and" => continue,
                "not" => {
                    is_negated = true;
                    continue;
                },
                "or" => {
                    join = either;
                    continue;
                },
                "all" | "screen" => Some(true),
                _ => Some(false),
            },
            Token::ParenthesisBlock => input
                .parse_nested_block(|inner| Ok::<_, ParseError<()>>(parenthesis(inner)))
                .unwrap_or(None),
            _ => Some(false),
        };
        result = join(result, part);
    }
    result.map(|holds| holds != is_negated)
}

/// Evaluates a feature such as `min-width: 40em` or `600px <= width < 900px`, or a nested condition.
fn parenthesis(input: &mut Parser) -> Option<bool> {
    let start = input.state();
    let mut tokens = Vec::new();
    while let Ok(token) = input.next() {
        tokens.push(token.clone());
    }
    if tokens.contains(&Token::ParenthesisBlock) {
        input.reset(&start);
        return condition(input);
    }
    match &tokens[..] {
        [Token::Ident(name), Token::Colon, Token::Ident(value)] => keyword_feature(name, value),
        [Token::Ident(name), Token::Colon, value] => {
            let name = name.to_ascii_lowercase();
            let (bound, side) = name.split_once('-')?;
            let (own, limit) = (size(side)?, values::length_of(value)?);
            match bound {
                "min" => Some(own >= limit),
                "max" => Some(own <= limit),
                _ => None,
            }
        }
        range => range_feature(range),
    }
}

fn size(side: &str) -> Option<f32> {
    match side.trim_start_matches("device-") {
        "width" => Some(WIDTH),
        "height" => Some(HEIGHT),
        _ => None,
    }
}

fn keyword_feature(name: &str, value: &str) -> Option<bool> {
    let own = match_ignore_ascii_case! { name,
        "orientation" => "landscape",
        "hover" | "any-hover" => "hover",
        "pointer" | "any-pointer" => "fine",
        "prefers-color-scheme" => "light",
        "prefers-reduced-motion" | "prefers-contrast" => "no-preference",
        "forced-colors" => "none",
        "scripting" => "enabled",
        _ => return None,
    };
    Some(value.eq_ignore_ascii_case(own))
}

fn range_feature(tokens: &[Token]) -> Option<bool> {
    let mut left: Option<f32> = None;
    let mut signs = Vec::new();
    let mut holds = None;
    for token in tokens {
        let right = match token {
            Token::Delim(sign) => {
                signs.push(*sign);
                continue;
            }
            Token::Ident(side) => size(side)?,
            length => values::length_of(length)?,
        };
        if let Some(left) = left.replace(right) {
            let sign = ['<', '=', '>'][usize::from(left >= right) + usize::from(left > right)];
            holds = Some(holds.unwrap_or(true) && signs.contains(&sign));
            signs.clear();
        }
    }
    holds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_holds_as_it_does_on_a_desktop_screen() {
        for (query, holds) in [
            ("", Some(true)),
            ("print", Some(false)),
            ("not print", Some(true)),
            ("print, SCREEN", Some(true)),
            ("only screen and (max-width: 767px)", Some(false)),
            ("(min-width:48em) and (max-width:1400px)", Some(true)),
            ("not all and (min-width: 640px)", Some(false)),
            ("(width >= 48rem)", Some(true)),
            ("(600px <= width < 1280px)", Some(false)),
            ("((max-width: 1px) or (hover: hover))", Some(true)),
            ("(prefers-color-scheme: dark)", Some(false)),
            ("(min-resolution: 2dppx)", None),
            ("print and (min-resolution: 2dppx)", Some(false)),
        ] {
            assert_eq!(matches(&mut Parser::new(query)), holds, "{query}");
        }
    }
}
