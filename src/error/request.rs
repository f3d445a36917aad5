//! The ways in which a caller's URL or other arguments can be wrong.

use std::path::PathBuf;

use crate::{
    diagnostic::{Description, Diagnostic, FrontEnd, Remedy, fact},
    locale::Phrase,
};

#[derive(Debug, Clone, PartialEq)]
pub enum UrlFault {
    /// The text is no URL. The value is the parser's reason.
    Malformed(String),
    /// The text is a path, such as a relative link.
    PathOnly,
    /// The text is the path of a file on this machine, or a `file:` URL.
    LocalPath,
    TooLong {
        limit: usize,
    },
    /// The URL has this scheme, which is not that of a web page.
    Scheme(String),
    HasLogin,
    NoHost,
    /// The host cannot be written as a rule that matches hosts.
    BadHost,
    /// A URL that we built from the caller's URL does not parse.
    Derived(url::ParseError),
}

#[derive(Debug, Clone, PartialEq)]
pub enum ArgumentFault {
    Unknown {
        typed: String,
        /// The argument that the caller most likely meant.
        meant: Option<String>,
        known: Vec<String>,
    },
    /// `expected` ends the sentence "It must be …".
    BadValue {
        name: String,
        expected: Phrase,
    },
    Missing {
        name: String,
    },
    NotAnObject,
    /// The arguments have a shape that the schema did not foresee. The value is the parser's reason.
    Malformed(String),
    /// A request that DSH made has a shape that we do not know. The value is the parser's reason.
    MalformedHostRequest(String),
    UnknownTool(String),
    NoProfile(PathBuf),
    UnreadableProfile {
        path: PathBuf,
        reason: String,
    },
    BadSelector,
    SelectorWithoutBrowser,
    ScreenshotWithoutBrowser,
    /// `find` or `offset` came with the mode `image`.
    WindowOfImage,
    /// `find`, `offset` or `mode` came with a topic in place of a URL.
    WindowOfTopic,
    UnknownCharset,
    /// The browser and Tavily decode a page themselves.
    CharsetWithoutHttp,
    /// `member` or `charset` came with the mode `site`.
    SelectionOfSite,
    UrlAsPath,
    SiteOfFile,
    ScreenshotOfFile,
    SiteWithoutNetwork,
    ScreenshotWithoutNetwork,
    TooManyDomains {
        name: String,
        limit: usize,
    },
    NoDomain {
        name: String,
        typed: String,
    },
}

impl Diagnostic for UrlFault {
    fn describe(&self, _: FrontEnd) -> Description {
        let lead = "The URL cannot be used";
        let example = "give one such as https://example.com/page.";
        match self {
            Self::Malformed(reason) => fact!("{lead}: {reason};").advice(example),
            Self::PathOnly => fact!(
                "{lead}: it is a path with no host (join a relative link to the address of its page);"
            ).advice(example),
            Self::LocalPath => fact!("{lead}: only http and https can be fetched, not file paths."),
            Self::TooLong { limit } => fact!("{lead}: it is longer than {limit} bytes."),
            Self::Scheme(scheme) => fact!("{lead}: only http and https can be fetched, not {scheme}."),
            Self::HasLogin => fact!("{lead}: it holds a user name or password;").advice("remove them."),
            Self::NoHost => fact!("{lead}: it has no host."),
            Self::BadHost => fact!("{lead}: it is not a host."),
            Self::Derived(reason) => fact!("{lead}: {reason}."),
        }
    }
}

impl Diagnostic for ArgumentFault {
    fn describe(&self, front_end: FrontEnd) -> Description {
        let argument = |name: &str| front_end.argument(name);
        let [source, wait_for, find, offset] =
            ["source", "waitFor", "find", "offset"].map(argument);
        match self {
            Self::Unknown {
                typed,
                meant,
                known,
            } => fact!("There is no argument {typed}.").remedy(match meant {
                Some(name) => Remedy::UseName(name.clone()),
                None => Remedy::UseKnownArguments(known.clone()),
            }),
            Self::BadValue { name, expected } => fact!("{} must be {expected}.", argument(name)),
            Self::Missing { name } => fact!("{name} is required and must not be empty."),
            Self::NotAnObject => fact!("The arguments must be a JSON object."),
            Self::Malformed(reason) => fact!("Invalid argument: {reason}."),
            Self::MalformedHostRequest(reason) => fact!("The request is malformed: {reason}."),
            Self::UnknownTool(name) => fact!("There is no tool {name}."),
            Self::NoProfile(folder) => fact!("There is no DSH profile at {}.", folder.display()),
            Self::UnreadableProfile { path, reason } => {
                fact!("{} cannot be read: {reason}.", path.display())
            }
            Self::BadSelector => {
                fact!("{wait_for} must be a CSS selector, such as \"#results li\".")
            }
            Self::SelectorWithoutBrowser => {
                fact!("{wait_for} needs the browser, so {source} must be auto or cdp.")
            }
            Self::ScreenshotWithoutBrowser => {
                fact!("A screenshot needs the browser, so {source} must be auto or cdp.")
            }
            Self::WindowOfImage => fact!(
                "An image has no {find} or {offset}. To choose a page, end the {} in #page=2.",
                front_end.address()
            ),
            Self::WindowOfTopic => fact!("offset, find and mode need a URL as the query.")
                .advice("For a topic, leave them out."),
            Self::UnknownCharset => {
                fact!("{} names no charset that is known.", argument("charset"))
                    .remedy(Remedy::NameCharset)
            }
            Self::CharsetWithoutHttp => fact!(
                "{} needs the bytes as the server sent them, so {source} must be auto or http.",
                argument("charset")
            ),
            Self::SelectionOfSite => fact!(
                "The list of a site's pages has no {} or {}.",
                argument("member"),
                argument("charset")
            ),
            Self::UrlAsPath => {
                fact!("That is a URL, and not the path of a file.").remedy(Remedy::FetchUrl)
            }
            Self::SiteOfFile => fact!("A file has no {}.", front_end.mode("site")),
            Self::ScreenshotOfFile => {
                fact!("Of local files, only a picture or a PDF can be shown.")
                    .remedy(Remedy::ReadAsText)
            }
            Self::SiteWithoutNetwork => fact!("Mode \"site\" needs the network, so it is fetch's.")
                .advice("convert has mode \"links\"."),
            Self::ScreenshotWithoutNetwork => fact!("convert draws only a picture or a PDF.")
                .advice("For a screenshot, use fetch."),
            Self::TooManyDomains { name, limit } => fact!("{name} takes at most {limit} domains."),
            Self::NoDomain { name, typed } => fact!("{name} has \"{typed}\", which is no domain.")
                .advice("Give one such as example.com or example.com/docs."),
        }
    }
}
