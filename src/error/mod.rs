//! Every failure that a caller can see.
//!
//! [`Error`] is a typed fact with its values. It has a stable [code](Error::code) for programs, and
//! a message with a remedy for each front end, through [`Diagnostic`](crate::diagnostic::Diagnostic).
//! `Display` gives the message for a model, and [`Error::phrase`] the one for a person.
//! The larger groups of failures have a file each, where
//! their words stand beside their type.

mod action;
mod blocked;
mod chat;
mod code;
mod connection;
mod download;
mod explanation;
mod file;
mod gateway;
mod kinds;
mod request;
mod service;
mod setup;
mod storage;

pub use self::{
    action::{ActionFault, StepFailure, StepMistake},
    blocked::BlockReason,
    chat::{ChatInputFault, UsageMistake},
    code::CodeFamily,
    connection::{Cause, TlsFault},
    download::{Escalation, SiteFileFault},
    file::FileFault,
    gateway::{GatewayFault, GatewayProblem, Outage, ToolServerFault},
    kinds::{Attempt, Error, RedirectFault},
    request::{ArgumentFault, UrlFault},
    service::{ServiceFault, ServiceProblem},
    setup::{MissingKey, SetupFault},
    storage::StorageFault,
};

pub type Result<T, E = Error> = std::result::Result<T, E>;
