//! The domains that a search is held to, or kept from.

use url::{Position, Url};

use super::request::SearchRequest;
use crate::{
    error::{ArgumentFault, Error, Result},
    text,
};

/// Tavily takes no more.
const MAX_INCLUDED: usize = 300;
const MAX_EXCLUDED: usize = 150;
const SHOWN_DOMAIN_CHARS: usize = 100;

pub struct Domains {
    include: Vec<Domain>,
    exclude: Vec<Domain>,
}

/// A host with its subdomains, or only the part of it under a path.
struct Domain(Url);

impl Domains {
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

    /// Engines match a path as a prefix or not at all, so their results need our own check.
    pub fn has_paths(&self) -> bool {
        let mut all = self.include.iter().chain(&self.exclude);
        !all.all(Domain::is_whole_host)
    }

    pub fn admit(&self, url: &Url) -> bool {
        let is_in = |domains: &[Domain]| domains.iter().any(|domain| domain.covers(url));
        (self.include.is_empty() || is_in(&self.include)) && !is_in(&self.exclude)
    }

    /// Each with its path, if it has one.
    pub fn included(&self) -> impl Iterator<Item = &str> {
        let bare = self.include.iter();
        bare.map(|Domain(url)| url[Position::BeforeHost..Position::AfterPath].trim_end_matches('/'))
    }

    /// For an engine that knows no paths.
    pub fn included_hosts(&self) -> impl Iterator<Item = &str> {
        self.include.iter().map(Domain::host)
    }

    /// Only those with no path, which an engine can exclude without excluding too much.
    pub fn excluded_hosts(&self) -> impl Iterator<Item = &str> {
        let whole = self.exclude.iter().filter(|domain| domain.is_whole_host());
        whole.map(Domain::host)
    }

    /// As words of a query: `site:a OR site:b -site:c`.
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
    /// They are often given as URLs, as patterns or as search operators.
    fn parse(typed: &str) -> Option<Self> {
        let rest = typed.split_once("://").map_or(typed, |(_, rest)| rest);
        let rest = rest
            .trim_start_matches("site:")
            .trim_start_matches(['*', '.']);
        let url = Url::parse(&format!("http://{}", rest.trim_end_matches("/*"))).ok()?;
        // The host goes into queries and rules, where another sign would be an operator.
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

    /// By whole labels of the host, and whole segments of the path.
    fn covers(&self, url: &Url) -> bool {
        let Self(own) = self;
        let subdomain = host_of(url).strip_suffix(self.host());
        let below = url.path().strip_prefix(own.path().trim_end_matches('/'));
        let has_parameter = |wanted| url.query_pairs().any(|pair| pair == wanted);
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
