//! The objects that the host passes to the core.

use std::collections::HashMap;

use napi::{Env, Result, Unknown};
use napi_derive::napi;
use serde::de::DeserializeOwned;

use crate::{
    binding::untyped,
    diagnostic, environment,
    error::{self, ArgumentFault},
    instance::Circumstances,
    jiuwen::{self, dsh},
    locale::{self, Locale},
    log,
};

/// The environment variables and the keys that the host looked up for one call, by name.
#[napi(object, object_to_js = false)]
pub struct Environment {
    pub variables: HashMap<String, String>,
    /// The keys from the environment in which the host was started.
    pub keys: HashMap<String, String>,
    /// The keys from DSH's credentials.
    pub credentials: HashMap<String, String>,
    /// The language of the person behind the call.
    pub language: Language,
    /// Whether that person is in the Web UI.
    pub has_card: bool,
}

#[napi(string_enum = "lowercase")]
pub enum Language {
    En,
    Zh,
}

#[napi(string_enum = "camelCase")]
pub enum LogDestination {
    StandardError,
    File,
}

/// The audience of notes and errors. `tools` words them for a model and for the public API, and
/// `command` words them for a person at the command line.
#[napi(string_enum = "camelCase")]
pub enum FrontEnd {
    Tools,
    Command,
    Mcp,
}

/// An event that happened in DSH outside a turn's stream.
#[napi(discriminant_case = "camelCase", object_to_js = false)]
pub enum Notice {
    Started,
    TurnEnded { session: String },
    Titled { session: String, title: String },
    Unloaded { session: String },
    Archived { sessions: Vec<String> },
}

/// DSH's request for a turn. The untyped fields are passed on as DSH gave them.
#[napi(object, object_to_js = false)]
pub struct DshRequest<'env> {
    pub session_id: Option<String>,
    pub model: Option<String>,
    pub purpose: Option<String>,
    pub system: Option<String>,
    pub messages: Unknown<'env>,
    pub tools: Option<Unknown<'env>>,
    /// The request's `providerOptions.jiuwen`.
    pub options: Option<Unknown<'env>>,
    /// Whether the request comes from another plugin, outside DSH's agent loop.
    pub is_side_call: bool,
    pub facts: SessionFacts,
}

/// The state of the DSH session. A call that belongs to no session has at most the sandbox mode.
#[napi(object, object_to_js = false)]
pub struct SessionFacts {
    pub cwd: Option<String>,
    /// The agent preset.
    pub preset: Option<String>,
    /// The permission preset.
    pub permission: Option<String>,
    pub sandbox: Option<String>,
    pub approval_policy: Option<String>,
    pub can_ask: Option<bool>,
    pub is_planning: Option<bool>,
    pub has_goal: Option<bool>,
    pub forked_from: Option<String>,
    /// The tools that have `passthrough: true`.
    pub declared_tools: Option<Vec<String>>,
    /// The ids of the messages that the running turn has taken in.
    pub turn_messages: Option<Vec<String>>,
    pub stopped_messages: Option<Vec<String>>,
    pub failed_messages: Option<Vec<String>>,
}

impl From<Environment> for Circumstances {
    fn from(given: Environment) -> Self {
        let language = match given.language {
            Language::En => locale::Language::English,
            Language::Zh => locale::Language::Chinese,
        };
        Self {
            environment: environment::Environment::new(
                given.variables,
                given.keys,
                given.credentials,
            ),
            locale: Locale {
                language,
                has_card: given.has_card,
            },
        }
    }
}

impl From<FrontEnd> for diagnostic::FrontEnd {
    fn from(front_end: FrontEnd) -> Self {
        match front_end {
            FrontEnd::Tools => Self::Tools,
            FrontEnd::Command => Self::Command,
            FrontEnd::Mcp => Self::Mcp,
        }
    }
}

impl From<LogDestination> for log::Destination {
    fn from(destination: LogDestination) -> Self {
        match destination {
            LogDestination::StandardError => Self::StandardError,
            LogDestination::File => Self::File,
        }
    }
}

impl From<Notice> for jiuwen::Notice {
    fn from(notice: Notice) -> Self {
        match notice {
            Notice::Started => Self::Started,
            Notice::TurnEnded { session } => Self::TurnEnded { session },
            Notice::Titled { session, title } => Self::Titled { session, title },
            Notice::Unloaded { session } => Self::Unloaded { session },
            Notice::Archived { sessions } => Self::Archived {
                sessions: sessions.into_iter().collect(),
            },
        }
    }
}

impl DshRequest<'_> {
    /// Converts the request. The outer error is thrown at once, and the inner error is reported
    /// through the turn's stream.
    pub fn read(self, env: &Env) -> Result<error::Result<dsh::ChatRequest>> {
        let messages = read_part(env, Some(self.messages))?;
        let tools = read_part(env, self.tools)?;
        let options = read_part(env, self.options)?;
        let assemble = || {
            Ok(dsh::ChatRequest {
                session_id: self.session_id,
                model: self.model,
                purpose: self.purpose,
                system: self.system,
                messages: messages?,
                tools: tools?,
                cwd: self.facts.cwd.clone(),
                is_side_call: self.is_side_call,
                options: options?,
                host: Some(self.facts.into()),
            })
        };
        Ok(assemble())
    }
}

fn read_part<T: DeserializeOwned + Default>(
    env: &Env,
    part: Option<Unknown>,
) -> Result<error::Result<T>> {
    let Some(part) = part else {
        return Ok(Ok(T::default()));
    };
    let malformed =
        |error: serde_json::Error| ArgumentFault::MalformedHostRequest(error.to_string()).into();
    let given = serde_json::from_value::<Option<T>>(untyped::read(env, part)?);
    Ok(given.map(Option::unwrap_or_default).map_err(malformed))
}

impl From<SessionFacts> for dsh::SessionFacts {
    fn from(facts: SessionFacts) -> Self {
        Self {
            preset: facts.preset,
            permission: facts.permission,
            sandbox: facts.sandbox,
            approval_policy: facts.approval_policy,
            can_ask: facts.can_ask.unwrap_or(false),
            is_planning: facts.is_planning.unwrap_or(false),
            has_goal: facts.has_goal.unwrap_or(false),
            forked_from: facts.forked_from,
            declared_tools: facts.declared_tools.unwrap_or_default(),
            turn_messages: facts.turn_messages.unwrap_or_default(),
            stopped_messages: facts.stopped_messages.unwrap_or_default(),
            failed_messages: facts.failed_messages.unwrap_or_default(),
        }
    }
}
