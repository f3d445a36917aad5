//! Recognises a login wall by its status or its address, and notes how to get past it.

use url::Url;

use crate::{
    fetch::{
        job::Job,
        page::{Consumer, Page},
        sign_in,
    },
    net::address,
    note::{Note, SignInNote, SignInState},
};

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

pub fn is_login_wall(page: &Page, asked: &Url) -> bool {
    let was_sent_to_login =
        is_for_login(&page.url) && !is_for_login(asked) && page.text.len() <= MAX_WALL_CHARS;
    page.consumer != Consumer::Program && (page.status == 401 || was_sent_to_login)
}

pub fn is_for_login(url: &Url) -> bool {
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

pub fn note(page: &Page, job: &Job) -> Note {
    let site = plain_or(&job.url.origin().ascii_serialization(), "URL").to_owned();
    let host = |url| plain_or(address::authority(url), "its host").to_owned();
    let state = match (&job.sign_in, sign_in::is_listed(job.call, &job.url)) {
        (Some(sign_in), _) if !sign_in.is_listed(&page.url) => {
            SignInState::LedToUnlisted(host(&page.url))
        }
        (Some(_), _) => SignInState::Rejected,
        (None, true) => SignInState::NoneSaved,
        (None, false) => SignInState::HostUnlisted(host(&job.url)),
    };
    SignInNote::LoginWall { site, state }.into()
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
