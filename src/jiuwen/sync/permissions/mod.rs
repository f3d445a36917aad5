//! Holds Jiuwen's own tools, which bypass DSH's sandbox, to the permissions of a DSH session.
//!
//! [`catalog`] says what each tool does, [`Limits`] is what a session needs of them, and [`Policy`]
//! is what the gateway enforces now. The ledger brings the policy into line with the limits.

pub mod catalog;
mod limits;
mod policy;

pub use self::{
    limits::{Level, Levels, Limits, Situation, opt_out_warning},
    policy::{Policy, RULE_ID, SHELL_PATTERN, listed_tools, lower_layer},
};
