//! Reads a client error's chain of causes, and says which kind of failure it was.

use std::{error::Error as StdError, io};

use url::Url;

use super::proxy;
use crate::error::{Cause, Error};

/// Only the innermost cause is quoted: the outer ones hold the URL, whose query may hold a token.
pub fn explain(error: &(dyn StdError + 'static), target: &str, via: Option<&Url>) -> Error {
    // An io::Error's source() skips the error that it wraps.
    let chain: Vec<_> = std::iter::successors(Some(error), |error| match error.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as &(dyn StdError + 'static)),
        None => (*error).source(),
    })
    .collect();
    let innermost = chain.iter().skip(1).next_back().map_or_else(|| "no detail".into(), ToString::to_string);
    let is_connecting = error.downcast_ref::<reqwest::Error>().is_some_and(reqwest::Error::is_connect);
    let has_kind =
        |kind| chain.iter().any(|error| error.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == kind));
    let own = chain.iter().find_map(|error| error.downcast_ref::<Error>());
    let cause = if chain.iter().any(|error| error.is::<rustls::Error>()) {
        Cause::Tls(innermost)
    } else if let Some(via) = via.filter(|_| is_connecting) {
        let reason = if own.is_some() { "its name did not resolve".into() } else { innermost };
        Cause::Proxy { proxy: proxy::label(via), reason }
    } else if let Some(own) = own {
        return own.clone();
    } else if has_kind(io::ErrorKind::ConnectionRefused) {
        Cause::Refused
    } else if is_connecting && has_kind(io::ErrorKind::UnexpectedEof) {
        Cause::Tls("the server hung up".into())
    } else {
        Cause::Other(innermost)
    };
    Error::Unreachable { target: target.into(), cause }
}
