//! Hands the tokens of html5gum to the tree builder of html5ever.
//!
//! html5ever's own tokenizer copies most of a page one character at a time. Here a text or an
//! attribute's value is a slice of the page, unless a character reference or a line end changes it.

use std::{collections::HashMap, mem::take, ops::Range};

use foldhash::fast::RandomState;
use html5ever::{
    Attribute, LocalName, QualName, local_name, ns,
    tendril::StrTendril,
    tokenizer::{Doctype, Tag, TagKind, Token, TokenSink, TokenSinkResult, states::RawKind},
};
use html5gum::{Emitter, State, Tokenizer};

/// The tokenizer pauses after about this many bytes.
const PAUSE_BYTES: usize = 2048;
/// The attributes of a tag after this many are dropped.
const MAX_ATTRIBUTES: usize = 256;

/// A point at which the caller may stop.
pub enum Pause {
    BytesRead(usize),
    /// The label of a charset that a `<meta>` declares.
    Charset(StrTendril),
}

/// Feeds a page to `sink`, which has all of it once the iterator has ended.
pub fn feed<'a>(html: &'a str, sink: &'a impl TokenSink) -> impl Iterator<Item = Pause> + 'a {
    let feeder = Feeder {
        sink,
        source: Source {
            html,
            shared: html.into(),
        },
        bytes_read: 0,
        next_pause: PAUSE_BYTES,
        charset: None,
        may_have_cdata: false,
        text: PendingText::default(),
        tag: PendingTag::default(),
        doctype: PendingDoctype::default(),
        last_start_tag: local_name!(""),
        names: NameCache::default(),
    };
    Tokenizer::new_with_emitter(html, feeder).flatten()
}

struct Source<'a> {
    html: &'a str,
    /// A copy of the page, whose slices share its memory.
    shared: StrTendril,
}

/// A text that arrives in pieces. It is a range of the page for as long as it equals one.
#[derive(Default)]
struct PendingText {
    range: Range<usize>,
    copy: Vec<u8>,
}

impl PendingText {
    #[inline]
    fn push(&mut self, piece: &[u8], source: &Source) {
        let page = source.html.as_bytes();
        if self.copy.is_empty() {
            let offset = piece.as_ptr().addr().wrapping_sub(page.as_ptr().addr());
            if self.range.is_empty() && offset < page.len() {
                self.range = offset..offset;
            }
            if offset == self.range.end || page[self.range.end..].starts_with(piece) {
                self.range.end += piece.len();
                return;
            }
            self.copy.extend_from_slice(&page[take(&mut self.range)]);
        }
        self.copy.extend_from_slice(piece);
    }

    fn is_empty(&self) -> bool {
        self.range.is_empty() && self.copy.is_empty()
    }

    fn take(&mut self, source: &Source) -> StrTendril {
        if self.copy.is_empty() {
            let narrow = |offset| u32::try_from(offset).expect("a tendril holds the whole page");
            let range = take(&mut self.range);
            return source
                .shared
                .subtendril(narrow(range.start), narrow(range.len()));
        }
        let text = StrTendril::try_from_byte_slice(&self.copy);
        self.copy.clear();
        text.expect("a token ends between two characters")
    }
}

#[derive(Default)]
struct PendingTag {
    is_end: bool,
    is_self_closing: bool,
    name: Vec<u8>,
    attributes: Vec<Attribute>,
    attribute_name: Vec<u8>,
    attribute_value: PendingText,
}

/// The doctype decides the quirks mode, which changes how a table nests in a paragraph.
#[derive(Default)]
struct PendingDoctype {
    name: Option<Vec<u8>>,
    public_id: Option<Vec<u8>>,
    system_id: Option<Vec<u8>>,
    forces_quirks: bool,
}

/// The names that a page has used. Interning a long name takes a slow hash and a global lock.
#[derive(Default)]
struct NameCache(HashMap<Box<[u8]>, LocalName, RandomState>);

impl NameCache {
    fn intern(&mut self, name: &[u8]) -> LocalName {
        if let Some(known) = self.0.get(name) {
            return known.clone();
        }
        let interned = LocalName::from(String::from_utf8_lossy(name));
        self.0.insert(name.into(), interned.clone());
        interned
    }
}

struct Feeder<'a, Sink> {
    sink: &'a Sink,
    source: Source<'a>,
    bytes_read: usize,
    next_pause: usize,
    charset: Option<StrTendril>,
    /// Only in a CDATA section does html5gum leave null characters inside a piece of text.
    may_have_cdata: bool,
    text: PendingText,
    tag: PendingTag,
    doctype: PendingDoctype,
    last_start_tag: LocalName,
    names: NameCache,
}

impl<Sink: TokenSink> Feeder<'_, Sink> {
    fn flush_text(&mut self) {
        if !self.text.is_empty() {
            let text = self.text.take(&self.source);
            let _ = self.sink.process_token(Token::CharacterTokens(text), 1);
        }
    }

    fn send(&mut self, token: Token) -> TokenSinkResult<Sink::Handle> {
        self.flush_text();
        self.sink.process_token(token, 1)
    }

    /// The tree builder takes each null character as a token of its own.
    #[cold]
    fn emit_with_nulls(&mut self, piece: &[u8]) {
        for (index, part) in piece.split(|&byte| byte == 0).enumerate() {
            if index > 0 {
                let _ = self.send(Token::NullCharacterToken);
            }
            self.text.push(part, &self.source);
        }
    }

    /// Of two attributes with one name, the first counts.
    fn finish_attribute(&mut self) {
        let tag = &mut self.tag;
        if tag.attribute_name.is_empty() {
            return;
        }
        let value = tag.attribute_value.take(&self.source);
        if !tag.is_end && tag.attributes.len() < MAX_ATTRIBUTES {
            let local = self.names.intern(&tag.attribute_name);
            if tag.attributes.iter().all(|other| other.name.local != local) {
                let name = QualName::new(None, ns!(), local);
                tag.attributes.push(Attribute { name, value });
            }
        }
        tag.attribute_name.clear();
    }

    fn init_tag(&mut self, is_end: bool) {
        self.tag.is_end = is_end;
        self.tag.is_self_closing = false;
        self.tag.name.clear();
    }
}

impl<Sink: TokenSink> Emitter for Feeder<'_, Sink> {
    type Token = Pause;

    #[inline]
    fn pop_token(&mut self) -> Option<Pause> {
        if self.bytes_read < self.next_pause {
            return None;
        }
        self.next_pause = self.bytes_read + PAUSE_BYTES;
        let charset = self.charset.take();
        Some(charset.map_or(Pause::BytesRead(self.bytes_read), Pause::Charset))
    }

    #[inline]
    fn move_position(&mut self, offset: isize) {
        self.bytes_read = self.bytes_read.wrapping_add_signed(offset);
    }

    #[inline]
    fn emit_string(&mut self, piece: &[u8]) {
        if piece == b"\0" || self.may_have_cdata && piece.contains(&0) {
            self.emit_with_nulls(piece);
        } else {
            self.text.push(piece, &self.source);
        }
    }

    fn emit_eof(&mut self) {
        let _ = self.send(Token::EOFToken);
        self.sink.end();
    }

    fn init_start_tag(&mut self) {
        self.init_tag(false);
    }

    fn init_end_tag(&mut self) {
        self.init_tag(true);
    }

    fn push_tag_name(&mut self, piece: &[u8]) {
        self.tag.name.extend_from_slice(piece);
    }

    fn set_self_closing(&mut self) {
        self.tag.is_self_closing = true;
    }

    fn init_attribute(&mut self) {
        self.finish_attribute();
    }

    fn push_attribute_name(&mut self, piece: &[u8]) {
        self.tag.attribute_name.extend_from_slice(piece);
    }

    fn push_attribute_value(&mut self, piece: &[u8]) {
        self.tag.attribute_value.push(piece, &self.source);
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.finish_attribute();
        let name = self.names.intern(&self.tag.name);
        let kind = if self.tag.is_end {
            TagKind::EndTag
        } else {
            self.last_start_tag = name.clone();
            TagKind::StartTag
        };
        let is_meta = name == local_name!("meta");
        let tag = Tag {
            kind,
            name,
            self_closing: self.tag.is_self_closing,
            attrs: self.tag.attributes.drain(..).collect(),
            had_duplicate_attributes: false,
        };
        match self.send(Token::TagToken(tag)) {
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            // html5ever also reports the `charset` of a `<link>`, which describes another file.
            TokenSinkResult::EncodingIndicator(label) if is_meta => {
                self.charset = Some(label);
                self.next_pause = 0;
                None
            }
            _ => None,
        }
    }

    fn set_last_start_tag(&mut self, name: Option<&[u8]>) {
        self.last_start_tag = self.names.intern(name.unwrap_or_default());
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.tag.is_end && self.tag.name == self.last_start_tag.as_bytes()
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.may_have_cdata = true;
        self.flush_text();
        self.sink
            .adjusted_current_node_present_but_not_in_html_namespace()
    }

    fn init_doctype(&mut self) {
        self.doctype = PendingDoctype::default();
    }

    fn push_doctype_name(&mut self, piece: &[u8]) {
        self.doctype.name.get_or_insert_default().extend(piece);
    }

    fn set_doctype_public_identifier(&mut self, value: &[u8]) {
        self.doctype.public_id = Some(value.into());
    }

    fn push_doctype_public_identifier(&mut self, piece: &[u8]) {
        self.doctype.public_id.get_or_insert_default().extend(piece);
    }

    fn set_doctype_system_identifier(&mut self, value: &[u8]) {
        self.doctype.system_id = Some(value.into());
    }

    fn push_doctype_system_identifier(&mut self, piece: &[u8]) {
        self.doctype.system_id.get_or_insert_default().extend(piece);
    }

    fn set_force_quirks(&mut self) {
        self.doctype.forces_quirks = true;
    }

    fn emit_current_doctype(&mut self) {
        let text = |bytes: Vec<u8>| StrTendril::from(&*String::from_utf8_lossy(&bytes));
        let own = take(&mut self.doctype);
        let _ = self.send(Token::DoctypeToken(Doctype {
            name: own.name.map(text),
            public_id: own.public_id.map(text),
            system_id: own.system_id.map(text),
            force_quirks: own.forces_quirks,
        }));
    }

    /// Nothing reads a comment's words, but a comment divides the texts around it.
    fn emit_current_comment(&mut self) {
        let _ = self.send(Token::CommentToken(StrTendril::new()));
    }

    fn emit_current_processing_instruction(&mut self) {
        self.emit_current_comment();
    }

    fn init_comment(&mut self) {}

    fn push_comment(&mut self, _: &[u8]) {}

    fn init_processing_instruction(&mut self) {}

    fn push_processing_instruction_target(&mut self, _: &[u8]) {}

    fn push_processing_instruction_data(&mut self, _: &[u8]) {}

    #[inline]
    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn emit_error(&mut self, _: html5gum::Error) {}
}
