//! The loopback MCP server through which Jiuwen calls DSH's tools. Each session has an endpoint and
//! a token of its own.

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use http_body_util::{BodyExt, Empty, combinators::BoxBody};
use hyper::{
    Request, Response, StatusCode,
    body::{Bytes, Incoming},
    header,
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use tokio::{net::TcpListener, sync::OnceCell};

use super::endpoint::Endpoint;
use crate::{
    error::{GatewayFault, Result},
    jiuwen::dsh::ToolSchema,
    runtime::lock::Locked,
    runtime::tasks::Tasks,
};

const MAX_REQUEST_BYTES: usize = 8 << 20;

type Endpoints = Arc<Mutex<HashMap<String, Weak<Endpoint>>>>;

#[derive(Default)]
pub struct Server {
    url: OnceCell<String>,
    endpoints: Endpoints,
}

impl Server {
    pub async fn open_endpoint(
        &self,
        tasks: &Tasks,
        tools: Vec<ToolSchema>,
        call_timeout: Duration,
    ) -> Result<Arc<Endpoint>> {
        let url = self
            .url
            .get_or_try_init(|| listen(tasks.clone(), self.endpoints.clone()))
            .await;
        let url = url.map_err(|error| {
            GatewayFault::Failed.error(format!("No loopback port could be opened ({error})."))
        })?;
        let endpoint = Arc::new(Endpoint::new(url.clone(), tools, call_timeout));
        let mut endpoints = self.endpoints.locked();
        endpoints.retain(|_, endpoint| endpoint.strong_count() > 0);
        endpoints.insert(endpoint.authorization.clone(), Arc::downgrade(&endpoint));
        Ok(endpoint)
    }
}

async fn listen(tasks: Tasks, endpoints: Endpoints) -> std::io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/mcp", listener.local_addr()?);
    tasks.clone().spawn_until_closed(async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // Out of file descriptors, most likely, which passes.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let _ = stream.set_nodelay(true);
            let endpoints = endpoints.clone();
            let service = service_fn(move |request| serve(endpoints.clone(), request));
            let mut http = http1::Builder::new();
            tasks.spawn_until_closed(
                http.timer(TokioTimer::new())
                    .serve_connection(TokioIo::new(stream), service),
            );
        }
    });
    Ok(url)
}

async fn serve(
    endpoints: Endpoints,
    request: Request<Incoming>,
) -> Result<Response<BoxBody<Bytes, Infallible>>, Infallible> {
    let token = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok());
    let Some(endpoint) = token.and_then(|token| endpoints.locked().get(token)?.upgrade()) else {
        let mut refusal = Response::new(Empty::new().boxed());
        *refusal.status_mut() = StatusCode::UNAUTHORIZED;
        return Ok(refusal);
    };
    // An event stream has pings. The gateway gives up on a reply that is silent for 300 s, whatever
    // `timeout_s` says.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(false)
        .with_max_request_body_bytes(MAX_REQUEST_BYTES);
    let sessions = Arc::new(NeverSessionManager::default());
    Ok(
        StreamableHttpService::new(move || Ok(endpoint.clone()), sessions, config)
            .handle(request)
            .await,
    )
}
