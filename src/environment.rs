//! The environment variables and stored keys that the host looks up for each call. The Rust code
//! never reads the process environment itself.

use std::collections::HashMap;

/// A map from names to values.
type Values = HashMap<String, String>;

#[derive(Default, Clone)]
pub struct Environment {
    /// The variables from sources that the user controls. A project's `.env` is never one of them.
    variables: Values,
    /// The keys from DSH's credentials.
    credentials: Values,
    /// The keys from the environment in which the host was launched.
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

    /// Returns the key with this name, and a phrase that tells the user where it came from.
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

/// Looks up a value, and treats a blank one as unset.
fn non_blank<'a>(values: &'a Values, name: &str) -> Option<&'a str> {
    values
        .get(name)
        .map(|value| value.trim())
        .filter(|value| !value.is_empty())
}
