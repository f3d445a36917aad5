//! The two TLS stacks, the extra authorities that both trust, and what a failed handshake means.

use reqwest::{Certificate, ClientBuilder, tls::Version};
use rustls::pki_types::{CertificateDer, pem::PemObject};

use crate::error::TlsFault;

/// Neither reaches all that Node does on every platform, so a handshake that fails on the first is
/// tried on the second. Each checks the certificate in full.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stack {
    /// Has TLS 1.3 everywhere, but no CBC suites, and takes no certificate that is its own
    /// authority.
    Rustls,
    /// OpenSSL on Linux, else the system's. Has those, but no TLS 1.3 on macOS and Windows 10.
    Native,
}

impl Stack {
    pub fn set_up(self, builder: ClientBuilder, authorities: &[CertificateDer]) -> ClientBuilder {
        let extra = authorities
            .iter()
            .filter_map(|authority| Certificate::from_der(authority).ok());
        let builder = builder
            .tls_version_min(Version::TLS_1_2)
            .tls_certs_merge(extra);
        match self {
            Self::Rustls => builder.tls_backend_rustls(),
            Self::Native => builder.tls_backend_native(),
        }
    }
}

/// Like Node, which has already warned about it, this carries on without what it cannot read.
pub fn read_authorities(file: &str) -> Vec<CertificateDer<'static>> {
    CertificateDer::pem_file_iter(file)
        .into_iter()
        .flatten()
        .map_while(Result::ok)
        .collect()
}

/// What is wrong with the certificate, by the words of a stack. `None` if they do not blame it.
pub fn certificate_fault(said: &str) -> Option<TlsFault> {
    let said = said.to_lowercase();
    let has = |marks: &[&str]| marks.iter().any(|mark| said.contains(mark));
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
