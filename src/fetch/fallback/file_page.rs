//! Knows the pages on which code hosts show a file, and the addresses of the files themselves.
//!
//! Such a page loads its lines by script, or cuts a long file short. Anybody may run a code host, so
//! the shape of the path decides and not the name of the host.

use url::Url;

/// Returns the address at which the same host gives the file that this page shows.
pub fn raw_url(page: &Url) -> Option<Url> {
    let mut segments: Vec<_> = page.path_segments()?.collect();
    if segments.last()?.is_empty() {
        return None;
    }
    let of_gitlab = segments
        .windows(4)
        .position(|run| run.starts_with(&["-", "blob"]));
    let place = match segments[..] {
        _ if of_gitlab.is_some() => of_gitlab? + 1,
        // GitHub, Gitee and Hugging Face, and then Gitea and Forgejo.
        [_, _, "blob", _, _, ..] | [_, _, "src", "branch" | "commit" | "tag", _, _, ..] => 2,
        ["datasets" | "spaces", _, _, "blob", _, _, ..] => 3,
        [_, _, "src", _, _, ..] if page.host_str() == Some("bitbucket.org") => 2,
        _ => return None,
    };
    segments[place] = "raw";
    let mut raw = page.clone();
    raw.set_path(&segments.join("/"));
    raw.set_query(None);
    Some(raw)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_of_a_file_leads_to_the_file() {
        for (page, raw) in [
            (
                "github.com/o/r/blob/main/a/b.py?plain=1",
                Some("/o/r/raw/main/a/b.py"),
            ),
            (
                "git.example/g/sub/r/-/blob/v1/b%20c.py",
                Some("/g/sub/r/-/raw/v1/b%20c.py"),
            ),
            (
                "git.example/o/r/src/branch/main/b.py",
                Some("/o/r/raw/branch/main/b.py"),
            ),
            (
                "bitbucket.org/o/r/src/main/b.py",
                Some("/o/r/raw/main/b.py"),
            ),
            (
                "hub.example/datasets/o/r/blob/main/b.py",
                Some("/datasets/o/r/raw/main/b.py"),
            ),
            ("docs.example/crate/1.0/src/crate/lib.rs.html", None),
            ("git.example/o/r/src/branch/main/folder/", None),
            ("github.com/o/r/blob/main", None),
        ] {
            let found = raw_url(&format!("https://{page}").parse().unwrap());
            assert_eq!(found.as_ref().map(Url::path), raw, "{page}");
        }
    }
}
