//! The command's phrases for how to get what a result lacks. The Web UI shows none of these, since
//! there only the model can make another call.

use document::Hint;

use crate::{
    diagnostic::{FrontEnd, Remedy, name_for_shell},
    locale::{Phrase, phrase},
    note::CallerHint,
};

/// Returns the phrase for the remedy of a note. There is none if the note's own sentence has the
/// remedy, or if only errors have it.
pub fn of(remedy: &Remedy, front_end: FrontEnd) -> Option<Phrase> {
    Some(match remedy {
        Remedy::UseBrowser | Remedy::Click(_) | Remedy::ClickTab if front_end.is_for_file() => {
            phrase!("command.serveLocalPage")
        }
        Remedy::Advice(words) | Remedy::UserCan(words) => {
            Phrase::translating("advice", words, words)
        }
        Remedy::TryAgain | Remedy::FetchFresh => phrase!("command.tryAgain"),
        Remedy::TryLater | Remedy::TryAfter(_) | Remedy::RetryOffset(_) => {
            phrase!("command.tryLater")
        }
        Remedy::OtherMode { mode, .. } => phrase!("command.otherMode", mode = *mode),
        Remedy::ReadAllOfPage | Remedy::ReadOutsideMainContent | Remedy::ReadGithubPage => {
            phrase!("command.otherMode", mode = "full")
        }
        Remedy::ReadLinksInSource => phrase!("command.otherMode", mode = "raw"),
        Remedy::ReadFromStart => phrase!("command.readFromStart"),
        Remedy::NameCharset => phrase!("command.nameCharset"),
        Remedy::NameMember => phrase!("command.nameMember"),
        Remedy::NamePages => phrase!("command.namePages"),
        Remedy::NameSite => phrase!("command.nameSite"),
        Remedy::PassKeywords | Remedy::PassOtherKeywords => phrase!("command.passKeywords"),
        Remedy::ViewImage => phrase!("command.viewImage"),
        Remedy::ViewPage(page) | Remedy::ViewAnotherPage(page) => {
            phrase!("command.viewPage", page = *page)
        }
        Remedy::UseBrowser => phrase!("command.useBrowser"),
        Remedy::WaitForSelector => phrase!("command.waitFor"),
        Remedy::Click(name) => phrase!("command.click", name = name_for_shell(name)),
        Remedy::ClickTab => phrase!("command.click", name = "NAME"),
        Remedy::FetchPage => phrase!("command.fetchPage"),
        Remedy::FindOrRead | Remedy::FindInOutline => phrase!("command.find"),
        Remedy::FindOtherWords => phrase!("command.findOtherWords"),
        Remedy::FindFromStart => phrase!("command.findFromStart"),
        Remedy::RaiseMaxChars => phrase!("command.raiseMaxChars"),
        _ => return None,
    })
}

pub fn caller_hint(hint: &CallerHint) -> Phrase {
    match hint {
        CallerHint::RelativeLinks(url) => phrase!(
            "command.relativeLinks",
            url = url.split('#').next().unwrap_or(url)
        ),
        CallerHint::NotTheDocument { status, .. } => {
            phrase!("command.notTheDocument", status = *status)
        }
        CallerHint::EvidenceCut => phrase!("command.evidenceCut"),
        CallerHint::MoreEvidence { count } => phrase!("command.moreEvidence", count = *count),
        CallerHint::MoreSiteEvidence => phrase!("command.moreSiteEvidence"),
        CallerHint::RepeatedEvidence { count, urls } => {
            phrase!("command.repeatedEvidence", count = *count, urls)
        }
    }
}

pub fn document_hint(hint: &Hint) -> Phrase {
    match *hint {
        Hint::FragmentGoesOn { end } => phrase!("command.fragmentGoesOn", end),
        Hint::ArchiveListed { count } => phrase!("command.archiveListed", count),
        Hint::CharsetUnused => phrase!("command.charsetUnused"),
        Hint::HeaderTooLong { offset } => phrase!("command.headerTooLong", offset),
        Hint::NothingToOutline => phrase!("command.nothingToOutline"),
        Hint::OutlineShortened { count } => phrase!("command.outlineShortened", count),
        Hint::MatchingLines { count, total } => phrase!("command.matchingLines", count, total),
        Hint::MoreMatches {
            count, ref offsets, ..
        } => {
            let offsets: Vec<_> = offsets.iter().map(usize::to_string).collect();
            phrase!("command.moreMatches", count, offsets = offsets.join(", "))
        }
        Hint::RestOfMatches { offset } => phrase!("command.restOfMatches", offset),
        Hint::PassageCut { offset } => phrase!("command.passageCut", offset),
        Hint::EntryGoesOn { offset, from, to } => phrase!("command.entryGoesOn", offset, from, to),
        Hint::BestMatchIsEarlier { offset, .. } => phrase!("command.bestMatchIsEarlier", offset),
        Hint::MatchesOutside => phrase!("command.matchesOutside"),
        Hint::NoMatch => phrase!("command.noMatch"),
    }
}
