//! The facts that a check finds out about the settings, the sources and the gateway.

use schemars::JsonSchema;
use serde::Serialize;

/// A fact about the setup that does not come from a failed call.
///
/// It is serialized as its `key` and its values. The key names its words under `findings` in each
/// catalogue, and `ms` is always the time that a test took, in milliseconds.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "key", rename_all = "camelCase")]
pub enum Observation {
    /// A message that has been worded already, such as a warning about a setting.
    Verbatim {
        text: String,
    },

    BrowserFound {
        path: String,
    },
    BrowserRemote {
        address: String,
    },
    BrowserOff,
    BrowserMissing,
    /// `fetch.cdpExecutable` names no file.
    BrowserMisnamed,
    ExtractOn,
    ExtractOff,
    /// Tavily Extract is switched on, but it has no key.
    ExtractKeyless,
    Proxy {
        address: String,
    },
    PageRead {
        status: u16,
        size: usize,
        ms: u64,
    },

    SignedIn {
        hosts: String,
    },
    SignInMissing {
        hosts: String,
    },
    /// A sign-in is saved for hosts that `fetch.signedInHosts` does not list.
    SignInUnlisted {
        hosts: String,
    },
    SignInDamaged,

    /// An engine that takes no key has its address.
    EngineReady,
    KeyStored {
        name: String,
    },
    KeyInEnvironment {
        name: String,
    },
    /// Tavily's key is in the settings file, in clear text.
    KeyLiteral,
    /// Tavily has no key, so its keyless mode is used.
    Keyless,
    Untested,
    Worked,
    /// The last request failed for a reason that may have passed.
    FailedBefore,
    Searched {
        ms: u64,
    },

    Gateway {
        address: String,
        version: String,
    },
    GatewayAbsent {
        address: String,
    },
    GatewayAnswered {
        ms: u64,
    },
    PermissionsOn,
    PermissionsOff,
    PermissionsNotSynced,
    PermissionsUnusable,

    LogWritten {
        path: String,
    },
    LogAbsent {
        path: String,
    },

    Installed {
        profile: String,
    },
    NotInstalled {
        profile: String,
    },
    /// A row of the user's patch has an id that is nearly ours, so DSH ignores the row.
    MisnamedRow {
        id: String,
        profile: String,
    },
    ReplacedPlugin {
        package: &'static str,
        profile: String,
    },
    /// A replaced plugin left settings. The finding's detail is the block to paste into `file`.
    Leftovers {
        file: String,
    },
    SecretLeftOut {
        setting: String,
    },
    OtherProvider {
        tool: &'static str,
    },
}
