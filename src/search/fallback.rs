//! Asks one engine after another within one deadline, and lets one that failed rest.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};
use tracing::info;

use super::{
    domains::Domains,
    engines::{self, Asking, Engine},
    request::SearchRequest,
    results::SearchResults,
};
use crate::{
    api::{Key, Patience},
    call::Call,
    config::EngineId,
    deadline::Deadline,
    error::{CodeFamily, Error, Result, ServiceFault, ServiceProblem},
    net::manners::Rest,
    note::{Note, SearchNote},
};

/// An engine that has a successor is given up after this.
const LONGEST_TRY: Duration = Duration::from_secs(15);

pub async fn search_among(
    call: &Call,
    listed: &[EngineId],
    request: &SearchRequest,
    deadline: Deadline,
) -> Result<SearchResults> {
    let domains = Domains::read(request)?;
    let mut failures = Vec::new();
    let mut ready = Vec::new();
    for engine in listed.iter().map(|id| engines::get(*id)) {
        match engine.key(call) {
            Ok(key) => ready.push((engine, key)),
            Err(lack) => failures.push((engine.id(), lack)),
        }
    }
    // One that rests is still better than none.
    ready.sort_by_key(|(engine, key)| rest_of(call, *engine, key.as_ref()).is_some());
    for (place, (engine, key)) in ready.iter().enumerate() {
        let patience = share(deadline, ready.len() - place);
        let asking = Asking {
            call,
            request,
            domains: &domains,
            key: key.as_ref(),
            patience,
        };
        match ask(
            *engine,
            &asking,
            rest_of(call, *engine, key.as_ref()).is_some(),
        )
        .await
        {
            Ok(mut results) => {
                for (resting, key) in &ready[place + 1..] {
                    let rest = rest_of(call, *resting, key.as_ref());
                    failures.extend(rest.map(|rest| (resting.id(), rest.reason)));
                }
                results
                    .notes
                    .splice(..0, passed_over(listed, engine.id(), &failures));
                return Ok(results);
            }
            Err(error) => failures.push((engine.id(), error)),
        }
    }
    Err(all_failed(failures))
}

/// For a test: once, and whether or not it rests.
pub async fn try_engine(
    call: &Call,
    id: EngineId,
    request: &SearchRequest,
    deadline: Deadline,
) -> Result<SearchResults> {
    let engine = engines::get(id);
    let key = engine.key(call)?;
    call.network.manners.of(engine.name()).set_rest(None);
    let asking = Asking {
        call,
        request,
        domains: &Domains::read(request)?,
        key: key.as_ref(),
        patience: Patience {
            deadline,
            retries: false,
        },
    };
    ask(engine, &asking, false).await
}

/// Why the engine rests, if it does.
pub fn last_failure(call: &Call, id: EngineId) -> Option<Error> {
    let engine = engines::get(id);
    let key = engine.key(call).ok()?;
    Some(rest_of(call, engine, key.as_ref())?.reason)
}

fn rest_of(call: &Call, engine: &dyn Engine, key: Option<&Key>) -> Option<Rest> {
    call.network
        .manners
        .of(engine.name())
        .rest(Key::fingerprint(key))
}

/// The last engine has all the time that is left.
fn share(deadline: Deadline, engines_left: usize) -> Patience {
    if engines_left == 1 {
        return Patience::until(deadline);
    }
    Patience {
        deadline: deadline.shared_among(engines_left).within(LONGEST_TRY),
        retries: false,
    }
}

async fn ask(
    engine: &dyn Engine,
    asking: &Asking<'_>,
    is_last_resort: bool,
) -> Result<SearchResults> {
    wait_for_turn(engine, asking, is_last_resort).await?;
    let started = Instant::now();
    let outcome = engine.search(asking).await;
    info!(
        engine = engine.id().as_str(),
        results = outcome.as_ref().ok().map(|found| found.sources.len()),
        error = outcome
            .as_ref()
            .err()
            .map(|error| error.code(CodeFamily::Web)),
        ms = started.elapsed().as_millis(),
        "searched"
    );
    let standing = asking.call.network.manners.of(engine.name());
    match &outcome {
        Ok(_) if is_last_resort => standing.set_rest(None),
        Ok(_) => {}
        Err(error) => {
            if let Some(time) = error.service_fault().and_then(rest_after) {
                standing.set_rest(Some(Rest {
                    until: Instant::now() + time,
                    reason: error.clone(),
                    key: Key::fingerprint(asking.key),
                }));
            }
        }
    }
    outcome.map(|found| found.into_results(engine.id(), asking.domains, asking.count()))
}

/// Keeps to the engine's rate, and to any wait that it asked for.
async fn wait_for_turn(
    engine: &dyn Engine,
    asking: &Asking<'_>,
    is_last_resort: bool,
) -> Result<()> {
    let Patience { deadline, retries } = asking.patience;
    let name = engine.name();
    let standing = asking.call.network.manners.of(name);
    let turn = deadline
        .run(standing.wait_for_turn(engine.interval()))
        .await;
    turn.ok_or_else(|| Error::service(name, ServiceProblem::TooManyWaiting))?;
    let Some(rest) = rest_of(asking.call, engine, asking.key) else {
        return Ok(());
    };
    // Another search has failed on it meanwhile, and there is a successor.
    if !is_last_resort && !retries {
        return Err(rest.reason);
    }
    if rest
        .reason
        .service_fault()
        .and_then(ServiceFault::asked_wait)
        .is_some()
    {
        if rest.until >= deadline.instant() {
            return Err(rest.reason);
        }
        sleep_until(rest.until).await;
    }
    Ok(())
}

fn rest_after(fault: ServiceFault) -> Option<Duration> {
    match fault {
        ServiceFault::BadRequest | ServiceFault::NotFound => None,
        ServiceFault::RateLimit(wait) | ServiceFault::Server(wait) => {
            wait.or(Some(Duration::from_mins(1)))
        }
        ServiceFault::Timeout | ServiceFault::Unreachable => Some(Duration::from_mins(1)),
        ServiceFault::BadKey | ServiceFault::Misconfigured => Some(Duration::from_mins(10)),
        ServiceFault::KeylessCap(wait) => wait.or(Some(Duration::from_hours(1))),
        ServiceFault::NoCredit => Some(Duration::from_hours(1)),
    }
}

/// A note for each engine that is listed before the one that answered.
fn passed_over(
    listed: &[EngineId],
    answered: EngineId,
    failures: &[(EngineId, Error)],
) -> Vec<Note> {
    let earlier = listed.iter().take_while(|id| **id != answered);
    let failed = earlier.filter_map(|id| failures.iter().find(|(other, _)| other == id));
    let note = |(id, error): &(EngineId, Error)| {
        let engine = engines::name_of(answered);
        let failed = engines::name_of(*id);
        SearchNote::EngineFellBack {
            engine,
            failed,
            cause: Box::new(error.clone()),
        }
        .into()
    };
    failed.map(note).collect()
}

fn all_failed(mut failures: Vec<(EngineId, Error)>) -> Error {
    if failures.len() == 1 {
        return failures.remove(0).1;
    }
    Error::NoEngine(failures.into_iter().map(|(_, error)| error).collect())
}
