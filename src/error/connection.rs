//! The reasons why a connection gave no answer.

use crate::diagnostic::{Description, Diagnostic, FrontEnd, Remedy, fact};

/// Its fact ends the sentence "The host could not be reached: …".
#[derive(Debug, Clone, PartialEq)]
pub enum Cause {
    Dns(String),
    Refused,
    Tls(TlsFault),
    RemoteBrowserTls(String),
    /// The value is the time that was allowed, in milliseconds.
    Timeout(u128),
    Proxy {
        proxy: String,
        reason: String,
    },
    UnusableProxy {
        variable: String,
    },
    Encoding(String),
    Other(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum TlsFault {
    Untrusted,
    OutOfDate,
    WrongName,
    Revoked,
    Handshake(String),
}

impl Diagnostic for Cause {
    fn describe(&self, front_end: FrontEnd) -> Description {
        match self {
            Self::Dns(detail) => fact!("the DNS lookup failed ({detail}).")
                .advice("Check the spelling of the host name."),
            Self::Refused => {
                fact!("the connection was refused. Nothing is listening on that port.")
            }
            Self::Tls(fault) => fault.describe(front_end),
            Self::RemoteBrowserTls(detail) => fact!(
                "the browser's TLS handshake failed ({detail}). One at fetch.cdpEndpoint trusts \
                 only its own authorities."
            ),
            Self::Timeout(ms) => fact!("it timed out after {ms} ms.").remedy(Remedy::TryLater),
            Self::Proxy { proxy, reason } => fact!("the proxy {proxy} failed ({reason}).")
                .advice("Check that it is running, or exempt the host in NO_PROXY."),
            Self::UnusableProxy { variable } => {
                fact!("the proxy in {variable} cannot be used, and nothing is sent without it.")
                    .remedy(Remedy::UserCan(
                        "set it to an http://, https:// or socks5:// address, or unset it",
                    ))
            }
            Self::Encoding(detail) => {
                fact!("its answer is not what its Content-Encoding says ({detail}).")
                    .advice("Look for another address of the same page.")
            }
            Self::Other(detail) => {
                fact!("the transfer failed ({detail}).").remedy(Remedy::TryAgain)
            }
        }
    }
}

impl Diagnostic for TlsFault {
    fn describe(&self, _: FrontEnd) -> Description {
        let failed = "the TLS handshake failed";
        match self {
            Self::Untrusted => fact!("{failed}: no trusted authority vouches for its certificate.")
                .remedy(Remedy::TrustAuthority),
            Self::OutOfDate => fact!("{failed}: its certificate has expired or is not valid yet.")
                .advice("Unless this machine's clock is wrong, the site must renew it."),
            Self::WrongName => fact!("{failed}: its certificate is for another name.")
                .advice("Check the host name, with and without \"www.\"."),
            Self::Revoked => fact!("{failed}: its certificate was revoked.")
                .advice("Look for the same content elsewhere."),
            Self::Handshake(detail) => fact!(
                "{failed} ({detail}). The port may not speak HTTPS, the server may be older than \
                 TLS 1.2, or a firewall may cut in."
            ),
        }
    }
}
