//! What the host looks up for each call: variables and stored keys. Rust never reads the process environment.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Default, Clone, Deserialize)]
#[serde(default)]
pub struct Environment {
    /// Only from sources that the user controls, never from a project's `.env`.
    variables: BTreeMap<String, String>,
    /// Keys from DSH's credentials.
    credentials: BTreeMap<String, String>,
    /// Keys from the launch environment.
    keys: BTreeMap<String, String>,
}

impl Environment {
    pub fn variable(&self, name: &str) -> Option<&str> {
        filled(&self.variables, name)
    }

    pub fn stored(&self, name: &str) -> Option<&str> {
        filled(&self.credentials, name)
    }

    /// A key, and where it came from in words for the user.
    pub fn key(&self, name: &str) -> Option<(&str, String)> {
        let stored = self.stored(name).map(|key| (key, format!("{name} in DSH's credentials")));
        stored.or_else(|| filled(&self.keys, name).map(|key| (key, format!("the environment variable {name}"))))
    }

    #[cfg(test)]
    pub fn of(variables: &[(&str, &str)]) -> Self {
        let variables = variables.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Self { variables, ..Self::default() }
    }
}

/// A blank value counts as unset.
fn filled<'a>(values: &'a BTreeMap<String, String>, name: &str) -> Option<&'a str> {
    values.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
}
