//! The MCP server through which Jiuwen calls DSH's tools. Each session has an endpoint and
//! a token of its own.

use std::{
    collections::HashMap,
    convert::Infallible,
    io,
    net::SocketAddr,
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
use tokio::{net::TcpListener, sync::oneshot};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{endpoint::McpEndpoint, route::McpRoute};
use crate::{
    error::{GatewayProblem, Result, ToolServerFault},
    jiuwen::dsh::ToolSchema,
    runtime::{lock::MutexExt, tasks::Tasks},
};

const MAX_REQUEST_BYTES: usize = 8 << 20;

type Endpoints = Arc<Mutex<HashMap<String, Weak<McpEndpoint>>>>;

#[derive(Default)]
pub struct ToolServer {
    listener: tokio::sync::Mutex<Option<Listener>>,
    endpoints: Endpoints,
}

struct Listener {
    /// The address as the settings gave it, in which the port may be 0.
    address: SocketAddr,
    port: u16,
    stop: CancellationToken,
    /// This channel closes once the port is free.
    stopped: oneshot::Receiver<Infallible>,
}

impl ToolServer {
    /// Starts to listen, in place of any earlier address. Returns the URL for the gateway.
    pub async fn listen(&self, tasks: &Tasks, route: &McpRoute) -> Result<String> {
        let mut current = self.listener.lock().await;
        if let Some(old) = current.take_if(|old| old.address != route.listen) {
            old.stop.cancel();
            let _ = old.stopped.await;
        }
        if let Some(listener) = &*current {
            return Ok(route.url(listener.port));
        }
        let started = start(tasks.clone(), route.listen, self.endpoints.clone()).await;
        let listener = started.map_err(|error| {
            GatewayProblem::ToolServer(ToolServerFault::CannotListen {
                address: route.listen.to_string(),
                reason: error.to_string(),
            })
        })?;
        Ok(route.url(current.insert(listener).port))
    }

    pub fn open_endpoint(
        &self,
        url: String,
        tools: Vec<ToolSchema>,
        call_timeout: Duration,
    ) -> Arc<McpEndpoint> {
        let endpoint = Arc::new(McpEndpoint::new(url, tools, call_timeout));
        let mut endpoints = self.endpoints.locked();
        endpoints.retain(|_, endpoint| endpoint.strong_count() > 0);
        endpoints.insert(endpoint.authorization.clone(), Arc::downgrade(&endpoint));
        endpoint
    }
}

async fn start(tasks: Tasks, address: SocketAddr, endpoints: Endpoints) -> io::Result<Listener> {
    let socket = TcpListener::bind(address).await?;
    let (is_listening, stopped) = oneshot::channel();
    let listener = Listener {
        address,
        port: socket.local_addr()?.port(),
        stop: CancellationToken::new(),
        stopped,
    };
    let stop = listener.stop.clone();
    tasks.clone().spawn_until_closed(async move {
        stop.run_until_cancelled(accept(&tasks, socket, endpoints))
            .await;
        drop(is_listening);
    });
    Ok(listener)
}

async fn accept(tasks: &Tasks, socket: TcpListener, endpoints: Endpoints) {
    loop {
        let Ok((stream, _)) = socket.accept().await else {
            // The process is most likely out of file descriptors, which is temporary.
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
    // The reply is an event stream, because that has pings. The gateway gives up on a reply that is
    // silent for 300 s, whatever `timeout_s` says.
    let mut config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(false)
        .with_max_request_body_bytes(MAX_REQUEST_BYTES);
    let url = Url::parse(&endpoint.url).ok();
    let own_host = url.as_ref().and_then(Url::host_str);
    config.allowed_hosts.extend(own_host.map(str::to_owned));
    let sessions = Arc::new(NeverSessionManager::default());
    Ok(
        StreamableHttpService::new(move || Ok(endpoint.clone()), sessions, config)
            .handle(request)
            .await,
    )
}
