//! Asks one engine after another within one deadline, and lets one that failed rest.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};
use tracing::info;

use super::{
    domains::Domains,
    engines::{self, Engine, SearchContext},
    request::SearchRequest,
    results::SearchResults,
};
use crate::{
    api::{Key, RetryPolicy},
    call::Call,
    config::EngineId,
    deadline::Deadline,
    error::{CodeFamily, Error, Result, ServiceFault, ServiceProblem},
    net::rate_limit::Cooldown,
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
        let retry_policy = share(deadline, ready.len() - place);
        let context = SearchContext {
            call,
            request,
            domains: &domains,
            key: key.as_ref(),
            retry_policy,
        };
        match ask(
            *engine,
            &context,
            rest_of(call, *engine, key.as_ref()).is_some(),
        )
        .await
        {
            Ok(mut results) => {
                for (resting, key) in &ready[place + 1..] {
                    let cooldown = rest_of(call, *resting, key.as_ref());
                    failures.extend(cooldown.map(|cooldown| (resting.id(), cooldown.reason)));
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
    call.network
        .rate_limiters
        .get(engine.name())
        .set_cooldown(None);
    let context = SearchContext {
        call,
        request,
        domains: &Domains::read(request)?,
        key: key.as_ref(),
        retry_policy: RetryPolicy {
            deadline,
            retries: false,
        },
    };
    ask(engine, &context, false).await
}

/// Why the engine rests, if it does.
pub fn last_failure(call: &Call, id: EngineId) -> Option<Error> {
    let engine = engines::get(id);
    let key = engine.key(call).ok()?;
    Some(rest_of(call, engine, key.as_ref())?.reason)
}

fn rest_of(call: &Call, engine: &dyn Engine, key: Option<&Key>) -> Option<Cooldown> {
    call.network
        .rate_limiters
        .get(engine.name())
        .cooldown(Key::fingerprint(key))
}

/// The last engine has all the time that is left.
fn share(deadline: Deadline, engines_left: usize) -> RetryPolicy {
    if engines_left == 1 {
        return RetryPolicy::until(deadline);
    }
    RetryPolicy {
        deadline: deadline.shared_among(engines_left).within(LONGEST_TRY),
        retries: false,
    }
}

async fn ask(
    engine: &dyn Engine,
    context: &SearchContext<'_>,
    is_last_resort: bool,
) -> Result<SearchResults> {
    wait_for_turn(engine, context, is_last_resort).await?;
    let started = Instant::now();
    let outcome = engine.search(context).await;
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
    let limiter = context.call.network.rate_limiters.get(engine.name());
    match &outcome {
        Ok(_) if is_last_resort => limiter.set_cooldown(None),
        Ok(_) => {}
        Err(error) => {
            if let Some(time) = error.service_fault().and_then(rest_after) {
                limiter.set_cooldown(Some(Cooldown {
                    until: Instant::now() + time,
                    reason: error.clone(),
                    key: Key::fingerprint(context.key),
                }));
            }
        }
    }
    outcome.map(|found| found.into_results(engine.id(), context.domains, context.count()))
}

/// Keeps to the engine's rate, and to any wait that it asked for.
async fn wait_for_turn(
    engine: &dyn Engine,
    context: &SearchContext<'_>,
    is_last_resort: bool,
) -> Result<()> {
    let RetryPolicy { deadline, retries } = context.retry_policy;
    let name = engine.name();
    let limiter = context.call.network.rate_limiters.get(name);
    let turn = deadline.run(limiter.acquire(engine.interval())).await;
    turn.ok_or_else(|| Error::service(name, ServiceProblem::TooManyWaiting))?;
    let Some(cooldown) = rest_of(context.call, engine, context.key) else {
        return Ok(());
    };
    // Another search has failed on it meanwhile, and there is a successor.
    if !is_last_resort && !retries {
        return Err(cooldown.reason);
    }
    if cooldown
        .reason
        .service_fault()
        .and_then(ServiceFault::asked_wait)
        .is_some()
    {
        if cooldown.until >= deadline.instant() {
            return Err(cooldown.reason);
        }
        sleep_until(cooldown.until).await;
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
