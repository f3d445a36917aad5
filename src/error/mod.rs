//! Every failure that a caller can see.
//!
//! [`Error`] is a typed fact with its values. It has a stable [code](Error::code) for programs, and
//! a message with a remedy for each front end, through [`Diagnostic`](crate::diagnostic::Diagnostic).
//! `Display` gives the message for a model. The larger groups of failures have a file each, where
//! their words stand beside their type.

mod code;
mod connection;
mod download;
mod gateway;
mod kinds;
mod request;
mod service;
mod setup;

pub use self::code::CodeFamily;
pub use self::connection::Cause;
pub use self::connection::TlsFault;
pub use self::download::Escalation;
pub use self::download::SiteFileFault;
pub use self::gateway::GatewayFault;
pub use self::kinds::Attempt;
pub use self::kinds::Error;
pub use self::kinds::RedirectFault;
pub use self::request::ArgumentFault;
pub use self::request::UrlFault;
pub use self::service::ServiceFault;
pub use self::service::ServiceProblem;
pub use self::setup::MissingKey;
pub use self::setup::SetupFault;

pub type Result<T, E = Error> = std::result::Result<T, E>;
