//! The proxy through which a launched browser's tab must go. It applies the address guard and the
//! user's own proxy.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock},
};

use http_body_util::{BodyExt, Limited};
use hyper::{Method, Request, Response, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use reqwest::Body;
use tokio::{
    io::{AsyncBufReadExt, BufReader, copy_bidirectional},
    net::TcpListener,
};
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use crate::{
    call::Call,
    error::{Error, Result},
    fetch::{sign_in::SignIn, sources::browser::error::browser_error},
    net::{Trust, address},
    runtime::lock::MutexExt,
};

/// The first byte that a TLS client sends.
const TLS_HANDSHAKE: u8 = 0x16;
const MAX_UPLOAD_BYTES: usize = 8 << 20;
const MAX_FAILURES: usize = 100;
const HOP_HEADERS: [&str; 6] = [
    "connection",
    "proxy-connection",
    "proxy-authorization",
    "keep-alive",
    "transfer-encoding",
    "upgrade",
];

/// The reason why each host could not be reached. The browser learns only that its request failed.
#[derive(Default, Clone)]
pub struct HostFailures(Arc<Mutex<HashMap<String, Error>>>);

impl HostFailures {
    pub fn record(&self, url: &Url, error: &Error) {
        let mut failures = self.0.locked();
        if failures.len() < MAX_FAILURES {
            failures.insert(host_and_port(url), error.clone());
        }
    }

    pub fn of(&self, url: &Url) -> Option<Error> {
        self.0.locked().get(&host_and_port(url)).cloned()
    }

    pub fn blocked_hosts(&self) -> Vec<String> {
        let failures = self.0.locked();
        let hosts = failures.values().filter_map(|error| {
            if let Error::Blocked { host, .. } = error {
                Some(host.clone())
            } else {
                None
            }
        });
        hosts.collect()
    }
}

fn host_and_port(url: &Url) -> String {
    format!(
        "{}:{}",
        url.host_str().unwrap_or(""),
        url.port_or_known_default().unwrap_or(0)
    )
}

/// The proxy of one tab, on a loopback port. Dropping it ends all of its connections.
pub struct TabProxy {
    pub address: String,
    sign_in: Arc<OnceLock<Arc<SignIn>>>,
    _open: DropGuard,
}

#[derive(Clone)]
struct Forwarder {
    call: Call,
    trust: Trust,
    sign_in: Arc<OnceLock<Arc<SignIn>>>,
    failures: HostFailures,
    closed: CancellationToken,
}

impl TabProxy {
    pub async fn open(call: &Call, trust: Trust, failures: HostFailures) -> Result<Self> {
        let unusable =
            |error| browser_error(format!("no loopback port could be opened for it ({error})"));
        let listener = TcpListener::bind("127.0.0.1:0").await.map_err(unusable)?;
        let forwarder = Forwarder {
            call: call.clone(),
            trust,
            sign_in: Arc::default(),
            failures,
            closed: call.tasks.token(),
        };
        let proxy = Self {
            address: format!("http://{}", listener.local_addr().map_err(unusable)?),
            sign_in: forwarder.sign_in.clone(),
            _open: forwarder.closed.clone().drop_guard(),
        };
        forwarder.clone().spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let serving = forwarder.clone();
                let _ = stream.set_nodelay(true);
                let service = service_fn(move |request| serving.clone().answer(request));
                forwarder.spawn(
                    http1::Builder::new()
                        .auto_date_header(false)
                        .serve_connection(TokioIo::new(stream), service)
                        .with_upgrades(),
                );
            }
        });
        Ok(proxy)
    }

    /// Blocks each host that would get the cookies of this sign-in without being listed. This also
    /// covers WebSockets and workers.
    pub fn protect(&self, sign_in: Arc<SignIn>) {
        self.sign_in.get_or_init(|| sign_in);
    }
}

impl Forwarder {
    fn spawn(&self, work: impl Future + Send + 'static) {
        let work = self.closed.clone().run_until_cancelled_owned(work);
        self.call.tasks.spawn(async { drop(work.await) });
    }

    /// Serves one request. On a failure it closes the connection, since the browser would render an
    /// error status as if the site had sent it.
    async fn answer(self, request: Request<Incoming>) -> Result<Response<Body>> {
        let is_tunnel = request.method() == Method::CONNECT;
        let target = if is_tunnel {
            format!("https://{}", request.uri())
        } else {
            request.uri().to_string()
        };
        let url = address::web_page(Url::parse(&target).map_err(browser_error)?)?;
        if self
            .sign_in
            .get()
            .is_some_and(|sign_in| sign_in.would_leak_to(&url))
        {
            return Err(browser_error("the host is not in fetch.signedInHosts"));
        }
        let outcome = if is_tunnel {
            self.tunnel(request, &url).await
        } else {
            self.forward(request, &url).await
        };
        outcome.inspect_err(|error| self.failures.record(&url, error))
    }

    async fn tunnel(&self, request: Request<Incoming>, url: &Url) -> Result<Response<Body>> {
        let mut upstream = self.call.network.tunnel(url, self.trust).await?;
        let (forwarder, url) = (self.clone(), url.clone());
        // If either side fails, the browser sees its connection close.
        self.spawn(async move {
            let browser = hyper::upgrade::on(request).await.ok()?;
            let mut browser = BufReader::new(TokioIo::new(browser));
            if *browser.fill_buf().await.ok()?.first()? != TLS_HANDSHAKE {
                let network = &forwarder.call.network;
                let verdict = network.check_plain_tunnel(&url, forwarder.trust).await;
                verdict
                    .inspect_err(|error| forwarder.failures.record(&url, error))
                    .ok()?;
            }
            copy_bidirectional(&mut browser, &mut upstream).await.ok()
        });
        Ok(Response::new(Body::default()))
    }

    async fn forward(&self, request: Request<Incoming>, url: &Url) -> Result<Response<Body>> {
        let route = self.call.network.route(url, self.trust)?;
        let (mut head, body) = request.into_parts();
        let upload = Limited::new(body, MAX_UPLOAD_BYTES)
            .collect()
            .await
            .map_err(browser_error)?
            .to_bytes();
        for name in HOP_HEADERS {
            head.headers.remove(name);
        }
        let upstream = route
            .request(head.method)
            .headers(head.headers)
            .body(upload);
        let mut response = Response::from(route.send(upstream).await?);
        for name in HOP_HEADERS {
            response.headers_mut().remove(name);
        }
        Ok(response)
    }
}
