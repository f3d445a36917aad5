//! The ways in which the settings or the machine leave a source, an engine or a client unusable.

use crate::diagnostic::{Description, Diagnostic, FrontEnd, Remedy, fact};

#[derive(Debug, Clone, PartialEq)]
pub enum SetupFault {
    BrowserOff,
    BrowserNotFound,
    BrowserPathWrong,
    TavilyOff,
    NoDisplay,
    /// The person closed the browser without signing in.
    NothingToSave,
    SignInWithRemoteBrowser,
    ProxyAddress,
    Tls(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum MissingKey {
    TavilyFetch,
    TavilySearch,
    /// `name` is the name under which the key is looked for.
    Engine {
        engine: &'static str,
        name: String,
    },
}

impl Diagnostic for SetupFault {
    fn describe(&self, _: FrontEnd) -> Description {
        match self {
            Self::BrowserOff => fact!("The browser is off.").remedy(Remedy::UserCan("turn on fetch.cdpEnabled")),
            Self::BrowserNotFound => fact!("No Chrome, Chromium or Edge was found.").remedy(Remedy::InstallBrowser),
            Self::BrowserPathWrong => fact!("The setting fetch.cdpExecutable names no file.").remedy(Remedy::UserCan("correct it, or clear it to look for a browser")),
            Self::TavilyOff => fact!("Fetching through Tavily is off.").remedy(Remedy::TurnOnTavily),
            Self::NoDisplay => fact!("Signing in needs a visible browser, and there is no display.").advice(
                "Run the command in a desktop session or over `ssh -X`. Or run it on a machine with \
                 a screen, and copy the folder uplink/sign-in from that machine's DSH home to this \
                 one's.",
            ),
            Self::NothingToSave => fact!("The browser was closed with no cookie in it, so nothing was saved.").advice("Sign in before you close it."),
            Self::SignInWithRemoteBrowser => fact!("A sign-in is never handed to the browser at fetch.cdpEndpoint.").remedy(Remedy::UserCan(
                "clear that setting, or take the host out of fetch.signedInHosts and sign in there",
            )),
            Self::ProxyAddress => fact!("The proxy address in the environment is not usable."),
            Self::Tls(detail) => fact!("TLS could not be set up ({detail}).").advice("Install the system's CA certificates, and check NODE_EXTRA_CA_CERTS."),
        }
    }
}

impl Diagnostic for MissingKey {
    fn describe(&self, _: FrontEnd) -> Description {
        match self {
            Self::TavilyFetch => fact!("Fetching through Tavily needs a key.")
                .remedy(Remedy::UserCan("store one as TAVILY_API_KEY")),
            Self::TavilySearch => fact!("There is no Tavily key, and search.keyless is off.")
                .remedy(Remedy::UserCan(
                    "store a key in DSH's credentials or the environment, under the name in \
                 search.apiKeyEnv (TAVILY_API_KEY by default)",
                )),
            Self::Engine { engine, name } => {
                fact!("There is no {engine} key.").remedy(Remedy::StoreKey(name.clone()))
            }
        }
    }
}
