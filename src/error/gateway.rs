//! The classes of failure in a turn with the JiuwenSwarm gateway.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum GatewayFault {
    Unreachable,
    Unauthorized,
    Disconnected,
    Timeout,
    TooLarge,
    UnknownModel,
    /// The session's permission preset cannot be made to hold.
    NotPermitted,
    /// The gateway itself reported the failure.
    Failed,
}
