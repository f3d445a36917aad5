//! Lists the tools for a client, and runs its calls.

use std::sync::Arc;

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
        Implementation, InputRequiredResult, ListToolsResult, PaginatedRequestParams,
        ServerCapabilities, ServerConfig, ToolAnnotations,
    },
    service::RequestContext,
};
use serde_json::Value;

use super::{client::Client, progress};
use crate::{
    diagnostic::{Diagnostic, FrontEnd},
    error::{Error, Result},
    fetch::file::{self, Root},
    instance::{CallResources, Circumstances, Instance},
    research::ProgressTracker,
    tools::{self, Tool, ToolReply, read_document},
};

const INSTRUCTIONS: &str = "For a question, call web_research first: it searches, reads and returns \
    the passages to cite. To read one page or document, call web_read, and pass find to get only \
    what matters from a long one. A line that starts with \"Note:\" says what a result lacks, and \
    how to get it.";

pub struct Server {
    pub instance: Arc<Instance>,
    pub circumstances: Circumstances,
    /// The folders that `--root` names.
    pub roots: Vec<Root>,
}

/// One call of a tool.
#[derive(Clone)]
struct Invocation {
    tool: &'static dyn Tool,
    arguments: Value,
    progress: ProgressTracker,
}

impl Server {
    fn resources(&self) -> CallResources {
        self.instance.begin(self.circumstances.clone())
    }

    /// Runs a tool, and gets from the client what it needs on the way.
    async fn answer(
        &self,
        client: &Client<'_>,
        invocation: &Invocation,
    ) -> Result<CallToolResult, Box<InputRequiredResult>> {
        let mut front_end = FrontEnd::Mcp;
        let mut outcome = self.run(client, invocation.clone(), false).await;
        if let Err(error) = &outcome {
            if *error == Error::NeedsFile {
                front_end = front_end.for_file();
                let uris = client.root_uris().await?;
                let arguments = invocation.arguments.clone();
                outcome = self.read_file(client, arguments, uris).await;
            } else if let Some(question) = tools::approval_for(error, &invocation.arguments)
                && client
                    .is_approved(&self.resources().call, &question)
                    .await?
            {
                outcome = self.run(client, invocation.clone(), true).await;
            }
        }
        Ok(match outcome {
            Ok(ToolReply { text, image, .. }) => {
                let image = image.map(|image| ContentBlock::image(image.data, image.media_type));
                let content = [ContentBlock::text(text)].into_iter().chain(image);
                CallToolResult::success(content.collect())
            }
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.message(front_end))]),
        })
    }

    async fn run(
        &self,
        client: &Client<'_>,
        Invocation {
            tool,
            arguments,
            progress,
        }: Invocation,
        is_approved: bool,
    ) -> Result<ToolReply> {
        let CallResources {
            mut call, fetcher, ..
        } = self.resources();
        call.may_act_signed_in = is_approved;
        let work = async move { tool.run(&call, &fetcher, &arguments, &progress).await };
        self.instance.tasks.run(&client.context.ct, work).await
    }

    async fn read_file(
        &self,
        client: &Client<'_>,
        arguments: Value,
        root_uris: Vec<String>,
    ) -> Result<ToolReply> {
        let CallResources { call, fetcher, .. } = self.resources();
        let mut roots = self.roots.clone();
        let all_roots = move |_: &_| {
            roots.extend(root_uris.iter().filter_map(|uri| Root::from_uri(uri)));
            Ok(roots)
        };
        let work = Box::pin(async move {
            let request = read_document::file_request(&call, &arguments)?;
            let roots = call.tasks.on_own_thread(all_roots).await?;
            let lookup = file::look_up_within(&call, request, roots).await?;
            read_document::reply_for(&call, &fetcher, &arguments, lookup).await
        });
        self.instance.tasks.run(&client.context.ct, work).await
    }
}

fn definition(tool: &dyn Tool) -> model::Tool {
    let schema = model::object(tool.parameters(FrontEnd::Mcp));
    let hints = ToolAnnotations::new()
        .read_only(tool.is_read_only())
        .destructive(!tool.is_read_only())
        .open_world(tool.uses_network());
    model::Tool::new(tool.name(), tool.description(FrontEnd::Mcp), schema).with_annotations(hints)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let identity = Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(identity)
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let CallResources { call, fetcher, .. } = self.resources();
        let offered = tools::offered(&call, &fetcher).into_iter();
        Ok(ListToolsResult::with_all_items(
            offered.map(definition).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown = |error: Error| ErrorData::invalid_params(error.message(FrontEnd::Mcp), None);
        let invocation = Invocation {
            tool: tools::named(&request.name, FrontEnd::Mcp).map_err(unknown)?,
            arguments: request.arguments.unwrap_or_default().into(),
            progress: ProgressTracker::default(),
        };
        let client = Client {
            context: &context,
            responses: request.input_responses.unwrap_or_default(),
        };
        let locale = self.circumstances.locale;
        tokio::select! {
            biased;
            answer = self.answer(&client, &invocation) => {
                Ok(answer.map_or_else(|question| (*question).into(), CallToolResponse::Complete))
            }
            never = progress::report(&context, &invocation.progress, locale) => match never {},
        }
    }
}
