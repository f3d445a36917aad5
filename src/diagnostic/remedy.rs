//! What a caller can do about a note or an error, and its words in each front end.

use std::time::Duration;

use document::{Names, reader::USUAL_CHARSETS};

use super::front_end::FrontEnd;

#[derive(Debug, Clone, PartialEq)]
pub enum Remedy {
    /// Advice that reads the same in every front end, as it names nothing that they spell differently.
    Advice(&'static str),
    /// Something that only a person can do. The words follow "The user can" or "You can".
    UserCan(&'static str),

    TryAgain,
    TryLater,
    TryAfter(Duration),
    /// Fetch again, and not from the cache.
    FetchFresh,
    /// Use the front end that has no deadline.
    WaitLonger,

    /// Another mode has what is missing. `has` ends the sentence, as in "gives its source".
    OtherMode {
        mode: &'static str,
        has: &'static str,
    },
    ReadAllOfPage,
    ReadOutsideMainContent,
    ReadLinksInSource,
    ReadGithubPage,
    ReadAsText,
    ReadWholeDocument {
        next_offset: Option<usize>,
    },
    ReadFromStart,
    /// Use the tool or the command for files.
    ReadFile,
    FetchUrl,
    NameCharset,
    /// Read a file of an archive, or an attachment.
    NameMember,
    /// List an archive, or name one of these members.
    ChooseMember(Vec<String>),
    RetryOffset(usize),
    /// Read single pages of a site that is not crawled.
    NamePages,
    /// Pass one of these addresses as the site.
    NameSite,
    PassKeywords,
    PassOtherKeywords,

    ViewImage,
    ViewPage(usize),
    ViewAnotherPage(usize),
    /// Give a page number from 1 to this one.
    ChoosePage(usize),

    InstallBrowser,
    UseOtherBrowser,
    UseBrowser,
    WaitForSelector,
    /// Have the browser click the control of this name.
    Click(String),
    ClickTab,
    /// Use the plain fetch, where Tavily could not read a page.
    FetchWithoutTavily,
    /// Fetch a page of which a search gave only a snippet.
    FetchPage,
    TurnOnTavily,

    FindOrRead,
    FindInOutline,
    FindOtherWords,
    FindFromStart,
    FindFrom(usize),
    RaiseMaxChars,

    AllowHost(String),
    /// Trust the authority that signed a certificate.
    TrustAuthority,
    /// Run `dsh-uplink login`. The site is an origin, or "URL" where the origin is not to be shown.
    SignIn {
        site: String,
        step: SignInStep,
    },

    /// Check the key. The value says where it came from.
    CheckKey(String),
    /// Store a key under this name.
    StoreKey(String),
    GetTavilyKey,
    /// Enter a token to raise the rate limit, or else to see a private repository.
    EnterGithubToken {
        is_for_limit: bool,
    },
    /// Pay for more use of this service.
    AddCredit(&'static str),
    /// Set this setting, which has no value.
    SetAddress(&'static str),
    /// Set this setting to the address that its present one redirects to.
    SetFinalAddress(&'static str),
    /// Check this setting, which holds a service's address.
    CheckAddress(&'static str),
    CheckAddressAndProxy(&'static str),
    ListAnotherEngine,
    OfferSearxngJson,
    PassSearxngLimiter,

    /// Use this name in place of one that does not exist.
    UseName(String),
    /// Use only these arguments.
    UseKnownArguments(Vec<String>),
}

/// How far the person is from being signed in to a site.
#[derive(Debug, Clone, PartialEq)]
pub enum SignInStep {
    First,
    Again,
    /// The person signs in, and also lists this host as one that is read signed in.
    FirstAndList(String),
    /// The sign-in may be sound, and the site may only have led to a host that is not listed.
    AgainIfEnded,
}

impl Remedy {
    /// Signing in to the page's site, without naming it.
    pub fn sign_in(step: SignInStep) -> Self {
        Self::SignIn {
            site: "URL".into(),
            step,
        }
    }

    #[expect(
        clippy::too_many_lines,
        reason = "it is a table, with a row for each remedy"
    )]
    pub fn words(&self, front_end: FrontEnd) -> String {
        let pick =
            |for_tools: &str, for_command: &str| front_end.pick(for_tools, for_command).to_owned();
        let user = front_end.user();
        let user_can = |with_settings: &str, with_flags: &str| {
            format!(
                "{user} can {}.",
                front_end.pick_by_setup(with_settings, with_flags)
            )
        };
        let find = front_end.argument("find");
        let offset = front_end.argument("offset");
        let (reader, address) = (front_end.reader(), front_end.address());
        let member = front_end.argument("member");
        match self {
            Self::UseBrowser | Self::Click(_) | Self::ClickTab if front_end.is_for_file() => {
                "A local page is not opened in a browser. To use one, serve the page over HTTP."
                    .into()
            }
            Self::Advice(advice) => (*advice).into(),
            Self::UserCan(action) => format!("{user} can {action}."),

            Self::TryAgain => "Try again.".into(),
            Self::TryLater => "Try again later.".into(),
            Self::TryAfter(wait) => format!("Try again in {} s.", wait.as_secs_f64().ceil()),
            Self::FetchFresh => pick("To try again, pass fresh.", "Try again."),
            Self::WaitLonger => pick(
                "Call web_read with the same URL, which waits longer.",
                "Run `dsh-uplink fetch` with the same URL, which waits longer.",
            ),

            Self::OtherMode { mode, has } => front_end.pick(
                format!("Mode \"{mode}\" {has}."),
                format!("`{reader} --mode {mode}` {has}."),
            ),
            Self::ReadAllOfPage => front_end.pick(
                format!("{reader} with mode \"full\" gives all of it."),
                format!("`{reader} --mode full` gives all of it."),
            ),
            Self::ReadOutsideMainContent => format!("To get it, pass {}.", front_end.mode("full")),
            Self::ReadLinksInSource => pick(
                "A web page has them in mode \"raw\".",
                &format!("For a web page, `{reader} --mode raw` has them."),
            ),
            Self::ReadGithubPage => pick(
                "For the others, read the page with mode \"full\".",
                "For the others, read the page with `dsh-uplink fetch --mode full`.",
            ),
            Self::ReadAsText => format!("Read it without {}.", front_end.mode("image")),
            Self::ReadWholeDocument { next_offset } => {
                let read_on = next_offset.map(|next| format!("To read on, pass {offset} {next}. "));
                let read_on = read_on.unwrap_or_default();
                format!("{read_on}For the whole document, leave the fragment out.")
            }
            Self::ReadFromStart => format!("For one whole copy, read again from {offset} 0."),
            Self::ReadFile => pick(
                "For a file on this machine, call read_document.",
                "For a file on this machine, run `dsh-uplink read`.",
            ),
            Self::FetchUrl => pick(
                "To read it, call web_read.",
                "To read it, run `dsh-uplink fetch`.",
            ),
            Self::NameCharset => {
                let [usual, others @ ..] = USUAL_CHARSETS;
                let call = front_end.pick(
                    format!("call {reader} with charset \"{usual}\""),
                    format!("run `{reader} --charset {usual}`"),
                );
                format!(
                    "If it is Simplified Chinese, {call}. Other usual values are {} and utf-16le.",
                    others.join(", ")
                )
            }
            Self::NameMember => front_end.pick(
                format!("To read one, call {reader} with its name as member."),
                format!("To read one, run `{reader} --member NAME`."),
            ),
            Self::ChooseMember(similar) if similar.is_empty() => {
                format!("For the list of them, pass {member} \"/\".")
            }
            Self::ChooseMember(similar) => format!("It has {}.", Names(similar.clone())),
            Self::RetryOffset(at) => format!("Try {offset} {at} again later."),
            Self::NamePages => pick(
                "To read single pages, pass them as urls.",
                "To read single pages, pass them as --url.",
            ),
            Self::NameSite => format!(
                "To search there, pass it as {}.",
                front_end.argument("site")
            ),
            Self::PassKeywords => format!(
                "Ask again with {}: the terms that the pages would use, in their language.",
                front_end.argument("keywords")
            ),
            Self::PassOtherKeywords => format!(
                "Try other {}, in the pages' language, or look elsewhere.",
                front_end.argument("keywords")
            ),

            Self::ViewImage => pick(
                &format!("To see it, call {reader} with mode \"image\"."),
                &format!("To get it, run `{reader} --mode image --json`."),
            ),
            Self::ViewPage(page) => {
                let call = pick(
                    &format!("To see one, call {reader} with mode \"image\" and"),
                    &format!("To get one as a picture, run `{reader} --mode image --json` with"),
                );
                format!("{call} the {address} ending in #page={page}.")
            }
            Self::ViewAnotherPage(page) => {
                format!("For another, end the {address} in #page={page}.")
            }
            Self::ChoosePage(count) => format!("#page= takes a number from 1 to {count}."),

            Self::UseOtherBrowser => user_can(
                "name another in fetch.cdpExecutable",
                "put another first on PATH",
            ),
            Self::InstallBrowser => user_can(
                "install one, or set fetch.cdpExecutable or fetch.cdpEndpoint",
                "install one, or put it on PATH",
            ),
            Self::FetchPage if front_end.is_mcp() => {
                "To get the page, pass its URL to web_read.".into()
            }
            Self::FetchPage => pick(
                "To get the page, pass its URL to web_fetch.",
                "To get the page, pass its URL to `dsh-uplink fetch`.",
            ),
            Self::TurnOnTavily => front_end
                .pick_by_setup(
                    "The user can turn on fetch.tavilyEnabled.",
                    "The command cannot turn it on.",
                )
                .into(),
            Self::UseBrowser if front_end.is_mcp() => {
                "For what a person sees, read it with web_fetch_cdp.".into()
            }
            Self::UseBrowser => {
                let source = pick("source \"cdp\"", "--source cdp");
                format!("For what a person sees, read it with the browser: {source}.")
            }
            Self::WaitForSelector => pick(
                "To wait for a part, name it in web_fetch_cdp's waitFor.",
                "To wait for a part, name it in `dsh-uplink fetch --wait-for`.",
            ),
            Self::Click(name) => front_end.pick(
                format!(
                    "To press it, call web_fetch_cdp with actions {}, after any earlier steps.",
                    serde_json::json!([{ "click": name }])
                ),
                format!(
                    "To press it, add --actions \"click {}\" to `dsh-uplink fetch`.",
                    name_for_shell(name)
                ),
            ),
            Self::ClickTab => pick(
                "To read one, call web_fetch_cdp with actions [{\"click\": NAME}].",
                "To read one, add --actions \"click NAME\" to `dsh-uplink fetch`.",
            ),
            Self::FetchWithoutTavily => pick(
                "Try web_fetch, or another address.",
                "Try --source auto, or another address.",
            ),

            Self::FindOrRead => format!(
                "Use {find}, or read it without {}.",
                front_end.mode("outline")
            ),
            Self::FindInOutline => format!(
                "With {find}, the outline lists all that match. With a #fragment, it lists those in \
                 that section."
            ),
            Self::FindOtherWords => {
                format!("Try others, in the page's language, or read without {find}.")
            }
            Self::FindFromStart => format!("To get it, use {find} with no {offset}."),
            Self::FindFrom(at) => format!("To get them, repeat this {find} with {offset} {at}."),
            Self::RaiseMaxChars => format!(
                "For them, pass a larger {}.",
                front_end.argument("maxChars")
            ),

            Self::AllowHost(host) if front_end.is_mcp() => format!(
                "If it is meant to be reachable, the user can add --allow-host {host} to this \
                 server's arguments."
            ),
            Self::AllowHost(host) => front_end.pick(
                format!(
                    "If it is meant to be reachable, the user can add \"{host}\" to the dsh-uplink \
                     setting fetch.allowHosts."
                ),
                "If it is meant to be reachable, pass it as --allow-host.".into(),
            ),
            Self::TrustAuthority => format!(
                "If that is self-signed or comes from a private authority, {} can name its file in \
                 NODE_EXTRA_CA_CERTS.",
                user.to_lowercase()
            ),
            Self::SignIn { site, step } => step.words(site, front_end),

            Self::CheckKey(origin) => {
                let user = pick("the user", "you");
                format!("The key came from {origin}; {user} should check it.")
            }
            Self::StoreKey(name) => user_can(
                &format!("store one as {name}, in DSH's credentials or the environment"),
                &format!("set the environment variable {name} to one"),
            ),
            Self::GetTavilyKey => {
                format!("{user} can get a key at tavily.com and store it as TAVILY_API_KEY.")
            }
            Self::EnterGithubToken { is_for_limit } => {
                let lead = if *is_for_limit {
                    format!("Its limit is spent. {user}")
                } else {
                    format!("For a private repository, {}", user.to_lowercase())
                };
                let action = front_end.pick_by_setup(
                    "enter a GitHub token on the plugin's card, or name one in fetch.github.tokenEnv",
                    "set the environment variable UPLINK_GITHUB_TOKEN to a GitHub token",
                );
                format!("{lead} can {action}.")
            }
            Self::AddCredit(service) => {
                let lead = pick("Tell the user that their", "Your");
                format!("{lead} {service} credits or spending limit have run out.")
            }
            Self::SetAddress(path) => format!("{user} can set {}.", front_end.setting(path)),
            Self::SetFinalAddress(path) => format!(
                "Redirects are not followed, to protect the key. Set {} to the final address.",
                front_end.setting(path)
            ),
            Self::CheckAddress(path) => format!(
                "Repeating the request will not help. Check {}.",
                front_end.setting(path)
            ),
            Self::CheckAddressAndProxy(path) => {
                format!("Check {} and any proxy.", front_end.the_setting(path))
            }
            Self::OfferSearxngJson => format!(
                "The instance does not offer JSON. {user} can add json to search.formats in its \
                 settings.yml."
            ),
            Self::PassSearxngLimiter => format!(
                "Its limiter allows a program only four searches an hour. On an instance of {} can \
                 add this machine to pass_ip in limiter.toml, or turn the limiter off.",
                pick("their own, the user", "your own, you")
            ),
            Self::ListAnotherEngine => {
                let action = front_end.pick_by_setup(
                    "list it in the setting search.engines",
                    "pass --engine once for each engine",
                );
                format!(
                    "To have another engine answer then, {}{action}.",
                    pick("the user can ", "")
                )
            }

            Self::UseName(name) => format!("Did you mean {name}?"),
            Self::UseKnownArguments(names) => format!("The arguments are {}.", names.join(", ")),
        }
    }
}

/// Returns the start of a page's label that no shell would act on between double quotes. A step
/// also finds a control by a part of its name.
pub fn name_for_shell(name: &str) -> &str {
    let is_special = |c| "\"“”„$`\\%!^".contains(c);
    let mut parts = name.split(is_special).map(str::trim);
    parts.find(|part| !part.is_empty()).unwrap_or("NAME")
}

impl SignInStep {
    fn words(&self, site: &str, front_end: FrontEnd) -> String {
        let user = front_end.user();
        let run = format!("can run `dsh-uplink login {site}`");
        match self {
            Self::First => format!("{user} {run}."),
            Self::Again => format!("{user} {run} again."),
            Self::FirstAndList(host) => front_end.pick_by_setup(
                format!("{user} {run}, and add {host} to the setting fetch.signedInHosts."),
                format!("{user} {run}, and then pass {host} as --signed-in."),
            ),
            Self::AgainIfEnded => {
                let user = user.to_lowercase();
                format!("Or the sign-in has ended, and {user} {run} again.")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_cannot_leave_the_quotes_of_a_command() {
        for label in ["Load more $(date)", "Load more\"; date", "!Load more`date`"] {
            assert_eq!(
                Remedy::Click(label.into()).words(FrontEnd::Command),
                "To press it, add --actions \"click Load more\" to `dsh-uplink fetch`."
            );
        }
    }
}
