//! Goes through the lines of source code, and finds where each definition starts and ends.
//!
//! A definition ends before the first line that is outside its brackets and is indented no further
//! than its head. Where the brackets of a file do not balance, indentation alone decides.

use std::ops::Range;

use super::{
    head::{Head, HeadFinder},
    language::{Language, Role, Scope},
    mask::{self, is_in_name},
};
use crate::{
    cancellation::Cancellation,
    error::Result,
    markdown::contents::{Anchor, Contents, Entry, EntryKind},
    text::{self, MAX_TITLE_CHARS},
};

const TAB_COLUMNS: usize = 8;
/// Definitions inside more than this many others are not listed.
const MAX_NESTING: usize = 16;
/// Lines that go on with a definition although they are not indented, and that end one.
const CONTINUATIONS: &str =
    "{ ) ] > , : -> where rescue ensure else throws extends implements noexcept requires";
/// Lines that go on with a definition even after a closing brace.
const AFTER_BRACE: &str = "{ , . ? : catch";
const CLOSERS: &str = "} end endfunction endmacro";

/// A line of masked code that is not blank.
struct Line<'a> {
    /// The line with its indentation and its line break.
    bytes: Range<usize>,
    /// The line from its first word on.
    code: &'a [u8],
    start: usize,
    indent: usize,
    /// The number of brackets that are open before the line, and after it.
    depth: Range<i32>,
    /// Whether a round bracket is open before the line.
    is_in_parentheses: bool,
    is_directive: bool,
}

/// A definition whose end is not yet known.
struct Open {
    entry: Option<usize>,
    role: Role,
    indent: usize,
    depth: i32,
    /// Its name and those around it, with dots between them.
    path: String,
    is_typedef: bool,
}

struct Scan<'a> {
    source: &'a str,
    trusts_brackets: bool,
    ends_with_brace: bool,
    entries: Vec<Entry>,
    open: Vec<Open>,
}

/// Each definition becomes an entry. Its anchor is its name after those of its owners, as in `Client.send`.
pub fn definitions(
    source: &str,
    language: &'static Language,
    cancel: &Cancellation,
) -> Result<Contents> {
    let masked = mask::masked(source, language.tokens);
    let finder = HeadFinder::new(language);
    let final_depth = lines(&masked, language).try_fold(0, |_, line| {
        Some(line.depth.end).filter(|depth| *depth >= 0)
    });
    let mut scan = Scan {
        source,
        trusts_brackets: final_depth == Some(0),
        ends_with_brace: language.ends_with_brace,
        entries: Vec::new(),
        open: Vec::new(),
    };
    let mut previous: Option<Line> = None;
    for line in lines(&masked, language) {
        cancel.check()?;
        let is_closer = !line.is_directive && scan.close_before(&line, previous.as_ref());
        let place = scan.place_of(&line);
        let head = (!is_closer).then(|| finder.find(&masked[line.start..], line.code.len(), place));
        if let Some(head) = head
            .flatten()
            .filter(|head| head.role == Role::Value || !line.is_directive)
        {
            scan.start(&head, &line, previous.as_ref());
        }
        if !line.is_directive {
            previous = Some(line);
        }
    }
    while !scan.open.is_empty() {
        scan.close(previous.as_ref());
    }
    Ok(scan.into_contents())
}

fn lines<'a>(masked: &'a [u8], language: &'static Language) -> impl Iterator<Item = Line<'a>> {
    let (mut end, mut depth, mut parentheses) = (0, 0_i32, 0_i32);
    // The branches of an `#if` may each open the same bracket.
    let mut depths_at_if = Vec::new();
    let next = move || {
        let start = end;
        let code = masked
            .get(start..)
            .filter(|rest| !rest.is_empty())?
            .trim_ascii_start();
        let first = masked.len() - code.len();
        let line_start =
            memchr::memrchr(b'\n', &masked[start..first]).map_or(start, |at| start + at + 1);
        let is_directive = language.has_preprocessor && code.starts_with(b"#");
        let is_end = |at: &usize| !(is_directive && code[..*at].trim_ascii_end().ends_with(b"\\"));
        let code = &code[..memchr::memchr_iter(b'\n', code)
            .find(is_end)
            .map_or(code.len(), |at| at + 1)];
        end = first + code.len();
        let (before, is_in_parentheses) = (depth, parentheses > 0);
        match code.get(1..)?.trim_ascii_start() {
            _ if !is_directive => {
                let change =
                    |byte: &u8| i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
                depth += code.iter().map(change).sum::<i32>();
                parentheses += code
                    .iter()
                    .filter(|byte| b"()".contains(byte))
                    .map(change)
                    .sum::<i32>();
            }
            [b'i', b'f', ..] => depths_at_if.push((depth, parentheses)),
            [b'e', b'l', ..] => {
                (depth, parentheses) = depths_at_if.last().copied().unwrap_or((depth, parentheses));
            }
            [b'e', b'n', b'd', b'i', ..] => drop(depths_at_if.pop()),
            _ => {}
        }
        let columns = |byte: &u8| if *byte == b'\t' { TAB_COLUMNS } else { 1 };
        Some(Line {
            bytes: line_start..end,
            code,
            start: first,
            indent: masked[line_start..first].iter().map(columns).sum(),
            depth: before..depth,
            is_in_parentheses,
            is_directive,
        })
    };
    std::iter::from_fn(next)
}

impl Line<'_> {
    fn starts_with_any(&self, words: &str) -> bool {
        words.split(' ').any(|word| {
            let after = self.code.strip_prefix(word.as_bytes());
            after.is_some_and(|after| {
                !word.ends_with(char::is_alphabetic)
                    || !after.first().is_some_and(|next| is_in_name(*next))
            })
        })
    }

    fn closes_body(&self) -> bool {
        let code = self.code.trim_ascii_end();
        code.ends_with(b"}") || code.ends_with(b";") && code.contains(&b'}')
    }

    /// Whether the line is only a label, such as `public:`.
    fn is_label(&self) -> bool {
        let name = self.code.trim_ascii_end().strip_suffix(b":");
        name.is_some_and(|name| name.iter().all(|byte| is_in_name(*byte)))
    }
}

impl Scan<'_> {
    /// Ends the definitions that this line is no part of. Returns whether the line itself ended one.
    fn close_before(&mut self, line: &Line, previous: Option<&Line>) -> bool {
        while let Some(open) = self.open.last().filter(|open| open.role != Role::Section) {
            let is_in_brackets = self.trusts_brackets && line.depth.start > open.depth;
            let is_past_brackets = self.trusts_brackets && line.depth.end < open.depth;
            let goes_on = if self.trusts_brackets
                && self.ends_with_brace
                && previous.is_some_and(Line::closes_body)
            {
                line.starts_with_any(AFTER_BRACE)
            } else {
                line.indent > open.indent
                    || line.indent == open.indent && line.starts_with_any(CONTINUATIONS)
                    || !self.trusts_brackets && self.ends_with_brace && line.is_label()
            };
            if is_in_brackets || goes_on && !is_past_brackets {
                return false;
            }
            if !is_past_brackets && line.indent == open.indent && line.starts_with_any(CLOSERS) {
                self.close(Some(line));
                return true;
            }
            self.close(previous);
        }
        false
    }

    fn close(&mut self, last: Option<&Line>) {
        let Some((
            Open {
                entry: Some(index),
                is_typedef,
                path,
                role,
                ..
            },
            last,
        )) = self.open.pop().zip(last)
        else {
            return;
        };
        let entry = &mut self.entries[index];
        entry.bytes.end = entry.bytes.end.max(last.bytes.end);
        // A signature of several lines shows only at its end that it has no body.
        let is_signature = last.code.trim_ascii_end().ends_with(b";")
            && !self.source[entry.bytes.clone()].contains(['{', '=']);
        entry.points_elsewhere |= role == Role::Function && is_signature;
        // A `typedef` gives a structure the name by which it is used.
        let after = last
            .code
            .rsplit(|byte| *byte == b'}')
            .next()
            .filter(|_| is_typedef && last.code.contains(&b'}'));
        let alias = after.and_then(|after| {
            after
                .split(|byte| !is_in_name(*byte))
                .find(|word| !word.is_empty())
        });
        if let Some(alias) = alias
            .map(String::from_utf8_lossy)
            .filter(|alias| *alias != path)
        {
            entry.title = format!("{} {alias}", entry.title);
            entry.anchor = Some(alias.into());
        }
    }

    fn place_of(&self, line: &Line) -> Scope {
        let outer = self.open.last().filter(|open| open.role != Role::Section);
        // One line may open several namespaces, and a macro may open one.
        let is_in_blocks = self.ends_with_brace && !line.is_in_parentheses;
        let is_directly_in =
            |depth: i32| !self.trusts_brackets || line.depth.start <= depth || is_in_blocks;
        match outer {
            None if line.indent == 0 && is_directly_in(0) => Scope::Top,
            None if self.trusts_brackets && is_directly_in(0) => Scope::Member,
            Some(open)
                if !matches!(open.role, Role::Function | Role::Value)
                    && is_directly_in(open.depth + 1) =>
            {
                if line.indent == 0 {
                    Scope::Top
                } else {
                    Scope::Member
                }
            }
            _ => Scope::Anywhere,
        }
    }

    fn start(&mut self, head: &Head, line: &Line, previous: Option<&Line>) {
        if head.role == Role::Section {
            while !self.open.is_empty() {
                self.close(previous);
            }
        }
        if self.open.len() >= MAX_NESTING {
            return;
        }
        let part = |range: &Option<Range<usize>>| {
            let range = range.as_ref()?;
            let name = self
                .source
                .get(line.start + range.start..line.start + range.end)?;
            Some(name.trim_matches(['"', '\'']))
        };
        let outer = self
            .open
            .last()
            .filter(|_| !line.is_directive)
            .map(|open| open.path.as_str());
        let owner = part(&head.owner).map(|owner| owner.trim_end_matches(".prototype"));
        let names = [outer, owner, part(&head.name)].into_iter().flatten();
        let path = names
            .filter(|name| !name.is_empty())
            .collect::<Vec<_>>()
            .join(".");
        let entry = (head.role != Role::Group).then_some(self.entries.len());
        if entry.is_some() {
            self.entries.push(Entry {
                anchor: head.name.as_ref().map(|_| path.clone()),
                points_elsewhere: head.is_declaration || head.role == Role::Extension,
                ..Entry::new(
                    if head.role == Role::Value {
                        EntryKind::Term
                    } else {
                        EntryKind::Signature
                    },
                    line.bytes.clone(),
                    self.title(line),
                )
            });
        }
        if !line.is_directive {
            self.open.push(Open {
                entry,
                role: head.role,
                indent: line.indent,
                depth: line.depth.start,
                path,
                is_typedef: line.code.starts_with(b"typedef"),
            });
        }
    }

    /// The first line of a definition, without its comment and the bracket that opens its body.
    fn title(&self, line: &Line) -> String {
        let end = self
            .source
            .floor_char_boundary(line.start + line.code.trim_ascii_end().len());
        let code = &self.source[self.source.floor_char_boundary(line.start)..end];
        let first = text::head(code, MAX_TITLE_CHARS)
            .lines()
            .next()
            .unwrap_or("");
        text::one_line(first.trim_end_matches([' ', '\t', '{', ':', ';', '\\', '=']))
    }

    fn into_contents(self) -> Contents {
        let mut named: Vec<_> = self.entries.iter().collect();
        named.sort_by_key(|entry| entry.points_elsewhere);
        let anchor = |entry: &Entry| {
            Some(Anchor {
                name: entry.anchor.clone()?,
                bytes: entry.bytes.clone(),
            })
        };
        let mut contents = Contents {
            anchors: named.into_iter().filter_map(anchor).collect(),
            entries: self.entries,
            ..Contents::default()
        };
        contents.nest();
        contents
    }
}
