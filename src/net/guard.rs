//! The address guard, which decides which hosts a fetched URL may reach.
//!
//! The guard does no I/O. It checks a URL before any lookup, and the resolver then has it check the
//! DNS answers.

use std::net::IpAddr;

use url::{Host, Url};

use super::{
    address,
    host_rule::{AddressRange, HostRule},
    ip::{canonical, ip_literal, is_private, is_public, is_this_machine},
    private_name,
};
use crate::error::{BlockReason, Error, Result, UrlFault};

/// The class of a host that the guard has admitted by its URL alone.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum HostClass {
    /// The user listed the host, so it may resolve to any address.
    Listed,
    /// The host counts as public, provided that its DNS answers are public.
    Public,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Guard {
    pub allow_hosts: Vec<HostRule>,
    pub fake_ip_ranges: Vec<AddressRange>,
}

impl Guard {
    /// Checks a URL before any DNS lookup. `resolved_elsewhere` means that a proxy will look the
    /// name up, and the proxy may know local names that this machine does not.
    pub fn check(&self, url: &Url, resolved_elsewhere: bool) -> Result<HostClass> {
        let host = url.host().ok_or(Error::InvalidUrl(UrlFault::NoHost))?;
        if self.allow_hosts.iter().any(|rule| rule.admits_url(url)) {
            return Ok(HostClass::Listed);
        }
        let blocked = |reason| {
            Err(Error::Blocked {
                host: address::authority(url).into(),
                reason,
            })
        };
        match host {
            Host::Domain(name) if resolved_elsewhere && private_name::is_never_public(name) => {
                blocked(BlockReason::LocalName)
            }
            Host::Domain(name) => {
                let mut embedded = private_name::embedded_addresses(name)
                    .into_iter()
                    .map(canonical);
                match embedded.find(|ip| !is_public(*ip) && !self.lists(*ip)) {
                    Some(ip) => blocked(BlockReason::ResolvesToNonPublic(ip)),
                    None => Ok(HostClass::Public),
                }
            }
            _ if ip_literal(&host).is_some_and(|ip| !is_public(ip)) => {
                blocked(BlockReason::NonPublicAddress)
            }
            _ => Ok(HostClass::Public),
        }
    }

    /// Keeps the DNS answers for `name` that may be dialled. Returns an error if it refuses them
    /// all.
    pub fn admit(&self, name: &str, answers: &[IpAddr]) -> Result<Vec<IpAddr>> {
        let is_admitted = |answer: &IpAddr| {
            let ip = canonical(*answer);
            is_public(ip) || self.is_exempt(name, ip)
        };
        let admitted: Vec<_> = answers.iter().copied().filter(is_admitted).collect();
        match answers.first() {
            Some(ip) if admitted.is_empty() => Err(Error::Blocked {
                host: name.into(),
                reason: BlockReason::ResolvesToNonPublic(*ip),
            }),
            _ => Ok(admitted),
        }
    }

    /// Checks this machine's DNS answers for a name that a proxy will look up again. The proxy may
    /// dial any of them, so one private answer is enough to refuse the name.
    pub fn admit_through_proxy(&self, url: &Url, answers: &[IpAddr]) -> Result<()> {
        let name = url.host_str().unwrap_or("");
        let checks_certificate = matches!(url.scheme(), "https" | "wss");
        let is_refused = |answer: &&IpAddr| {
            let ip = canonical(**answer);
            // Some networks block a public site by answering with an address of this machine. That
            // is safe over TLS, because no server on this machine has a certificate for the site.
            if checks_certificate && is_this_machine(ip) {
                return false;
            }
            is_private(ip) && !self.is_exempt(name, ip)
        };
        match answers.iter().find(is_refused) {
            None => Ok(()),
            Some(ip) => Err(Error::Blocked {
                host: address::authority(url).into(),
                reason: BlockReason::ResolvesToNonPublic(*ip),
            }),
        }
    }

    /// Whether the address is in a fake-IP proxy's pool, or in a range that the user listed.
    fn is_exempt(&self, name: &str, ip: IpAddr) -> bool {
        // Behind a fake-IP proxy a local name gets a pool address too.
        let is_fake = self.fake_ip_ranges.iter().any(|pool| pool.contains(ip))
            && !private_name::is_never_public(name);
        is_fake || self.lists(ip)
    }

    fn lists(&self, ip: IpAddr) -> bool {
        let lists = |rule: &HostRule| matches!(rule, HostRule::Range(range) if range.contains(&ip));
        self.allow_hosts.iter().any(lists)
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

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

    fn class_of(guard: &Guard, host: &str) -> Option<HostClass> {
        guard
            .check(&Url::parse(&format!("http://{host}/")).unwrap(), false)
            .ok()
    }

    fn ips(texts: &[&str]) -> Vec<IpAddr> {
        texts.iter().map(|text| text.parse().unwrap()).collect()
    }

    #[test]
    fn every_spelling_of_an_address_gets_the_same_class() {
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
            let plain = class_of(&guard, &ip.to_string());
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
                assert_eq!(class_of(&guard, &spelling), plain, "{spelling}");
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
            assert_eq!(
                class_of(&guard(&[]), host),
                Some(HostClass::Public),
                "{host}"
            );
        }
    }

    #[test]
    fn fake_ip_pools_are_accepted_for_names_only() {
        let answers = ips(&["198.18.0.62", "fdfe:dcba:9876::35"]);
        assert_eq!(
            guard(&[]).admit("example.com", &answers),
            Ok(answers.clone())
        );
        assert_eq!(class_of(&guard(&[]), "198.18.0.62"), None);
        assert_eq!(class_of(&guard(&[]), "[fdfe:dcba:9876::35]"), None);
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
            ("[::1]:5", "localhost:5", "[::1]:6"),
            ("内网.公司", "内网.公司", "外网.公司"),
        ] {
            assert_eq!(
                class_of(&guard(&[rule]), inside),
                Some(HostClass::Listed),
                "{rule}"
            );
            assert_ne!(
                class_of(&guard(&[rule]), outside),
                Some(HostClass::Listed),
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
    fn a_name_that_is_never_public_passes_neither_a_proxy_nor_a_fake_ip_pool() {
        for (name, is_public) in [
            ("wiki.corp", false),
            ("nas.home.", false),
            ("a.b.intranet", false),
            ("app.test", false),
            ("corp.example", true),
            ("a.latest", true),
        ] {
            let url = Url::parse(&format!("http://{name}")).unwrap();
            assert_eq!(guard(&[]).check(&url, true).is_ok(), is_public, "{name}");
            let admitted = guard(&[]).admit(name, &ips(&["198.18.0.62"]));
            assert_eq!(admitted.is_ok(), is_public, "{name}");
        }
    }

    #[test]
    fn a_name_that_spells_an_address_is_judged_by_that_address() {
        for (name, is_public) in [
            ("127.0.0.1.nip.io", false),
            ("app.10.0.0.1.NIP.io.", false),
            ("app-192-168-1-1.sslip.io", false),
            ("0a000001.nip.io", false),
            ("fd00--1.sslip.io", false),
            ("localtest.me", false),
            ("app.lvh.me", false),
            ("nip.io", true),
            ("8.8.8.8.nip.io", true),
            ("10.0.0.1.turnip.io", true),
            ("v10-0-0-1.docs.example", true),
        ] {
            assert_eq!(class_of(&guard(&[]), name).is_some(), is_public, "{name}");
        }
        assert!(class_of(&guard(&["10.0.0.0/8"]), "10.0.0.1.nip.io").is_some());
        assert!(class_of(&guard(&["*.lvh.me"]), "app.lvh.me").is_some());
    }

    #[test]
    fn a_local_name_is_refused_unseen_only_where_a_proxy_looks_it_up() {
        let class_of = |url, is_proxied| {
            Guard::default()
                .check(&Url::parse(url).unwrap(), is_proxied)
                .ok()
        };
        assert_eq!(class_of("http://wiki.internal", true), None);
        assert_eq!(
            class_of("http://wiki.internal", false),
            Some(HostClass::Public)
        );
        assert_eq!(
            class_of("http://example.com", true),
            Some(HostClass::Public)
        );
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
}
