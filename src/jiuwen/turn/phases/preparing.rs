//! Before a message is sent: gives Jiuwen DSH's tools, and holds its own to the session's
//! permissions. A failure is shown, and the turn goes on.

use crate::{
    config::Synced,
    error::{Error, GatewayFault, Result},
    jiuwen::{
        dsh::{HostRequest, host_request::ListedSkill},
        gateway::wire::requests,
        sync::permissions::{self, Level, Levels, READ_ONLY},
        tools::passthrough,
        turn::context::Turn,
    },
};

pub async fn prepare(turn: &mut Turn<'_>) {
    let Some(session) = turn.host.request.synced_session() else {
        return;
    };
    turn.shared.leases.renew(turn.call, &session).await;
    for failure in turn.shared.warnings.take_failures(&session) {
        turn.mention(&format!("⚠ {failure}"));
    }
    register_tools(turn, &session).await;
    let outcome = sync_permissions(turn, &session).await;
    turn.mention_failure("Syncing permissions and skills", outcome);
    let outcome = clear_goal(turn).await;
    turn.mention_failure("Syncing the goal", outcome);
}

async fn register_tools(turn: &mut Turn<'_>, session: &str) {
    let mut tools = passthrough::offered(turn.settings(), &turn.host.request);
    if let Some(reason) = passthrough::barred_by(&turn.choice)
        && !tools.is_empty()
    {
        warn_in_reply(turn, session, reason);
    }
    // In plan mode the server stays, for an approved plan is carried out in the same turn.
    if turn.choice.is_team() {
        tools.clear();
    }
    let outcome = turn
        .shared
        .leases
        .register(turn.call, &mut turn.link.gateway, session, tools)
        .await;
    turn.toolbox.registration = outcome.unwrap_or_else(|error| {
        let warning = format!("Jiuwen goes on without DSH's tools. {error}");
        if matches!(
            error,
            Error::Gateway {
                fault: GatewayFault::Unreachable,
                ..
            }
        ) {
            warn_in_reply(turn, session, &warning);
        } else {
            warn_once(turn, session, &warning);
        }
        None
    });
}

async fn sync_permissions(turn: &mut Turn<'_>, session: &str) -> Result<()> {
    let preset = turn.host.request.permission_preset().map(str::to_owned);
    let preset = preset.as_deref();
    turn.toolbox.levels = permissions::wanted(
        turn.settings(),
        preset,
        turn.toolbox.host_tools(),
        turn.choice.is_planning(),
    );
    let skills = withheld_skills(turn).await;
    let gateway = &mut turn.link.gateway;
    let are_enforced = permissions::are_enforced(gateway).await?;
    let tools = if are_enforced {
        turn.toolbox.levels.clone()
    } else {
        Levels::new()
    };
    let claim = turn.shared.leases.claim(turn.call, session, |wants| {
        wants.tools = tools;
        wants.skills = skills;
    });
    let claimed = gateway.read_during(claim).await;
    let Some(warning) =
        permissions::shortfall(gateway, preset, are_enforced, &Levels::new()).await?
    else {
        return claimed;
    };
    if preset == Some(READ_ONLY) {
        warn_in_reply(turn, session, &warning);
    } else {
        warn_once(turn, session, &warning);
    }
    claimed
}

async fn withheld_skills(turn: &mut Turn<'_>) -> Levels {
    if !turn.settings().sync.has(Synced::Skills) {
        return Levels::new();
    }
    let listed: Vec<ListedSkill> = turn
        .link
        .gateway
        .read_during(turn.host.ask(HostRequest::Skills))
        .await;
    let withheld = listed.into_iter().filter(ListedSkill::is_withheld);
    withheld
        .filter_map(|skill| Some((skill.name?, Level::Deny)))
        .collect()
}

/// DSH drives its goal's rounds, so the gateway must have none of its own.
async fn clear_goal(turn: &mut Turn<'_>) -> Result<()> {
    let has_goal = turn
        .host
        .request
        .host
        .as_ref()
        .is_some_and(|facts| facts.has_goal);
    if turn.session.is_new() || !has_goal || !turn.settings().sync.has(Synced::Goal) {
        return Ok(());
    }
    let gateway = &mut turn.link.gateway;
    if gateway
        .demand(requests::goal(turn.session.id()))
        .await?
        .goal
        .is_some()
    {
        gateway
            .demand(requests::clear_goal(turn.session.id()))
            .await?;
        turn.mention("The gateway's own goal was cleared, since DSH has one.");
    }
    Ok(())
}

/// DSH folds the activity away, so what is grave goes in the text.
fn warn_in_reply(turn: &mut Turn, session: &str, warning: &str) {
    if turn.shared.warnings.is_news(session, warning) {
        turn.tracker.reply.aside(&format!("⚠ {warning}"));
    }
}

fn warn_once(turn: &mut Turn, session: &str, warning: &str) {
    if turn.shared.warnings.is_news(session, warning) {
        turn.mention(&format!("⚠ {warning}"));
    }
}
