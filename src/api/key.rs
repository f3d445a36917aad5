//! A service's key, and where it came from.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::{
    call::Call,
    config::Secret,
    error::{Error, Result, ServiceProblem},
};

pub struct Key {
    secret: Secret,
    /// In words for the user.
    pub origin: String,
}

impl Key {
    /// From DSH's credentials, else from the environment.
    pub fn named(call: &Call, service: &'static str, name: &str) -> Result<Option<Self>> {
        let found = call.environment.key(name);
        found
            .map(|(typed, origin)| Self::new(service, typed, origin))
            .transpose()
    }

    pub fn new(service: &'static str, typed: &str, origin: String) -> Result<Self> {
        let bare = typed
            .trim_matches(['"', '\''])
            .trim_start_matches("Bearer ")
            .trim();
        match Secret::try_from(bare.to_owned()) {
            Ok(secret) => Ok(Self { secret, origin }),
            Err(_) => Err(Error::service(
                service,
                ServiceProblem::MalformedKey { origin },
            )),
        }
    }

    pub fn expose(&self) -> &str {
        self.secret.expose().unwrap_or("")
    }

    /// Tells one key from another, or from none.
    pub fn fingerprint(key: Option<&Self>) -> u64 {
        FixedState::default().hash_one(key.map(Self::expose))
    }
}
