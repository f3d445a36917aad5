//! Runs the fallback among fake engines, on a paused clock.

use std::{collections::VecDeque, sync::Mutex};

use futures_util::future::{BoxFuture, join_all};
use serde_json::json;

use super::*;
use crate::{
    diagnostic::Remedy, error::MissingKey, runtime::lock::MutexExt, search::results::EngineReply,
};

/// What a fake engine does with one search.
#[derive(Clone, Copy)]
enum FakeOutcome {
    Succeed,
    Fail(ServiceFault),
    Hang,
}

/// One search as a fake engine saw it, with times in whole seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Received {
    at: u64,
    time_left: u64,
    retries: bool,
}

/// An engine that follows a script, and succeeds once the script has run out.
struct FakeEngine {
    id: EngineId,
    interval: Duration,
    key: Mutex<Option<&'static str>>,
    script: Mutex<VecDeque<FakeOutcome>>,
    created: Instant,
    received: Mutex<Vec<Received>>,
}

impl FakeEngine {
    fn new(id: EngineId, script: &[FakeOutcome]) -> Self {
        Self {
            id,
            interval: Duration::ZERO,
            key: Mutex::new(Some("first-key")),
            script: Mutex::new(script.iter().copied().collect()),
            created: Instant::now(),
            received: Mutex::default(),
        }
    }

    fn times(&self) -> Vec<u64> {
        self.received
            .locked()
            .iter()
            .map(|search| search.at)
            .collect()
    }

    fn refusal(&self, fault: ServiceFault) -> Error {
        let problem = ServiceProblem::Refused {
            fault,
            status: 500,
            reason: "no".into(),
            remedy: Remedy::TryLater,
        };
        Error::service(self.name(), problem)
    }

    fn missing_key(&self) -> Error {
        Error::CredentialMissing(MissingKey::Engine {
            engine: self.name(),
            name: "KEY".into(),
        })
    }
}

impl SearchEngine for FakeEngine {
    fn id(&self) -> EngineId {
        self.id
    }

    fn name(&self) -> &'static str {
        self.id.as_str()
    }

    fn interval(&self) -> Duration {
        self.interval
    }

    fn key(&self, _: &Call) -> Result<Option<Key>> {
        let key = self.key.locked().ok_or_else(|| self.missing_key())?;
        Key::new(self.name(), key, String::new()).map(Some)
    }

    fn search<'a>(&'a self, context: &'a SearchContext) -> BoxFuture<'a, Result<EngineReply>> {
        let RetryPolicy { deadline, retries } = context.retry_policy;
        self.received.locked().push(Received {
            at: self.created.elapsed().as_secs(),
            time_left: deadline.remaining().as_secs(),
            retries,
        });
        let outcome = self
            .script
            .locked()
            .pop_front()
            .unwrap_or(FakeOutcome::Succeed);
        Box::pin(async move {
            match outcome {
                FakeOutcome::Succeed => Ok(EngineReply::default()),
                FakeOutcome::Fail(fault) => Err(self.refusal(fault)),
                FakeOutcome::Hang => {
                    sleep_until(deadline.instant()).await;
                    Err(self.refusal(ServiceFault::Timeout))
                }
            }
        })
    }
}

const DOWN: ServiceFault = ServiceFault::Server(None);

fn new_call() -> Call {
    Call::for_test(&json!({}), &[])
}

fn brave(script: &[FakeOutcome]) -> FakeEngine {
    FakeEngine::new(EngineId::Brave, script)
}

fn exa(script: &[FakeOutcome]) -> FakeEngine {
    FakeEngine::new(EngineId::Exa, script)
}

async fn search(call: &Call, engines: &[&dyn SearchEngine], seconds: u64) -> Result<SearchResults> {
    let deadline = Deadline::after(Duration::from_secs(seconds));
    search_in_order(call, engines, &SearchRequest::default(), deadline).await
}

async fn answering(call: &Call, engines: &[&dyn SearchEngine]) -> EngineId {
    search(call, engines, 30).await.unwrap().engine
}

async fn advance(seconds: u64) {
    tokio::time::advance(Duration::from_secs(seconds)).await;
}

fn fell_back(to: &FakeEngine, from: &FakeEngine, cause: Error) -> Note {
    SearchNote::EngineFellBack {
        engine: to.name(),
        failed: from.name(),
        cause: Box::new(cause),
    }
    .into()
}

#[tokio::test(start_paused = true)]
async fn the_query_goes_no_further_than_the_first_engine_that_answers() {
    let [first, second] = [exa(&[]), brave(&[])];
    let results = search(&new_call(), &[&first, &second], 30).await.unwrap();
    assert_eq!((results.engine, results.notes), (EngineId::Exa, vec![]));
    assert!(second.times().is_empty());
}

#[tokio::test(start_paused = true)]
async fn each_engine_that_was_passed_over_gets_a_note_in_the_listed_order() {
    let failing = brave(&[FakeOutcome::Fail(DOWN)]);
    let working = exa(&[]);
    let [keyless, later] = [EngineId::Bocha, EngineId::Deepseek].map(|id| FakeEngine::new(id, &[]));
    *keyless.key.locked() = None;
    *later.key.locked() = None;
    let results = search(&new_call(), &[&failing, &keyless, &working, &later], 30).await;
    assert_eq!(
        results.unwrap().notes,
        [
            fell_back(&working, &failing, failing.refusal(DOWN)),
            fell_back(&working, &keyless, keyless.missing_key()),
        ]
    );
    assert!(keyless.times().is_empty());
}

#[tokio::test(start_paused = true)]
async fn the_error_holds_the_failure_of_every_engine() {
    let [first, second] = [brave, exa].map(|engine| engine(&[FakeOutcome::Fail(DOWN); 2]));
    let both = Error::NoEngine(vec![first.refusal(DOWN), second.refusal(DOWN)]);
    assert_eq!(
        search(&new_call(), &[&first, &second], 30).await.err(),
        Some(both)
    );
    assert_eq!(
        search(&new_call(), &[&first], 30).await.err(),
        Some(first.refusal(DOWN))
    );
}

#[tokio::test(start_paused = true)]
async fn engines_share_the_deadline_and_only_the_last_may_retry() {
    for (seconds, expected) in [
        (30, [(0, 10, false), (10, 10, false), (20, 10, true)]),
        (90, [(0, 15, false), (15, 15, false), (30, 60, true)]),
    ] {
        let engines = [EngineId::Brave, EngineId::Exa, EngineId::Bocha]
            .map(|id| FakeEngine::new(id, &[FakeOutcome::Hang]));
        let [first, second, third] = &engines;
        assert!(
            search(&new_call(), &[first, second, third], seconds)
                .await
                .is_err()
        );
        let expected = expected.map(|(at, time_left, retries)| {
            vec![Received {
                at,
                time_left,
                retries,
            }]
        });
        assert_eq!(
            engines.map(|engine| engine.received.locked().clone()),
            expected
        );
    }
}

#[tokio::test(start_paused = true)]
async fn an_engine_is_avoided_for_as_long_as_its_fault_calls_for() {
    for (fault, seconds) in [
        (DOWN, 60),
        (ServiceFault::Unreachable, 60),
        (ServiceFault::RateLimit(Some(Duration::from_secs(7))), 7),
        (ServiceFault::BadKey, 600),
        (ServiceFault::NoCredit, 3600),
        (ServiceFault::KeylessCap(None), 3600),
    ] {
        let call = new_call();
        let [first, second] = [brave(&[FakeOutcome::Fail(fault)]), exa(&[])];
        assert_eq!(answering(&call, &[&first, &second]).await, second.id);
        advance(seconds - 1).await;
        let during = search(&call, &[&first, &second], 30).await.unwrap();
        assert_eq!(
            during.notes,
            [fell_back(&second, &first, first.refusal(fault))]
        );
        advance(1).await;
        assert_eq!(answering(&call, &[&first, &second]).await, first.id);
        assert_eq!(first.times(), [0, seconds], "{fault:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_bad_request_starts_no_cooldown() {
    let call = new_call();
    let [first, second] = [
        brave(&[FakeOutcome::Fail(ServiceFault::BadRequest)]),
        exa(&[]),
    ];
    assert_eq!(answering(&call, &[&first, &second]).await, second.id);
    assert_eq!(answering(&call, &[&first, &second]).await, first.id);
}

#[tokio::test(start_paused = true)]
async fn a_new_key_ends_the_cooldown() {
    let call = new_call();
    let [first, second] = [brave(&[FakeOutcome::Fail(ServiceFault::BadKey)]), exa(&[])];
    assert_eq!(answering(&call, &[&first, &second]).await, second.id);
    *first.key.locked() = Some("second-key");
    assert_eq!(answering(&call, &[&first, &second]).await, first.id);
}

#[tokio::test(start_paused = true)]
async fn an_engine_on_a_cooldown_is_the_last_resort_and_a_success_ends_the_cooldown() {
    let call = new_call();
    let first = brave(&[FakeOutcome::Fail(DOWN)]);
    let second = exa(&[
        FakeOutcome::Succeed,
        FakeOutcome::Fail(ServiceFault::BadRequest),
    ]);
    for expected in [second.id, first.id, first.id] {
        assert_eq!(answering(&call, &[&first, &second]).await, expected);
    }
    assert_eq!(second.times().len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_delay_that_the_engine_asked_for_is_kept_even_by_the_last_resort() {
    let call = new_call();
    let fault = ServiceFault::RateLimit(Some(Duration::from_secs(20)));
    let engine = brave(&[FakeOutcome::Fail(fault)]);
    for _ in 0..2 {
        assert_eq!(
            search(&call, &[&engine], 10).await.err(),
            Some(engine.refusal(fault))
        );
    }
    assert!(search(&call, &[&engine], 30).await.is_ok());
    assert_eq!(engine.times(), [0, 20]);
}

#[tokio::test(start_paused = true)]
async fn a_burst_is_spaced_out_and_what_misses_the_deadline_is_not_sent() {
    let call = new_call();
    let engine = FakeEngine {
        interval: Duration::from_secs(2),
        ..brave(&[])
    };
    let listed: [&dyn SearchEngine; 1] = [&engine];
    let outcomes = join_all((0..4).map(|_| search(&call, &listed, 5))).await;
    let errors: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
    assert_eq!(
        errors,
        [Error::service("brave", ServiceProblem::TooManyWaiting)]
    );
    assert_eq!(engine.times(), [0, 2, 4]);
}

#[tokio::test(start_paused = true)]
async fn a_queued_search_moves_on_if_the_engine_failed_while_it_waited() {
    let call = new_call();
    let first = FakeEngine {
        interval: Duration::from_secs(2),
        ..brave(&[FakeOutcome::Hang])
    };
    let second = exa(&[]);
    let listed: [&dyn SearchEngine; 2] = [&first, &second];
    // The first search gives up on the engine after one second, while the other is still queued.
    let outcomes = join_all([2, 30].map(|seconds| search(&call, &listed, seconds))).await;
    assert!(outcomes.iter().all(Result::is_ok));
    assert_eq!((first.times(), second.times()), (vec![0], vec![1, 2]));
}
