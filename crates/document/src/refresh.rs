//! Reads a `Refresh` header, or the `<meta>` that stands for one.

use url::Url;

use crate::links::resolver::resolve;

/// A page with more text than this is worth reading, even if it moves on after a while.
const INTERSTITIAL_SIZE: u32 = 1000;

pub struct Refresh {
    seconds: u32,
    target: Url,
}

impl Refresh {
    /// Reads `5; url='next'` and its looser spellings.
    pub fn parse(value: &str, base: Option<&Url>) -> Option<Self> {
        let (delay, rest) = value.trim().split_once([';', ',', ' '])?;
        let rest = rest.trim_start_matches([';', ',', ' ']);
        let target = match rest.split_once('=') {
            Some((key, value)) if key.trim().eq_ignore_ascii_case("url") => value,
            _ => rest,
        };
        let seconds = delay
            .split('.')
            .next()
            .map_or(Ok(0), |whole| format!("0{whole}").parse())
            .ok()?;
        Some(Self {
            seconds,
            target: resolve(base, target.trim().trim_matches(['\'', '"']))?,
        })
    }

    /// Returns the target, if a page with this much text only serves to lead there.
    pub fn redirect(self, page_size: u32) -> Option<Url> {
        (self.seconds <= 1 || (self.seconds <= 30 && page_size < INTERSTITIAL_SIZE))
            .then_some(self.target)
    }
}
