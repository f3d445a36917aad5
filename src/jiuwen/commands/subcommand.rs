//! A subcommand as data: its usage, its help, what it does and what it shows.

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::{
    arguments::{Argument, Given, Slot},
    context::Context,
    view::Shown,
};
use crate::error::{Error, Result};

pub struct Subcommand {
    /// One or more lower-case words.
    pub name: &'static str,
    pub help: &'static str,
    pub arguments: &'static [Argument],
    /// It runs only with `confirm` at the end.
    pub is_destructive: bool,
    pub action: Action,
    pub shown: Shown,
}

pub type Run = for<'a> fn(&'a Context<'a>) -> BoxFuture<'a, Result<String>>;

pub enum Action {
    /// One request, by its method.
    Send(&'static str, Params),
    Run(Run),
    Help,
    /// The help says why.
    LeftOut,
}

/// How a request's parameters are made. One that is null is not sent.
pub enum Params {
    None,
    /// Only this session's id.
    Own,
    From(fn(&Given) -> Value),
    /// From a session's id too: the one given as SESSION, else this one's.
    InSession(fn(&str, &Given) -> Value),
}

impl Params {
    pub fn needs_own_session(&self, given: &Given) -> bool {
        matches!(self, Self::Own | Self::InSession(_)) && named_session(given).is_none()
    }

    pub fn fill(&self, own_session: &str, given: &Given) -> Value {
        let session = named_session(given).unwrap_or(own_session);
        let mut params = match self {
            Self::None => json!({}),
            Self::Own => json!({ "session_id": session }),
            Self::From(make) => make(given),
            Self::InSession(make) => make(session, given),
        };
        if let Some(fields) = params.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        params
    }
}

fn named_session(given: &Given) -> Option<&str> {
    given.0.get(&Slot::Session)?.as_str()
}

impl Subcommand {
    pub const fn new(name: &'static str, help: &'static str) -> Self {
        Self {
            name,
            help,
            arguments: &[],
            is_destructive: false,
            action: Action::LeftOut,
            shown: Shown::WHOLE,
        }
    }

    pub const fn left_out(name: &'static str, why: &'static str) -> Self {
        Self::new(name, why)
    }

    pub const fn takes(self, arguments: &'static [Argument]) -> Self {
        Self { arguments, ..self }
    }

    pub const fn needs_confirm(self) -> Self {
        Self {
            is_destructive: true,
            ..self
        }
    }

    pub const fn does(self, action: Action) -> Self {
        Self { action, ..self }
    }

    pub const fn runs(self, run: Run) -> Self {
        self.does(Action::Run(run))
    }

    pub const fn sends(self, method: &'static str) -> Self {
        self.does(Action::Send(method, Params::None))
    }

    pub const fn sends_with(self, method: &'static str, params: fn(&Given) -> Value) -> Self {
        self.does(Action::Send(method, Params::From(params)))
    }

    pub const fn sends_session(self, method: &'static str) -> Self {
        self.does(Action::Send(method, Params::Own))
    }

    pub const fn sends_session_with(
        self,
        method: &'static str,
        params: fn(&str, &Given) -> Value,
    ) -> Self {
        self.does(Action::Send(method, Params::InSession(params)))
    }

    /// In place of the reply.
    pub const fn says(self, sentence: &'static str) -> Self {
        Self {
            shown: Shown::Sentence(sentence),
            ..self
        }
    }

    /// These fields of the reply.
    pub const fn shows(self, columns: &'static [&'static str]) -> Self {
        self.shows_part("", columns)
    }

    /// These fields of one part of the reply, or with none, all of that part.
    pub const fn shows_part(self, part: &'static str, columns: &'static [&'static str]) -> Self {
        Self {
            shown: Shown::Reply { part, columns },
            ..self
        }
    }

    pub fn words(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.name.split(' ')
    }

    pub fn usage(&self) -> String {
        let mut parts = vec![self.name.to_owned()];
        parts.extend(self.arguments.iter().map(Argument::to_string));
        if self.is_destructive {
            parts.push("confirm".into());
        }
        parts.join(" ")
    }

    pub fn help_line(&self) -> String {
        format!("/jiuwen {}: {}", self.usage(), self.help)
    }

    pub fn misuse(&self, what: &str) -> Error {
        Error::InvalidArgument(format!("{what}\n{}", self.help_line()))
    }
}
