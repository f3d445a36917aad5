//! The loopback MCP server through which Jiuwen calls DSH's tools. Each session has a desk and a token of its own.

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use http_body_util::{BodyExt, Empty};
use hyper::{Request, Response, StatusCode, body::Incoming, header, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult, PaginatedRequestParams,
        ServerCapabilities, ServerConfig, Tool,
    },
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use serde_json::Value;
use tokio::{
    net::TcpListener,
    sync::{OnceCell, mpsc, oneshot},
};
use uuid::Uuid;

use super::messages::ToolSchema;
use crate::{
    error::{GatewayFault, Result},
    lock::Locked,
    tasks::Tasks,
};

const MAX_REQUEST_BYTES: usize = 8 << 20;
const MAX_WAITING_CALLS: usize = 256;

/// A call that waits for its result. Dropping it answers that the turn was stopped.
pub struct ToolCall {
    pub name: String,
    pub arguments: Value,
    /// The text of the result, or of the error.
    pub answer: oneshot::Sender<Result<String, String>>,
}

/// One session's tools. Its token works for as long as it lives.
pub struct Desk {
    pub url: String,
    pub authorization: String,
    pub tools: Vec<ToolSchema>,
    pub patience: Duration,
    turn: Mutex<Option<mpsc::Sender<ToolCall>>>,
}

type Desks = Arc<Mutex<HashMap<String, Weak<Desk>>>>;

#[derive(Default)]
pub struct Server {
    url: OnceCell<String>,
    desks: Desks,
}

impl Server {
    pub async fn open_desk(&self, tasks: &Tasks, tools: Vec<ToolSchema>, patience: Duration) -> Result<Arc<Desk>> {
        let url = self.url.get_or_try_init(|| listen(tasks.clone(), self.desks.clone())).await;
        let url =
            url.map_err(|error| GatewayFault::Failed.error(format!("No loopback port could be opened ({error}).")))?;
        let authorization = format!("Bearer {}", Uuid::new_v4().simple());
        let desk = Arc::new(Desk { url: url.clone(), authorization, tools, patience, turn: Mutex::default() });
        let mut desks = self.desks.locked();
        desks.retain(|_, desk| desk.strong_count() > 0);
        desks.insert(desk.authorization.clone(), Arc::downgrade(&desk));
        Ok(desk)
    }
}

async fn listen(tasks: Tasks, desks: Desks) -> std::io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/mcp", listener.local_addr()?);
    tasks.clone().spawn_until_closed(async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // Out of file descriptors, most likely, which passes.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let (desks, _) = (desks.clone(), stream.set_nodelay(true));
            let service = service_fn(move |request| serve(desks.clone(), request));
            let mut http = http1::Builder::new();
            tasks.spawn_until_closed(http.timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service));
        }
    });
    Ok(url)
}

async fn serve(
    desks: Desks,
    request: Request<Incoming>,
) -> Result<Response<http_body_util::combinators::BoxBody<hyper::body::Bytes, Infallible>>, Infallible> {
    let token = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let Some(desk) = token.and_then(|token| desks.locked().get(token)?.upgrade()) else {
        let mut refusal = Response::new(Empty::new().boxed());
        *refusal.status_mut() = StatusCode::UNAUTHORIZED;
        return Ok(refusal);
    };
    // An event stream has pings. The gateway gives up on a reply that is silent for 300 s, whatever `timeout_s` says.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(false)
        .with_max_request_body_bytes(MAX_REQUEST_BYTES);
    let sessions = Arc::new(NeverSessionManager::default());
    Ok(StreamableHttpService::new(move || Ok(desk.clone()), sessions, config).handle(request).await)
}

impl Desk {
    /// Calls are accepted for as long as the receiver lives.
    pub fn attend(&self) -> mpsc::Receiver<ToolCall> {
        let (sender, calls) = mpsc::channel(MAX_WAITING_CALLS);
        *self.turn.locked() = Some(sender);
        calls
    }

    pub fn has(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.name == name)
    }

    /// Always answers in time: one call that times out ends the gateway's connection for all later ones.
    async fn call(&self, name: String, arguments: Value) -> Result<String, String> {
        if !self.has(&name) {
            return Err("The host offers no such tool.".into());
        }
        let (answer, answered) = oneshot::channel();
        let sent =
            self.turn.locked().as_ref().and_then(|turn| turn.try_send(ToolCall { name, arguments, answer }).ok());
        sent.ok_or("Refused: the host runs tools only during a turn of this session.")?;
        let late =
            |_| format!("The tool gave no result within {} ms. It may still be running.", self.patience.as_millis());
        let outcome = tokio::time::timeout(self.patience, answered).await.map_err(late)?;
        outcome.unwrap_or_else(|_| Err("The turn was stopped before the tool gave a result.".into()))
    }
}

impl ServerHandler for Desk {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let describe = |tool: &ToolSchema| {
            Tool::new(tool.name.clone(), tool.description.clone(), Arc::new(tool.parameters.clone()))
        };
        Ok(ListToolsResult::with_all_items(self.tools.iter().map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = match self.call(request.name.into(), request.arguments.unwrap_or_default().into()).await {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        };
        Ok(CallToolResponse::Complete(result))
    }
}
