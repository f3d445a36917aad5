//! Builds ZIP packages from `.parts` files, which a person can read and diff.
//!
//! In such a file, a line `-- NAME --` starts the part of that name. A line that starts with `<`,
//! after any indentation, is joined to the line above it. The XML can therefore be indented in the
//! file, and still reaches the reader without white space between its tags, as Office writes it.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

/// The name and the content of each part, in the order of the package.
pub struct Parts(Vec<(String, String)>);

impl Parts {
    pub fn parse(text: &str) -> Self {
        let mut parts: Vec<(String, String)> = Vec::new();
        for line in text.lines() {
            let name = line
                .strip_prefix("-- ")
                .and_then(|rest| rest.strip_suffix(" --"));
            if let Some(name) = name {
                parts.push((name.into(), String::new()));
                continue;
            }
            let (_, content) = parts.last_mut().expect("the first line names a part");
            if content.is_empty() || line.trim_start().starts_with('<') {
                content.push_str(line.trim_start());
            } else {
                content.extend(["\n", line]);
            }
        }
        Self(parts)
    }

    /// Replaces the content of an existing part.
    pub fn with(mut self, name: &str, content: String) -> Self {
        let part = self.0.iter_mut().find(|(own, _)| own == name);
        part.expect("the package has that part").1 = content;
        self
    }

    pub fn zip(&self) -> Vec<u8> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::default().compression_level(Some(3));
        for (name, content) in &self.0 {
            writer.start_file(name, options).unwrap();
            writer.write_all(content.as_bytes()).unwrap();
        }
        writer.finish().unwrap().into_inner()
    }
}
