//! The patterns with which the settings name hosts and ranges of addresses.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::ip::{ip_literal, v4, v6};

const LOCALHOST: &str = "localhost";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("expected" = "a CIDR range"))]
#[schemars(extend("expectedCode" = "cidrRange", "isOneWord" = true))]
pub struct AddressRange(IpNet);

impl AddressRange {
    pub fn contains(&self, ip: IpAddr) -> bool {
        self.0.contains(&ip)
    }

    /// The pools from which the common fake-IP proxies answer DNS queries.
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
#[schemars(extend("expectedCode" = "hostRule", "isOneWord" = true))]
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
        // A port that a space has parted from its host would parse as an IPv4 address.
        if bare.ends_with(':') || bare.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err("not a host");
        }
        let below = bare.strip_prefix("*.").or_else(|| bare.strip_prefix('.'));
        // An unknown scheme keeps ports 80 and 443, which http and https would drop.
        let url =
            Url::parse(&format!("rule://{}", below.unwrap_or(&bare))).map_err(|_| "not a host")?;
        let name = url
            .host_str()
            .filter(|name| !name.contains('*') && url.path().is_empty())
            .ok_or("not a host")?;
        let host = Host::parse(name.trim_end_matches('.')).map_err(|_| "not a host")?;
        Ok(match (ip_literal(&host), url.port()) {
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
    /// Returns the narrowest rule that admits the URL: its host, on its port alone.
    pub fn for_url(url: &Url) -> Option<Self> {
        let host = match url.host()? {
            host if is_localhost(&host) => Host::Domain(LOCALHOST.into()),
            Host::Domain(name) => Host::Domain(name.trim_end_matches('.').into()),
            address => address.to_owned(),
        };
        Some(Self::Host {
            host,
            subdomains: false,
            port: url.port_or_known_default(),
        })
    }

    /// Whether the rule lets the URL past the guard. On one port, the three names of this machine are
    /// one host here. They are not for a sign-in, since a browser keeps their cookies apart.
    pub fn admits_url(&self, url: &Url) -> bool {
        let is_same_server = match self {
            Self::Host {
                host,
                port: Some(port),
                ..
            } => {
                is_localhost(host)
                    && url.host().is_some_and(|target| is_localhost(&target))
                    && url.port_or_known_default() == Some(*port)
            }
            _ => false,
        };
        is_same_server || self.covers_url(url)
    }

    pub fn covers_url(&self, url: &Url) -> bool {
        url.host()
            .is_some_and(|host| self.covers(&host, url.port_or_known_default()))
    }

    fn covers(&self, target: &Host<&str>, target_port: Option<u16>) -> bool {
        match self {
            Self::Range(range) => ip_literal(target).is_some_and(|ip| range.contains(&ip)),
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
                _ => ip_literal(host) == ip_literal(target),
            },
        }
    }
}

fn is_localhost(host: &Host<impl AsRef<str>>) -> bool {
    match host {
        Host::Domain(name) => name.as_ref().trim_end_matches('.') == LOCALHOST,
        Host::Ipv4(ip) => *ip == Ipv4Addr::LOCALHOST,
        Host::Ipv6(ip) => ip.is_loopback(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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

    #[test]
    fn the_names_of_this_machine_are_one_entry_on_one_port() {
        let url = |host: &str| Url::parse(&format!("http://{host}/")).unwrap();
        let names = ["localhost:3000", "127.0.0.1:3000", "[::1]:3000"];
        for name in names {
            let rule = HostRule::try_from(name.to_owned()).unwrap();
            assert!(
                names.iter().all(|other| rule.admits_url(&url(other))),
                "{name}"
            );
            for other in ["localhost:3001", "127.0.0.2:3000", "a.localhost:3000"] {
                assert!(!rule.admits_url(&url(other)), "{name} {other}");
            }
            assert_eq!(
                String::from(HostRule::for_url(&url(name)).unwrap()),
                "localhost:3000"
            );
        }
        assert_eq!(
            String::from(HostRule::for_url(&url("wiki.corp")).unwrap()),
            "wiki.corp:80"
        );
    }
}
