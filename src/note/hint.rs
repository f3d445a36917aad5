//! The notes that only tell a caller how to use a result, or how to get more of it.

use crate::diagnostic::{Description, Diagnostic, FrontEnd, Remedy, fact};

#[derive(Debug, Clone, PartialEq)]
pub enum CallerHint {
    /// Some links in the result are relative to this URL.
    RelativeLinks(String),
    /// The caller read on from `offset`, and got an error page or a login wall.
    NotTheDocument { status: u16, offset: usize },
    /// The best passage of a research call did not fit.
    EvidenceCut,
    /// This many more passages of a research call match well.
    MoreEvidence { count: usize },
    /// More passages of a site match well. Only its best pages were ranked, so there is no count.
    MoreSiteEvidence,
    /// `urls` names the first few of the places.
    RepeatedEvidence { count: usize, urls: String },
}

impl Diagnostic for CallerHint {
    fn describe(&self, front_end: FrontEnd) -> Description {
        match self {
            Self::RelativeLinks(url) => {
                let page = url.split('#').next().unwrap_or(url);
                fact!("Links are relative to {page}")
            }
            Self::NotTheDocument { status, offset } => fact!(
                "This answer (HTTP {status}) is not the document that was being read, so it is \
                 shown from its start."
            )
            .remedy(Remedy::RetryOffset(*offset)),
            Self::EvidenceCut => {
                let limit = front_end.argument("maxChars");
                fact!("The passage is cut to fit {limit}.")
                    .advice("For the whole of it, pass a larger one.")
            }
            Self::MoreEvidence { count } => {
                fact!("More passages that match: {count}.").remedy(Remedy::RaiseMaxChars)
            }
            Self::MoreSiteEvidence => fact!("More passages match.").remedy(Remedy::RaiseMaxChars),
            Self::RepeatedEvidence { count, urls } => fact!(
                "Places that repeat a quoted passage word for word: {count}. They start with {urls}"
            ),
        }
    }
}
