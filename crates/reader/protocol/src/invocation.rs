//! The reader's command line, which the host writes and the reader parses.

use crate::archive::MemberRequest;

/// The name of the reader's executable file, without the suffix that Windows adds.
pub const PROGRAM_NAME: &str = "dsh-uplink-reader";

/// The job that the reader does with a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Task {
    /// Extracts the content of a PDF, an Office file or an e-book.
    Read,
    /// Extracts the entries of an RSS or Atom feed.
    ReadFeed,
    /// Renders this page of a PDF, or fits an image to the size limits. Pages count from 1.
    Draw(usize),
    /// Lists an archive, or takes a file out of an archive, a compressed file or a PDF.
    Unpack(MemberRequest),
}

/// The arguments of one run of the reader.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReaderInvocation {
    pub task: Task,
    /// The length of the file in bytes. Without it, the file ends where standard input ends.
    ///
    /// With it, the host keeps standard input open after the file, and the reader exits as soon as
    /// that closes. The reader therefore ends with its host, even if the host is killed.
    pub input_length: Option<usize>,
}

/// The arguments are not those of a [`ReaderInvocation`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("usage: {PROGRAM_NAME} [--bytes LENGTH] read | feed | draw PAGE | unpack MEMBER CHARSET")]
pub struct UsageError;

impl ReaderInvocation {
    /// Returns the arguments that follow the program's name.
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = Vec::new();
        if let Some(length) = self.input_length {
            arguments.extend(["--bytes".into(), length.to_string()]);
        }
        match &self.task {
            Task::Read => arguments.push("read".into()),
            Task::ReadFeed => arguments.push("feed".into()),
            Task::Draw(page) => arguments.extend(["draw".into(), page.to_string()]),
            Task::Unpack(MemberRequest { path, charset }) => {
                // No argument can hold a NUL, and a listing shows every control character so.
                let path = path.as_deref().unwrap_or("").replace('\0', "␀");
                arguments.extend(["unpack".into(), path, charset.clone().unwrap_or_default()]);
            }
        }
        arguments
    }

    /// Parses the arguments that follow the program's name.
    pub fn parse(arguments: &[impl AsRef<str>]) -> Result<Self, UsageError> {
        let arguments: Vec<_> = arguments.iter().map(AsRef::as_ref).collect();
        let number = |text: &str| text.parse().map_err(|_| UsageError);
        let (input_length, task) = match &arguments[..] {
            ["--bytes", length, task @ ..] => (Some(number(length)?), task),
            task => (None, task),
        };
        let task = match task {
            ["read"] => Task::Read,
            ["feed"] => Task::ReadFeed,
            ["draw", page] => Task::Draw(number(page)?),
            ["unpack", path, charset] => {
                let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
                Task::Unpack(MemberRequest {
                    path: given(path),
                    charset: given(charset),
                })
            }
            _ => return Err(UsageError),
        };
        Ok(Self { task, input_length })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_invocation_is_parsed_from_its_own_arguments() {
        let member = Task::Unpack(MemberRequest {
            path: Some("--bytes".into()),
            charset: None,
        });
        for task in [Task::Read, Task::ReadFeed, Task::Draw(3), member] {
            for input_length in [None, Some(12)] {
                let task = task.clone();
                let invocation = ReaderInvocation { task, input_length };
                assert_eq!(
                    ReaderInvocation::parse(&invocation.arguments()),
                    Ok(invocation)
                );
            }
        }
    }

    #[test]
    fn other_arguments_are_refused() {
        for line in ["", "draw", "draw x", "read 1", "--bytes read", "--bytes 1"] {
            let arguments: Vec<_> = line.split_whitespace().collect();
            assert_eq!(
                ReaderInvocation::parse(&arguments),
                Err(UsageError),
                "{line}"
            );
        }
    }
}
