//! Joins the lines of a paragraph or a cell into running text.

use crate::{
    html::Html,
    pdf::{
        ink::unicode::{is_cjk, is_right_to_left},
        lines::{Words, gap_between, is_space_between},
        text::hyphens::Lexicon,
        words::Word,
    },
};

pub struct Inline<'a> {
    lexicon: &'a Lexicon,
    pieces: Vec<Piece<'a>>,
    /// What parts the next line from the last, if that is not for their words to say.
    next_joint: Option<Joint>,
}

struct Piece<'a> {
    joint: Joint,
    text: String,
    /// `sup` or `sub`. Without it, 10² would read as 102.
    script: Option<&'static str>,
    link: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Joint {
    Tight,
    Space,
    Break,
}

impl<'a> Inline<'a> {
    pub fn new(lexicon: &'a Lexicon) -> Self {
        Self {
            lexicon,
            pieces: Vec::new(),
            next_joint: None,
        }
    }

    pub fn hard_break(&mut self) {
        self.next_joint = Some(Joint::Break);
    }

    pub fn join_next_line(&mut self) {
        self.next_joint = Some(Joint::Tight);
    }

    pub fn line(&mut self, words: &Words<'a>) {
        let mut pieces = pieces_of(words);
        if pieces
            .iter()
            .any(|piece| piece.text.contains(is_right_to_left))
        {
            put_in_reading_order(&mut pieces);
        }
        let Some(first) = pieces.first_mut() else {
            return;
        };
        first.joint = self
            .next_joint
            .take()
            .unwrap_or_else(|| self.wrap_before(first));
        self.pieces.extend(pieces);
    }

    fn wrap_before(&mut self, piece: &Piece) -> Joint {
        let next = &piece.text;
        let Some(Piece {
            text: last, link, ..
        }) = self.pieces.last_mut()
        else {
            return Joint::Tight;
        };
        if last.len() > 1 && last.ends_with('-') {
            if self.lexicon.is_one_word(last, next) {
                last.pop();
            }
            return Joint::Tight;
        }
        let is_in_link = piece.link == *link
            && link.is_some_and(|address| {
                address.contains(&format!("{last}{}", next.trim_end_matches('.')))
            });
        let is_address = last.contains("://")
            && last.ends_with(['/', '_', '=', '?', '&'])
            && next.contains(['/', '.']);
        let ends_in_dash = last.chars().count() > 1 && last.ends_with(['–', '—']);
        if last.ends_with(is_cjk)
            || next.starts_with(is_cjk)
            || is_in_link
            || is_address
            || ends_in_dash
        {
            Joint::Tight
        } else {
            Joint::Space
        }
    }

    pub fn write(&self, html: &mut Html) {
        for run in self
            .pieces
            .chunk_by(|a, b| a.link == b.link && a.script == b.script)
        {
            run[0].joint.write(html);
            if let Some(address) = run[0].link {
                html.open_with("a", &[("href", address)]);
            }
            run[0].script.inspect(|tag| html.open(tag));
            html.text(&run[0].text);
            for piece in &run[1..] {
                piece.joint.write(html);
                html.text(&piece.text);
            }
            run[0].script.inspect(|tag| html.close(tag));
            run[0].link.inspect(|_| html.close("a"));
        }
    }
}

impl Joint {
    fn write(self, html: &mut Html) {
        match self {
            Self::Tight => {}
            Self::Space => html.text(" "),
            Self::Break => html.open("br"),
        }
    }
}

fn pieces_of<'a>(words: &Words<'a>) -> Vec<Piece<'a>> {
    let mut pieces: Vec<Piece> = Vec::with_capacity(words.len());
    let mut base = None;
    for (index, word) in words.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| words[before]);
        let left_base =
            base.filter(|_| before.is_some_and(|before| gap_between(before, word) < 0.6));
        let right_base = words
            .get(index + 1)
            .copied()
            .filter(|after| gap_between(word, after) < 0.9);
        let script = [left_base, right_base]
            .into_iter()
            .flatten()
            .find_map(|base| script_of(word, base));
        if script.is_none() {
            base = Some(*word);
        }
        let joint = if before.is_some_and(|before| is_space_between(before, word)) {
            Joint::Space
        } else {
            Joint::Tight
        };
        let text = without_leader(&word.text);
        let is_dots = |text: &str| text.chars().all(|c| matches!(c, '.' | '…'));
        match pieces.last_mut() {
            Some(last) if is_dots(&text) && is_dots(&last.text) => last.text = "…".into(),
            _ => pieces.push(Piece {
                joint,
                text,
                script,
                link: word.link.as_deref(),
            }),
        }
    }
    pieces
}

fn script_of(word: &Word, base: &Word) -> Option<&'static str> {
    let rise = (base.baseline - word.baseline) / base.size;
    match rise {
        _ if word.size > 0.9 * base.size => None,
        0.15.. => Some("sup"),
        ..-0.08 => Some("sub"),
        _ => None,
    }
}

/// A row of dots that leads the eye to a number becomes an ellipsis.
fn without_leader(text: &str) -> String {
    let Some((before, after)) = text.split_once(".....") else {
        return text.into();
    };
    match after.trim_start_matches('.') {
        "" => format!("{before}…"),
        after => format!("{before}… {after}"),
    }
}

/// A page draws Arabic and Hebrew from the left, last letter first.
fn put_in_reading_order(pieces: &mut [Piece]) {
    let is_reversed = |piece: &Piece| piece.text.contains(is_right_to_left);
    let is_latin = |piece: &Piece| !is_reversed(piece) && piece.text.contains(char::is_alphabetic);
    if 2 * pieces.iter().filter(|piece| is_reversed(piece)).count() >= pieces.len() {
        reverse(pieces);
        pieces
            .chunk_by_mut(|a, b| is_latin(a) && is_latin(b))
            .for_each(reverse);
    } else {
        pieces
            .chunk_by_mut(|a, b| is_reversed(a) && is_reversed(b))
            .for_each(reverse);
    }
    for piece in pieces.iter_mut().filter(|piece| is_reversed(piece)) {
        let characters: Vec<_> = piece.text.chars().collect();
        let runs =
            characters.chunk_by(|a, b| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric());
        piece.text = runs.rev().flatten().collect();
    }
}

/// The joints stay between the same neighbours.
fn reverse(pieces: &mut [Piece]) {
    let mut joints: Vec<_> = pieces.iter().map(|piece| piece.joint).collect();
    joints[1..].reverse();
    pieces.reverse();
    pieces
        .iter_mut()
        .zip(joints)
        .for_each(|(piece, joint)| piece.joint = joint);
}
