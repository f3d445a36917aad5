//! Recognises private hosts by their names alone. Behind a proxy or a fake-IP resolver, this
//! machine never sees the address that such a name stands for.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::address;

/// Private networks use these top-level domains, which the public DNS does not have.
const PRIVATE_DOMAINS: [&str; 6] = ["corp", "home", "intranet", "mail", "private", "test"];
/// Every name in these public domains resolves to this machine.
const LOOPBACK_DOMAINS: [&str; 3] = ["localho.st", "localtest.me", "lvh.me"];
/// A name in these public domains resolves to the address that is written in it.
const WILDCARD_DOMAINS: [&str; 4] = ["nip.io", "sslip.io", "traefik.me", "xip.io"];

/// Whether the name can exist only on a private network.
pub fn is_never_public(name: &str) -> bool {
    let is_in = |domain| subdomain(name, domain).is_some();
    address::is_local_name(name) || PRIVATE_DOMAINS.into_iter().any(is_in)
}

/// Returns every address that the name may stand for by its spelling.
pub fn embedded_addresses(name: &str) -> Vec<IpAddr> {
    let subdomain = |domain| subdomain(name, domain);
    if LOOPBACK_DOMAINS.into_iter().find_map(subdomain).is_some() {
        return vec![Ipv4Addr::LOCALHOST.into()];
    }
    let Some(labels) = WILDCARD_DOMAINS.into_iter().find_map(subdomain) else {
        return Vec::new();
    };
    let words: Vec<_> = labels.split(['.', '-']).collect();
    let decimal = words.windows(4).filter_map(|octets| {
        let octet = |index: usize| octets[index].parse().ok();
        Some(Ipv4Addr::new(octet(0)?, octet(1)?, octet(2)?, octet(3)?))
    });
    let hexadecimal = words
        .iter()
        .filter(|word| word.len() == 8)
        .filter_map(|word| u32::from_str_radix(word, 16).ok())
        .map(Ipv4Addr::from);
    let v6 = labels
        .split('.')
        .filter_map(|label| label.replace('-', ":").parse::<Ipv6Addr>().ok());
    let v4 = decimal.chain(hexadecimal);
    v4.map(IpAddr::V4).chain(v6.map(IpAddr::V6)).collect()
}

/// Returns the part of the name before `domain`, if the name is in that domain.
fn subdomain<'n>(name: &'n str, domain: &str) -> Option<&'n str> {
    let before = name.trim_end_matches('.').strip_suffix(domain)?;
    (before.is_empty() || before.ends_with('.')).then_some(before)
}
