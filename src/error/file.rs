//! The reasons why a file on this machine gives no bytes.

use crate::diagnostic::{Description, FrontEnd, Remedy, fact};

#[derive(Debug, Clone, PartialEq)]
pub enum FileFault {
    Missing,
    Folder,
    /// The path is that of a device or a pipe.
    NotRegular,
    TooLarge {
        limit: usize,
    },
    /// DSH does not let its own `read` have the file, for this reason.
    Denied(String),
    /// Over MCP, the path is not within these folders. It may or may not exist.
    OutsideRoots(Vec<String>),
    /// The value is the system's reason.
    Failed(String),
}

impl FileFault {
    /// Returns the reason not to read something that exists.
    pub fn of_entry(is_file: bool, is_folder: bool, size: usize, limit: usize) -> Option<Self> {
        match (is_file, is_folder) {
            (_, true) => Some(Self::Folder),
            (false, _) => Some(Self::NotRegular),
            _ => (size > limit).then_some(Self::TooLarge { limit }),
        }
    }

    pub(super) fn describe(&self, path: &str, front_end: FrontEnd) -> Description {
        let add_root = Remedy::UserCan("add --root FOLDER to this server's arguments");
        match self {
            Self::Missing if front_end.is_mcp() => fact!("There is no file {path}.")
                .advice("A relative path is tried in each of the allowed folders."),
            Self::Missing => fact!("There is no file {path}.").advice(front_end.pick(
                "A relative path starts at the working directory.",
                "A relative path starts at the current folder.",
            )),
            Self::Folder => fact!("{path} is a folder.").advice("Name one of its files."),
            Self::NotRegular => fact!("{path} is no regular file."),
            Self::TooLarge { limit } => fact!("{path} is too large: it is over {limit} bytes.")
                .advice(if front_end.is_mcp() {
                    "Copy the part that you need to another file."
                } else {
                    "Copy the part that you need to another file, or raise the setting fetch.maxBytes."
                }),
            Self::OutsideRoots(roots) if roots.is_empty() => {
                fact!("No file may be read, as the client has named no folder on this machine as a root.").remedy(add_root)
            }
            Self::OutsideRoots(roots) => fact!(
                "{path} is outside the allowed folders, or is a link that does not lead into them. They are: {}.",
                roots.join(", ")
            )
            .remedy(add_root),
            Self::Denied(reason) => fact!("DSH does not allow {path} to be read, by its rules for the tool read: {reason}"),
            Self::Failed(reason) => fact!("{path} cannot be read: {reason}."),
        }
    }
}
