//! The ways in which a visit ends, and which of them a failed navigation means.

use url::Url;

use crate::{
    error::{Cause, Error, RedirectFault, Result, TlsFault},
    fetch::{
        download::Download,
        sources::browser::{error::browser_error, tabs::tab::BrowserTab},
    },
    net::address,
    text,
};

const MAX_ERROR_NAME_CHARS: usize = 80;

pub enum Outcome {
    Page(Box<Download>),
    /// The URL gives a download, a PDF or plain text, which plain HTTP reads better.
    NotAPage,
    /// A script or a step led from the page to such a file, at this URL.
    LedToFile(Url),
    /// The page moved on to this URL, whose host gets no sign-in.
    Left(Url),
    /// The browser refused the TLS of the server at this URL.
    TlsRefused(Url),
}

/// Interprets the browser's error code for a failed navigation. If the tab's proxy recorded a
/// reason, that is used, since it is more exact.
pub fn of_navigation_error(tab: &BrowserTab, url: Url, code: &str) -> Result<Outcome> {
    if let Some(error) = tab.failures.of(&url) {
        return Err(error);
    }
    let name = text::shorten(code.trim_start_matches("net::"), MAX_ERROR_NAME_CHARS);
    let is_about_tls = name.contains("CERT") || name.contains("SSL");
    let cause = match name.as_str() {
        // The response is a download, or has a status with no page to show.
        "ERR_ABORTED"
        | "ERR_HTTP_RESPONSE_CODE_FAILURE"
        | "ERR_INVALID_AUTH_CREDENTIALS"
        | "ERR_INVALID_RESPONSE" => {
            return Ok(Outcome::NotAPage);
        }
        "ERR_TOO_MANY_REDIRECTS" | "ERR_UNSAFE_REDIRECT" => {
            return Err(Error::Redirect(RedirectFault::InBrowser(name)));
        }
        "ERR_UNSAFE_PORT" => return Err(browser_error("browsers refuse that port")),
        "ERR_CONNECTION_REFUSED" => Cause::Refused,
        "ERR_NAME_NOT_RESOLVED" => Cause::Dns(name),
        "ERR_CERT_REVOKED" => Cause::Tls(TlsFault::Revoked),
        _ if is_about_tls && tab.is_remote => Cause::RemoteBrowserTls(name),
        _ if is_about_tls => return Ok(Outcome::TlsRefused(url)),
        _ => Cause::Other(name),
    };
    Err(Error::Unreachable {
        target: address::authority(&url).into(),
        cause,
    })
}
