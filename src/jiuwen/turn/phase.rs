//! The phases of a turn. Each has a file in `phases/`, which runs it and returns the next.

use super::dialog::Dialog;
use crate::error::Error;

pub enum Phase {
    /// Prepares the gateway, and sends the message as a new request.
    Starting,
    /// Feeds the message into the request that runs.
    Steering,
    /// Turns the gateway's frames into chunks.
    Following(DeliveryRisk),
    /// The person answers a prompt of the gateway's.
    AwaitingAnswer(Dialog),
    /// The socket is lost, and the gateway goes on working.
    Reconnecting {
        cause: Error,
        risk: DeliveryRisk,
    },
    /// This stream ends with tool calls, and the next brings their results.
    RunningTools,
    /// This stream ends for a person's new message.
    Interrupting,
    Finishing,
    Failing(Error),
    Done,
}

/// How sure we are that the gateway will take the message that we sent.
#[derive(Clone, Copy, PartialEq)]
pub enum DeliveryRisk {
    Low,
    /// It followed a cancel, which may silently kill it too.
    AfterCancel,
}

impl Phase {
    /// Whether the end of the stream ends this phase. The others end the stream themselves.
    pub fn ends_on_stop(&self) -> bool {
        !matches!(
            self,
            Self::RunningTools | Self::Interrupting | Self::Finishing | Self::Failing(_)
        )
    }

    /// For the log, which must not show what a phase holds.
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
