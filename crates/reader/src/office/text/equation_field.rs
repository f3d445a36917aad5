//! Reads Word's EQ field, which typesets a formula such as `\f(1,2)`, or a reading above a word.

use std::{iter::Peekable, str::Chars};

use crate::office::model::Inline;

const MAX_DEPTH: usize = 32;

pub fn read(equation: &str) -> Inline {
    // A reading starts with switches for its font, such as `\* jc2 \* hps10`.
    let is_ruby = equation.contains("\\* jc");
    let start = equation.find("\\o").filter(|_| is_ruby).unwrap_or(0);
    let mut parser = Parser {
        chars: equation[start..].chars().peekable(),
        is_ruby,
    };
    let tex = parser.sequence(0).trim().to_owned();
    if tex.contains(['\\', '^', '_']) {
        Inline::Formula {
            tex,
            is_display: false,
        }
    } else {
        Inline::plain(tex)
    }
}

struct Parser<'a> {
    chars: Peekable<Chars<'a>>,
    is_ruby: bool,
}

impl Parser<'_> {
    /// Reads up to the end of an argument.
    fn sequence(&mut self, depth: usize) -> String {
        let mut tex = String::new();
        let mut brackets = 0;
        while let Some(c) = self
            .chars
            .next_if(|c| depth == 0 || brackets > 0 || !matches!(c, ',' | ';' | ')'))
        {
            match c {
                '\\' if self.chars.peek().is_some_and(char::is_ascii_alphabetic) => {
                    tex += &self.command(depth);
                }
                '\\' => tex.extend(self.chars.next()),
                _ => {
                    brackets += i32::from(c == '(') - i32::from(c == ')');
                    tex.push(c);
                }
            }
        }
        tex
    }

    /// Reads a command with its options and its arguments.
    fn command(&mut self, depth: usize) -> String {
        let mut head = String::new();
        while let Some(c) = self.chars.next().filter(|c| *c != '(') {
            head.push(c.to_ascii_lowercase());
            if c == '\\' {
                head.extend(self.chars.next().map(|c| c.to_ascii_lowercase()));
            }
        }
        let mut arguments = Vec::new();
        let mut has_more = depth < MAX_DEPTH;
        while has_more {
            arguments.push(self.sequence(depth + 1).trim().to_owned());
            has_more = matches!(self.chars.next(), Some(',' | ';'));
        }
        let option = |name: &str| head.split_once(name).map(|(_, rest)| rest);
        match (head.chars().next().unwrap_or(' '), &arguments[..]) {
            ('o', [reading, base]) if self.is_ruby => format!("{base}({reading})"),
            ('s', [text]) if !self.is_ruby && option("\\up").is_some() => format!("^{{{text}}}"),
            ('s', [text]) if !self.is_ruby && option("\\do").is_some() => format!("_{{{text}}}"),
            ('f', [above, below]) => format!("\\frac{{{above}}}{{{below}}}"),
            ('r', [value]) => format!("\\sqrt{{{value}}}"),
            ('r', [degree, value]) if degree.is_empty() => format!("\\sqrt{{{value}}}"),
            ('r', [degree, value]) => format!("\\sqrt[{degree}]{{{value}}}"),
            ('x', [value]) if option("\\to").is_some() => format!("\\overline{{{value}}}"),
            ('i', [from, to, value]) => {
                let signs = [("\\su", "sum"), ("\\pr", "prod")];
                let sign = signs.iter().find(|(name, _)| option(name).is_some());
                format!(
                    "\\{}_{{{from}}}^{{{to}}} {value}",
                    sign.map_or("int", |own| own.1)
                )
            }
            ('b', _) => {
                let sign = |name| option(name).and_then(|rest| rest.chars().next());
                let (left, right) = match (sign("\\bc\\"), sign("\\lc\\"), sign("\\rc\\")) {
                    (Some('['), ..) => (Some('['), Some(']')),
                    (Some('{'), ..) => (Some('{'), Some('}')),
                    (Some('('), ..) | (None, None, None) => (Some('('), Some(')')),
                    (Some(both), ..) => (Some(both), Some(both)),
                    (None, left, right) => (left, right),
                };
                format!("{}{}{}", bracket(left), arguments.join(","), bracket(right))
            }
            ('a', _) => {
                let columns = option("\\co").and_then(|rest| rest.chars().next()?.to_digit(10));
                let rows = arguments.chunks(columns.unwrap_or(1).max(1) as usize);
                let rows: Vec<_> = rows.map(|row| row.join(" & ")).collect();
                match &rows[..] {
                    [only] if arguments.len() == 1 => only.clone(),
                    _ => format!("\\begin{{matrix}} {} \\end{{matrix}}", rows.join(" \\\\ ")),
                }
            }
            ('o', _) => arguments.concat(),
            _ => arguments.join(" "),
        }
    }
}

fn bracket(sign: Option<char>) -> String {
    match sign {
        Some(brace @ ('{' | '}')) => format!("\\{brace}"),
        other => other.into_iter().collect(),
    }
}
