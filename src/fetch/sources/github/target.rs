//! What a page of GitHub shows, told from its address. Pure.

use url::Url;

/// These start GitHub's own pages, where an owner's name would be.
const RESERVED: &str = "about apps codespaces collections customer-stories enterprise events \
    explore features login marketplace notifications organizations orgs readme resources search \
    security settings site solutions sponsors stars topics trending user-attachments users";

#[derive(Debug, PartialEq)]
pub struct Target {
    /// `owner/name`
    pub repository: String,
    pub subject: Subject,
}

/// Paths are those of the API under the repository, and are still percent-encoded.
#[derive(Debug, PartialEq)]
pub enum Subject {
    /// An issue or a pull request.
    Thread {
        number: u64,
    },
    Changes {
        path: String,
    },
    /// A ref and then a path. Either may hold slashes.
    File {
        steps: Vec<String>,
    },
    /// With no steps, the top of the default branch.
    Folder {
        steps: Vec<String>,
    },
    Releases,
    Release {
        path: String,
    },
}

impl Target {
    pub fn parse(url: &Url, site: &Url) -> Option<Self> {
        let host = url.host_str()?.trim_start_matches("www.");
        if Some(host) != site.host_str() || url.port() != site.port() {
            return None;
        }
        let path = url
            .path()
            .strip_prefix(site.path().trim_end_matches('/'))?
            .strip_prefix('/')?;
        let steps: Vec<_> = path.split('/').filter(|step| !step.is_empty()).collect();
        let [owner, name, rest @ ..] = &steps[..] else {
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
        let owned = |steps: &[&str]| steps.iter().map(|step| (*step).to_owned()).collect();
        let is_hash = |text: &str| text.chars().all(|c| c.is_ascii_hexdigit());
        Some(match path {
            [] => Self::Folder { steps: Vec::new() },
            ["issues" | "pull", number] => Self::Thread {
                number: number.parse().ok()?,
            },
            ["pull", number, "files"] => Self::Changes {
                path: format!("pulls/{}", number.parse::<u64>().ok()?),
            },
            ["commit", hash] if is_hash(hash) => Self::Changes {
                path: format!("commits/{hash}"),
            },
            ["blob", steps @ ..] if steps.len() > 1 => Self::File {
                steps: owned(steps),
            },
            ["tree", steps @ ..] => Self::Folder {
                steps: owned(steps),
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

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(url: &str) -> Option<Target> {
        Target::parse(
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
