//! Tells from the URL of a page on GitHub what the page shows.

use url::Url;

/// The first path segments of GitHub's own pages, which are not the names of owners.
const RESERVED: &str = "about apps codespaces collections customer-stories enterprise events \
    explore features login marketplace notifications organizations orgs readme resources search \
    security settings site solutions sponsors stars topics trending user-attachments users";

#[derive(Debug, PartialEq)]
pub struct GithubTarget {
    /// The repository, as `owner/name`.
    pub repository: String,
    pub subject: Subject,
}

/// What a page shows of its repository. A `path` is the API's path under the repository. Paths and
/// segments are still percent-encoded.
#[derive(Debug, PartialEq)]
pub enum Subject {
    /// An issue or a pull request.
    Thread {
        number: u64,
    },
    /// The list of a pull request's commits.
    Commits {
        number: u64,
    },
    /// The diff of a pull request, a commit or a comparison.
    Changes {
        path: String,
    },
    /// A file. The segments are a ref and then a path, and either may hold slashes.
    File {
        segments: Vec<String>,
    },
    /// A folder. With no segments, it is the top of the default branch.
    Folder {
        segments: Vec<String>,
    },
    Releases,
    Release {
        path: String,
    },
}

impl GithubTarget {
    pub fn parse(url: &Url, site: &Url) -> Option<Self> {
        let host = url.host_str()?.trim_start_matches("www.");
        if Some(host) != site.host_str() || url.port() != site.port() {
            return None;
        }
        let path = url
            .path()
            .strip_prefix(site.path().trim_end_matches('/'))?
            .strip_prefix('/')?;
        let segments: Vec<_> = path
            .split('/')
            .filter(|segment| !segment.is_empty())
            .collect();
        let [owner, name, rest @ ..] = &segments[..] else {
            return None;
        };
        let is_name = |name: &str| {
            name.chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let is_reserved = RESERVED
            .split_whitespace()
            .any(|word| word.eq_ignore_ascii_case(owner));
        if is_reserved || !is_name(owner) || !is_name(name) {
            return None;
        }
        Some(Self {
            repository: format!("{owner}/{}", name.trim_end_matches(".git")),
            subject: Subject::parse(rest, url.query().is_some())?,
        })
    }
}

impl Subject {
    fn parse(path: &[&str], has_query: bool) -> Option<Self> {
        let owned = |segments: &[&str]| {
            segments
                .iter()
                .map(|segment| (*segment).to_owned())
                .collect()
        };
        let is_hash = |text: &str| text.chars().all(|c| c.is_ascii_hexdigit());
        Some(match path {
            [] => Self::Folder {
                segments: Vec::new(),
            },
            ["issues" | "pull", number] => Self::Thread {
                number: number.parse().ok()?,
            },
            ["pull", number, "files" | "changes"] => Self::Changes {
                path: format!("pulls/{}", number.parse::<u64>().ok()?),
            },
            ["pull", number, "commits"] => Self::Commits {
                number: number.parse().ok()?,
            },
            ["commit", hash] | ["pull", _, "commits" | "files" | "changes", hash]
                if is_hash(hash) =>
            {
                Self::Changes {
                    path: format!("commits/{hash}"),
                }
            }
            ["pull", _, "files" | "changes", range] => {
                let (base, head) = range
                    .split_once("..")
                    .filter(|(base, head)| is_hash(base) && is_hash(head))?;
                Self::Changes {
                    path: format!("compare/{base}...{head}"),
                }
            }
            ["compare", range @ ..] if !range.is_empty() => Self::Changes {
                path: comparison(&range.join("/"))?,
            },
            ["blob", segments @ ..] if segments.len() > 1 => Self::File {
                segments: owned(segments),
            },
            ["tree", segments @ ..] => Self::Folder {
                segments: owned(segments),
            },
            ["releases"] if !has_query => Self::Releases,
            ["releases", "latest"] => Self::Release {
                path: "releases/latest".into(),
            },
            ["releases", "tag", tag @ ..] if !tag.is_empty() => Self::Release {
                path: format!("releases/tags/{}", tag.join("/")),
            },
            _ => return None,
        })
    }
}

/// Returns the API's path for a comparison. One ref alone is compared with the default branch.
fn comparison(range: &str) -> Option<String> {
    // GitHub serves these as text, and the API has no comparison with two dots.
    let is_text = [".diff", ".patch"]
        .iter()
        .any(|ending| range.ends_with(ending));
    match range.split_once("...") {
        _ if is_text => None,
        Some(_) => Some(format!("compare/{range}")),
        None => (!range.contains("..")).then(|| format!("compare/HEAD...{range}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(url: &str) -> Option<GithubTarget> {
        GithubTarget::parse(
            &url.parse().unwrap(),
            &"https://github.com".parse().unwrap(),
        )
    }

    #[test]
    fn an_address_is_read_as_people_paste_it() {
        let clean = parse("https://github.com/o/r/issues/7");
        assert_eq!(
            clean.as_ref().unwrap().subject,
            Subject::Thread { number: 7 }
        );
        assert_eq!(parse("http://WWW.GitHub.com/o/r/issues/7/?x=1"), clean);
        assert_eq!(
            parse("https://github.com/o/r.git"),
            parse("https://github.com/o/r")
        );
    }

    #[test]
    fn other_pages_and_other_sites_are_left_alone() {
        for url in [
            "https://github.com/o",
            "https://github.com/topics/rust",
            "https://github.com/o/r/issues",
            "https://github.com/o/r/issues/new",
            "https://github.com/o/r/wiki",
            "https://github.com/o%2F../r",
            "https://gist.github.com/o/r",
            "https://github.com.example/o/r",
            "https://github.com:8443/o/r",
        ] {
            assert_eq!(parse(url), None, "{url}");
        }
    }
}
