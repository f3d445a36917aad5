//! Small string helpers that every layer needs.

pub use document::text::{LIST_SEPARATORS, fence_for, head, is_cjk, one_line, shorten};

/// In the glob, `*` is any text and `?` any character. Letter case is ignored.
pub fn matches_glob(glob: &str, name: &str) -> bool {
    wildmatch::WildMatch::new_case_insensitive(glob).matches(name)
}
