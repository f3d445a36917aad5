//! Limits Jiuwen's own tools, which bypass DSH's sandbox, to the permissions of a DSH session.
//!
//! [`catalog`] classifies each tool by its effects. [`ToolLimits::of`] combines that with the
//! session's [`LimitInputs`] into a [`PermissionLevel`] for each tool. [`GatewayPolicy`] is what
//! the gateway enforces now. The ledger changes the policy to match the limits, and a turn runs
//! only if [`GatewayPolicy::violation`] then finds nothing.

pub mod catalog;
mod limits;
mod policy;

pub use self::{
    limits::{LimitInputs, PermissionLevel, PermissionLevels, ToolLimits, opt_out_warning},
    policy::{GatewayPolicy, RULE_ID, SHELL_PATTERN, listed_tools, lower_layer},
};
