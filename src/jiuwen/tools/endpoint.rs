//! One session's tools, as an MCP server offers them.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    },
    service::RequestContext,
};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use uuid::Uuid;

use crate::{jiuwen::dsh::ToolSchema, runtime::lock::MutexExt};

const MAX_WAITING_CALLS: usize = 256;

/// A call that waits for its result. Dropping it answers the call with an error saying that the
/// turn was stopped.
pub struct McpCall {
    pub name: String,
    pub arguments: Value,
    /// Receives the text of the result, or of the error.
    pub answer: oneshot::Sender<Result<String, String>>,
}

/// The MCP endpoint of one session. Its token is valid until the endpoint is dropped.
pub struct McpEndpoint {
    pub url: String,
    pub authorization: String,
    pub tools: Vec<ToolSchema>,
    pub call_timeout: Duration,
    turn: Mutex<Option<mpsc::Sender<McpCall>>>,
}

impl McpEndpoint {
    pub(super) fn new(url: String, tools: Vec<ToolSchema>, call_timeout: Duration) -> Self {
        let authorization = format!("Bearer {}", Uuid::new_v4().simple());
        Self {
            url,
            authorization,
            tools,
            call_timeout,
            turn: Mutex::default(),
        }
    }

    /// Starts to accept calls, and goes on until the returned receiver is dropped.
    pub fn accept_calls(&self) -> mpsc::Receiver<McpCall> {
        let (sender, calls) = mpsc::channel(MAX_WAITING_CALLS);
        *self.turn.locked() = Some(sender);
        calls
    }

    pub fn has(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.name == name)
    }

    /// Passes a call to the turn, and always answers before the gateway's own timeout. A call that
    /// timed out there would end the gateway's connection for all later calls.
    async fn call(&self, name: String, arguments: Value) -> Result<String, String> {
        if !self.has(&name) {
            return Err("The host offers no such tool.".into());
        }
        let (answer, answered) = oneshot::channel();
        let call = McpCall {
            name,
            arguments,
            answer,
        };
        let sent = self
            .turn
            .locked()
            .as_ref()
            .and_then(|turn| turn.try_send(call).ok());
        sent.ok_or("Refused: the host runs tools only during a turn of this session.")?;
        let late = |_| {
            format!(
                "The tool gave no result within {} ms. It may still be running.",
                self.call_timeout.as_millis()
            )
        };
        let outcome = tokio::time::timeout(self.call_timeout, answered)
            .await
            .map_err(late)?;
        outcome
            .unwrap_or_else(|_| Err("The turn was stopped before the tool gave a result.".into()))
    }
}

impl ServerHandler for McpEndpoint {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let describe = |tool: &ToolSchema| {
            Tool::new(
                tool.name.clone(),
                tool.description.clone(),
                Arc::new(tool.parameters.clone()),
            )
        };
        Ok(ListToolsResult::with_all_items(
            self.tools.iter().map(describe).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = match self
            .call(
                request.name.into(),
                request.arguments.unwrap_or_default().into(),
            )
            .await
        {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        };
        Ok(CallToolResponse::Complete(result))
    }
}
