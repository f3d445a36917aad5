//! A Bloom filter of a few names, which rules most other names out without comparing any text.

#[derive(Clone, Copy)]
pub struct NameFilter(u64);

impl NameFilter {
    #[inline]
    pub fn may_have(self, name: &str) -> bool {
        self.0 & bit_of(name) != 0
    }
}

impl<'a> FromIterator<&'a str> for NameFilter {
    fn from_iter<Names: IntoIterator<Item = &'a str>>(names: Names) -> Self {
        Self(names.into_iter().fold(0, |bits, name| bits | bit_of(name)))
    }
}

/// This is simple enough for the compiler to work out for a literal.
#[inline]
fn bit_of(name: &str) -> u64 {
    let (first, last) = match name.as_bytes() {
        [first, .., last] => (usize::from(*first), usize::from(*last)),
        _ => (0, 0),
    };
    1 << ((first + 3 * last + 11 * name.len()) % 64)
}
