//! The reasons for which the address guard refuses a host.

use std::{fmt, net::IpAddr};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BlockReason {
    /// The host has a name that only a local network resolves, and a proxy would look it up.
    LocalName,
    /// The host is an IP address that is not public.
    NonPublicAddress,
    /// The host's name resolves to this address, which is not public.
    ResolvesToNonPublic(IpAddr),
}

impl fmt::Display for BlockReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LocalName => f.write_str("it is a name on a local network"),
            Self::NonPublicAddress => f.write_str("it is not a public address"),
            Self::ResolvesToNonPublic(ip) => {
                write!(f, "it resolves to {ip}, which is not a public address")
            }
        }
    }
}
