//! Parses RTF into its groups, control words and text.

use crate::bytes::Bytes;

/// Deeper groups give their content to the one around them, so that no walk overflows the stack.
const MAX_DEPTH: usize = 256;

pub enum Token<'a> {
    Group(Group<'a>),
    /// A control word with its number, or a control symbol such as `~`.
    Control(&'a str, Option<i32>),
    Text(&'a [u8]),
    /// A byte that is written in hexadecimal.
    Byte(u8),
    Binary(&'a [u8]),
}

#[derive(Default)]
pub struct Group<'a>(pub Vec<Token<'a>>);

impl<'a> Group<'a> {
    /// Returns the control word with which the group starts.
    pub fn name(&self) -> &'a str {
        match self.0[..] {
            [Token::Control("*", _), Token::Control(name, _), ..]
            | [Token::Control(name, _), ..] => name,
            _ => "",
        }
    }

    /// Whether a reader that does not know the group should skip it.
    pub fn is_optional(&self) -> bool {
        matches!(self.0.first(), Some(Token::Control("*", _)))
    }

    pub fn groups(&self) -> impl Iterator<Item = &Self> {
        self.0.iter().filter_map(|token| match token {
            Token::Group(group) => Some(group),
            _ => None,
        })
    }

    /// Returns the first group of this name, at any depth.
    pub fn find(&self, name: &str) -> Option<&Self> {
        self.groups().find_map(|own| {
            if own.name() == name {
                Some(own)
            } else {
                own.find(name)
            }
        })
    }

    /// Returns the number of a control word in the group itself. A word without one counts as 1.
    pub fn number(&self, name: &str) -> Option<i32> {
        self.0.iter().find_map(|token| match token {
            Token::Control(own, number) if *own == name => Some(number.unwrap_or(1)),
            _ => None,
        })
    }

    /// Returns the bytes of a picture or an object, which are binary or written in hexadecimal.
    pub fn data(&self) -> Vec<u8> {
        let mut digits = Vec::new();
        for token in &self.0 {
            match token {
                Token::Binary(bytes) => return bytes.to_vec(),
                Token::Text(text) => digits.extend(text.iter().filter_map(|byte| hex_digit(*byte))),
                _ => {}
            }
        }
        digits
            .as_chunks()
            .0
            .iter()
            .map(|[high, low]| high << 4 | low)
            .collect()
    }
}

fn hex_digit(byte: u8) -> Option<u8> {
    char::from(byte)
        .to_digit(16)
        .and_then(|digit| digit.try_into().ok())
}

/// Returns the document's group, and whether the file has its end.
pub fn parse(mut rest: &[u8]) -> (Group<'_>, bool) {
    let mut open: Vec<Group> = Vec::new();
    let mut current = Group::default();
    let mut too_deep = 0_usize;
    rest = rest.tail(1);
    while let Some(&first) = rest.first() {
        let mut length = 1;
        match first {
            b'{' if open.len() >= MAX_DEPTH => too_deep += 1,
            b'}' if too_deep > 0 => too_deep -= 1,
            b'{' => open.push(std::mem::take(&mut current)),
            b'}' => match open.pop() {
                Some(outer) => {
                    let inner = std::mem::replace(&mut current, outer);
                    current.0.push(Token::Group(inner));
                }
                // Some programs close one group too many, and go on.
                None if rest.tail(1).contains(&b'}')
                    && rest.windows(4).any(|own| own == b"\\par") => {}
                None => return (current, true),
            },
            b'\r' | b'\n' | 0 => {}
            b'\\' => {
                let (token, own) = control(rest);
                current.0.push(token);
                length = own;
            }
            _ => {
                length = rest
                    .iter()
                    .position(|byte| b"{}\\\r\n\0".contains(byte))
                    .unwrap_or(rest.len());
                current.0.push(Token::Text(&rest[..length]));
            }
        }
        rest = rest.tail(length);
    }
    while let Some(outer) = open.pop() {
        let inner = std::mem::replace(&mut current, outer);
        current.0.push(Token::Group(inner));
    }
    (current, false)
}

/// Reads what starts with a backslash, and returns it with its length.
fn control(bytes: &[u8]) -> (Token<'_>, usize) {
    let text = |start, length| std::str::from_utf8(bytes.slice(start, length)).unwrap_or("");
    let letters = bytes[1..]
        .iter()
        .take_while(|byte| byte.is_ascii_alphabetic())
        .count();
    match bytes.u8_at(1) {
        b'\'' => {
            return (
                Token::Byte(u8::from_str_radix(text(2, 2), 16).unwrap_or(b'?')),
                4,
            );
        }
        own @ (b'\\' | b'{' | b'}') => return (Token::Byte(own), 2),
        b'\r' | b'\n' => return (Token::Control("par", None), 2),
        _ if letters == 0 => return (Token::Control(text(1, 1), None), 2),
        _ => {}
    }
    let rest = bytes.tail(1 + letters);
    let sign = usize::from(rest.u8_at(0) == b'-' && rest.u8_at(1).is_ascii_digit());
    let digits = sign
        + rest
            .tail(sign)
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
    let number: Option<i32> = text(1 + letters, digits).parse().ok();
    let length = 1 + letters + digits + usize::from(rest.u8_at(digits) == b' ');
    match text(1, letters) {
        "bin" => {
            let data = bytes.slice(length, number.unwrap_or(0).try_into().unwrap_or(0));
            (Token::Binary(data), length + data.len())
        }
        name => (Token::Control(name, number), length),
    }
}
