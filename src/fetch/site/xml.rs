//! Reads XML that may be malformed.
//!
//! A parser stops at a syntax error, and it takes everything between two stray quotes for one tag.
//! Sitemaps are often written from templates that escape nothing, and one such mistake must not
//! cost the addresses after it.

use quick_xml::{
    Reader,
    events::{BytesEnd, BytesStart, Event},
};

/// Recovery reads some text again. It may read this many times the length of the file in all, so
/// that the time stays linear.
const MAX_REREAD_FACTOR: usize = 32;

/// An iterator over the events of a document, which goes on after malformed markup.
pub struct LenientEvents<'a> {
    /// The text that `reader` started on.
    input: &'a str,
    reader: Reader<&'a [u8]>,
    reread_budget: usize,
    /// Whether the iterator ended early, because the document has too many errors.
    pub has_given_up: bool,
}

impl<'a> LenientEvents<'a> {
    pub fn new(xml: &'a str) -> Self {
        Self::with_budget(xml, xml.len().saturating_mul(MAX_REREAD_FACTOR))
    }

    fn with_budget(xml: &'a str, reread_budget: usize) -> Self {
        // The reader would skip a byte order mark without counting it in its positions.
        let input = xml.trim_start_matches('\u{feff}');
        let mut reader = Reader::from_str(input);
        let config = reader.config_mut();
        config.allow_dangling_amp = true;
        config.allow_unmatched_ends = true;
        config.check_end_names = false;
        Self {
            input,
            reader,
            reread_budget,
            has_given_up: false,
        }
    }

    fn offset(&self) -> usize {
        usize::try_from(self.reader.buffer_position()).unwrap_or(usize::MAX)
    }

    /// Takes the markup at `start` for a tag that ends at the next angle bracket, whatever its
    /// quotes say, and starts a new reader after it.
    fn recover(&mut self, start: usize) -> Option<Event<'a>> {
        let budget = self
            .reread_budget
            .checked_sub(self.offset().saturating_sub(start))?;
        let markup = self.input.get(start..)?.strip_prefix('<')?;
        let (tag, rest) = markup.split_at(markup.find(['<', '>']).unwrap_or(markup.len()));
        *self = Self::with_budget(rest.strip_prefix('>').unwrap_or(rest), budget);
        let name = tag.split(char::is_whitespace).next().unwrap_or(tag);
        Some(match name.strip_prefix('/') {
            Some(name) => Event::End(BytesEnd::new(name)),
            None => Event::Start(BytesStart::new(name)),
        })
    }
}

impl<'a> Iterator for LenientEvents<'a> {
    type Item = Event<'a>;

    fn next(&mut self) -> Option<Event<'a>> {
        let start = self.offset();
        match self.reader.read_event() {
            Ok(Event::Eof) => None,
            Ok(event) if !has_swallowed_markup(&event) => Some(event),
            _ => {
                let event = self.recover(start);
                self.has_given_up = event.is_none();
                event
            }
        }
    }
}

/// A well-formed tag never holds a `<`, so a tag that does has run on into the tags after it.
fn has_swallowed_markup(event: &Event) -> bool {
    match event {
        Event::Start(tag) | Event::Empty(tag) => tag.contains('<'),
        Event::End(tag) => tag.contains('<'),
        Event::Decl(declaration) => declaration.contains('<'),
        Event::PI(instruction) => instruction.contains('<'),
        _ => false,
    }
}
