//! The address guard: which hosts a fetched URL may reach. Pure; the resolver applies it to DNS
//! answers.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::address;
use crate::error::{Error, Result, UrlFault};

const fn v4(a: u8, b: u8, c: u8, prefix: u8) -> IpNet {
    IpNet::V4(Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, 0), prefix))
}

const fn v6(a: u16, b: u16, c: u16, prefix: u8) -> IpNet {
    IpNet::V6(Ipv6Net::new_assert(
        Ipv6Addr::new(a, b, c, 0, 0, 0, 0, 0),
        prefix,
    ))
}

/// IANA's special-purpose ranges (RFC 6890), with multicast and reserved space.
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
/// Unique local, link-local, site-local and multicast.
const LOCAL_V6: IpNet = v6(0xfc00, 0, 0, 6);
const GLOBAL_UNICAST_V6: IpNet = v6(0x2000, 0, 0, 3);

/// The IPv4 address inside a mapped, NAT64 or 6to4 one, which is where its packets end up.
fn unwrap(ip: IpAddr) -> IpAddr {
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

fn is_public(ip: IpAddr) -> bool {
    (ip.is_ipv4() || GLOBAL_UNICAST_V6.contains(&ip))
        && !SPECIAL.iter().any(|range| range.contains(&ip))
}

fn is_this_machine(ip: IpAddr) -> bool {
    ip.is_loopback() || ip.is_unspecified()
}

/// Narrower than not public. A network that blocks a site may answer with reserved addresses such
/// as `243.185.187.39` or `2001::1`, where no machine can be.
fn is_private(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(_) => !is_public(ip) && !MULTICAST_AND_RESERVED_V4.contains(&ip),
        IpAddr::V6(_) => is_this_machine(ip) || LOCAL_V6.contains(&ip),
    }
}

/// The address of a host that is given as one.
pub fn literal(host: &Host<impl AsRef<str>>) -> Option<IpAddr> {
    match *host {
        Host::Domain(_) => None,
        Host::Ipv4(ip) => Some(ip.into()),
        Host::Ipv6(ip) => Some(unwrap(ip.into())),
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("expected" = "a CIDR range"))]
pub struct AddressRange(IpNet);

impl AddressRange {
    pub fn usual_fake_ip_pools() -> Vec<Self> {
        vec![
            Self(v4(198, 18, 0, 15)),
            Self(v6(0xfdfe, 0xdcba, 0x9876, 48)),
        ]
    }
}

impl TryFrom<String> for AddressRange {
    type Error = ipnet::AddrParseError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}

impl From<AddressRange> for String {
    fn from(range: AddressRange) -> Self {
        range.0.to_string()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("expected" = "a host, host:port, *.domain or CIDR range"))]
pub enum HostRule {
    Range(IpNet),
    Host {
        host: Host,
        subdomains: bool,
        port: Option<u16>,
    },
}

impl TryFrom<String> for HostRule {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if let Ok(range) = text
            .parse()
            .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        {
            return Ok(Self::Range(range));
        }
        let bare = text
            .split_once("://")
            .map_or(text.as_str(), |(_, rest)| rest)
            .trim_end_matches('/')
            .replace('：', ":");
        let below = bare.strip_prefix("*.").or_else(|| bare.strip_prefix('.'));
        // An unknown scheme keeps ports 80 and 443, which http and https would drop.
        let url =
            Url::parse(&format!("rule://{}", below.unwrap_or(&bare))).map_err(|_| "not a host")?;
        let name = url
            .host_str()
            .filter(|name| !name.contains('*') && url.path().is_empty())
            .ok_or("not a host")?;
        let host = Host::parse(name.trim_end_matches('.')).map_err(|_| "not a host")?;
        Ok(match (literal(&host), url.port()) {
            (Some(ip), None) => Self::Range(ip.into()),
            (_, port) => Self::Host {
                host,
                subdomains: below.is_some(),
                port,
            },
        })
    }
}

impl From<HostRule> for String {
    fn from(rule: HostRule) -> Self {
        match rule {
            HostRule::Range(range) => range.to_string(),
            HostRule::Host {
                host,
                subdomains,
                port,
            } => {
                let port = port.map(|port| format!(":{port}")).unwrap_or_default();
                format!("{}{host}{port}", if subdomains { "*." } else { "" })
            }
        }
    }
}

impl HostRule {
    pub fn covers_url(&self, url: &Url) -> bool {
        url.host()
            .is_some_and(|host| self.covers(&host, url.port_or_known_default()))
    }

    fn covers(&self, target: &Host<&str>, target_port: Option<u16>) -> bool {
        match self {
            Self::Range(range) => literal(target).is_some_and(|ip| range.contains(&ip)),
            Self::Host {
                port: Some(port), ..
            } if Some(*port) != target_port => false,
            Self::Host {
                host, subdomains, ..
            } => match (host, target) {
                (Host::Domain(rule), Host::Domain(name)) => {
                    let before = name.trim_end_matches('.').strip_suffix(rule.as_str());
                    before.is_some_and(|before| {
                        before.is_empty() || (*subdomains && before.ends_with('.'))
                    })
                }
                _ => literal(host) == literal(target),
            },
        }
    }
}

/// What the guard can tell from a URL alone.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Verdict {
    /// The user listed it, so it may resolve to anything.
    Listed,
    /// Public, as long as its DNS answers are.
    Public,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Guard {
    pub allow_hosts: Vec<HostRule>,
    pub fake_ip_ranges: Vec<AddressRange>,
}

impl Guard {
    /// `resolved_elsewhere` means a proxy looks the name up, and may know local names that this
    /// machine does not.
    pub fn check(&self, url: &Url, resolved_elsewhere: bool) -> Result<Verdict> {
        let host = url
            .host()
            .ok_or_else(|| Error::InvalidUrl(UrlFault::Other("it has no host".into())))?;
        if self.allow_hosts.iter().any(|rule| rule.covers_url(url)) {
            return Ok(Verdict::Listed);
        }
        let blocked = |reason: &str| {
            Err(Error::Blocked {
                host: address::authority(url).into(),
                reason: reason.into(),
            })
        };
        match host {
            Host::Domain(name) if resolved_elsewhere && address::is_local_name(name) => {
                blocked("it is a name on a local network")
            }
            _ if literal(&host).is_some_and(|ip| !is_public(ip)) => {
                blocked("it is not a public address")
            }
            _ => Ok(Verdict::Public),
        }
    }

    /// The DNS answers for `name` that may be dialled.
    pub fn admit(&self, name: &str, answers: &[IpAddr]) -> Result<Vec<IpAddr>> {
        let is_admitted = |answer: &IpAddr| {
            let ip = unwrap(*answer);
            is_public(ip) || self.is_exempt(name, ip)
        };
        let admitted: Vec<_> = answers.iter().copied().filter(is_admitted).collect();
        match answers.first() {
            Some(ip) if admitted.is_empty() => Err(Error::Blocked {
                host: name.into(),
                reason: format!("it resolves to {ip}, which is not a public address"),
            }),
            _ => Ok(admitted),
        }
    }

    /// Judges this machine's answers for a name that a proxy will look up again. The proxy may dial
    /// any of them, so one private answer is enough to refuse.
    pub fn admit_through_proxy(&self, url: &Url, answers: &[IpAddr]) -> Result<()> {
        let name = url.host_str().unwrap_or("");
        let checks_certificate = matches!(url.scheme(), "https" | "wss");
        let is_refused = |answer: &&IpAddr| {
            let ip = unwrap(**answer);
            // Some networks answer so for a blocked public site. No server on this machine has a
            // certificate for it.
            if checks_certificate && is_this_machine(ip) {
                return false;
            }
            is_private(ip) && !self.is_exempt(name, ip)
        };
        match answers.iter().find(is_refused) {
            None => Ok(()),
            Some(ip) => Err(Error::Blocked {
                host: address::authority(url).into(),
                reason: format!("it resolves to {ip}, which is not a public address"),
            }),
        }
    }

    /// Whether the address is a fake one, or in a range that the user listed.
    fn is_exempt(&self, name: &str, ip: IpAddr) -> bool {
        // Behind a fake-IP proxy a local name gets a pool address too.
        let is_fake = self.fake_ip_ranges.iter().any(|pool| pool.0.contains(&ip))
            && !address::is_local_name(name);
        let lists = |rule: &HostRule| matches!(rule, HostRule::Range(range) if range.contains(&ip));
        is_fake || self.allow_hosts.iter().any(lists)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guard(rules: &[&str]) -> Guard {
        let allow_hosts = rules
            .iter()
            .map(|rule| HostRule::try_from((*rule).to_owned()).unwrap())
            .collect();
        Guard {
            allow_hosts,
            fake_ip_ranges: AddressRange::usual_fake_ip_pools(),
        }
    }

    fn verdict(guard: &Guard, host: &str) -> Option<Verdict> {
        guard
            .check(&Url::parse(&format!("http://{host}/")).unwrap(), false)
            .ok()
    }

    fn ips(texts: &[&str]) -> Vec<IpAddr> {
        texts.iter().map(|text| text.parse().unwrap()).collect()
    }

    #[test]
    fn every_spelling_of_an_address_gets_the_same_verdict() {
        let mut random = fastrand::Rng::with_seed(7);
        let guard = guard(&[]);
        let mut refused = 0;
        for _ in 0..2000 {
            let first = random
                .choice([10, 127, 169, 172, 192, 198, 100, 8, 93, 240])
                .unwrap();
            let ip = Ipv4Addr::new(first, random.u8(..), random.u8(..), random.u8(..));
            let number = u32::from(ip);
            let [a, b, c, d] = ip.octets();
            let plain = verdict(&guard, &ip.to_string());
            refused += usize::from(plain.is_none());
            for spelling in [
                number.to_string(),
                format!("{number:#x}"),
                format!("0{a:o}.{b}.{c}.{d}."),
                format!("{a}.{}", number & 0xff_ffff),
                format!("[::ffff:{ip}]"),
                format!("[64:ff9b::{ip}]"),
                format!("[2002:{:x}:{:x}::1]", number >> 16, number & 0xffff),
            ] {
                assert_eq!(verdict(&guard, &spelling), plain, "{spelling}");
            }
        }
        assert!((500..1500).contains(&refused));
    }

    #[test]
    fn special_ranges_are_refused_by_a_message_that_names_the_setting() {
        for host in [
            "0.0.0.0",
            "10.1.2.3",
            "100.100.1.1",
            "169.254.1.1",
            "172.31.0.1",
            "192.168.1.1",
            "255.255.255.255",
            "[::1]",
            "[::]",
            "[::10.0.0.1]",
            "[fe80::1]",
            "[fd00::1]",
            "[ff02::1]",
            "[2001::1]",
        ] {
            let error = guard(&[])
                .check(&Url::parse(&format!("http://{host}")).unwrap(), false)
                .unwrap_err();
            assert!(error.to_string().contains("fetch.allowHosts"), "{host}");
        }
        for host in ["8.8.8.8", "172.32.0.1", "[2606:4700::1]", "example.com"] {
            assert_eq!(verdict(&guard(&[]), host), Some(Verdict::Public), "{host}");
        }
    }

    #[test]
    fn fake_ip_pools_are_accepted_for_names_only() {
        let answers = ips(&["198.18.0.62", "fdfe:dcba:9876::35"]);
        assert_eq!(
            guard(&[]).admit("example.com", &answers),
            Ok(answers.clone())
        );
        assert_eq!(verdict(&guard(&[]), "198.18.0.62"), None);
        assert_eq!(verdict(&guard(&[]), "[fdfe:dcba:9876::35]"), None);
        assert!(matches!(
            guard(&[]).admit("example.com", &ips(&["192.168.1.1", "fd00::1"])),
            Err(Error::Blocked { .. })
        ));
        assert!(matches!(
            guard(&[]).admit("router.lan", &answers),
            Err(Error::Blocked { .. })
        ));
        assert!(matches!(
            Guard::default().admit("example.com", &answers),
            Err(Error::Blocked { .. })
        ));
    }

    #[test]
    fn only_the_admitted_answers_are_dialled() {
        let answers = ips(&["10.0.0.1", "8.8.8.8", "192.168.0.1"]);
        assert_eq!(
            guard(&[]).admit("a.example", &answers),
            Ok(ips(&["8.8.8.8"]))
        );
        assert_eq!(
            guard(&["10.0.0.0/8"]).admit("a.example", &answers),
            Ok(ips(&["10.0.0.1", "8.8.8.8"]))
        );
    }

    #[test]
    fn each_form_of_rule_covers_what_it_says_and_no_more() {
        for (rule, inside, outside) in [
            ("Wiki.Corp.", "wiki.corp:81", "x.wiki.corp"),
            ("wiki.corp:80", "wiki.corp", "wiki.corp:81"),
            ("*.corp.example", "a.b.corp.example.", "evilcorp.example"),
            ("10.0.0.0/8", "[::ffff:10.9.9.9]", "192.168.0.1"),
            ("http://127.0.0.1:3000/", "127.0.0.1:3000", "127.0.0.1:3001"),
            ("::1", "[::1]:5", "127.0.0.1"),
            ("[::1]:5", "[::1]:5", "localhost:5"),
            ("内网.公司", "内网.公司", "外网.公司"),
        ] {
            assert_eq!(
                verdict(&guard(&[rule]), inside),
                Some(Verdict::Listed),
                "{rule}"
            );
            assert_ne!(
                verdict(&guard(&[rule]), outside),
                Some(Verdict::Listed),
                "{rule}"
            );
        }
        for bad in [
            "*",
            "a b",
            "10.0.0.0/99",
            "wiki.corp/only/this/path",
            "a.*.b",
        ] {
            assert!(HostRule::try_from(bad.to_owned()).is_err(), "{bad}");
        }
    }

    #[test]
    fn local_names_are_not_handed_to_a_proxy() {
        for host in ["nas", "printer.local", "db.internal."] {
            assert!(
                guard(&[])
                    .check(&Url::parse(&format!("http://{host}")).unwrap(), true)
                    .is_err(),
                "{host}"
            );
        }
    }

    #[test]
    fn a_local_name_is_refused_unseen_only_where_a_proxy_looks_it_up() {
        let verdict = |url, is_proxied| {
            Guard::default()
                .check(&Url::parse(url).unwrap(), is_proxied)
                .ok()
        };
        assert_eq!(verdict("http://wiki.internal", true), None);
        assert_eq!(
            verdict("http://wiki.internal", false),
            Some(Verdict::Public)
        );
        assert_eq!(verdict("http://example.com", true), Some(Verdict::Public));
    }

    #[test]
    fn through_a_proxy_only_a_private_answer_is_refused() {
        let is_admitted = |rules: &[&str], scheme: &str, answers: &[&str]| {
            let url = Url::parse(&format!("{scheme}://a.example/")).unwrap();
            guard(rules)
                .admit_through_proxy(&url, &ips(answers))
                .is_ok()
        };
        for (answers, over_http, over_https) in [
            (&[][..], true, true),
            (&["8.8.8.8", "2606:4700::1"], true, true),
            (&["198.18.0.62", "fdfe:dcba:9876::35"], true, true),
            (&["243.185.187.39", "2001::1", "101::1234"], true, true),
            (&["0.0.0.0", "::"], false, true),
            (&["127.0.0.1", "::1", "::ffff:127.0.0.2"], false, true),
            (&["8.8.8.8", "10.0.0.1"], false, false),
            (&["127.0.0.1", "192.168.1.1"], false, false),
            (&["169.254.1.1"], false, false),
            (&["100.100.1.1"], false, false),
            (&["64:ff9b::172.16.0.1"], false, false),
            (&["fd00::1"], false, false),
            (&["fe80::1"], false, false),
        ] {
            assert_eq!(
                ["http", "ws", "https", "wss"].map(|scheme| is_admitted(&[], scheme, answers)),
                [over_http, over_http, over_https, over_https],
                "{answers:?}"
            );
        }
        assert!(is_admitted(&["10.0.0.0/8"], "http", &["10.0.0.1"]));
    }

    #[test]
    fn a_rule_is_saved_as_what_it_means() {
        for text in ["*.corp.example:81", "wiki.corp", "10.0.0.0/8"] {
            assert_eq!(
                String::from(HostRule::try_from(text.to_owned()).unwrap()),
                text
            );
        }
        let pool = AddressRange::usual_fake_ip_pools().remove(0);
        assert_eq!(String::from(pool), "198.18.0.0/15");
    }
}
