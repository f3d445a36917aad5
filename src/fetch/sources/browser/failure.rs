//! What a browser's code for a failed navigation means.

use url::Url;

use super::{
    outcome::{Outcome, failed},
    tab::Tab,
};
use crate::{
    error::{Cause, Error, RedirectFault, Result, TlsFault},
    net::address,
    text,
};

const MAX_ERROR_NAME_CHARS: usize = 80;

/// The tab's proxy knows best why a host could not be reached. Else the browser's own code tells.
pub fn outcome(tab: &Tab, url: Url, code: &str) -> Result<Outcome> {
    if let Some(error) = tab.failures.of(&url) {
        return Err(error);
    }
    let name = text::shorten(code.trim_start_matches("net::"), MAX_ERROR_NAME_CHARS);
    let is_about_tls = name.contains("CERT") || name.contains("SSL");
    let cause = match name.as_str() {
        // A download, or a status with no page to show.
        "ERR_ABORTED"
        | "ERR_HTTP_RESPONSE_CODE_FAILURE"
        | "ERR_INVALID_AUTH_CREDENTIALS"
        | "ERR_INVALID_RESPONSE" => {
            return Ok(Outcome::NotAPage);
        }
        "ERR_TOO_MANY_REDIRECTS" | "ERR_UNSAFE_REDIRECT" => {
            return Err(Error::Redirect(RedirectFault::InBrowser(name)));
        }
        "ERR_UNSAFE_PORT" => return Err(failed("browsers refuse that port")),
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
