//! Completes the chain of a server that leaves out an intermediate certificate, as browsers do.
//!
//! A certificate names the address of its issuer (Authority Information Access). What is downloaded
//! from there is only ever an intermediate: the chain must still end at a trusted authority.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex},
};

use regex::bytes::Regex;
use rustls::{
    CertificateError, DigitallySignedStruct, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
};
use url::Url;

use crate::runtime::lock::MutexExt;

const MAX_HOSTS: usize = 256;
/// How many certificates are kept for one host, and how many addresses are read from one chain.
const MAX_PER_HOST: usize = 8;

/// The OID of `caIssuers` in DER, the tag of a URI, its length, and the URI.
static ISSUER_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s-u)\x06\x08\x2b\x06\x01\x05\x05\x07\x30\x02\x86\x81?(.)http")
        .expect("the pattern is valid")
});
/// The start of a version 3 certificate in DER, with its length. A PKCS #7 bundle has several.
static CERTIFICATE_START: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s-u)\x30\x82(..)\x30\x82..\xa0\x03\x02\x01\x02").expect("the pattern is valid")
});

#[derive(Debug, Default)]
struct HostIssuers {
    downloaded: Vec<CertificateDer<'static>>,
    /// The addresses in the chain that last failed.
    named: Vec<Url>,
}

/// The intermediates of each host. One host's are never offered for another.
#[derive(Debug, Default)]
pub struct Issuers(Mutex<HashMap<String, HostIssuers>>);

impl Issuers {
    /// The addresses at which the issuers may be that the host's last handshake lacked.
    pub fn named_by(&self, host: &str) -> Vec<Url> {
        let hosts = self.0.locked();
        hosts
            .get(host)
            .map(|own| own.named.clone())
            .unwrap_or_default()
    }

    /// Keeps the certificates in a download, which may be DER, PEM or PKCS #7. Returns whether it had
    /// any.
    pub fn add(&self, host: &str, file: &[u8]) -> bool {
        let in_der = CERTIFICATE_START.captures_iter(file).filter_map(|found| {
            let length = 4 + usize::from(u16::from_be_bytes(found[1].try_into().ok()?));
            let start = found.get(0)?.start();
            Some(CertificateDer::from(
                file.get(start..start + length)?.to_vec(),
            ))
        });
        let in_pem = CertificateDer::pem_slice_iter(file).map_while(Result::ok);
        let found: Vec<_> = in_der.chain(in_pem).take(MAX_PER_HOST).collect();
        if let Some(own) = self.0.locked().get_mut(host) {
            own.downloaded.retain(|known| !found.contains(known));
            own.downloaded.splice(..0, found.iter().cloned());
            own.downloaded.truncate(MAX_PER_HOST);
        }
        !found.is_empty()
    }

    fn record_failure(&self, host: &str, chain: &[&CertificateDer]) {
        let addresses = chain.iter().flat_map(|certificate| {
            ISSUER_ADDRESS
                .captures_iter(certificate)
                .filter_map(|found| {
                    let length = found.get(1)?;
                    let address = certificate
                        .get(length.end()..length.end() + usize::from(length.as_bytes()[0]))?;
                    Url::parse(str::from_utf8(address).ok()?).ok()
                })
        });
        // Browsers take only plain HTTP here, since a secure address could need an issuer in turn.
        let named = addresses
            .filter(|url| url.scheme() == "http")
            .take(MAX_PER_HOST)
            .collect();
        let mut hosts = self.0.locked();
        if hosts.len() >= MAX_HOSTS && !hosts.contains_key(host) {
            hosts.clear();
        }
        hosts.entry(host.into()).or_default().named = named;
    }
}

/// The platform's verifier, which also gets the intermediates that were downloaded for a host.
#[derive(Debug)]
pub struct CompletingVerifier {
    pub platform: rustls_platform_verifier::Verifier,
    pub issuers: Arc<Issuers>,
}

impl ServerCertVerifier for CompletingVerifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer,
        sent: &[CertificateDer],
        name: &ServerName,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let host = name.to_str();
        let downloaded = self
            .issuers
            .0
            .locked()
            .get(&*host)
            .map(|own| own.downloaded.clone());
        let intermediates = [sent, &downloaded.unwrap_or_default()].concat();
        let outcome =
            self.platform
                .verify_server_cert(leaf, &intermediates, name, ocsp_response, now);
        if matches!(
            outcome,
            Err(rustls::Error::InvalidCertificate(
                CertificateError::UnknownIssuer
            ))
        ) {
            let chain: Vec<_> = std::iter::once(leaf).chain(&intermediates).collect();
            self.issuers.record_failure(&host, &chain);
        }
        outcome
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.platform
            .verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.platform
            .verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.platform.supported_verify_schemes()
    }
}
