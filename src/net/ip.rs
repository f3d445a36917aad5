//! Classifies IP addresses as public, private or this machine's own.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use url::Host;

pub const fn v4(a: u8, b: u8, c: u8, prefix: u8) -> IpNet {
    IpNet::V4(Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, 0), prefix))
}

pub const fn v6(a: u16, b: u16, c: u16, prefix: u8) -> IpNet {
    IpNet::V6(Ipv6Net::new_assert(
        Ipv6Addr::new(a, b, c, 0, 0, 0, 0, 0),
        prefix,
    ))
}

/// These are IANA's special-purpose ranges (RFC 6890), with multicast and reserved space.
const SPECIAL: [IpNet; 17] = [
    v4(0, 0, 0, 8),
    v4(10, 0, 0, 8),
    v4(100, 64, 0, 10),
    v4(127, 0, 0, 8),
    v4(169, 254, 0, 16),
    v4(172, 16, 0, 12),
    v4(192, 0, 0, 24),
    v4(192, 0, 2, 24),
    v4(192, 88, 99, 24),
    v4(192, 168, 0, 16),
    v4(198, 18, 0, 15),
    v4(198, 51, 100, 24),
    v4(203, 0, 113, 24),
    MULTICAST_AND_RESERVED_V4,
    v6(0x2001, 0, 0, 23),
    v6(0x2001, 0xdb8, 0, 32),
    v6(0x3fff, 0, 0, 20),
];
const MULTICAST_AND_RESERVED_V4: IpNet = v4(224, 0, 0, 3);
/// This range covers the unique local, link-local, site-local and multicast addresses.
const LOCAL_V6: IpNet = v6(0xfc00, 0, 0, 6);
const GLOBAL_UNICAST_V6: IpNet = v6(0x2000, 0, 0, 3);

/// Extracts the IPv4 address from a mapped, NAT64 or 6to4 address, because the packets end up
/// there. Any other address is returned as it is.
pub fn canonical(ip: IpAddr) -> IpAddr {
    let IpAddr::V6(inner) = ip else { return ip };
    let join =
        |high: u16, low: u16| IpAddr::V4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match inner.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => join(high, low),
        _ => ip,
    }
}

pub fn is_public(ip: IpAddr) -> bool {
    (ip.is_ipv4() || GLOBAL_UNICAST_V6.contains(&ip))
        && !SPECIAL.iter().any(|range| range.contains(&ip))
}

pub fn is_this_machine(ip: IpAddr) -> bool {
    ip.is_loopback() || ip.is_unspecified()
}

/// Whether the address could belong to a machine on a private network. Not every address that is
/// not public could: a network that blocks a site may answer with reserved addresses such as
/// `243.185.187.39` or `2001::1`, where no machine can be.
pub fn is_private(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(_) => !is_public(ip) && !MULTICAST_AND_RESERVED_V4.contains(&ip),
        IpAddr::V6(_) => is_this_machine(ip) || LOCAL_V6.contains(&ip),
    }
}

/// The addresses at which clouds give out a machine's credentials.
const METADATA: [IpAddr; 9] = [
    IpAddr::V4(Ipv4Addr::new(169, 254, 169, 254)),
    IpAddr::V4(Ipv4Addr::new(169, 254, 170, 2)),
    IpAddr::V4(Ipv4Addr::new(169, 254, 170, 23)),
    IpAddr::V4(Ipv4Addr::new(169, 254, 0, 23)),
    IpAddr::V4(Ipv4Addr::new(100, 100, 100, 200)),
    IpAddr::V4(Ipv4Addr::new(192, 0, 0, 192)),
    IpAddr::V6(Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254)),
    IpAddr::V6(Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x23)),
    IpAddr::V6(Ipv6Addr::new(0xfd20, 0xce, 0, 0, 0, 0, 0, 0x254)),
];

pub fn is_metadata(ip: IpAddr) -> bool {
    METADATA.contains(&canonical(ip))
}

pub fn is_link_local(ip: IpAddr) -> bool {
    match canonical(ip) {
        IpAddr::V4(ip) => ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    }
}

/// The IP address of a host that is written as an address, and not as a name.
pub fn ip_literal(host: &Host<impl AsRef<str>>) -> Option<IpAddr> {
    match *host {
        Host::Domain(_) => None,
        Host::Ipv4(ip) => Some(ip.into()),
        Host::Ipv6(ip) => Some(canonical(ip.into())),
    }
}
