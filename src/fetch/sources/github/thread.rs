//! An issue or a pull request, with every comment and review in order of time.

use serde_json::Value;

use super::{
    api::Api,
    content::Content,
    writing::{author, body, fenced, line, paragraphs},
};
use crate::error::Result;

/// Of a hundred posts each.
const MAX_PAGES: usize = 30;
/// A hunk ends with the line that a comment is on.
const HUNK_LINES: usize = 6;

struct Post {
    /// ISO 8601 in UTC, which sorts as text.
    time: String,
    markdown: String,
}

pub async fn read(api: &mut Api<'_>, number: u64) -> Result<Content> {
    let issue = api.json(&format!("issues/{number}")).await?;
    let mut posts = Vec::new();
    if issue["comments"] != 0 {
        let comments = api
            .list(&format!("issues/{number}/comments"), "comments", MAX_PAGES)
            .await?;
        posts.extend(comments.iter().map(comment));
    }
    let mut facts = facts_of_issue(&issue);
    if issue.get("pull_request").is_some() {
        let pull = api.json(&format!("pulls/{number}")).await?;
        facts.extend(facts_of_pull(
            &pull,
            &api.web_address(&format!("pull/{number}/files")),
        ));
        let reviews = api
            .list(&format!("pulls/{number}/reviews"), "reviews", MAX_PAGES)
            .await?;
        posts.extend(reviews.iter().filter_map(review));
        let remarks = api
            .list(
                &format!("pulls/{number}/comments"),
                "comments on lines",
                MAX_PAGES,
            )
            .await?;
        posts.extend(
            remarks
                .iter()
                .map(|remark| comment_on_line(remark, &remarks)),
        );
    }
    posts.sort_by(|one, other| one.time.cmp(&other.time));

    let title = format!("{} · {}#{number}", line(&issue["title"]), api.repository);
    let opening = [format!("# {title}"), facts.join("\n"), body(&issue["body"])];
    let markdown = paragraphs(
        opening
            .into_iter()
            .chain(posts.into_iter().map(|post| post.markdown)),
    );
    Ok(Content::markdown(title, markdown))
}

fn facts_of_issue(issue: &Value) -> Vec<String> {
    let reason = Some(line(&issue["state_reason"])).filter(|reason| !reason.is_empty());
    let reason = reason
        .map(|reason| format!(" ({reason})"))
        .unwrap_or_default();
    let mut facts = vec![
        format!(
            "- Opened by {} on {}",
            author(&issue["user"]),
            line(&issue["created_at"])
        ),
        format!("- State: {}{reason}", line(&issue["state"])),
    ];
    for (name, list, field) in [
        ("Labels", "labels", "name"),
        ("Assignees", "assignees", "login"),
    ] {
        let items = issue[list].as_array().into_iter().flatten();
        let items: Vec<_> = items
            .map(|item| line(item.get(field).unwrap_or(item)))
            .collect();
        facts.extend((!items.is_empty()).then(|| format!("- {name}: {}", items.join(", "))));
    }
    facts.extend(
        issue["closed_at"]
            .is_string()
            .then(|| format!("- Closed on {}", line(&issue["closed_at"]))),
    );
    facts
}

fn facts_of_pull(pull: &Value, changes: &str) -> [String; 2] {
    let merged = if pull["merged"] == true {
        "merged"
    } else {
        "not merged"
    };
    let from = line(&pull["head"]["ref"]);
    let into = line(&pull["base"]["ref"]);
    [
        format!("- Pull request from {from} into {into}, {merged}"),
        format!(
            "- [Changed files]({changes}): {}",
            pull["changed_files"].as_u64().unwrap_or(0)
        ),
    ]
}

/// `anchor` starts the fragment that GitHub's own page gives the post.
fn post(item: &Value, did: &str, anchor: &str, lead: String) -> Post {
    let time = line(item.get("submitted_at").unwrap_or(&item["created_at"]));
    let anchor = item["id"].as_u64().map(|id| format!(" {{#{anchor}{id}}}"));
    let heading = format!(
        "## {} {did} on {time}{}",
        author(&item["user"]),
        anchor.unwrap_or_default()
    );
    Post {
        time,
        markdown: paragraphs([heading, lead, body(&item["body"])]),
    }
}

fn comment(item: &Value) -> Post {
    post(item, "commented", "issuecomment-", String::new())
}

/// One with no verdict and no text only bundles comments on lines.
fn review(item: &Value) -> Option<Post> {
    let state = line(&item["state"]);
    let says_something = state != "COMMENTED" || !line(&item["body"]).is_empty();
    says_something.then(|| {
        post(
            item,
            &format!("reviewed ({state})"),
            "pullrequestreview-",
            String::new(),
        )
    })
}

fn comment_on_line(item: &Value, all: &[Value]) -> Post {
    let number = item["line"].as_u64().or(item["original_line"].as_u64());
    let place = line(&item["path"])
        + &number
            .map(|number| format!(":{number}"))
            .unwrap_or_default();
    let answered = item
        .get("in_reply_to_id")
        .and_then(|id| all.iter().find(|other| other["id"] == *id));
    if let Some(answered) = answered {
        let did = format!("replied to {} at {place}", author(&answered["user"]));
        return post(item, &did, "discussion_r", String::new());
    }
    let hunk: Vec<_> = item["diff_hunk"].as_str().unwrap_or("").lines().collect();
    let end = hunk[hunk.len().saturating_sub(HUNK_LINES)..].join("\n");
    let lead = if end.is_empty() {
        end
    } else {
        fenced("diff", &end)
    };
    post(item, &format!("commented at {place}"), "discussion_r", lead)
}
