//! Takes from a file's name what tells its format.

use percent_encoding::percent_decode_str;

use crate::conversion::Input;

/// Suffixes that are put after a file's own name, and say nothing of what it holds.
const NEUTRAL_SUFFIXES: [&str; 10] = [
    "gz", "bz2", "xz", "zst", "bak", "orig", "old", "dist", "example", "sample",
];

/// The last part of a path or a URL, in lower case.
pub struct FileName(String);

impl FileName {
    /// `build.log.2.gz` has the name `build.log`.
    pub fn of(input: &Input) -> Self {
        let path = match (input.path, input.url) {
            (Some(path), _) => path.into(),
            (None, Some(url)) => percent_decode_str(url.path()).decode_utf8_lossy(),
            (None, None) => "".into(),
        };
        let whole = path.rsplit(['/', '\\']).next().unwrap_or("").to_lowercase();
        let mut name = whole.as_str();
        while let Some((rest, suffix)) = name.rsplit_once('.')
            && (NEUTRAL_SUFFIXES.contains(&suffix)
                || suffix.parse::<u8>().is_ok() && rest.ends_with("log"))
        {
            name = rest;
        }
        Self(name.into())
    }

    /// The end of a version, as in `/docs/3.11`, is no extension.
    pub fn extension(&self) -> Option<&str> {
        let (_, extension) = self.0.rsplit_once('.')?;
        extension
            .starts_with(|c: char| c.is_ascii_alphabetic())
            .then_some(extension)
    }

    /// Whether one of the patterns, which spaces separate, fits. `.py` fits an extension, `llms*` the
    /// start of a name, and any other pattern the whole name.
    pub fn matches(&self, patterns: &str) -> bool {
        patterns
            .split_whitespace()
            .any(|pattern| match pattern.strip_suffix('*') {
                Some(start) => self.0.starts_with(start),
                None if pattern.starts_with('.') => self.0.ends_with(pattern),
                None => self.0 == pattern,
            })
    }
}
