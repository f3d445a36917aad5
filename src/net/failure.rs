//! Reads a client error's chain of causes, and says which kind of failure it was.

use std::{error::Error as StdError, io};

use url::Url;

use super::{proxy, tls};
use crate::error::{Cause, Error, TlsFault};

type AnyError = dyn StdError + 'static;

fn causes(error: &AnyError) -> impl Iterator<Item = &AnyError> {
    // An io::Error's source() skips the error that it wraps.
    std::iter::successors(Some(error), |error| {
        match error.downcast_ref::<io::Error>() {
            Some(wrapper) => wrapper.get_ref().map(|inner| inner as &AnyError),
            None => (*error).source(),
        }
    })
}

fn has_kind(error: &AnyError, kind: io::ErrorKind) -> bool {
    causes(error).any(|cause| {
        cause
            .downcast_ref::<io::Error>()
            .is_some_and(|io| io.kind() == kind)
    })
}

/// Whether the peer hung up without TLS's `close_notify`. OpenSSL says so only in words.
pub fn is_abrupt_end(error: &AnyError) -> bool {
    has_kind(error, io::ErrorKind::UnexpectedEof)
        || causes(error)
            .skip(1)
            .any(|cause| cause.to_string().contains("unexpected eof while reading"))
}

pub fn certificate_fault(error: &AnyError) -> Option<TlsFault> {
    // The outermost error is skipped, because it holds the URL, which could contain any words.
    causes(error)
        .skip(1)
        .find_map(|cause| tls::certificate_fault(&cause.to_string()))
}

/// Converts a client's error to one of ours. Only the innermost cause is quoted, because the outer
/// ones hold the URL, whose query may hold a token.
pub fn explain(error: &AnyError, target: &str, via: Option<&Url>) -> Error {
    let innermost = causes(error)
        .skip(1)
        .last()
        .map_or_else(|| "no detail".into(), ToString::to_string);
    let request = error.downcast_ref::<reqwest::Error>();
    let is_connecting = request.is_some_and(reqwest::Error::is_connect);
    let is_secure = request
        .and_then(reqwest::Error::url)
        .is_some_and(|url| url.scheme() == "https");
    // An old server hangs up on a client with which it has no cipher in common.
    let has_hung_up = [io::ErrorKind::UnexpectedEof, io::ErrorKind::ConnectionReset]
        .map(|kind| has_kind(error, kind));
    let mut message = causes(error)
        .skip(1)
        .map(|cause| cause.to_string().to_lowercase());
    let is_about_tunnel = message.any(|words| words.contains("tunnel") || words.contains("socks"));
    let own = causes(error).find_map(|error| error.downcast_ref::<Error>());
    let cause = if causes(error).any(<AnyError>::is::<rustls::Error>) {
        Cause::Tls(certificate_fault(error).unwrap_or(TlsFault::Handshake(innermost)))
    } else if is_connecting && is_secure && has_hung_up.contains(&true) && !is_about_tunnel {
        Cause::Tls(TlsFault::Handshake("the server hung up".into()))
    } else if let Some(via) = via.filter(|_| is_connecting) {
        let reason = if own.is_some() {
            "its name did not resolve".into()
        } else {
            innermost
        };
        Cause::Proxy {
            proxy: proxy::label(via),
            reason,
        }
    } else if let Some(own) = own {
        return own.clone();
    } else if has_kind(error, io::ErrorKind::ConnectionRefused) {
        Cause::Refused
    } else {
        Cause::Other(innermost)
    };
    Error::Unreachable {
        target: target.into(),
        cause,
    }
}
