//! Resolves names, and filters the answers through the guard. The connection uses exactly these
//! answers, so a host cannot pass the guard with one address and then be dialled at another.

use std::{io, net::SocketAddr};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use super::guard::Guard;
use crate::error::{Cause, Error, Result};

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
}
