//! Reconnects to a turn after its socket is lost. The gateway goes on working meanwhile.

use std::time::Duration;

use tokio::time::{sleep, timeout};

use crate::{
    error::{Error, GatewayProblem, Result},
    jiuwen::{
        gateway::{
            Gateway, restart_marker,
            wire::{replies::TeamSnapshot, requests},
        },
        turn::{
            context::Turn,
            phase::{DeliveryRisk, Phase},
        },
    },
    locale::phrase,
};

const RETRY_INTERVAL: Duration = Duration::from_millis(300);

struct Reconnection {
    gateway: Gateway,
    team: TeamSnapshot,
    run: Option<String>,
}

pub async fn reconnect(turn: &mut Turn<'_>, cause: Error, risk: DeliveryRisk) -> Phase {
    let settings = turn.settings();
    if turn.tracker.has_agent_died() {
        return Phase::Failing(GatewayProblem::Gone.into());
    }
    if !settings.recover_on_drop || !turn.recovery.may_reconnect() {
        return Phase::Failing(cause);
    }
    if turn.host.request.is_from_dsh() {
        turn.tracker
            .reply
            .status(&phrase!("notices.connectionLost"));
        turn.flush();
    }
    let window = Duration::from_millis(settings.recover_window_ms);
    let reconnection = timeout(window, retry_until_connected(turn)).await;
    let Ok(Reconnection { gateway, team, run }) = reconnection else {
        return Phase::Failing(GatewayProblem::Gone.into());
    };
    turn.connection.gateway = gateway;
    if run.is_some() && run != turn.session.gateway_run {
        turn.connection.note_end();
        return Phase::Failing(GatewayProblem::Restarted.into());
    }
    turn.recovery.note_reconnection();
    turn.tracker.open_gap();
    if turn.session.mapping.team {
        turn.tracker.restore_team(&team);
    }
    turn.note_delivery().await;
    Phase::Following(risk)
}

async fn retry_until_connected(turn: &mut Turn<'_>) -> Reconnection {
    loop {
        if let Ok(reconnection) = resubscribe(turn).await {
            return reconnection;
        }
        sleep(RETRY_INTERVAL).await;
    }
}

async fn resubscribe(turn: &mut Turn<'_>) -> Result<Reconnection> {
    let mut gateway = Gateway::connect(turn.call).await?;
    let session = &turn.session;
    let request = requests::resubscribe(session.id(), &turn.choice.mode(), session.mapping.team);
    let team = gateway.ask_or_default(request).await?;
    let run = match &session.gateway_run {
        Some(last_seen) => restart_marker::current(&mut gateway, Some(last_seen)).await?,
        None => None,
    };
    Ok(Reconnection { gateway, team, run })
}
