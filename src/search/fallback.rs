//! Tries one engine after another within one deadline, and puts an engine that fails on a cooldown.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};
use tracing::info;

use super::{
    domains::DomainFilter,
    engines::{self, SearchContext, SearchEngine},
    request::SearchRequest,
    results::SearchResults,
};
use crate::{
    api::{Key, RetryPolicy, last_use::UseRecord},
    call::Call,
    config::EngineId,
    deadline::Deadline,
    error::{CodeFamily, Error, Result, ServiceFault, ServiceProblem},
    net::rate_limit::Cooldown,
    note::{Note, SearchNote},
};

/// An attempt ends after this long if there is another engine to try.
const MAX_ATTEMPT_TIME: Duration = Duration::from_secs(15);

/// Returns the results of the first of these engines that answers.
pub async fn search_among(
    call: &Call,
    listed: &[EngineId],
    request: &SearchRequest,
    deadline: Deadline,
) -> Result<SearchResults> {
    let engines: Vec<_> = listed.iter().map(|id| engines::get(*id)).collect();
    search_in_order(call, &engines, request, deadline).await
}

async fn search_in_order(
    call: &Call,
    listed: &[&dyn SearchEngine],
    request: &SearchRequest,
    deadline: Deadline,
) -> Result<SearchResults> {
    let domains = DomainFilter::read(request)?;
    let mut failures = Vec::new();
    let mut ready = Vec::new();
    for &engine in listed {
        match engine.key(call) {
            Ok(key) => ready.push((engine, key)),
            Err(error) => failures.push((engine.id(), error)),
        }
    }
    // An engine on a cooldown is tried last, since it is still better than none.
    ready.sort_by_key(|(engine, key)| cooldown_of(call, *engine, key.as_ref()).is_some());
    for (index, (engine, key)) in ready.iter().enumerate() {
        let retry_policy = retry_policy_for(deadline, ready.len() - index);
        let context = SearchContext {
            call,
            request,
            domains: &domains,
            key: key.as_ref(),
            retry_policy,
        };
        match attempt(
            *engine,
            &context,
            cooldown_of(call, *engine, key.as_ref()).is_some(),
        )
        .await
        {
            Ok(mut results) => {
                // An engine that was moved back for its cooldown gets a note too.
                for (skipped, key) in &ready[index + 1..] {
                    let cooldown = cooldown_of(call, *skipped, key.as_ref());
                    failures.extend(cooldown.map(|cooldown| (skipped.id(), cooldown.reason)));
                }
                results
                    .notes
                    .splice(..0, fallback_notes(listed, *engine, &failures));
                return Ok(results);
            }
            Err(error) => failures.push((engine.id(), error)),
        }
    }
    Err(combined_error(failures))
}

/// Tests one engine with a single attempt, and ignores any cooldown.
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
        domains: &DomainFilter::read(request)?,
        key: key.as_ref(),
        retry_policy: RetryPolicy {
            deadline,
            retries: false,
        },
    };
    attempt(engine, &context, false).await
}

/// The error that started the engine's cooldown, if it is on one.
pub fn last_failure(call: &Call, id: EngineId) -> Option<Error> {
    let engine = engines::get(id);
    let key = engine.key(call).ok()?;
    Some(cooldown_of(call, engine, key.as_ref())?.reason)
}

/// Returns the record of the engine's last use, or `None` if it lacks a key or an address.
pub fn use_record(call: &Call, id: EngineId) -> Option<UseRecord> {
    let key = engines::get(id).key(call).ok()?;
    let address = call.settings.search.address(id)?.url().as_str();
    Some(UseRecord::new(call, id.as_str(), key.as_ref(), address))
}

fn cooldown_of(call: &Call, engine: &dyn SearchEngine, key: Option<&Key>) -> Option<Cooldown> {
    call.network
        .rate_limiters
        .get(engine.name())
        .cooldown(Key::fingerprint(key))
}

/// Gives an engine its share of the remaining time. Only the last engine may retry, and it gets all
/// the time that is left.
fn retry_policy_for(deadline: Deadline, engines_left: usize) -> RetryPolicy {
    if engines_left == 1 {
        return RetryPolicy::until(deadline);
    }
    RetryPolicy {
        deadline: deadline.shared_among(engines_left).within(MAX_ATTEMPT_TIME),
        retries: false,
    }
}

/// Searches with one engine, and starts or ends its cooldown according to the outcome.
async fn attempt(
    engine: &dyn SearchEngine,
    context: &SearchContext<'_>,
    was_on_cooldown: bool,
) -> Result<SearchResults> {
    wait_for_limits(engine, context, was_on_cooldown).await?;
    let started = Instant::now();
    let outcome = engine.search(context).await;
    info!(
        engine = engine.id().as_str(),
        results = outcome.as_ref().ok().map(|reply| reply.sources.len()),
        error = outcome
            .as_ref()
            .err()
            .map(|error| error.code(CodeFamily::Web)),
        ms = started.elapsed().as_millis(),
        "searched"
    );
    if context.call.locale.has_card
        && let Some(record) = use_record(context.call, engine.id())
    {
        record.write(&outcome).await;
    }
    let limiter = context.call.network.rate_limiters.get(engine.name());
    match &outcome {
        Ok(_) if was_on_cooldown => limiter.set_cooldown(None),
        Ok(_) => {}
        Err(error) => {
            if let Some(time) = error.service_fault().and_then(cooldown_time) {
                limiter.set_cooldown(Some(Cooldown {
                    until: Instant::now() + time,
                    reason: error.clone(),
                    key: Key::fingerprint(context.key),
                }));
            }
        }
    }
    outcome.map(|reply| reply.into_results(engine.id(), context.domains, context.count()))
}

/// Waits for the engine's rate limiter, and for any delay that the engine asked for with its last
/// failure.
async fn wait_for_limits(
    engine: &dyn SearchEngine,
    context: &SearchContext<'_>,
    was_on_cooldown: bool,
) -> Result<()> {
    let RetryPolicy { deadline, retries } = context.retry_policy;
    let name = engine.name();
    let limiter = context.call.network.rate_limiters.get(name);
    let permit = deadline.run(limiter.acquire(engine.interval())).await;
    permit.ok_or_else(|| Error::service(name, ServiceProblem::TooManyWaiting))?;
    let Some(cooldown) = cooldown_of(context.call, engine, context.key) else {
        return Ok(());
    };
    // A concurrent search started the cooldown while this one waited, and there is another engine
    // to try.
    if !was_on_cooldown && !retries {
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

/// How long an engine is avoided after this fault. A fault of the request starts no cooldown.
fn cooldown_time(fault: ServiceFault) -> Option<Duration> {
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

/// Makes a note for each failed engine that is listed before the one that answered.
fn fallback_notes(
    listed: &[&dyn SearchEngine],
    answered: &dyn SearchEngine,
    failures: &[(EngineId, Error)],
) -> Vec<Note> {
    let earlier = listed
        .iter()
        .take_while(|engine| engine.id() != answered.id());
    let note = |failed: &&dyn SearchEngine| {
        let (_, error) = failures.iter().find(|(id, _)| *id == failed.id())?;
        let note = SearchNote::EngineFellBack {
            engine: answered.name(),
            failed: failed.name(),
            cause: Box::new(error.clone()),
        };
        Some(note.into())
    };
    earlier.filter_map(note).collect()
}

fn combined_error(mut failures: Vec<(EngineId, Error)>) -> Error {
    if failures.len() == 1 {
        return failures.remove(0).1;
    }
    Error::NoEngine(failures.into_iter().map(|(_, error)| error).collect())
}

#[cfg(test)]
mod tests;
