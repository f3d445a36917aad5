//! The ways in which a site's answer can fall short of the page that was asked for.

use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostic::{Description, Diagnostic, FrontEnd, fact};

/// The reasons why a page that came over plain HTTP may not be the one that a person sees.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code")]
pub enum Escalation {
    #[serde(rename = "httpShell")]
    Shell,
    #[serde(rename = "httpChallenged")]
    Challenged { by: &'static str, status: u16 },
    /// The status is one that sites give to whatever does not look like a browser.
    #[serde(rename = "httpTurnedAway")]
    Forbidden { status: u16 },
    #[serde(rename = "httpRoute")]
    Route,
    #[serde(rename = "httpPlaceholder")]
    Placeholder,
    #[serde(rename = "httpCutShort")]
    CutShort,
    #[serde(rename = "httpScriptRedirect")]
    ScriptRedirect,
    #[serde(rename = "httpHiddenText")]
    HiddenText,
    /// Some sites keep the sign-in where only their scripts see it.
    #[serde(rename = "httpSignInUnseen")]
    SignInIgnored,
}

/// The reasons why a sitemap or an `llms.txt` could not be read whole.
#[derive(Debug, Clone, PartialEq)]
pub enum SiteFileFault {
    Cut,
    BrokenGzip(String),
    NoSitemap,
}

impl Diagnostic for Escalation {
    fn describe(&self, _: FrontEnd) -> Description {
        match self {
            Self::Shell => {
                fact!("Plain HTTP gave a page that is nearly empty until its scripts run.")
            }
            Self::Challenged { by, status } => {
                fact!("Plain HTTP got a bot challenge from {by} (HTTP {status}).")
            }
            Self::Forbidden { status } => {
                fact!("Plain HTTP got status {status}, which a browser may get past.")
            }
            Self::Route => {
                fact!("Plain HTTP gave the start page: only its scripts show the URL's #route.")
            }
            Self::Placeholder => {
                fact!("Plain HTTP gave a page with a placeholder for what a script loads.")
            }
            Self::CutShort => fact!("Plain HTTP gave a page that a control cuts short."),
            Self::ScriptRedirect => {
                fact!("Plain HTTP gave a page whose script may lead to another.")
            }
            Self::HiddenText => fact!(
                "Plain HTTP gave a page that hides much of its text, which its scripts may show."
            ),
            Self::SignInIgnored => fact!("Plain HTTP met a login wall in spite of the sign-in."),
        }
    }
}

impl Diagnostic for SiteFileFault {
    fn describe(&self, _: FrontEnd) -> Description {
        match self {
            Self::Cut => fact!("It breaks off before its end."),
            Self::BrokenGzip(detail) => fact!("Its gzip data is broken ({detail})."),
            Self::NoSitemap => fact!("It is missing, or no sitemap."),
        }
    }
}
