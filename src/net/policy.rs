//! The settings and environment variables that decide how a connection is made.

use rustls::pki_types::CertificateDer;

use super::{guard::Guard, host_rule::HostRule, proxy::Proxies, tls};
use crate::environment::Environment;

#[derive(Clone, PartialEq)]
pub struct NetworkPolicy {
    pub(super) guard: Guard,
    pub proxies: Proxies,
    extra_ca_file: Option<String>,
}

impl NetworkPolicy {
    pub fn new(guard: Guard, environment: &Environment) -> Self {
        let extra_ca_file = environment
            .variable("NODE_EXTRA_CA_CERTS")
            .map(str::to_owned);
        Self {
            guard,
            proxies: Proxies::new(environment),
            extra_ca_file,
        }
    }

    /// The private hosts that the settings list, and those that the person has approved.
    pub fn allowed_hosts(&self) -> &[HostRule] {
        &self.guard.allow_hosts
    }

    /// Reads the certificates in the file that `NODE_EXTRA_CA_CERTS` names.
    pub fn extra_authorities(&self) -> Vec<CertificateDer<'static>> {
        self.extra_ca_file
            .as_deref()
            .map(tls::read_authorities)
            .unwrap_or_default()
    }
}
