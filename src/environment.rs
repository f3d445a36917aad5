//! What the host looks up for each call: variables and stored keys. Rust never reads the process
//! environment.

use std::collections::HashMap;

/// By name.
type Values = HashMap<String, String>;

#[derive(Default, Clone)]
pub struct Environment {
    /// Only from sources that the user controls, never from a project's `.env`.
    variables: Values,
    /// Keys from DSH's credentials.
    credentials: Values,
    /// Keys from the launch environment.
    keys: Values,
}

impl Environment {
    pub fn new(variables: Values, keys: Values, credentials: Values) -> Self {
        Self {
            variables,
            credentials,
            keys,
        }
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        non_blank(&self.variables, name)
    }

    pub fn stored(&self, name: &str) -> Option<&str> {
        non_blank(&self.credentials, name)
    }

    /// A key, and where it came from in words for the user.
    pub fn key(&self, name: &str) -> Option<(&str, String)> {
        let stored = self
            .stored(name)
            .map(|key| (key, format!("{name} in DSH's credentials")));
        stored.or_else(|| {
            non_blank(&self.keys, name).map(|key| (key, format!("the environment variable {name}")))
        })
    }

    #[cfg(test)]
    pub fn of(variables: &[(&str, &str)]) -> Self {
        let variables = variables
            .iter()
            .map(|&(name, value)| (name.into(), value.into()))
            .collect();
        Self {
            variables,
            ..Self::default()
        }
    }
}

/// A blank value counts as unset.
fn non_blank<'a>(values: &'a Values, name: &str) -> Option<&'a str> {
    values
        .get(name)
        .map(|value| value.trim())
        .filter(|value| !value.is_empty())
}
