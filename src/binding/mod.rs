//! The addon's surface: converts and delegates. Open-ended values cross as JSON text.
//!
//! Every export is `catch_unwind`, because a panic in one would otherwise abort the host.
#![expect(clippy::needless_pass_by_value, clippy::trivially_copy_pass_by_ref, reason = "napi fixes these signatures")]

mod promise;
mod stream;

use napi::{
    Env, Result,
    bindgen_prelude::{AsyncBlock, Either, Uint8Array, create_custom_tokio_runtime},
};
use napi_derive::napi;
use serde::{Serialize, de::DeserializeOwned};

use self::promise::promise;
pub use self::{promise::Cancel, stream::Stream};
use crate::{
    config::Settings,
    engine::Engine,
    error::{Error, Family},
    input,
    jiuwen::ChatRequest,
};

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
pub fn settings_schema() -> String {
    input::schema_of::<Settings>().to_string()
}

/// The subcommands of `/jiuwen`, for the docs.
#[napi(catch_unwind)]
pub fn command_table() -> String {
    stringify(&crate::jiuwen::commands::table::all().collect::<Vec<_>>())
}

/// The environment variables that the core reads.
#[napi(catch_unwind)]
pub fn variable_names() -> Vec<String> {
    Engine::variable_names()
}

#[napi]
pub struct Core {
    engine: Engine,
}

#[napi]
impl Core {
    #[napi(constructor, catch_unwind)]
    pub fn new(env: &Env, data_folder: String) -> Result<Self> {
        let addon = url::Url::parse(&env.get_module_file_name()?).ok().and_then(|url| url.to_file_path().ok());
        let addon = addon.ok_or_else(|| napi::Error::from_reason("The addon cannot tell its own path."))?;
        Ok(Self { engine: Engine::new(data_folder.as_ref(), &addon) })
    }

    /// Returns the warnings.
    #[napi(catch_unwind)]
    pub fn configure(&self, settings: String, environment: String) -> Result<Vec<String>> {
        Ok(self.engine.configure(&parse(&settings)?, &parse(&environment)?))
    }

    #[napi(catch_unwind)]
    pub fn key_names(&self) -> Vec<String> {
        self.engine.key_names()
    }

    #[napi(catch_unwind)]
    pub fn models(&self) -> String {
        stringify(&self.engine.models())
    }

    #[napi(catch_unwind)]
    pub fn tools(&self, environment: String) -> Result<String> {
        Ok(stringify(&self.engine.tools(parse(&environment)?)))
    }

    #[napi(catch_unwind)]
    pub fn run(
        &self,
        env: &Env,
        operation: String,
        input: String,
        environment: String,
        cancel: &Cancel,
    ) -> Result<AsyncBlock<String>> {
        let work = self.engine.run(parse(&stringify(&operation))?, parse(&input)?, parse(&environment)?);
        self.cancellable(env, cancel, work)
    }

    #[napi(catch_unwind)]
    pub fn convert(
        &self,
        env: &Env,
        body: Either<String, Uint8Array>,
        options: String,
        cancel: &Cancel,
    ) -> Result<AsyncBlock<String>> {
        let (bytes, is_decoded) = match body {
            Either::A(text) => (text.into_bytes(), true),
            // Copied, since JavaScript may change its buffer meanwhile.
            Either::B(bytes) => (bytes.to_vec(), false),
        };
        self.cancellable(env, cancel, self.engine.convert(bytes, is_decoded, parse(&options)?))
    }

    /// Starts a turn from the arguments of the public API or, with `from_host`, from DSH's own request.
    #[napi(catch_unwind)]
    pub fn chat(&self, request: String, from_host: bool, environment: String) -> Result<Stream> {
        let request = if from_host {
            serde_json::from_str(&request)
                .map_err(|error| Error::InvalidArgument(format!("The request is malformed: {error}.")))
        } else {
            ChatRequest::from_arguments(&parse(&request)?)
        };
        let (caller, work) = self.engine.chat(request, parse(&environment)?);
        napi::bindgen_prelude::spawn(work);
        Ok(Stream::new(caller))
    }

    #[napi(catch_unwind)]
    pub fn notice(&self, notice: String, environment: String) -> Result<()> {
        if let Some(work) = self.engine.notice(parse(&notice)?, parse(&environment)?) {
            napi::bindgen_prelude::spawn(work);
        }
        Ok(())
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn close(&self, env: &Env) -> Result<AsyncBlock<()>> {
        let closed = self.engine.close();
        promise(env, Family::Web, async {
            closed.await;
            Ok(())
        })
    }
}

impl Core {
    fn cancellable<T: Serialize>(
        &self,
        env: &Env,
        cancel: &Cancel,
        work: impl Future<Output = crate::error::Result<T>> + Send + 'static,
    ) -> Result<AsyncBlock<String>> {
        let (tasks, token) = (self.engine.tasks.clone(), cancel.token());
        promise(env, Family::Web, async move {
            tasks.run(&token, async { work.await.map(|value| stringify(&value)) }).await
        })
    }
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    // serde's message could quote a key.
    serde_json::from_str(json)
        .map_err(|error| napi::Error::from_reason(format!("Unusable JSON ({:?}).", error.classify())))
}

fn stringify(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our results have string keys only")
}
