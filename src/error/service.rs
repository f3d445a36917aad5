//! The failures of a service that the user configured: a search engine, Tavily Extract or GitHub.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Description, Diagnostic, FrontEnd, Remedy, fact};

#[derive(Debug, Clone, PartialEq)]
pub struct ServiceError {
    /// The service's name, as a person writes it.
    pub service: &'static str,
    pub problem: ServiceProblem,
}

/// What happened in a request to a service.
#[derive(Debug, Clone, PartialEq)]
pub enum ServiceProblem {
    /// The service answered with an error, and `reason` is in its own words.
    Refused {
        fault: ServiceFault,
        status: u16,
        reason: String,
        remedy: Remedy,
    },
    /// Tavily refused because a cap on its use was reached.
    Capped {
        status: u16,
        reason: String,
        is_keyless: bool,
        lifts_in: Option<Duration>,
    },
    TimedOut {
        address: String,
    },
    ReplyTooLarge {
        limit_mib: usize,
    },
    ReplyCut,
    /// The status was good, and the reply has another shape than the service's replies have.
    UnexpectedReply {
        address_setting: &'static str,
    },
    /// The service's address redirects to another host.
    RedirectedAway {
        address_setting: &'static str,
    },
    NoAddress {
        address_setting: &'static str,
    },
    /// `origin` says where the key came from.
    MalformedKey {
        origin: String,
    },
    /// Our own rate limiter could not send the request before the deadline.
    TooManyWaiting,
    /// A metasearch engine found nothing, and these engines behind it failed.
    UpstreamsDown {
        engines: String,
    },
    NoWebAddress,
    CouldNotExtract {
        reason: String,
    },
    NotFoundOrPrivate,
}

/// The class of a problem, which decides on retries and cooldowns. A duration is how long the
/// service asks us to wait.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ServiceFault {
    BadKey,
    NoCredit,
    KeylessCap(Option<Duration>),
    RateLimit(Option<Duration>),
    Server(Option<Duration>),
    Timeout,
    Unreachable,
    BadRequest,
    NotFound,
    /// The service's address, or its own settings, are wrong.
    Misconfigured,
}

impl ServiceFault {
    /// Whether the same request may succeed in a moment.
    pub fn is_transient(self) -> bool {
        matches!(self, Self::RateLimit(_) | Self::Server(_))
    }

    pub fn asked_wait(self) -> Option<Duration> {
        match self {
            Self::RateLimit(wait) | Self::Server(wait) => wait,
            _ => None,
        }
    }
}

impl ServiceProblem {
    pub fn fault(&self) -> ServiceFault {
        match self {
            Self::Refused { fault, .. } => *fault,
            Self::Capped { lifts_in, .. } => ServiceFault::KeylessCap(*lifts_in),
            Self::TimedOut { .. } => ServiceFault::Timeout,
            Self::ReplyTooLarge { .. } => ServiceFault::BadRequest,
            Self::ReplyCut | Self::UpstreamsDown { .. } => ServiceFault::Server(None),
            Self::UnexpectedReply { .. } | Self::RedirectedAway { .. } | Self::NoAddress { .. } => {
                ServiceFault::Misconfigured
            }
            Self::MalformedKey { .. } => ServiceFault::BadKey,
            Self::TooManyWaiting => ServiceFault::RateLimit(None),
            Self::NoWebAddress | Self::CouldNotExtract { .. } | Self::NotFoundOrPrivate => {
                ServiceFault::NotFound
            }
        }
    }
}

impl Diagnostic for ServiceError {
    fn describe(&self, _: FrontEnd) -> Description {
        let service = self.service;
        match &self.problem {
            ServiceProblem::Refused {
                status,
                reason,
                remedy,
                ..
            } => fact!("{service} answered HTTP {status}: {reason}.").remedy(remedy.clone()),
            ServiceProblem::Capped {
                status,
                reason,
                is_keyless,
                lifts_in,
            } => {
                let cap = if *is_keyless {
                    "the cap of keyless mode"
                } else {
                    "a cap of the key's plan"
                };
                let lifts = lifts_in.map(|wait| format!(" It lifts in {} s.", wait.as_secs()));
                let lifts = lifts.unwrap_or_default();
                fact!("{service} answered HTTP {status}: {reason}. This is {cap}.{lifts}")
                    .remedy(is_keyless.then_some(Remedy::GetTavilyKey))
            }
            ServiceProblem::TimedOut { address } => {
                fact!("{service} at {address} timed out.").remedy(Remedy::TryLater)
            }
            ServiceProblem::ReplyTooLarge { limit_mib } => {
                fact!("{service}'s reply is over {limit_mib} MiB.").advice("Ask for less.")
            }
            ServiceProblem::ReplyCut => {
                fact!("{service}'s reply broke off before its end.").remedy(Remedy::TryAgain)
            }
            ServiceProblem::UnexpectedReply { address_setting } => {
                fact!("The reply is not one of {service}'s.")
                    .remedy(Remedy::CheckAddressAndProxy(address_setting))
            }
            ServiceProblem::RedirectedAway { address_setting } => {
                fact!("{service}'s API led away from {address_setting}, which is not followed.")
            }
            ServiceProblem::NoAddress { address_setting } => {
                fact!("{service} has no address.").remedy(Remedy::SetAddress(address_setting))
            }
            ServiceProblem::MalformedKey { origin } => {
                fact!("The {service} key from {origin} holds characters that no key has.")
                    .advice("Paste it again.")
            }
            ServiceProblem::TooManyWaiting => {
                fact!("More searches wait for {service} than its rate allows.")
                    .advice("Send fewer at once.")
            }
            ServiceProblem::UpstreamsDown { engines } => {
                fact!("{service} found nothing, and engines behind it did not answer: {engines}.")
                    .remedy(Remedy::TryLater)
            }
            ServiceProblem::NoWebAddress => {
                fact!("{service} gave results, but none has a web address.")
                    .advice("Try other words.")
            }
            ServiceProblem::CouldNotExtract { reason } => {
                fact!("{service} could not read the page: {reason}.")
                    .remedy(Remedy::FetchWithoutTavily)
            }
            ServiceProblem::NotFoundOrPrivate => {
                fact!("{service} answered HTTP 404: there is no such thing, or it is private.")
                    .remedy(Remedy::EnterGithubToken {
                        is_for_limit: false,
                    })
            }
        }
    }
}
