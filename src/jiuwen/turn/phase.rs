//! The phases of a turn. A function in `phases/` runs each phase and returns the next.

use super::dialog::Dialog;
use crate::error::Error;

pub enum Phase {
    /// Prepares the gateway, and sends the message as a new request.
    Starting,
    /// Feeds the message into the request that runs.
    Steering,
    /// Turns the gateway's frames into chunks.
    Following(DeliveryRisk),
    /// Waits for the person to answer a prompt from the gateway.
    AwaitingAnswer(Dialog),
    /// Reconnects after a lost socket, while the gateway goes on working.
    Reconnecting {
        cause: Error,
        risk: DeliveryRisk,
    },
    /// Ends the stream with tool calls, and waits for the next stream to bring their results.
    RunningTools,
    /// Ends the stream because a person has sent a new message.
    Interrupting,
    Finishing,
    Failing(Error),
    Done,
}

/// The risk that the gateway drops the message that we sent.
#[derive(Clone, Copy, PartialEq)]
pub enum DeliveryRisk {
    Low,
    /// The message followed a cancel, which may silently kill it too.
    AfterCancel,
}

impl Phase {
    /// Checks whether stopping the stream aborts this phase. The other phases end the stream
    /// themselves.
    pub fn ends_on_stop(&self) -> bool {
        !matches!(
            self,
            Self::RunningTools | Self::Interrupting | Self::Finishing | Self::Failing(_)
        )
    }

    /// Returns the phase's name for the log, which must not show the phase's data.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Starting => "starting",
            Self::Steering => "steering",
            Self::Following(_) => "following",
            Self::AwaitingAnswer(_) => "awaiting answer",
            Self::Reconnecting { .. } => "reconnecting",
            Self::RunningTools => "running tools",
            Self::Interrupting => "interrupting",
            Self::Finishing => "finishing",
            Self::Failing(_) => "failing",
            Self::Done => "done",
        }
    }
}
