//! The notes on whether a page was read as the person who signed in.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    diagnostic::{Description, Diagnostic, FrontEnd, Remedy, SignInStep, fact},
    error::Error,
};

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "camelCase")]
pub enum SignInNote {
    ReadSignedIn,
    SecretMasked,
    /// The site asks for a sign-in. `site` is its origin, in a form that is safe in a shell.
    LoginWall {
        #[serde(skip)]
        site: String,
        #[serde(skip)]
        state: SignInState,
    },
    #[serde(rename = "signInAbsent")]
    Absent,
    #[serde(rename = "signInLost")]
    Lost,
    #[serde(rename = "signInIncomplete")]
    Incomplete,
    #[serde(rename = "signInExpired")]
    Expired,
    #[serde(rename = "signInUnsaved")]
    Unsaved {
        #[serde(skip)]
        cause: Box<Error>,
    },
}

/// What we had for a site that showed a login wall.
#[derive(Debug, Clone, PartialEq)]
pub enum SignInState {
    /// This host is not among those that are read signed in.
    HostUnlisted(String),
    NoneSaved,
    /// The sign-in was sent, and the site did not accept it.
    Rejected,
    /// The sign-in was sent, and the site led to this host, which gets none.
    LedToUnlisted(String),
}

impl Diagnostic for SignInNote {
    fn describe(&self, front_end: FrontEnd) -> Description {
        let again = Remedy::sign_in(SignInStep::Again);
        let listed = front_end.setting("fetch.signedInHosts");
        match self {
            Self::ReadSignedIn => fact!(
                "This was read signed in as {}, so it may be private.",
                front_end.pick("the user", "you")
            ),
            Self::SecretMasked => {
                fact!("[redacted] stands where the page repeats a secret of the sign-in.")
            }
            Self::LoginWall { site, state } => {
                let wall = document::Note::LoginWall;
                let (fact, step) = match state {
                    SignInState::HostUnlisted(host) => {
                        (fact!("{wall}"), SignInStep::FirstAndList(host.clone()))
                    }
                    SignInState::NoneSaved => (
                        fact!("{wall} No sign-in is saved for it."),
                        SignInStep::First,
                    ),
                    SignInState::Rejected => (
                        fact!("{wall} The saved sign-in has ended, or gives no access."),
                        SignInStep::Again,
                    ),
                    SignInState::LedToUnlisted(host) => (
                        fact!(
                            "{wall} The site led to {host}, which gets no sign-in unless it is in \
                             {listed} too."
                        ),
                        SignInStep::AgainIfEnded,
                    ),
                };
                let site = site.clone();
                fact.remedy(Remedy::SignIn { site, step })
            }
            Self::Absent => fact!(
                "This was read as a guest: the host is in {listed}, but no sign-in is saved for it."
            )
            .remedy(Remedy::sign_in(SignInStep::First)),
            Self::Lost => fact!(
                "This was read as a guest: the file of saved sign-ins was damaged, and any sign-in \
                 for this host was lost."
            )
            .remedy(again),
            Self::Incomplete => fact!(
                "The file of saved sign-ins was damaged, and a part of this sign-in was lost, so \
                 this may be a guest's page."
            )
            .remedy(again),
            Self::Expired => {
                fact!("The saved sign-in has expired, so this may be a guest's page.").remedy(again)
            }
            Self::Unsaved { cause } => fact!("The renewed sign-in could not be saved.")
                .causes(" ", [cause.message(front_end)]),
        }
    }
}
