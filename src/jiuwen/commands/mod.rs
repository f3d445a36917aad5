//! The `/jiuwen` command, with which a person inspects and configures the gateway.
//!
//! Each subcommand is a `Subcommand` value in [`catalog`], which gives its name, arguments, help
//! and action. [`run`] parses the typed line into a subcommand and its argument values, and
//! performs the action with a `Context`. Most actions send one request, whose reply `view` renders
//! as plain text with its secrets masked. The others are functions beside their catalog entries.

mod arguments;
pub mod catalog;
mod context;
mod lookup;
mod parse;
mod status;
mod subcommand;
mod view;

use serde_json::Value;
use tracing::debug;

use self::{arguments::Slot, context::Context, parse::ParsedCommand, subcommand::Action};
pub use self::{
    context::Invocation,
    status::gateway_state,
    subcommand::{Answer, HostAction},
};
pub use super::gateway::wire::replies::Enforcement;
use super::{gateway::wire::GatewayRequest, shared::SharedState};
use crate::{
    call::Call,
    error::{ChatInputFault, Result},
    input,
};

pub async fn run(call: &Call, shared: &SharedState, invocation: &Invocation) -> Result<Answer> {
    let ParsedCommand { subcommand, args } = parse::parse(&invocation.input)?;
    debug!(subcommand = subcommand.name, "/jiuwen");
    let context = Context {
        call,
        shared,
        invocation,
        args,
    };
    let text = match &subcommand.action {
        Action::ChangeTurn(run) => return run(&context).await,
        Action::Unsupported => Err(ChatInputFault::UnsupportedSubcommand {
            name: subcommand.name,
            reason: subcommand.translated_help(),
        }
        .into()),
        Action::Help => match context.args.text(Slot::Topic) {
            topic if input::same_word(topic, "mode") => catalog::list_modes(&context).await,
            topic => lookup::help(topic),
        },
        Action::Run(run) => run(&context).await,
        Action::Send(method, params) => {
            let own = if params.needs_own_session(&context.args) {
                context.own_session().await?
            } else {
                String::new()
            };
            let request = GatewayRequest::<Value>::new(method, params.fill(&own, &context.args));
            Ok(view::render(
                &context.ask(request).await?,
                subcommand.layout,
                call.locale,
            ))
        }
    };
    text.map(Answer::from)
}

/// Parses each line as the input of `/jiuwen`. A line that is JSON is also rendered as the reply of
/// every subcommand.
#[cfg(any(test, fuzzing))]
pub fn fuzz(bytes: &[u8]) {
    for line in String::from_utf8_lossy(bytes).lines() {
        if let Ok(ParsedCommand { subcommand, args }) = parse::parse(line)
            && let Action::Send(_, params) = &subcommand.action
        {
            assert!(params.fill("s", &args).is_object());
        }
        if let Ok(reply) = serde_json::from_str(line) {
            for subcommand in catalog::all() {
                view::render(&reply, subcommand.layout, crate::locale::Locale::default());
            }
        }
    }
}
