//! The command's phrases for a mistake in its flags. The Web UI has only one sentence for these,
//! since there the mistake is the model's.

use document::{Names, reader::FileProblem};

use crate::{
    diagnostic::FrontEnd,
    error::{ActionFault, ArgumentFault, Error, StepFailure, StepMistake, UrlFault},
    locale::{Phrase, phrase},
};

pub fn of(error: &Error, front_end: FrontEnd) -> Option<Phrase> {
    match error {
        Error::Argument(fault) => of_argument(fault, front_end),
        Error::Action(fault) => of_action(fault),
        Error::PathAsUrl(_) | Error::InvalidUrl(UrlFault::LocalPath) => {
            Some(phrase!("command.pathAsUrl"))
        }
        Error::Document(document::Error::Unreadable {
            problem: FileProblem::NoSuchMember { similar },
            ..
        }) if !similar.is_empty() => Some(phrase!(
            "command.similarMembers",
            names = Names(similar.clone()).to_string()
        )),
        _ => None,
    }
}

fn of_argument(fault: &ArgumentFault, front_end: FrontEnd) -> Option<Phrase> {
    let flag = |name: &str| front_end.argument(name);
    Some(match fault {
        ArgumentFault::BadValue { name, expected } => {
            phrase!("command.badValue", flag = flag(name), expected)
        }
        ArgumentFault::Missing { name } => phrase!("command.missing", name),
        ArgumentFault::BadSelector => phrase!("command.badSelector"),
        ArgumentFault::SelectorWithoutBrowser => {
            phrase!("command.needsBrowser", flag = "--wait-for")
        }
        ArgumentFault::ScreenshotWithoutBrowser => {
            phrase!("command.needsBrowser", flag = "--mode image")
        }
        ArgumentFault::WindowOfImage => phrase!("command.windowOfImage"),
        ArgumentFault::UnknownCharset => phrase!("command.unknownCharset"),
        ArgumentFault::CharsetWithoutHttp => phrase!("command.charsetWithoutHttp"),
        ArgumentFault::SelectionOfSite => {
            phrase!("command.notWithSite", flag = "--member, --charset")
        }
        ArgumentFault::UrlAsPath => phrase!("command.urlAsPath"),
        ArgumentFault::SiteOfFile => phrase!("command.siteOfFile"),
        ArgumentFault::ScreenshotOfFile => phrase!("command.screenshotOfFile"),
        ArgumentFault::TooManyDomains { name, limit } => {
            phrase!("command.tooMany", flag = flag(name), limit = *limit)
        }
        ArgumentFault::NoDomain { name, typed } => {
            phrase!("command.noDomain", flag = flag(name), typed)
        }
        _ => return None,
    })
}

fn of_action(fault: &ActionFault) -> Option<Phrase> {
    Some(match fault {
        ActionFault::TooMany { limit } => {
            phrase!("command.tooMany", flag = "--actions", limit = *limit)
        }
        ActionFault::Malformed {
            step,
            mistake: StepMistake::UnknownKey { typed, known },
        } => phrase!("command.unknownKey", step = *step, typed, known),
        ActionFault::Malformed { step, .. } => phrase!("command.malformedStep", step = *step),
        ActionFault::WithoutBrowser => phrase!("command.needsBrowser", flag = "--actions"),
        ActionFault::WithSiteList => phrase!("command.notWithSite", flag = "--actions"),
        ActionFault::NotApproved => return None,
        ActionFault::Failed {
            step,
            action,
            failure,
        } => phrase!(
            "command.stepFailed",
            step = *step,
            action,
            reason = of_step(failure)
        ),
    })
}

fn of_step(failure: &StepFailure) -> Phrase {
    match failure {
        StepFailure::NotFound { names } if names.is_empty() => phrase!("command.noControls"),
        StepFailure::NotFound { names } => phrase!("command.noSuchControl", names),
        StepFailure::Ambiguous { names } => phrase!("command.severalControls", names),
        StepFailure::NoSuchChoice { names } => phrase!("command.noSuchChoice", names),
        StepFailure::ValueRefused => phrase!("command.valueRefused"),
        StepFailure::Disabled => phrase!("command.controlDisabled"),
        StepFailure::OutOfTime => phrase!("command.stepOutOfTime"),
        StepFailure::NotAPage => phrase!("command.notAPage"),
    }
}
