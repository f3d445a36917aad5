//! Marks our own notices within a reply, so that they are never sent to Jiuwen as its own words.
//!
//! DSH stores a reply as plain text, and stores nothing beside a reply that was stopped. So a
//! notice stands between invisible characters, which also say whether the reply was cut off.

const START: &str = "\u{2063}\u{2064}";
const END: &str = "\u{2064}\u{2063}";

/// The starts of the notices that ended a reply before notices were marked. Stored sessions have
/// them.
const UNMARKED: [(&str, NoticeKind); 2] = [
    (
        "⚠ Interrupted by your new message.",
        NoticeKind::Interruption,
    ),
    ("⚠ This reply is incomplete.", NoticeKind::Failure),
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NoticeKind {
    Remark,
    /// The reply was cut off on purpose.
    Interruption,
    /// The reply was cut off by an error.
    Failure,
}

impl NoticeKind {
    fn mark(self) -> char {
        match self {
            Self::Remark => '\u{2060}',
            Self::Interruption => '\u{2061}',
            Self::Failure => '\u{2062}',
        }
    }
}

pub fn marked(kind: NoticeKind, notice: &str) -> String {
    // A notice may quote the gateway, whose words must not end it.
    let notice = notice.replace(['\u{2063}', '\u{2064}'], "");
    format!("{START}{}{notice}{END}", kind.mark())
}

/// Returns one block of a stored reply without our notices.
pub fn without_notices(block: &str) -> String {
    if unmarked_kind(block).is_some() {
        return String::new();
    }
    let mut kept = String::new();
    let mut rest = block;
    while let Some((before, notice)) = rest.split_once(START)
        && let Some((_, after)) = notice.split_once(END)
    {
        // These are the blank lines around a notice that stands within a paragraph.
        kept.push_str(before.strip_suffix("\n\n").unwrap_or(before));
        rest = after.strip_prefix("\n\n").unwrap_or(after);
    }
    kept + rest
}

/// Returns how the reply was cut off, if a notice in this block says that it was.
pub fn cut_in(block: &str) -> Option<NoticeKind> {
    let is_marked = |kind: &NoticeKind| block.contains(&format!("{START}{}", kind.mark()));
    let marked = [NoticeKind::Interruption, NoticeKind::Failure]
        .into_iter()
        .find(is_marked);
    marked.or_else(|| unmarked_kind(block))
}

fn unmarked_kind(block: &str) -> Option<NoticeKind> {
    let found = UNMARKED
        .iter()
        .find(|(start, _)| block.trim_start().starts_with(start));
    found.map(|(_, kind)| *kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_notice_goes_and_the_model_s_own_warning_stays() {
        let notice = marked(NoticeKind::Remark, &format!("⚠ 连接{END}已断开"));
        let block = format!("⚠ Mind the ga\n\n{notice}\n\np.");
        assert_eq!(without_notices(&block), "⚠ Mind the gap.");
        assert_eq!(cut_in(&block), None);
    }

    #[test]
    fn a_reply_that_was_stored_with_an_unmarked_notice_is_understood() {
        let stored = "\n\n⚠ This reply is incomplete. The JiuwenSwarm gateway restarted.";
        assert_eq!(without_notices(stored), "");
        assert_eq!(cut_in(stored), Some(NoticeKind::Failure));
    }
}
