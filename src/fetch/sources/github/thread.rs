//! Reads an issue or a pull request, with every comment and review in order of time.

use super::{
    api::Api,
    content::GithubContent,
    markdown::{author, body, fenced, on_date, paragraphs},
    replies::{Issue, IssueComment, IssueLabel, PullRequest, Review, ReviewComment, User},
};
use crate::{error::Result, text::one_line};

/// The most pages to read of each list. A page holds a hundred posts.
const MAX_PAGES: usize = 30;
/// How many lines to show from the end of a diff hunk. The comment is on the last line.
const HUNK_LINES: usize = 6;

/// A comment or a review, in the form that all their kinds share.
struct Post<'a> {
    user: Option<&'a User>,
    /// What the user did, such as "commented".
    action: String,
    time: Option<&'a str>,
    /// The fragment that GitHub's own page gives the post.
    anchor: String,
    /// The lines of the diff that the post is about, as Markdown.
    excerpt: Option<String>,
    body: Option<&'a str>,
}

pub async fn read(api: &mut Api<'_>, number: u64) -> Result<GithubContent> {
    let issue: Issue = api.json(&format!("issues/{number}")).await?;
    let mut facts = facts_of_issue(&issue);
    let (mut comments, mut reviews, mut review_comments) = (Vec::new(), Vec::new(), Vec::new());
    if issue.comments > 0 {
        let path = format!("issues/{number}/comments");
        comments = api.list(&path, "comments", MAX_PAGES).await?;
    }
    if issue.pull_request.is_some() {
        let pull = api.json(&format!("pulls/{number}")).await?;
        let changes_url = api.web_address(&format!("pull/{number}/files"));
        facts.extend(facts_of_pull(&pull, &changes_url));
        let path = format!("pulls/{number}/reviews");
        reviews = api.list(&path, "reviews", MAX_PAGES).await?;
        let path = format!("pulls/{number}/comments");
        review_comments = api.list(&path, "comments on lines", MAX_PAGES).await?;
    }
    let mut posts: Vec<_> = comments.iter().map(Post::of_comment).collect();
    posts.extend(reviews.iter().filter_map(Post::of_review));
    posts.extend(
        review_comments
            .iter()
            .map(|one| Post::of_review_comment(one, &review_comments)),
    );
    posts.sort_by_key(|post| post.time);

    let title = format!("{} · {}#{number}", one_line(&issue.title), api.repository);
    let opening = [
        format!("# {title}"),
        facts.join("\n"),
        body(issue.body.as_deref()),
    ];
    let markdown = paragraphs(
        opening
            .into_iter()
            .chain(posts.into_iter().map(Post::into_markdown)),
    );
    Ok(GithubContent::markdown(title, markdown))
}

fn facts_of_issue(issue: &Issue) -> Vec<String> {
    let reason = issue
        .state_reason
        .as_deref()
        .map(|reason| format!(" ({})", one_line(reason)));
    let opener = author(issue.user.as_ref());
    let mut facts = vec![
        format!("- Opened by {opener} on {}", one_line(&issue.created_at)),
        format!(
            "- State: {}{}",
            one_line(&issue.state),
            reason.unwrap_or_default()
        ),
    ];
    let labels: Vec<_> = issue.labels.iter().filter_map(IssueLabel::name).collect();
    let assignees = issue
        .assignees
        .iter()
        .flatten()
        .map(|user| user.login.as_str())
        .collect();
    for (name, items) in [("Labels", labels), ("Assignees", assignees)] {
        facts.extend(
            (!items.is_empty()).then(|| format!("- {name}: {}", one_line(&items.join(", ")))),
        );
    }
    facts.extend(
        issue
            .closed_at
            .as_deref()
            .map(|time| format!("- Closed on {}", one_line(time))),
    );
    facts
}

fn facts_of_pull(pull: &PullRequest, changes_url: &str) -> [String; 2] {
    let merged = if pull.merged { "merged" } else { "not merged" };
    let from = one_line(&pull.head.name);
    let into = one_line(&pull.base.name);
    [
        format!("- Pull request from {from} into {into}, {merged}"),
        format!("- [Changed files]({changes_url}): {}", pull.changed_files),
    ]
}

impl<'a> Post<'a> {
    fn of_comment(comment: &'a IssueComment) -> Self {
        Self {
            user: comment.user.as_ref(),
            action: "commented".into(),
            time: Some(&comment.created_at),
            anchor: format!("issuecomment-{}", comment.id),
            excerpt: None,
            body: comment.body.as_deref(),
        }
    }

    /// Returns `None` for a review with no verdict and no text, which only groups comments on lines.
    fn of_review(review: &'a Review) -> Option<Self> {
        let body = review.body.as_deref();
        let has_text = body.is_some_and(|body| !body.trim().is_empty());
        (has_text || review.state != "COMMENTED").then(|| Self {
            user: review.user.as_ref(),
            action: format!("reviewed ({})", one_line(&review.state)),
            time: review.submitted_at.as_deref(),
            anchor: format!("pullrequestreview-{}", review.id),
            excerpt: None,
            body,
        })
    }

    /// A reply names the author of the comment that it answers, which is looked up in `all`. Any
    /// other comment shows the lines that it is about.
    fn of_review_comment(own: &'a ReviewComment, all: &[ReviewComment]) -> Self {
        let line = own
            .line
            .or(own.original_line)
            .map(|number| format!(":{number}"));
        let location = one_line(&own.path) + &line.unwrap_or_default();
        let parent = own
            .in_reply_to_id
            .and_then(|id| all.iter().find(|other| other.comment.id == id));
        let (action, excerpt) = match parent {
            Some(parent) => {
                let parent_author = author(parent.comment.user.as_ref());
                (format!("replied to {parent_author} at {location}"), None)
            }
            None => (
                format!("commented at {location}"),
                end_of_hunk(&own.diff_hunk),
            ),
        };
        Self {
            action,
            anchor: format!("discussion_r{}", own.comment.id),
            excerpt,
            ..Self::of_comment(&own.comment)
        }
    }

    fn into_markdown(self) -> String {
        let (name, date) = (author(self.user), on_date(self.time));
        let heading = format!("## {name} {}{date} {{#{}}}", self.action, self.anchor);
        paragraphs([heading, self.excerpt.unwrap_or_default(), body(self.body)])
    }
}

fn end_of_hunk(hunk: &str) -> Option<String> {
    let lines: Vec<_> = hunk.lines().collect();
    let end = lines[lines.len().saturating_sub(HUNK_LINES)..].join("\n");
    (!end.is_empty()).then(|| fenced("diff", &end))
}
