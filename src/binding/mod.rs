//! The addon's exports, from which the build generates `lib/native/binding.d.ts`. This is the only
//! module that uses napi. It converts values and leaves every decision to the modules below it.
//!
//! JavaScript makes one [`Core`](core::Core) for each instance of the plugin. `Core::begin` gives a
//! [`CallHandle`](call::CallHandle), whose methods start the work of one call and return a promise.
//! `Core::chat` gives a [`Stream`](stream::Stream), from which JavaScript pulls the chunks of one
//! Jiuwen turn, and `Core::mcp` gives an [`McpConnection`](mcp::McpConnection).
//! Arguments that a person or a model typed come in as JSON, through `untyped`.
//! Results go out as the types in [`objects`], and errors reject with a stable `code`.
//!
//! Every export is `catch_unwind`, because a panic in one would otherwise abort the host.
#![expect(
    clippy::needless_pass_by_value,
    clippy::trivially_copy_pass_by_ref,
    reason = "napi fixes these signatures"
)]

pub mod call;
pub mod core;
pub mod mcp;
pub mod objects;
mod promise;
pub mod stream;
mod untyped;

use napi::{Env, Result, Unknown, bindgen_prelude::create_custom_tokio_runtime};
use napi_derive::napi;
use serde_json::Value;

use self::objects::{commands::SubcommandHelp, translations::Translations};
use crate::{config::Settings, input, instance::Instance, jiuwen};

#[napi_derive::module_init]
fn init() {
    // napi's default runtime would start a worker for each core. The blocking pool serves DNS, files
    // and conversion.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .max_blocking_threads(32)
        .thread_name("uplink")
        .enable_all()
        .build();
    if let Ok(runtime) = runtime {
        create_custom_tokio_runtime(runtime);
    }
}

/// Returns the JSON Schema of the settings.
#[napi(catch_unwind)]
pub fn settings_schema() -> Value {
    input::schema_of::<Settings>()
}

/// Returns the subcommands of `/jiuwen`, from which their page in the docs is generated.
#[napi(catch_unwind)]
pub fn subcommands() -> Vec<SubcommandHelp> {
    SubcommandHelp::all()
}

/// Returns the names of the environment variables that the core reads.
#[napi(catch_unwind)]
pub fn variable_names() -> Vec<String> {
    Instance::variable_names()
}

/// Returns the known name that the user most likely meant by `typed`.
#[napi(catch_unwind)]
pub fn suggest_name(typed: String, known: Vec<String>) -> Option<String> {
    let known: Vec<_> = known.iter().map(String::as_str).collect();
    input::suggest_name(&typed, &known).map(str::to_owned)
}

/// Words the question whether Jiuwen may run one of DSH's tools.
#[napi(catch_unwind)]
pub fn host_tool_question(env: &Env, tool: String, input: Unknown) -> Result<Translations> {
    Ok(jiuwen::host_tool_question(&tool, &untyped::read_arguments(env, input)?).into())
}
