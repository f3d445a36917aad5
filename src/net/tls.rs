//! Sets up the two TLS stacks with any extra certificate authorities, and classifies a failed
//! handshake.

use std::sync::Arc;

use reqwest::{Certificate, ClientBuilder, tls::Version};
use rustls::{
    ClientConfig,
    pki_types::{CertificateDer, pem::PemObject},
};
use rustls_platform_verifier::Verifier;

use super::issuers::{CompletingVerifier, Issuers};
use crate::error::TlsFault;

/// A TLS implementation. Neither one reaches every server that Node does on every platform, so a
/// handshake that fails on the first is tried on the second. Each checks the certificate in full.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TlsStack {
    /// rustls has TLS 1.3 everywhere, but it has no CBC suites, and it rejects a certificate that
    /// is its own authority.
    Rustls,
    /// The native stack is OpenSSL on Linux, and the system's own elsewhere. It accepts CBC suites
    /// and such certificates, but it has no TLS 1.3 on macOS and Windows 10.
    Native,
}

pub fn with_rustls(
    builder: ClientBuilder,
    authorities: &[CertificateDer<'static>],
    issuers: Arc<Issuers>,
    http1_only: bool,
) -> Result<ClientBuilder, rustls::Error> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    // With no extra authorities, Windows uses its usual chain engine.
    let platform = if authorities.is_empty() {
        Verifier::new(provider.clone())?
    } else {
        Verifier::new_with_extra_roots(authorities.iter().cloned(), provider.clone())?
    };
    let mut config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(CompletingVerifier { platform, issuers }))
        .with_no_client_auth();
    config
        .alpn_protocols
        .extend((!http1_only).then(|| b"h2".to_vec()));
    config.alpn_protocols.push(b"http/1.1".to_vec());
    Ok(builder.tls_backend_preconfigured(config))
}

pub fn with_native(builder: ClientBuilder, authorities: &[CertificateDer]) -> ClientBuilder {
    let extra = authorities
        .iter()
        .filter_map(|authority| Certificate::from_der(authority).ok());
    builder
        .tls_version_min(Version::TLS_1_2)
        .tls_certs_merge(extra)
        .tls_backend_native()
}

/// Reads the certificates in a PEM file. Like Node, which has already warned the user, it carries
/// on without the ones that it cannot read.
pub fn read_authorities(file: &str) -> Vec<CertificateDer<'static>> {
    CertificateDer::pem_file_iter(file)
        .into_iter()
        .flatten()
        .map_while(Result::ok)
        .collect()
}

/// Classifies the error message of either stack. Returns `None` if the message does not blame the
/// certificate.
pub fn certificate_fault(message: &str) -> Option<TlsFault> {
    let message = message.to_lowercase();
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    if has(&["revoked"]) {
        Some(TlsFault::Revoked)
    } else if has(&[
        "expired",
        "not yet valid",
        "not valid yet",
        "notvalidyet",
        "validity period",
    ]) {
        Some(TlsFault::OutOfDate)
    } else if has(&[
        "name mismatch",
        "address mismatch",
        "not valid for name",
        "notvalidforname",
    ]) {
        Some(TlsFault::WrongName)
    } else {
        has(&["verify failed", "invalid peer certificate", "not trusted"])
            .then_some(TlsFault::Untrusted)
    }
}
