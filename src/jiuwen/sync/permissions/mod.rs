//! Holds Jiuwen's own tools, which bypass DSH's sandbox, to the permissions of a DSH session.
//!
//! [`catalog`] says what each tool does, [`ToolLimits`] is what a session needs of them, and [`GatewayPolicy`]
//! is what the gateway enforces now. The ledger brings the policy into line with the limits.

pub mod catalog;
mod limits;
mod policy;

pub use self::{
    limits::{LimitInputs, PermissionLevel, PermissionLevels, ToolLimits, opt_out_warning},
    policy::{GatewayPolicy, RULE_ID, SHELL_PATTERN, listed_tools, lower_layer},
};
