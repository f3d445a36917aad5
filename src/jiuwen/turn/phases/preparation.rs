//! Prepares the gateway for a message: registers DSH's tools, and syncs the skills and the goal. A
//! failure is shown, and the turn goes on.

use crate::{
    config::SyncFeature,
    error::{Error, GatewayFault, Result},
    jiuwen::{
        dsh::{HostRequest, host_request::ListedSkill},
        gateway::wire::requests,
        sync::permissions::{PermissionLevel, PermissionLevels},
        tools::passthrough,
        turn::context::Turn,
    },
    locale::phrase,
};

pub async fn prepare(turn: &mut Turn<'_>) {
    let Some(session) = turn.host.request.synced_session() else {
        return;
    };
    turn.shared.leases.renew(turn.call, &session).await;
    for text in turn.shared.warnings.take_failures(&session) {
        turn.report(&phrase!("layout.warning", text));
    }
    register_tools(turn, &session).await;
    let outcome = sync_skills(turn, &session).await;
    turn.report_failure(phrase!("notices.syncingSkills"), outcome);
    let outcome = clear_goal(turn).await;
    turn.report_failure(phrase!("notices.syncingGoal"), outcome);
}

async fn register_tools(turn: &mut Turn<'_>, session: &str) {
    let mut tools = passthrough::offered(turn.settings(), &turn.host.request);
    if let Some(reason) = passthrough::why_unavailable(&turn.choice)
        && !tools.is_empty()
    {
        turn.warn_in_reply(&reason);
    }
    // In plan mode the server stays registered, because an approved plan is carried out in the same
    // turn.
    if turn.choice.is_team() {
        tools.clear();
    }
    let outcome = turn
        .shared
        .leases
        .register(turn.call, &mut turn.connection.gateway, session, tools)
        .await;
    turn.tools.registration = outcome.unwrap_or_else(|error| {
        let warning = phrase!("notices.withoutTools", error = error.phrase());
        if matches!(
            error,
            Error::Gateway {
                fault: GatewayFault::Unreachable,
                ..
            }
        ) {
            turn.warn_in_reply(&warning);
        } else {
            turn.warn_once(&warning);
        }
        None
    });
}

async fn sync_skills(turn: &mut Turn<'_>, session: &str) -> Result<()> {
    let skills = withheld_skills(turn).await;
    let leases = &turn.shared.leases;
    let claim = leases.claim(turn.call, session, |requirements| {
        requirements.skills = skills;
    });
    turn.connection.gateway.read_during(claim).await
}

async fn withheld_skills(turn: &mut Turn<'_>) -> PermissionLevels {
    if !turn.settings().sync.has(SyncFeature::Skills) {
        return PermissionLevels::new();
    }
    let listed: Vec<ListedSkill> = turn
        .connection
        .gateway
        .read_during(turn.host.ask(HostRequest::Skills))
        .await;
    let withheld = listed.into_iter().filter(ListedSkill::is_withheld);
    withheld
        .filter_map(|skill| Some((skill.name?, PermissionLevel::Deny)))
        .collect()
}

/// Clears the gateway's goal if DSH has one, because DSH drives the rounds of its goal itself.
async fn clear_goal(turn: &mut Turn<'_>) -> Result<()> {
    let has_goal = turn
        .host
        .request
        .host
        .as_ref()
        .is_some_and(|facts| facts.has_goal);
    if turn.session.is_new() || !has_goal || !turn.settings().sync.has(SyncFeature::Goal) {
        return Ok(());
    }
    let gateway = &mut turn.connection.gateway;
    if gateway
        .require(requests::goal(turn.session.id()))
        .await?
        .goal
        .is_some()
    {
        gateway
            .require(requests::clear_goal(turn.session.id()))
            .await?;
        turn.report(&phrase!("notices.goalCleared"));
    }
    Ok(())
}
