//! Login walls that the status or the address gives away, and what to say of any wall. Pure.

use url::Url;

use super::{
    page::{Audience, Page},
    sign_in,
    source::Job,
};
use crate::note::Note;
use crate::{document::Obstacle, net::address};

const LOGIN_NAMES: [&str; 10] = [
    "login",
    "logon",
    "signin",
    "sign_in",
    "sign-in",
    "sso",
    "oauth",
    "oauth2",
    "authorize",
    "passport",
];
/// A page with more characters than this is worth reading, wherever it is.
const MAX_WALL_CHARS: usize = 10_000;

pub fn stands_before(page: &Page, asked: &Url) -> bool {
    let was_sent_to_login =
        is_for_login(&page.url) && !is_for_login(asked) && page.text.len() <= MAX_WALL_CHARS;
    page.audience != Audience::Program && (page.status == 401 || was_sent_to_login)
}

fn is_for_login(url: &Url) -> bool {
    let subdomain = url.domain().and_then(|domain| domain.split('.').next());
    let steps = url
        .path()
        .split('/')
        .chain(url.fragment().unwrap_or("").split('/'));
    let names = steps.filter_map(|step| step.split(['.', ';', '?']).next());
    subdomain.into_iter().chain(names).any(|name| {
        LOGIN_NAMES
            .iter()
            .any(|known| name.eq_ignore_ascii_case(known))
    })
}

pub fn with_advice(mut page: Page, job: &Job) -> Page {
    if page.obstacle != Some(Obstacle::LoginWall) {
        return page;
    }
    let command = format!(
        "`dsh-uplink login {}`",
        plain_or(&job.url.origin().ascii_serialization(), "URL")
    );
    let host = |url| plain_or(address::authority(url), "its host").to_owned();
    let remedy = match (&job.sign_in, sign_in::is_listed(job.call, &job.url)) {
        (Some(sign_in), _) if !sign_in.is_listed(&page.url) => format!(
            "The site led to {}, which gets no sign-in unless it is in fetch.signedInHosts too. \
             Or the sign-in has ended, and the user can run {command} again.",
            host(&page.url)
        ),
        (Some(_), _) => format!(
            "The saved sign-in has ended, or gives no access. The user can run {command} again."
        ),
        (None, true) => format!("No sign-in is saved for it. The user can run {command}."),
        (None, false) => {
            format!(
                "The user can run {command}, and add {} to the setting fetch.signedInHosts.",
                host(&job.url)
            )
        }
    };
    let wall = Obstacle::LoginWall.note();
    let text = format!("{wall} {remedy}");
    page.notes.insert(0, Note { text, ..wall });
    page
}

/// A host name may hold `$` or `;`, and the user will paste the command into a shell.
fn plain_or<'a>(text: &'a str, stand_in: &'a str) -> &'a str {
    if text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-._:/[]".contains(c))
    {
        text
    } else {
        stand_in
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_address_is_known_by_a_whole_name() {
        let is_login = |url: &str| is_for_login(&Url::parse(url).unwrap());
        for url in [
            "http://a.cn/signin?next=/",
            "http://a.cn/Login.action",
            "http://passport.a.cn",
            "http://a.cn/#/login",
        ] {
            assert!(is_login(url), "{url}");
        }
        for url in [
            "http://a.cn/how-login-works",
            "http://a.cn/lessons?q=login",
            "http://a.cn/plugins",
        ] {
            assert!(!is_login(url), "{url}");
        }
    }

    #[test]
    fn a_host_that_a_shell_would_run_is_not_put_into_the_command() {
        let origin = Url::parse("http://a$(id).example.com")
            .unwrap()
            .origin()
            .ascii_serialization();
        assert_eq!(
            (plain_or(&origin, "URL"), plain_or("http://[::1]:81", "URL")),
            ("URL", "http://[::1]:81")
        );
    }
}
