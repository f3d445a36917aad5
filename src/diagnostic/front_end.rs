//! The ways in which callers name our arguments and settings.

use heck::ToKebabCase;

/// The settings that the command takes as flags.
const SETTING_FLAGS: [(&str, &str); 5] = [
    ("fetch.allowHosts", "--allow-host"),
    ("fetch.signedInHosts", "--signed-in"),
    ("search.baseURL", "--base-url"),
    ("search.engines", "--engine"),
    ("search.searxng.baseURL", "--searxng-url"),
];

/// The interface through which a call was made.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FrontEnd {
    /// A model calls the tools. The public API has the same arguments, and shares these words.
    Tools,
    /// A person runs `dsh-uplink fetch`, `search` or `research`.
    Command,
    /// A model calls `read_document`, or a program calls `read()`.
    FileTool,
    /// A person runs `dsh-uplink read`.
    FileCommand,
    /// A model calls the tools over MCP. Its user gives settings as flags of `dsh-uplink mcp`.
    Mcp,
    /// A model calls `read_document` over MCP.
    FileMcp,
}

impl FrontEnd {
    /// Chooses between two wordings of the same thing.
    pub fn pick<T>(self, for_tools: T, for_command: T) -> T {
        match self {
            Self::Tools | Self::FileTool | Self::Mcp | Self::FileMcp => for_tools,
            Self::Command | Self::FileCommand => for_command,
        }
    }

    /// Chooses between two wordings of how the user changes a setting.
    pub fn pick_by_setup<T>(self, with_settings: T, with_flags: T) -> T {
        match self {
            Self::Tools | Self::FileTool => with_settings,
            Self::Command | Self::FileCommand | Self::Mcp | Self::FileMcp => with_flags,
        }
    }

    pub fn is_mcp(self) -> bool {
        matches!(self, Self::Mcp | Self::FileMcp)
    }

    /// The same interface, for a call that reads a file.
    pub fn for_file(self) -> Self {
        match self {
            Self::Tools | Self::FileTool => Self::FileTool,
            Self::Command | Self::FileCommand => Self::FileCommand,
            Self::Mcp | Self::FileMcp => Self::FileMcp,
        }
    }

    pub fn is_for_file(self) -> bool {
        self == self.for_file()
    }

    /// The tool or the command that reads the same thing again.
    pub fn reader(self) -> &'static str {
        match self {
            Self::Tools | Self::Mcp => "web_read",
            Self::Command => "dsh-uplink fetch",
            Self::FileTool | Self::FileMcp => "read_document",
            Self::FileCommand => "dsh-uplink read",
        }
    }

    /// The word for what a fragment is added to.
    pub fn address(self) -> &'static str {
        if self.is_for_file() { "path" } else { "URL" }
    }

    /// Names an argument such as `maxChars` as the caller types it.
    pub fn argument(self, name: &str) -> String {
        self.pick(name.into(), format!("--{}", name.to_kebab_case()))
    }

    /// Names a value of the argument `mode` as the caller types it.
    pub fn mode(self, value: &str) -> String {
        self.pick(format!("mode \"{value}\""), format!("--mode {value}"))
    }

    /// Names a setting by its path, or by its flag if the caller has one for it.
    pub fn setting(self, path: &'static str) -> &'static str {
        let flag = SETTING_FLAGS.iter().find(|(known, _)| *known == path);
        self.pick_by_setup(path, flag.map_or(path, |(_, flag)| flag))
    }

    /// Like [`Self::setting`], but says that a path is that of a setting.
    pub fn the_setting(self, path: &'static str) -> String {
        match self.setting(path) {
            flag if flag != path => flag.into(),
            _ => format!("the setting {path}"),
        }
    }

    /// The subject of a sentence about what only a person can do.
    pub fn user(self) -> &'static str {
        self.pick("The user", "You")
    }
}
