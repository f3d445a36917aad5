//! Resolves names, and filters the answers through the guard. The connection uses exactly these
//! answers, so a host cannot pass the guard with one address and then be dialled at another.

use std::{
    io,
    net::{IpAddr, SocketAddr},
};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use super::{approval::is_metadata_name, guard::Guard, ip};
use crate::error::{BlockReason, Cause, Error, Result};

pub struct Resolver {
    /// This is `None` for hosts that the user chose.
    pub guard: Option<Guard>,
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.guard.clone();
        Box::pin(async move {
            Ok(Box::new(lookup(name.as_str(), 0, guard.as_ref()).await?.into_iter()) as Addrs)
        })
    }
}

pub async fn lookup(name: &str, port: u16, guard: Option<&Guard>) -> Result<Vec<SocketAddr>> {
    let answers = tokio::net::lookup_host((name, port))
        .await
        .map(Iterator::collect);
    filter_answers(name, answers, guard)
}

/// Returns every answer for a name, to be judged and not dialled. A failed lookup gives none.
pub async fn addresses_of(name: &str) -> Vec<IpAddr> {
    let answers = tokio::net::lookup_host((name, 0)).await;
    answers
        .into_iter()
        .flatten()
        .map(|answer| answer.ip())
        .collect()
}

fn filter_answers(
    name: &str,
    answers: io::Result<Vec<SocketAddr>>,
    guard: Option<&Guard>,
) -> Result<Vec<SocketAddr>> {
    let mut answers = answers.map_err(|error| Error::Unreachable {
        target: name.into(),
        cause: Cause::Dns(error.to_string()),
    })?;
    if let Some(guard) = guard {
        let admitted = guard.admit(
            name,
            &answers.iter().map(SocketAddr::ip).collect::<Vec<_>>(),
        )?;
        answers.retain(|answer| admitted.contains(&answer.ip()));
    } else if let Some(metadata) = answers.iter().find(|answer| ip::is_metadata(answer.ip()))
        && !is_metadata_name(name)
    {
        // Whoever owns a name that the person allowed could point it there afterwards.
        return Err(Error::Blocked {
            host: name.into(),
            reason: BlockReason::ResolvesToNonPublic(metadata.ip()),
        });
    }
    Ok(answers)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{error::CodeFamily, net::failure};

    struct NoSuchName;

    impl Resolve for NoSuchName {
        fn resolve(&self, name: Name) -> Resolving {
            let error = filter_answers(name.as_str(), Err(io::Error::other("no such name")), None)
                .unwrap_err();
            Box::pin(async { Err(error.into()) })
        }
    }

    #[tokio::test]
    async fn a_failed_lookup_is_reported_as_dns() {
        let client = reqwest::Client::builder()
            .no_proxy()
            .dns_resolver(NoSuchName)
            .build()
            .unwrap();
        let failed = client.get("http://missing.test/").send().await.unwrap_err();
        let error = failure::explain(&failed, "missing.test", None);
        assert_eq!(error.code(CodeFamily::Web), "WEB_FETCH_DNS_FAILED");
        assert!(
            error
                .to_string()
                .contains("missing.test could not be reached: the DNS lookup failed")
        );
    }

    #[test]
    fn an_allowed_name_cannot_be_pointed_at_a_metadata_address() {
        let filtered = |name, ip: &str| {
            filter_answers(
                name,
                Ok(vec![SocketAddr::new(ip.parse().unwrap(), 0)]),
                None,
            )
        };
        assert!(matches!(
            filtered("wiki.example", "169.254.169.254"),
            Err(Error::Blocked { .. })
        ));
        assert!(filtered("metadata.google.internal", "169.254.169.254").is_ok());
        assert!(filtered("host.containers.internal", "169.254.1.2").is_ok());
    }
}
