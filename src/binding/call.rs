//! The operations that answer with a promise. An `unknown` argument is read leniently, because
//! people and models type it.

use std::sync::Arc;

use napi::{
    Env, Result, Unknown,
    bindgen_prelude::{AsyncBlock, Either, Either3, ToNapiValue, Uint8Array},
};
use napi_derive::napi;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{
    objects::{
        checks::{Preview, Profile, Report, Validation},
        commands::{CommandResult, Invocation},
        files::{FileLookup, FileRequest},
        models::ModelInfo,
        pages::{ConvertResult, FetchResult, LoggedIn, LoggedOut, ProvidedPage},
        research::{IndexedSite, ResearchProgress, ResearchResult},
        search::{ProvidedSearch, SearchResult},
        tools::{ApprovalRequest, HostQuestion, ToolResult},
    },
    promise::promise,
    untyped::read_arguments,
};
use crate::{
    audience::Audience,
    checks, config,
    deadline::Deadline,
    error::{self, CodeFamily},
    fetch::{self, file},
    input,
    instance::{CallResources, Circumstances, Instance},
    jiuwen,
    research::{self, ProgressTracker},
    search, site_index, tools,
};

/// A handle that starts one call and can cancel it. napi's own `AbortSignal` is not used, because it
/// would replace the host's `onabort` handler.
#[napi]
pub struct CallHandle {
    instance: Arc<Instance>,
    circumstances: Circumstances,
    cancelled: CancellationToken,
    progress: ProgressTracker,
}

impl CallHandle {
    pub(super) fn new(instance: Arc<Instance>, circumstances: Circumstances) -> Self {
        Self {
            instance,
            circumstances,
            cancelled: CancellationToken::new(),
            progress: ProgressTracker::default(),
        }
    }

    fn run<Work, Outcome, Object>(
        &self,
        env: &Env,
        start: impl FnOnce(CallResources) -> Work,
    ) -> Result<AsyncBlock<Object>>
    where
        Work: Future<Output = error::Result<Outcome>> + Send + 'static,
        Outcome: Into<Object> + Send + 'static,
        Object: ToNapiValue + Send + 'static,
    {
        self.run_with(env, self.audience(), self.resources(), start)
    }

    fn audience(&self) -> Audience {
        Audience {
            front_end: self.instance.front_end,
            locale: self.circumstances.locale,
        }
    }

    fn resources(&self) -> CallResources {
        self.instance.begin(self.circumstances.clone())
    }

    /// Prepares a tool's call, with the hosts that the person has approved for its session.
    fn resources_for(&self, session: Option<&str>, named: &[Url]) -> CallResources {
        self.instance
            .begin_in_session(self.circumstances.clone(), session, named)
    }

    /// Like [`Self::run`], with these resources, and with errors in the words for this audience.
    fn run_with<Work, Outcome, Object>(
        &self,
        env: &Env,
        audience: Audience,
        resources: CallResources,
        start: impl FnOnce(CallResources) -> Work,
    ) -> Result<AsyncBlock<Object>>
    where
        Work: Future<Output = error::Result<Outcome>> + Send + 'static,
        Outcome: Into<Object> + Send + 'static,
        Object: ToNapiValue + Send + 'static,
    {
        let work = Box::pin(start(resources));
        let tasks = self.instance.tasks.clone();
        let cancelled = self.cancelled.clone();
        promise(env, CodeFamily::Web, audience, async move {
            tasks.run(&cancelled, work).await.map(Outcome::into)
        })
    }
}

#[napi]
impl CallHandle {
    #[napi(catch_unwind)]
    pub fn cancel(&self) {
        self.cancelled.cancel();
    }

    #[napi(catch_unwind)]
    pub fn fetch(&self, env: &Env, request: Unknown) -> Result<AsyncBlock<FetchResult>> {
        let request = read_arguments(env, request)?;
        self.run(env, async move |mut resources| {
            // The person's own program or command gives these steps, and no model.
            resources.call.may_act_signed_in = true;
            let request = input::arguments(&request)?;
            let page = fetch::fetch(
                &resources.call,
                &resources.fetcher,
                &request,
                Deadline::never(),
            )
            .await?;
            Ok(FetchResult::new(page, Audience::of(&resources.call)))
        })
    }

    /// Reads a file from the disk. No tool leads here.
    #[napi(catch_unwind)]
    pub fn read(&self, env: &Env, request: Unknown) -> Result<AsyncBlock<FetchResult>> {
        let request = read_arguments(env, request)?;
        let audience = self.audience().for_file();
        self.run_with(
            env,
            audience,
            self.resources(),
            async move |CallResources { call, fetcher, .. }| {
                let request = input::arguments::<file::ReadRequest>(&request)?.into();
                let lookup = file::look_up(&call, file::request_for(&call, &request)?).await?;
                Ok(FetchResult::new(
                    file::read(&call, &fetcher, &request, lookup).await?,
                    audience,
                ))
            },
        )
    }

    #[napi(catch_unwind)]
    pub fn convert(
        &self,
        env: &Env,
        body: Either<String, Uint8Array>,
        options: Unknown,
    ) -> Result<AsyncBlock<ConvertResult>> {
        let body = match body {
            Either::A(text) => fetch::ConvertBody {
                bytes: text.into_bytes(),
                is_decoded: true,
            },
            // The bytes are copied, because JavaScript may change its buffer during the work.
            Either::B(bytes) => fetch::ConvertBody {
                bytes: bytes.to_vec(),
                is_decoded: false,
            },
        };
        let options = read_arguments(env, options)?;
        self.run(env, async move |resources| {
            let converted =
                fetch::convert(&resources.call, body, input::arguments(&options)?).await?;
            Ok(ConvertResult::new(converted, Audience::of(&resources.call)))
        })
    }

    #[napi(catch_unwind)]
    pub fn search(&self, env: &Env, request: Unknown) -> Result<AsyncBlock<SearchResult>> {
        let request = read_arguments(env, request)?;
        self.run(env, async move |resources| {
            let request = input::arguments(&request)?;
            let results = search::search(&resources.call, &request, Deadline::for_search()).await?;
            Ok(SearchResult::new(results, Audience::of(&resources.call)))
        })
    }

    #[napi(catch_unwind)]
    pub fn research(&self, env: &Env, request: Unknown) -> Result<AsyncBlock<ResearchResult>> {
        let request = read_arguments(env, request)?;
        let progress = self.progress.clone();
        self.run(env, async move |resources| {
            let request = input::arguments(&request)?;
            let deadline = Deadline::for_fetch();
            let found = research::research(
                &resources.call,
                &resources.fetcher,
                &request,
                &progress,
                deadline,
            )
            .await?;
            Ok(ResearchResult::new(found, Audience::of(&resources.call)))
        })
    }

    /// Returns how far the `research` call of this handle has come.
    #[napi(catch_unwind)]
    pub fn progress(&self) -> ResearchProgress {
        self.progress.counts().into()
    }

    /// Lists the indexes of sites that are on disk.
    #[napi(catch_unwind)]
    pub fn sites(&self, env: &Env) -> Result<AsyncBlock<Vec<IndexedSite>>> {
        self.run(env, async move |resources| {
            let sites = site_index::list(&resources.call).await?;
            Ok(sites.into_iter().map(IndexedSite::from).collect::<Vec<_>>())
        })
    }

    /// Deletes the index of a site, or every index if no URL is given. Returns those that it deleted.
    #[napi(catch_unwind)]
    pub fn forget_sites(
        &self,
        env: &Env,
        url: Option<String>,
    ) -> Result<AsyncBlock<Vec<IndexedSite>>> {
        self.run(env, async move |resources| {
            let sites = site_index::forget(&resources.call, url.as_deref()).await?;
            Ok(sites.into_iter().map(IndexedSite::from).collect::<Vec<_>>())
        })
    }

    /// Returns a question for each private host that a tool's call names, and that the person may allow.
    #[napi(catch_unwind)]
    pub fn host_questions(
        &self,
        env: &Env,
        name: String,
        input: Unknown,
        session: String,
    ) -> Result<AsyncBlock<Vec<HostQuestion>>> {
        let named = tools::named_urls(&name, &read_arguments(env, input)?);
        let resources = self.resources_for(Some(&session), &named);
        self.run_with(
            env,
            self.audience(),
            resources,
            async move |CallResources { call, .. }| {
                let hosts = tools::private_hosts(&call, &named).await.into_iter();
                Ok(hosts
                    .map(|host| HostQuestion::new(host, call.locale))
                    .collect::<Vec<_>>())
            },
        )
    }

    /// Serves DSH's `web_fetch`.
    #[napi(catch_unwind)]
    pub fn provide_fetch(
        &self,
        env: &Env,
        request: Unknown,
        session: Option<String>,
    ) -> Result<AsyncBlock<ProvidedPage>> {
        let request = read_arguments(env, request)?;
        let resources = self.resources_for(
            session.as_deref(),
            &tools::named_urls("web_fetch", &request),
        );
        self.run_with(env, self.audience(), resources, async move |resources| {
            tools::web_fetch::provide(&resources.call, &resources.fetcher, &request).await
        })
    }

    /// Serves DSH's `web_search`.
    #[napi(catch_unwind)]
    pub fn provide_search(
        &self,
        env: &Env,
        request: Unknown,
    ) -> Result<AsyncBlock<ProvidedSearch>> {
        let request = read_arguments(env, request)?;
        self.run(env, async move |resources| {
            tools::web_search::provide(&resources.call, request).await
        })
    }

    /// Runs a tool. If it needs the person's approval and `is_approved` is absent, it does nothing and
    /// gives the question. The host then runs it again with the answer. If it needs a file, it gives the
    /// request for that, and the host goes on with `readDocument`.
    #[napi(catch_unwind)]
    pub fn tool(
        &self,
        env: &Env,
        name: String,
        input: Unknown,
        is_approved: Option<bool>,
        session: Option<String>,
    ) -> Result<AsyncBlock<Either3<ToolResult, ApprovalRequest, FileRequest>>> {
        let input = read_arguments(env, input)?;
        let resources = self.resources_for(session.as_deref(), &tools::named_urls(&name, &input));
        let progress = self.progress.clone();
        self.run_with(
            env,
            self.audience(),
            resources,
            async move |mut resources| {
                resources.call.may_act_signed_in = is_approved == Some(true);
                let tool = tools::named(&name, resources.call.front_end)?;
                match tool
                    .run(&resources.call, &resources.fetcher, &input, &progress)
                    .await
                {
                    Ok(reply) => Ok(Either3::A(reply.into())),
                    Err(error::Error::NeedsFile) => Ok(Either3::C(
                        tools::read_document::file_request(&resources.call, &input)?.into(),
                    )),
                    Err(error) => {
                        match tools::approval_for(&error, &input).filter(|_| is_approved.is_none())
                        {
                            Some(reason) => Ok(Either3::B(ApprovalRequest::new(
                                reason,
                                resources.call.locale,
                            ))),
                            None => Err(error),
                        }
                    }
                }
            },
        )
    }

    /// Finishes a call of `read_document` with the file that the host has looked up.
    #[napi(catch_unwind)]
    pub fn read_document(
        &self,
        env: &Env,
        input: Unknown,
        lookup: FileLookup,
    ) -> Result<AsyncBlock<ToolResult>> {
        let input = read_arguments(env, input)?;
        let lookup = lookup.read(self.instance.settings().fetch.max_document_bytes());
        self.run_with(
            env,
            self.audience().for_file(),
            self.resources(),
            async move |resources| {
                tools::read_document::reply_for(&resources.call, &resources.fetcher, &input, lookup)
                    .await
            },
        )
    }

    /// Runs `/jiuwen`.
    #[napi(catch_unwind)]
    pub fn command(&self, env: &Env, invocation: Invocation) -> Result<AsyncBlock<CommandResult>> {
        self.run(env, async move |resources| {
            let outcome =
                jiuwen::commands::run(&resources.call, &resources.jiuwen, &invocation.into()).await;
            Ok(CommandResult::new(outcome, resources.call.locale))
        })
    }

    #[napi(catch_unwind)]
    pub fn discover_models(&self, env: &Env) -> Result<AsyncBlock<Vec<ModelInfo>>> {
        self.run(env, async move |resources| {
            let models = jiuwen::models::discover(&resources.call).await;
            Ok(models.into_iter().map(ModelInfo::from).collect::<Vec<_>>())
        })
    }

    #[napi(catch_unwind)]
    pub fn check(&self, env: &Env, request: Unknown) -> Result<AsyncBlock<Report>> {
        let request = read_arguments(env, request)?;
        self.run(env, async move |resources| {
            Ok(checks::run(
                &resources.call,
                &resources.fetcher,
                &input::arguments(&request)?,
            )
            .await)
        })
    }

    /// Reads a page for the card, as `web_fetch` would read it for the model.
    #[napi(catch_unwind)]
    pub fn preview(&self, env: &Env, request: Unknown) -> Result<AsyncBlock<Preview>> {
        let request = read_arguments(env, request)?;
        self.run(env, async move |resources| {
            Ok(checks::preview(
                &resources.call,
                &resources.fetcher,
                input::arguments(&request)?,
            )
            .await)
        })
    }

    /// Checks the values that were typed on the card. The keys of `typed` are the paths of settings.
    #[napi(catch_unwind)]
    pub fn validate(&self, env: &Env, typed: Unknown) -> Result<AsyncBlock<Validation>> {
        let typed = read_arguments(env, typed)?;
        self.run(env, async move |resources| {
            Ok(Validation::new(
                config::validate(&typed),
                resources.call.locale,
            ))
        })
    }

    #[napi(catch_unwind)]
    pub fn read_profile(
        &self,
        env: &Env,
        home: String,
        profile: String,
    ) -> Result<AsyncBlock<Profile>> {
        self.run(env, async move |resources| {
            checks::profile::read(home.trim().as_ref(), profile.trim(), resources.call.locale).await
        })
    }

    #[napi(catch_unwind)]
    pub fn login(&self, env: &Env, url: String) -> Result<AsyncBlock<LoggedIn>> {
        self.run(env, async move |resources| {
            fetch::login(&resources.call, &url).await
        })
    }

    /// Forgets the sign-in for a host, or every sign-in if no host is given.
    #[napi(catch_unwind)]
    pub fn logout(&self, env: &Env, host: Option<String>) -> Result<AsyncBlock<LoggedOut>> {
        self.run(env, async move |resources| {
            fetch::logout(&resources.call, host.as_deref()).await
        })
    }
}
