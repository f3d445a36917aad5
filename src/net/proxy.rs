//! DSH's proxy rules, which a native client does not inherit. Pure.

use url::{Host, Url};

use super::{address, guard};
use crate::environment::Environment;

#[derive(Default, Clone, PartialEq)]
pub struct Proxies {
    http: Option<Url>,
    https: Option<Url>,
    bypass: Vec<String>,
}

impl Proxies {
    pub fn new(environment: &Environment) -> Self {
        let read = |name: &str| environment.variable(name).or_else(|| environment.variable(&name.to_uppercase()));
        let usable = |text: &str| Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        // An unusable value in a scheme's own variable makes that scheme direct, as in DSH.
        let all = read("all_proxy").and_then(usable);
        let http = read("http_proxy").map_or_else(|| all.clone(), usable);
        let https = read("https_proxy").map_or_else(|| all.or_else(|| http.clone()), usable);
        let entries = read("no_proxy").unwrap_or("").split(|c: char| c == ',' || c.is_whitespace());
        Self { http, https, bypass: entries.filter(|entry| !entry.is_empty()).map(str::to_lowercase).collect() }
    }

    /// The proxy for an http or https URL, or `None` to go direct.
    pub fn for_url(&self, url: &Url) -> Option<&Url> {
        let proxy = if url.scheme() == "https" { &self.https } else { &self.http };
        proxy.as_ref().filter(|_| !is_this_machine(url) && !self.bypass.iter().any(|entry| bypasses(entry, url)))
    }
}

pub fn is_this_machine(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        host => host.as_ref().and_then(guard::literal).is_some_and(|ip| ip.is_loopback() || ip.is_unspecified()),
    }
}

fn bypasses(entry: &str, url: &Url) -> bool {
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

/// A proxy as it may be shown: without its password.
pub fn label(proxy: &Url) -> String {
    address::authority(proxy).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(variables: &[(&str, &str)], url: &str) -> Option<String> {
        Proxies::new(&Environment::of(variables)).for_url(&Url::parse(url).unwrap()).map(label)
    }

    #[test]
    fn variables_rank_as_in_dsh() {
        for (variables, expected) in [
            (&[("https_proxy", "http://low"), ("HTTPS_PROXY", "http://up")][..], Some("low")),
            (&[("https_proxy", " "), ("HTTPS_PROXY", "http://up")], Some("up")),
            (&[("ALL_PROXY", "http://all"), ("HTTP_PROXY", "http://plain")], Some("all")),
            (&[("ALL_PROXY", "socks5://all"), ("HTTP_PROXY", "http://u:p@plain:1")], Some("plain:1")),
            (&[("HTTPS_PROXY", "socks5://own"), ("HTTP_PROXY", "http://plain")], None),
        ] {
            assert_eq!(route(variables, "https://example.com").as_deref(), expected, "{variables:?}");
        }
        assert_eq!(route(&[("HTTPS_PROXY", "http://p")], "http://example.com"), None);
    }

    #[test]
    fn this_machine_and_no_proxy_go_direct() {
        let variables = [("HTTP_PROXY", "http://p"), ("NO_PROXY", "A.com, .b.com *.c.com,d.com:81,2606::1,10.0.0.0/8")];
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
        ] {
            assert_eq!(route(&variables, &format!("http://{direct}")), None, "{direct}");
        }
        for proxied in ["xa.com", "d.com", "10.1.1.1"] {
            assert!(route(&variables, &format!("http://{proxied}")).is_some(), "{proxied}");
        }
        assert_eq!(route(&[("HTTP_PROXY", "http://p"), ("no_proxy", "*")], "http://a.com"), None);
    }
}
