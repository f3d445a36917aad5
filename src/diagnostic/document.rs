//! The remedies for the notes and errors of the `document` crate, which states only facts.

use document::{Error, Hint, MatchKind, Note, ReaderFailure, reader::FileProblem};

use super::{
    description::{Description, Diagnostic, fact, messages},
    front_end::FrontEnd,
    remedy::Remedy,
};

impl Diagnostic for Note {
    fn describe(&self, front_end: FrontEnd) -> Description {
        let own_fragment = format!("{}'s #fragment", front_end.address());
        let fact = Description::new(self.to_string().replace("URL's #fragment", &own_fragment));
        let remedy = match self {
            Self::Hint(hint) => return hint.describe(front_end),
            Self::LeftOut { .. } => Remedy::ReadAllOfPage,
            Self::HiddenLeftOut { .. } | Self::TerminalCodes => Remedy::OtherMode {
                mode: "raw",
                has: "has them",
            },
            Self::Canvas if !front_end.is_for_file() => Remedy::ViewImage,
            Self::StylesCut | Self::TwoPrices { .. } | Self::Canvas => Remedy::UseBrowser,
            Self::MoreBehindControl { label } => Remedy::Click(label.clone()),
            Self::EmptyTabs { .. } => Remedy::ClickTab,

            Self::BadBytes { .. } => Remedy::NameCharset,
            Self::Attachments { .. } => Remedy::NameMember,

            Self::NoLines => Remedy::OtherMode {
                mode: "raw",
                has: "has the lines of a page's or a notebook's source",
            },
            Self::InvalidValues { .. } | Self::TooManyValues => {
                Remedy::Advice("It can still be searched, and read by its lines.")
            }
            Self::NextPageUnnamed => Remedy::OtherMode {
                mode: "links",
                has: "has it",
            },
            Self::LongLinksLeftOut { .. } => Remedy::ReadLinksInSource,
            Self::PictureOutputs { .. } => Remedy::OtherMode {
                mode: "raw",
                has: "has their data",
            },
            Self::ScannedPages { pages }
            | Self::DrawnPages { pages }
            | Self::PicturePages { pages }
            | Self::DamagedPages { pages }
            | Self::UnknownGlyphs { pages }
            | Self::DoubtfulTables { pages } => Remedy::ViewPage(*pages.0.first().unwrap_or(&1)),
            Self::DeletedText | Self::HiddenText => Remedy::OtherMode {
                mode: "full",
                has: "lists it at the end",
            },
            Self::SheetsTooLarge { .. } => Remedy::Advice("Look for the same data as CSV."),
            Self::UnreadParts { .. }
            | Self::Pictures { .. }
            | Self::FormulaObjects { .. }
            | Self::ConditionalFormats { .. }
            | Self::UnknownSymbols
            | Self::UnknownNumerals
            | Self::OldNumbering => Remedy::Advice("A PDF of the document would show them."),
            Self::UnreadFiles { .. } | Self::Macros => {
                Remedy::UserCan("open them from the file in its own program")
            }
            Self::PicturePage { page, count } => Remedy::ViewAnotherPage(page % count + 1),
            Self::OneEntry { next_offset } => Remedy::ReadWholeDocument {
                next_offset: *next_offset,
            },
            Self::FragmentOutside => Remedy::ReadOutsideMainContent,
            Self::QuestionShortened { .. } => Remedy::Advice("Ask for the rest in another call."),
            Self::HiddenShown
            | Self::PartOfList { .. }
            | Self::ScriptRedirect
            | Self::NextPage { .. }
            | Self::LinksLeftOut
            | Self::NoLinks
            | Self::Challenge { .. }
            | Self::Shell
            | Self::Placeholder
            | Self::LoginWall
            | Self::DamagedParts { .. }
            | Self::HiddenCellsShown
            | Self::FormulasWithoutValues
            | Self::UnnamedCurrency { .. }
            | Self::NoText
            | Self::PictureShrunk { .. }
            | Self::FragmentUnknown
            | Self::DamagedArchive
            | Self::PointerUnknown => return fact,
        };
        fact.remedy(remedy)
    }
}

impl Diagnostic for Hint {
    fn describe(&self, front_end: FrontEnd) -> Description {
        match self {
            Self::FragmentGoesOn { end } => {
                fact!(
                    "The part that the {}'s #fragment names goes on to offset {end}.",
                    front_end.address()
                )
            }
            Self::ArchiveListed { count: 0 } => fact!("There are no files in it."),
            Self::ArchiveListed { count } => {
                fact!("This is a list of the files in it: {count}.").remedy(Remedy::NameMember)
            }
            Self::CharsetUnused => fact!(
                "This format has its own charset, so {} had no effect on its text.",
                front_end.argument("charset")
            ),
            Self::HeaderTooLong { offset } => {
                fact!("The table's header is too long to repeat. It is at offset {offset}.")
            }
            Self::NothingToOutline => {
                fact!("There are no sections or entries to list.").remedy(Remedy::FindOrRead)
            }
            Self::OutlineShortened { count } => {
                fact!("Smaller entries left out: {count}.").remedy(Remedy::FindInOutline)
            }
            Self::MatchingLines { count, total } => {
                let find = front_end.argument("find");
                fact!("Lines that match {find}: {count} of {total}.")
            }
            Self::MoreMatches {
                kind,
                count,
                offsets,
            } => {
                let what = match kind {
                    MatchKind::Definition => "entries of that name",
                    MatchKind::Mention => "passages that mention it",
                    MatchKind::Words => "passages that match",
                };
                let which = if *count > offsets.len() {
                    "the best "
                } else {
                    ""
                };
                let offsets: Vec<_> = offsets.iter().map(usize::to_string).collect();
                fact!(
                    "More {what}: {count}, {which}at offset {}.",
                    offsets.join(", ")
                )
            }
            // The hint before this one has stated the fact.
            Self::RestOfMatches { offset } => {
                Description::new(Remedy::FindFrom(*offset).words(front_end))
            }
            Self::PassageCut { offset } => {
                let limit = front_end.argument("maxChars");
                fact!("The passage is cut to fit {limit}. The whole of it is at offset {offset}.")
            }
            Self::EntryGoesOn { offset, from, to } => {
                fact!("The entry at offset {offset} goes on from offset {from} to {to}.")
            }
            Self::BestMatchIsEarlier { from, offset } => {
                fact!("The best match is before offset {from}, at offset {offset}.")
                    .remedy(Remedy::FindFromStart)
            }
            Self::MatchesOutside => {
                fact!("Some of those words are only in text outside the main content.")
                    .remedy(Remedy::ReadOutsideMainContent)
            }
            Self::NoMatch => {
                fact!("No passage has any of those words.").remedy(Remedy::FindOtherWords)
            }
        }
    }
}

impl Diagnostic for Error {
    fn describe(&self, front_end: FrontEnd) -> Description {
        let fact = fact!("{self}");
        match self {
            Self::Cancelled | Self::OffsetPastEnd { .. } | Self::LinePastEnd { .. } => fact,
            Self::Unreadable {
                problem: FileProblem::NoSuchMember { similar },
                ..
            } => fact.remedy(Remedy::ChooseMember(similar.clone())),
            Self::Unreadable {
                problem: FileProblem::NoMembers,
                ..
            } => fact.advice("Only an archive or a PDF has members."),
            Self::TooDense | Self::TooDeep { .. } => fact.remedy(Remedy::OtherMode {
                mode: "raw",
                has: "gives its source",
            }),
            Self::Binary { .. } => fact.advice("Look for a text version."),
            Self::Picture { .. } => fact.remedy(Remedy::ViewImage),
            Self::CannotBeDrawn
            | Self::Unreadable {
                problem: FileProblem::NoFont,
                ..
            } => fact.remedy(Remedy::ReadAsText),

            Self::Unreadable { .. } => fact.advice("Look for another version of the document."),
            Self::NoText { notes } => fact.causes(" ", messages(notes, front_end)),
            Self::NoSuchPage { count, .. } => fact.remedy(Remedy::ChoosePage(*count)),
            Self::Reader(ReaderFailure::CannotRun { .. }) => {
                fact.remedy(Remedy::UserCan("reinstall dsh-uplink"))
            }
            Self::Reader(ReaderFailure::Crashed { .. }) => {
                fact.advice("Look for the same document in another format.")
            }
            Self::Reader(ReaderFailure::Killed { .. }) => fact.remedy(Remedy::TryAgain),
        }
    }
}
