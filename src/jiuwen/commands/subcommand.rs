//! A subcommand as data: its usage, its help, its action, and the layout of its reply.

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::{
    arguments::{Argument, ArgumentValues, Slot},
    context::Context,
    view::ReplyLayout,
};
use crate::{
    error::{ChatInputFault, Error, Result, UsageMistake},
    locale::{Phrase, phrase},
};

pub struct Subcommand {
    /// The name, which is one or more lower-case words.
    pub name: &'static str,
    /// The help in English. The other catalogues have it under `subcommands`, by the name.
    pub help: &'static str,
    pub arguments: &'static [Argument],
    /// Whether the line must end with `confirm` for the subcommand to run.
    pub is_destructive: bool,
    pub action: Action,
    pub layout: ReplyLayout,
}

pub type Handler = for<'a> fn(&'a Context<'a>) -> BoxFuture<'a, Result<Phrase>>;
pub type TurnHandler = for<'a> fn(&'a Context<'a>) -> BoxFuture<'a, Result<Answer>>;

/// What the person is told, and what the host is to do for them.
pub struct Answer {
    pub text: Phrase,
    pub action: Option<HostAction>,
}

/// A change to the running turn. It goes through DSH, so that the transcript has it.
pub enum HostAction {
    Stop,
    Steer { message_id: String, text: String },
}

impl From<Phrase> for Answer {
    fn from(text: Phrase) -> Self {
        Self { text, action: None }
    }
}

pub enum Action {
    /// Sends one request with this method and these parameters.
    Send(&'static str, Params),
    Run(Handler),
    ChangeTurn(TurnHandler),
    Help,
    /// Fails, and gives the subcommand's help as the reason.
    Unsupported,
}

/// How a request's parameters are built. A null parameter is not sent.
pub enum Params {
    None,
    /// The session's id is the only parameter.
    Own,
    From(fn(&ArgumentValues) -> Value),
    /// The function also gets a session's id: the SESSION argument if there is one, or else this
    /// session's id.
    InSession(fn(&str, &ArgumentValues) -> Value),
}

impl Params {
    pub fn needs_own_session(&self, args: &ArgumentValues) -> bool {
        matches!(self, Self::Own | Self::InSession(_)) && named_session(args).is_none()
    }

    pub fn fill(&self, own_session: &str, args: &ArgumentValues) -> Value {
        let session = named_session(args).unwrap_or(own_session);
        let mut params = match self {
            Self::None => json!({}),
            Self::Own => json!({ "session_id": session }),
            Self::From(make) => make(args),
            Self::InSession(make) => make(session, args),
        };
        if let Some(fields) = params.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        params
    }
}

fn named_session(args: &ArgumentValues) -> Option<&str> {
    args.0.get(&Slot::Session)?.as_str()
}

impl Subcommand {
    pub const fn new(name: &'static str, help: &'static str) -> Self {
        Self {
            name,
            help,
            arguments: &[],
            is_destructive: false,
            action: Action::Unsupported,
            layout: ReplyLayout::WHOLE,
        }
    }

    pub const fn unsupported(name: &'static str, why: &'static str) -> Self {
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

    pub const fn runs(self, run: Handler) -> Self {
        self.does(Action::Run(run))
    }

    pub const fn sends(self, method: &'static str) -> Self {
        self.does(Action::Send(method, Params::None))
    }

    pub const fn sends_with(
        self,
        method: &'static str,
        params: fn(&ArgumentValues) -> Value,
    ) -> Self {
        self.does(Action::Send(method, Params::From(params)))
    }

    pub const fn sends_session(self, method: &'static str) -> Self {
        self.does(Action::Send(method, Params::Own))
    }

    pub const fn sends_session_with(
        self,
        method: &'static str,
        params: fn(&str, &ArgumentValues) -> Value,
    ) -> Self {
        self.does(Action::Send(method, Params::InSession(params)))
    }

    /// Shows this sentence in place of the reply.
    pub const fn says(self, sentence: fn() -> Phrase) -> Self {
        Self {
            layout: ReplyLayout::Sentence(sentence),
            ..self
        }
    }

    /// Shows only these fields of the reply.
    pub const fn shows(self, columns: &'static [&'static str]) -> Self {
        self.shows_part("", columns)
    }

    /// Shows these fields of one part of the reply, or the whole part if `columns` is empty.
    pub const fn shows_part(self, part: &'static str, columns: &'static [&'static str]) -> Self {
        Self {
            layout: ReplyLayout::Reply { part, columns },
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

    pub fn translated_help(&self) -> Phrase {
        Phrase::translating("subcommands", self.name, self.help)
    }

    pub fn help_line(&self) -> Phrase {
        phrase!(
            "answers.helpLine",
            usage = self.usage(),
            help = self.translated_help()
        )
    }

    pub fn usage_error(&self, mistake: UsageMistake) -> Error {
        ChatInputFault::Usage {
            mistake,
            help: self.help_line(),
        }
        .into()
    }
}
