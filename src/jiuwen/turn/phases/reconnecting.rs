//! Getting back to a turn after its socket is lost. The gateway goes on working meanwhile.

use std::time::Duration;

use tokio::time::{sleep, timeout};

use crate::{
    error::Error,
    jiuwen::{
        gateway::{Gateway, wire::requests},
        turn::{
            context::Turn,
            phase::{Pending, Phase},
        },
    },
};

const RETRY_INTERVAL: Duration = Duration::from_millis(300);

pub async fn reconnect(turn: &mut Turn<'_>, cause: Error, pending: Pending) -> Phase {
    let settings = turn.settings();
    if !settings.recover_on_drop || turn.tracker.has_agent_died() || !turn.recovery.may_reconnect()
    {
        return Phase::Failing(cause);
    }
    let call = turn.call;
    let session = turn.session.id();
    let mode = turn.choice.mode();
    let is_team = turn.session.mapping.team;
    let keep_trying = async {
        loop {
            if let Ok(mut gateway) = Gateway::connect(call).await
                && let Ok(snapshot) = gateway
                    .ask_or_default(requests::rejoin(session, &mode, is_team))
                    .await
            {
                return (gateway, snapshot);
            }
            sleep(RETRY_INTERVAL).await;
        }
    };
    let window = Duration::from_millis(settings.recover_window_ms);
    let Ok((gateway, snapshot)) = timeout(window, keep_trying).await else {
        return Phase::Failing(cause);
    };
    turn.link.gateway = gateway;
    turn.recovery.note_reconnection();
    turn.tracker.lose_track();
    if is_team {
        turn.tracker.rejoin_team(&snapshot);
    }
    turn.note_delivery().await;
    Phase::Following(pending)
}
