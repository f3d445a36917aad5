//! Finds what a question asks about, apart from its marks and its little words.

use super::term::is_operator;
use crate::text;

const STOP_WORDS: &str = "a an and are as at be by can do does for from how i in is it of on or \
    that the this to was what when where which who why with 的 了 是 吗 呢 什 么 怎 如 何 什么 怎么 如何";
/// These words only give the kind of a name: "the join function" asks for no more than "join" does.
const KIND_WORDS: &str = "function method class struct type macro operator option flag parameter \
    property attribute constant directive definition signature mean 函数 方法 类 参数 选项 运算符 \
    属性 用法 定义 是什么 怎么用";
const QUOTES: [char; 6] = ['"', '“', '”', '`', '「', '」'];

pub fn is_stop_word(word: &str) -> bool {
    is_listed(STOP_WORDS, word)
}

fn is_listed(list: &str, word: &str) -> bool {
    let mut listed = list.split_whitespace();
    listed.any(|other| other.eq_ignore_ascii_case(word))
}

/// Removes the quotes around a question, and the question mark that ends a sentence.
pub fn without_marks(typed: &str) -> &str {
    let asked = typed.trim_end_matches(['?', '？']);
    let ends_sentence = asked.ends_with(|c: char| c.is_alphanumeric() || c == ')')
        || asked.ends_with(QUOTES)
        || typed.ends_with('？');
    let text = if ends_sentence { asked } else { typed };
    let unquoted = text.trim_matches(QUOTES).trim();
    if unquoted.is_empty() { typed } else { unquoted }
}

/// Splits a question at spaces, quotes and changes of script.
pub fn tokens(question: &str) -> Vec<&str> {
    let is_gap = |c: char| c.is_whitespace() || QUOTES.contains(&c) || "，。、？：".contains(c);
    let mut tokens = Vec::new();
    for mut rest in question.split(is_gap) {
        while let Some(first) = rest.chars().next() {
            let length = rest.find(|c| text::is_cjk(c) != text::is_cjk(first));
            let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
            let word = token.trim_end_matches([',', '.', ';']);
            tokens.push(if is_operator(token) { token } else { word });
            rest = after;
        }
    }
    tokens
}

/// Whether a token is written like code, and not like an ordinary word.
pub fn is_code(token: &str) -> bool {
    let inner = token.trim_matches(|c: char| !c.is_alphanumeric());
    let has_hump = token
        .chars()
        .zip(token.chars().skip(1))
        .any(|(one, next)| one.is_lowercase() && next.is_uppercase());
    let is_path =
        inner.contains("::") || inner.contains('.') && inner.contains(char::is_alphabetic);
    let is_marked = token.contains('_') || token.ends_with("()") || token.starts_with("--");
    has_hump || is_path || is_marked || is_operator(token) && token.len() > 1
}

/// Returns the only meaningful token, or else the whole question.
pub fn subject<'a>(question: &'a str, tokens: &[&'a str]) -> &'a str {
    let is_filler = |token: &str| {
        is_listed(STOP_WORDS, token) || is_listed(KIND_WORDS, token.trim_start_matches('的'))
    };
    let mut telling = tokens.iter().filter(|token| !is_filler(token));
    let has_kind = tokens.iter().any(|token| is_listed(KIND_WORDS, token));
    match (telling.next(), telling.next()) {
        (Some(only), None) if has_kind || is_code(only) => only,
        _ => question,
    }
}
