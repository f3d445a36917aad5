//! Parses and applies a search's `includeDomains` and `excludeDomains`.

use url::{Position, Url};

use super::request::SearchRequest;
use crate::{
    error::{ArgumentFault, Error, Result},
    text,
};

/// Tavily accepts no more domains than these two limits.
const MAX_INCLUDED: usize = 300;
const MAX_EXCLUDED: usize = 150;
const SHOWN_DOMAIN_CHARS: usize = 100;

pub struct DomainFilter {
    include: Vec<Domain>,
    exclude: Vec<Domain>,
}

/// A host with its subdomains, or only the part of it under a path.
struct Domain(Url);

impl DomainFilter {
    pub fn read(request: &SearchRequest) -> Result<Self> {
        Ok(Self {
            include: read(
                "includeDomains",
                request.include_domains.as_deref(),
                MAX_INCLUDED,
            )?,
            exclude: read(
                "excludeDomains",
                request.exclude_domains.as_deref(),
                MAX_EXCLUDED,
            )?,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.include.is_empty() && self.exclude.is_empty()
    }

    pub fn admit(&self, url: &Url) -> bool {
        let is_in = |domains: &[Domain]| domains.iter().any(|domain| domain.covers(url));
        (self.include.is_empty() || is_in(&self.include)) && !is_in(&self.exclude)
    }

    /// The included domains, each with its path if it has one.
    pub fn included(&self) -> impl Iterator<Item = &str> {
        let bare = self.include.iter();
        bare.map(|Domain(url)| url[Position::BeforeHost..Position::AfterPath].trim_end_matches('/'))
    }

    /// The hosts of the included domains, for an engine that cannot filter by path.
    pub fn included_hosts(&self) -> impl Iterator<Item = &str> {
        self.include.iter().map(Domain::host)
    }

    /// The excluded domains that have no path. An engine that excluded the host of any other would
    /// exclude too much.
    pub fn excluded_hosts(&self) -> impl Iterator<Item = &str> {
        let whole = self.exclude.iter().filter(|domain| domain.is_whole_host());
        whole.map(Domain::host)
    }

    /// Writes the filter as query operators, such as `site:a OR site:b -site:c`.
    pub fn as_operators(&self) -> String {
        let included: Vec<_> = self
            .included_hosts()
            .map(|host| format!("site:{host}"))
            .collect();
        let excluded = self.excluded_hosts().map(|host| format!(" -site:{host}"));
        let operators = included.join(" OR ") + &excluded.collect::<String>();
        operators.trim_start().into()
    }
}

fn read(name: &str, typed: Option<&[String]>, limit: usize) -> Result<Vec<Domain>> {
    let typed = typed.unwrap_or_default();
    if typed.len() > limit {
        return Err(ArgumentFault::TooManyDomains {
            name: name.into(),
            limit,
        }
        .into());
    }
    let parse = |typed: &String| {
        Domain::parse(typed).ok_or_else(|| {
            Error::from(ArgumentFault::NoDomain {
                name: name.into(),
                typed: text::shorten(&text::one_line(typed), SHOWN_DOMAIN_CHARS),
            })
        })
    };
    typed.iter().map(parse).collect()
}

impl Domain {
    /// Parses a domain, which callers often give as a URL, a pattern or a search operator.
    fn parse(typed: &str) -> Option<Self> {
        let rest = typed.split_once("://").map_or(typed, |(_, rest)| rest);
        let rest = rest
            .trim_start_matches("site:")
            .trim_start_matches(['*', '.']);
        let url = Url::parse(&format!("http://{}", rest.trim_end_matches("/*"))).ok()?;
        // The host goes into queries and rules, where any other character could act as an operator.
        let is_in_host = |c: char| c.is_ascii_alphanumeric() || ".-_:[]".contains(c);
        let is_plain = url.host_str()?.chars().all(is_in_host);
        is_plain.then_some(Self(url))
    }

    fn host(&self) -> &str {
        host_of(&self.0)
    }

    fn is_whole_host(&self) -> bool {
        self.0.path() == "/" && self.0.query().is_none() && self.0.port().is_none()
    }

    /// Whether the URL is in this domain. Only whole labels of the host and whole segments of the
    /// path match.
    fn covers(&self, url: &Url) -> bool {
        let Self(own) = self;
        let subdomain = host_of(url).strip_suffix(self.host());
        let below = url.path().strip_prefix(own.path().trim_end_matches('/'));
        let has_parameter = |expected| url.query_pairs().any(|pair| pair == expected);
        subdomain.is_some_and(|lead| lead.is_empty() || lead.ends_with('.'))
            && below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            && own
                .port()
                .is_none_or(|port| url.port_or_known_default() == Some(port))
            && own.query_pairs().all(has_parameter)
    }
}

fn host_of(url: &Url) -> &str {
    url.host_str().unwrap_or("").trim_end_matches('.')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filter(include: &[&str], exclude: &[&str]) -> Result<DomainFilter> {
        let list = |domains: &[&str]| Some(domains.iter().map(|&domain| domain.into()).collect());
        DomainFilter::read(&SearchRequest {
            include_domains: list(include),
            exclude_domains: list(exclude),
            ..SearchRequest::default()
        })
    }

    fn admits(filter: &DomainFilter, address: &str) -> bool {
        filter.admit(&Url::parse(&format!("https://{address}")).unwrap())
    }

    #[test]
    fn a_domain_matches_by_whole_labels_and_whole_segments() {
        for (domain, inside, outside) in [
            ("a.example", "docs.a.example./x", "nota.example"),
            ("a.example/docs", "a.example/docs/x", "a.example/docs-old"),
            ("a.example:8443", "a.example:8443/x", "a.example/x"),
            ("a.example/?v=2", "a.example/x?y=1&v=2", "a.example/x?v=1"),
        ] {
            let included = filter(&[domain], &[]).unwrap();
            assert!(
                admits(&included, inside) && !admits(&included, outside),
                "{domain}"
            );
            let excluded = filter(&[], &[domain]).unwrap();
            assert!(
                !admits(&excluded, inside) && admits(&excluded, outside),
                "{domain}"
            );
        }
    }

    #[test]
    fn an_excluded_path_is_filtered_by_us_and_not_sent_to_the_engine() {
        let filter = filter(
            &["a.example/docs", "b.example"],
            &["b.example/old", "c.example"],
        )
        .unwrap();
        assert_eq!(
            filter.as_operators(),
            "site:a.example OR site:b.example -site:c.example"
        );
        assert!(admits(&filter, "b.example/new") && !admits(&filter, "b.example/old/x"));
    }

    #[test]
    fn a_domain_may_be_typed_as_a_url_a_pattern_or_an_operator() {
        for typed in [
            "https://A.example/",
            "*.a.example",
            "site:a.example",
            "a.example/*",
        ] {
            let filter = filter(&[typed], &[]).unwrap();
            assert_eq!(filter.included().collect::<Vec<_>>(), ["a.example"]);
            assert!(filter.include[0].is_whole_host(), "{typed}");
        }
    }

    #[test]
    fn a_bad_list_is_refused_by_its_name() {
        for typed in ["a b", "a.example,$boost", ""] {
            let fault = ArgumentFault::NoDomain {
                name: "includeDomains".into(),
                typed: typed.into(),
            };
            assert_eq!(filter(&[typed], &[]).err(), Some(fault.into()));
        }
        assert!(filter(&[], &["a.example"; 150]).is_ok());
        let fault = ArgumentFault::TooManyDomains {
            name: "excludeDomains".into(),
            limit: 150,
        };
        assert_eq!(filter(&[], &["a.example"; 151]).err(), Some(fault.into()));
    }
}
