//! The addon's surface, from which `lib/native/binding.d.ts` is generated. It converts and
//! delegates.
//!
//! Every export is `catch_unwind`, because a panic in one would otherwise abort the host.
#![expect(
    clippy::needless_pass_by_value,
    clippy::trivially_copy_pass_by_ref,
    reason = "napi fixes these signatures"
)]

pub mod call;
pub mod core;
pub mod objects;
mod promise;
pub mod stream;
mod untyped;

use napi::bindgen_prelude::create_custom_tokio_runtime;
use napi_derive::napi;
use serde_json::Value;

use self::objects::commands::SubcommandHelp;
use crate::{config::Settings, input, instance::Instance};

#[napi_derive::module_init]
fn init() {
    // The default is a worker for each core. The blocking pool serves DNS, files and conversion.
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

/// The JSON Schema of the settings.
#[napi(catch_unwind)]
pub fn settings_schema() -> Value {
    input::schema_of::<Settings>()
}

/// The subcommands of `/jiuwen`, for the docs.
#[napi(catch_unwind)]
pub fn subcommands() -> Vec<SubcommandHelp> {
    SubcommandHelp::all()
}

/// The environment variables that the core reads.
#[napi(catch_unwind)]
pub fn variable_names() -> Vec<String> {
    Instance::variable_names()
}

/// The known name that was most likely meant by an unknown one.
#[napi(catch_unwind)]
pub fn meant_name(typed: String, known: Vec<String>) -> Option<String> {
    let known: Vec<_> = known.iter().map(String::as_str).collect();
    input::suggest_name(&typed, &known).map(str::to_owned)
}
