//! The object that holds the state of one instance of the plugin.

use std::sync::Arc;

use napi::{
    Env, Result, Unknown,
    bindgen_prelude::{AsyncBlock, spawn},
};
use napi_derive::napi;
use url::Url;

use super::{
    call::CallHandle,
    mcp::McpConnection,
    objects::{
        host::{DshRequest, Environment, FrontEnd, LogDestination, Notice},
        models::ModelInfo,
        tools::ToolDefinition,
    },
    promise::promise,
    stream::Stream,
    untyped,
};
use crate::{
    audience::Audience,
    error::CodeFamily,
    instance::{Circumstances, Instance},
    jiuwen::{self, dsh::ChatRequest},
    locale::Locale,
    net::HostRule,
    tools,
};

#[napi]
pub struct Core {
    instance: Arc<Instance>,
}

#[napi]
impl Core {
    #[napi(constructor, catch_unwind)]
    pub fn new(
        env: &Env,
        data_folder: String,
        environment: Environment,
        log: LogDestination,
        front_end: FrontEnd,
    ) -> Result<Self> {
        let addon = Url::parse(&env.get_module_file_name()?)
            .ok()
            .and_then(|url| url.to_file_path().ok());
        let addon =
            addon.ok_or_else(|| napi::Error::from_reason("The addon cannot tell its own path."))?;
        let instance = Instance::new(
            data_folder.as_ref(),
            &addon,
            &Circumstances::from(environment).environment,
            log.into(),
            front_end.into(),
        );
        Ok(Self {
            instance: Arc::new(instance),
        })
    }

    /// Replaces the settings, and returns the warnings about them.
    #[napi(catch_unwind)]
    pub fn configure(
        &self,
        env: &Env,
        settings: Unknown,
        environment: Environment,
    ) -> Result<Vec<String>> {
        let Circumstances {
            environment,
            locale,
        } = environment.into();
        Ok(locale.say_all(
            &self
                .instance
                .configure(&untyped::read(env, settings)?, &environment),
        ))
    }

    /// Lets the calls of one DSH session reach a private host. `entry` is that of a `HostQuestion`.
    #[napi(catch_unwind)]
    pub fn approve_host(&self, session: String, entry: String) -> Result<()> {
        let host = HostRule::try_from(entry).map_err(napi::Error::from_reason)?;
        self.instance.approve_host(&session, host);
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn forget_approvals(&self, session: String) {
        self.instance.forget_approvals(&session);
    }

    /// Returns the names of the keys that the host must look up for an `Environment`.
    #[napi(catch_unwind)]
    pub fn key_names(&self) -> Vec<String> {
        self.instance.key_names()
    }

    /// Returns the models that the settings list. `CallHandle.discoverModels` adds the gateway's.
    #[napi(catch_unwind)]
    pub fn models(&self) -> Vec<ModelInfo> {
        let catalog = jiuwen::models::catalog(&self.instance.settings().jiuwen);
        catalog.into_iter().map(ModelInfo::from).collect()
    }

    #[napi(catch_unwind)]
    pub fn tools(&self, environment: Environment) -> Vec<ToolDefinition> {
        let resources = self.instance.begin(environment.into());
        let offered = tools::offered(&resources.call, &resources.fetcher);
        offered.into_iter().map(ToolDefinition::from).collect()
    }

    #[napi(catch_unwind)]
    pub fn begin(&self, environment: Environment) -> CallHandle {
        CallHandle::new(self.instance.clone(), environment.into())
    }

    #[napi(catch_unwind)]
    pub fn mcp(&self, environment: Environment) -> McpConnection {
        McpConnection::new(self.instance.clone(), environment.into())
    }

    /// Starts a turn from the arguments of the public API.
    #[napi(catch_unwind)]
    pub fn chat(&self, env: &Env, request: Unknown, environment: Environment) -> Result<Stream> {
        let request = ChatRequest::from_arguments(&untyped::read_arguments(env, request)?);
        Ok(self.start_turn(request, environment))
    }

    #[napi(catch_unwind)]
    pub fn chat_for_dsh(
        &self,
        env: &Env,
        request: DshRequest,
        environment: Environment,
    ) -> Result<Stream> {
        Ok(self.start_turn(request.read(env)?, environment))
    }

    #[napi(catch_unwind)]
    pub fn notice(&self, notice: Notice, environment: Environment) {
        if let Some(work) = self.instance.notice(notice.into(), environment.into()) {
            spawn(work);
        }
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn close(&self, env: &Env) -> Result<AsyncBlock<()>> {
        let closed = self.instance.close();
        promise(
            env,
            CodeFamily::Web,
            self.audience(Locale::default()),
            async {
                closed.await;
                Ok(())
            },
        )
    }
}

impl Core {
    fn start_turn(
        &self,
        request: crate::error::Result<ChatRequest>,
        environment: Environment,
    ) -> Stream {
        let circumstances = Circumstances::from(environment);
        let audience = self.audience(circumstances.locale);
        let (caller, work) = self.instance.chat(request, circumstances);
        spawn(work);
        Stream::new(caller, audience)
    }

    fn audience(&self, locale: Locale) -> Audience {
        Audience {
            front_end: self.instance.front_end,
            locale,
        }
    }
}
