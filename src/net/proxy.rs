//! Chooses the proxy for a URL. A native client does not inherit DSH's proxy rules, so they are
//! repeated here, with SOCKS5 and CIDR ranges added.

use ipnet::IpNet;
use url::{Host, Url};

use super::{address, ip};
use crate::{
    environment::Environment,
    error::{Cause, Error, Result},
};

const SOCKS_PORT: u16 = 1080;

#[derive(Default, Clone, PartialEq)]
pub struct Proxies {
    http: Option<ProxyVariable>,
    https: Option<ProxyVariable>,
    bypass: Vec<String>,
}

#[derive(Clone, PartialEq)]
struct ProxyVariable {
    name: String,
    /// This is `None` if the value is not a proxy that we can use.
    proxy: Option<Url>,
}

impl Proxies {
    pub fn new(environment: &Environment) -> Self {
        let read = |name: &str| {
            let mut spellings = [name.to_owned(), name.to_uppercase()].into_iter();
            spellings.find_map(|name| Some((environment.variable(&name)?, name)))
        };
        let variable = |name| {
            read(name).map(|(value, name)| ProxyVariable {
                name,
                proxy: parse(value),
            })
        };
        let http = variable("http_proxy").or_else(|| variable("all_proxy"));
        let https = variable("https_proxy")
            .or_else(|| variable("all_proxy"))
            .or_else(|| http.clone());
        let entries = read("no_proxy")
            .map_or("", |(value, _)| value)
            .split(|c: char| c == ',' || c.is_whitespace());
        Self {
            http,
            https,
            bypass: entries
                .filter(|entry| !entry.is_empty())
                .map(str::to_lowercase)
                .collect(),
        }
    }

    /// Returns the proxy for an http or https URL, or `None` for a direct connection. An unusable
    /// proxy is an error, so that a user who set one never connects directly by mistake.
    pub fn for_url(&self, url: &Url) -> Result<Option<&Url>> {
        let variable = if url.scheme() == "https" {
            &self.https
        } else {
            &self.http
        };
        let is_exempt =
            is_this_machine(url) || self.bypass.iter().any(|entry| bypasses(entry, url));
        match variable.as_ref().filter(|_| !is_exempt) {
            None => Ok(None),
            Some(ProxyVariable {
                proxy: Some(proxy), ..
            }) => Ok(Some(proxy)),
            Some(ProxyVariable { name, .. }) => Err(Error::Unreachable {
                target: address::authority(url).into(),
                cause: Cause::UnusableProxy {
                    variable: name.clone(),
                },
            }),
        }
    }
}

/// Parses the address of a proxy. As in curl, an address with no scheme means HTTP. As in Chrome, a
/// SOCKS proxy always looks the names up itself.
fn parse(value: &str) -> Option<Url> {
    let value = value.trim_matches(['"', '\'']).replace('：', ":");
    let (scheme, rest) = value.split_once("://").unwrap_or(("http", &value));
    let scheme = scheme.to_ascii_lowercase();
    let scheme = match scheme.as_str() {
        "socks" | "socks5" | "socks5h" => "socks5h",
        plain @ ("http" | "https") => plain,
        _ => return None,
    };
    let mut proxy = Url::parse(&format!("{scheme}://{rest}"))
        .ok()
        .filter(Url::has_host)?;
    if is_socks(&proxy) && proxy.port().is_none() {
        proxy.set_port(Some(SOCKS_PORT)).ok()?;
    }
    Some(proxy)
}

pub fn is_socks(proxy: &Url) -> bool {
    proxy.scheme() == "socks5h"
}

pub fn is_this_machine(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => {
            name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
        }
        host => host
            .as_ref()
            .and_then(ip::ip_literal)
            .is_some_and(ip::is_this_machine),
    }
}

fn bypasses(entry: &str, url: &Url) -> bool {
    // As in curl, a range covers the addresses that a URL spells out, and no names.
    if let Ok(range) = entry.parse::<IpNet>() {
        let literal = url.host().as_ref().and_then(ip::ip_literal);
        return literal.is_some_and(|ip| range.contains(&ip));
    }
    let (name, port) = match entry.rsplit_once(':') {
        Some((name, port)) if !name.contains(':') || name.ends_with(']') => (name, Some(port)),
        _ => (entry, None),
    };
    let bare = |host| str::trim_matches(host, ['*', '.', '[', ']']);
    let before = bare(url.host_str().unwrap_or("")).strip_suffix(bare(name));
    entry == "*"
        || (before.is_some_and(|before| before.is_empty() || before.ends_with('.'))
            && port.is_none_or(|port| port.parse().ok() == url.port_or_known_default()))
}

/// Formats a proxy for a message, without its password.
pub fn label(proxy: &Url) -> String {
    address::authority(proxy).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(variables: &[(&str, &str)], url: &str) -> Option<String> {
        Proxies::new(&Environment::of(variables))
            .for_url(&Url::parse(url).unwrap())
            .unwrap()
            .map(label)
    }

    #[test]
    fn variables_rank_as_in_dsh() {
        for (variables, expected) in [
            (
                &[("https_proxy", "http://low"), ("HTTPS_PROXY", "http://up")][..],
                Some("low"),
            ),
            (
                &[("https_proxy", " "), ("HTTPS_PROXY", "http://up")],
                Some("up"),
            ),
            (
                &[("ALL_PROXY", "http://all"), ("HTTP_PROXY", "http://plain")],
                Some("all"),
            ),
            (&[("HTTP_PROXY", "http://u:p@plain:1")], Some("plain:1")),
            (
                &[
                    ("ALL_PROXY", "socks5://all"),
                    ("HTTP_PROXY", "http://plain"),
                ],
                Some("all:1080"),
            ),
            (
                &[
                    ("HTTPS_PROXY", "socks5h://own:1"),
                    ("ALL_PROXY", "http://all"),
                ],
                Some("own:1"),
            ),
        ] {
            assert_eq!(
                route(variables, "https://example.com").as_deref(),
                expected,
                "{variables:?}"
            );
        }
        assert_eq!(
            route(&[("HTTPS_PROXY", "http://p")], "http://example.com"),
            None
        );
    }

    #[test]
    fn a_proxy_is_taken_as_people_type_it() {
        for (typed, meant) in [
            ("127.0.0.1:7890", "http://127.0.0.1:7890/"),
            ("\"http://127.0.0.1：7890/\"", "http://127.0.0.1:7890/"),
            ("socks://127.0.0.1:7891/", "socks5h://127.0.0.1:7891/"),
            ("SOCKS5://u:p@proxy", "socks5h://u:p@proxy:1080"),
        ] {
            assert_eq!(parse(typed).map(String::from).as_deref(), Some(meant));
        }
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_an_error_that_names_only_its_variable() {
        for value in [
            "socks4://u:hunter2@p",
            "ftp://p",
            "http://",
            "http://p:99999",
            "no such proxy",
        ] {
            let proxies = Proxies::new(&Environment::of(&[
                ("ALL_PROXY", value),
                ("no_proxy", "exempt.com"),
            ]));
            let to = |url| proxies.for_url(&Url::parse(url).unwrap());
            let message = to("https://example.com").unwrap_err().to_string();
            assert!(
                message.contains("ALL_PROXY") && !message.contains("hunter2"),
                "{message}"
            );
            assert_eq!(
                [to("https://exempt.com"), to("http://localhost")],
                [Ok(None), Ok(None)]
            );
        }
    }

    #[test]
    fn this_machine_and_no_proxy_go_direct() {
        let variables = [
            ("HTTP_PROXY", "http://p"),
            (
                "NO_PROXY",
                "A.com, .b.com *.c.com,d.com:81,2606::1,10.0.0.0/8,fd00::/8",
            ),
        ];
        for direct in [
            "localhost",
            "x.localhost",
            "127.9.9.9",
            "[::1]",
            "0.0.0.0",
            "a.com",
            "x.a.com",
            "b.com",
            "x.c.com",
            "d.com:81",
            "[2606::1]",
            "10.1.1.1:81",
            "[fd00::5]",
        ] {
            assert_eq!(
                route(&variables, &format!("http://{direct}")),
                None,
                "{direct}"
            );
        }
        for proxied in ["xa.com", "d.com", "11.1.1.1"] {
            assert!(
                route(&variables, &format!("http://{proxied}")).is_some(),
                "{proxied}"
            );
        }
        assert_eq!(
            route(
                &[("HTTP_PROXY", "http://p"), ("no_proxy", "*")],
                "http://a.com"
            ),
            None
        );
    }
}
