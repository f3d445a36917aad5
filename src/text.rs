//! Small string helpers that every layer needs.

pub use document::text::{fence_for, head, is_cjk, one_line, shorten};

/// The characters that people put between the entries of a list that they type as one string.
pub const LIST_SEPARATORS: [char; 6] = [',', '，', '、', ';', '；', '\n'];

/// In the glob, `*` is any text and `?` any character. Letter case is ignored.
pub fn matches_glob(glob: &str, name: &str) -> bool {
    wildmatch::WildMatch::new_case_insensitive(glob).matches(name)
}
