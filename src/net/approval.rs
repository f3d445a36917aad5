//! Decides which hosts a person may be asked to allow, of those that the guard refuses.

use std::{net::IpAddr, time::Duration};

use tokio::time::timeout;
use url::{Host, Url};

use super::{host_rule::HostRule, ip, network::Network, private_name, resolver};
use crate::error::Error;

/// The lookup comes before the call itself, so a slow one is left to the call, which then refuses.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(3);

impl Network {
    /// Returns the entry of `fetch.allowHosts` that would admit the URL, if the guard refuses it and
    /// a person may be asked about it.
    pub async fn rule_to_approve(&self, url: &Url) -> Option<HostRule> {
        let verdict = timeout(LOOKUP_TIMEOUT, self.check_url(url)).await;
        let Ok(Err(Error::Blocked { .. })) = verdict else {
            return None;
        };
        let answers = match url.host()? {
            Host::Domain(name) => timeout(LOOKUP_TIMEOUT, resolver::addresses_of(name))
                .await
                .unwrap_or_default(),
            _ => Vec::new(),
        };
        may_be_approved(url, &answers).then(|| HostRule::for_url(url))?
    }
}

/// `answers` are this machine's DNS answers, if the URL has a name.
fn may_be_approved(url: &Url, answers: &[IpAddr]) -> bool {
    let is_ordinary = |ip: IpAddr| {
        ip::is_private(ip) && !ip::is_link_local(ip) && !ip::is_metadata(ip) && !ip.is_multicast()
    };
    match url.host() {
        Some(Host::Domain(name)) if is_metadata_name(name) => false,
        Some(Host::Domain(name)) => {
            let embedded = private_name::embedded_addresses(name);
            let answers = [answers, &embedded].concat();
            let addresses = || answers.iter().copied().map(ip::canonical);
            // A machine on a LAN has a link-local IPv6 address beside its own. A name that
            // resolves to 0.0.0.0 is one that the network blocks.
            let is_forbidden =
                |ip: IpAddr| ip::is_metadata(ip) || ip.is_ipv4() && ip::is_link_local(ip);
            !addresses().any(is_forbidden)
                && (answers.is_empty()
                    || addresses().any(|ip| is_ordinary(ip) && !ip.is_unspecified()))
        }
        host => host
            .as_ref()
            .and_then(ip::ip_literal)
            .is_some_and(is_ordinary),
    }
}

pub(super) fn is_metadata_name(name: &str) -> bool {
    matches!(name.split('.').next(), Some("metadata" | "instance-data"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_local_or_metadata_address_is_never_asked_for() {
        for (url, answers, expected) in [
            ("localhost:3000", "127.0.0.1 ::1", true),
            ("0.0.0.0:8000", "", true),
            ("192.168.1.5", "", true),
            ("[fd12::1]", "", true),
            ("wiki.corp", "", true),
            ("nas", "fe80::1 192.168.1.5", true),
            ("169.254.169.254", "", false),
            ("169.254.1.1", "", false),
            ("10.0.0.1.nip.io", "", true),
            ("169.254.1.1.nip.io", "198.18.0.62", false),
            ("0xa9fea9fe", "", false),
            ("[::ffff:169.254.169.254]", "", false),
            ("[64:ff9b::a9fe:a9fe]", "", false),
            ("[fe80::1]", "", false),
            ("[fd00:ec2::254]", "", false),
            ("100.100.100.200", "", false),
            ("224.0.0.1", "", false),
            ("[ff02::1]", "", false),
            ("metadata.google.internal", "", false),
            ("a.example", "10.0.0.1 169.254.169.254", false),
            ("a.example", "fe80::1", false),
            ("blocked.example", "0.0.0.0", false),
            ("blocked.example", "243.185.187.39", false),
        ] {
            let answers: Vec<_> = answers
                .split_whitespace()
                .map(|ip| ip.parse().unwrap())
                .collect();
            let page = Url::parse(&format!("http://{url}/")).unwrap();
            assert_eq!(
                may_be_approved(&page, &answers),
                expected,
                "{url} {answers:?}"
            );
        }
    }
}
