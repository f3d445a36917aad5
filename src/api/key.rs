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
    /// A phrase that tells the user where the key came from.
    pub origin: String,
}

impl Key {
    /// Looks the key up in DSH's credentials, and then in the environment.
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

    /// Hashes a key, so that a cooldown can tell it from another key, or from no key.
    pub fn fingerprint(key: Option<&Self>) -> u64 {
        FixedState::default().hash_one(key.map(Self::expose))
    }
}
