//! The queues for CPU work, which keep a small job from waiting for the whole of a large one.
//!
//! Each kind of work has a lane with a fixed number of permits. A large file may still be quick to
//! read, and its size does not show that. So while its lane is full, a job also gets a short trial
//! run in an express slot. If the job does not finish there, it is dropped, and it starts again
//! when it gets a permit.

use std::{pin::pin, sync::Arc, time::Duration};

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::sleep,
};

use crate::error::{Error, Result};

const MAX_JOBS_IN_LANE: usize = 4;
const TRIAL_TIME: Duration = Duration::from_secs(5);
/// The upper bounds of the size classes. The last class has no bound. Each class has one express
/// slot, so that a trial never waits for the trial of a far larger file.
const SIZE_CLASS_ENDS: [usize; 3] = [256 << 10, 1 << 20, 4 << 20];

#[derive(Clone, Copy)]
pub enum Lane {
    SmallText,
    LargeText,
    /// Files have their own lanes, because a small PDF may take a thousand times as long as a web
    /// page of the same size.
    SmallFile,
    LargeFile,
}

#[derive(Clone, Copy)]
pub struct Workload {
    pub lane: Lane,
    pub bytes: usize,
}

pub struct Lanes {
    /// The permits of each lane, indexed by [`Lane`].
    permits: [Arc<Semaphore>; 4],
    express_slots: [Semaphore; SIZE_CLASS_ENDS.len() + 1],
    trial_time: Duration,
}

impl Default for Lanes {
    fn default() -> Self {
        // One core is left to the host's event loop.
        let spare_cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() - 1);
        let width = spare_cores.clamp(2, MAX_JOBS_IN_LANE);
        Self {
            permits: std::array::from_fn(|_| Arc::new(Semaphore::new(width))),
            express_slots: std::array::from_fn(|_| Semaphore::new(1)),
            trial_time: TRIAL_TIME,
        }
    }
}

impl Lanes {
    pub async fn enter(&self, lane: Lane) -> Result<OwnedSemaphorePermit> {
        let permits = self.permits[lane as usize].clone();
        permits.acquire_owned().await.map_err(|_| Error::Closed)
    }

    /// Runs a job. `attempt` is called once, or twice if the trial run times out.
    pub async fn run<T, Attempt: Future<Output = Result<T>>>(
        &self,
        workload: Workload,
        attempt: impl Fn() -> Attempt,
    ) -> Result<T> {
        // The job keeps its place in the lane's queue throughout the trial.
        let mut queued_permit = pin!(self.enter(workload.lane));
        if let Some(slots) = self.express_slot(workload) {
            let slot = tokio::select! {
                biased;
                permit = &mut queued_permit => return run_with_permit(permit?, attempt()).await,
                slot = slots.acquire() => slot,
            };
            let mut trial = pin!(attempt());
            tokio::select! {
                biased;
                outcome = &mut trial => return outcome,
                permit = &mut queued_permit => {
                    drop(slot);
                    return run_with_permit(permit?, trial).await;
                }
                () = sleep(self.trial_time) => {}
            }
        }
        run_with_permit(queued_permit.await?, attempt()).await
    }

    /// Returns the express slot for a job. The small lanes have none, because none of their jobs
    /// takes long.
    fn express_slot(&self, Workload { lane, bytes }: Workload) -> Option<&Semaphore> {
        let class = SIZE_CLASS_ENDS.partition_point(|end| *end < bytes);
        matches!(lane, Lane::LargeText | Lane::LargeFile).then(|| &self.express_slots[class])
    }
}

async fn run_with_permit<T>(_permit: OwnedSemaphorePermit, work: impl Future<Output = T>) -> T {
    work.await
}

#[cfg(test)]
mod tests {
    use std::{cell::Cell, future::pending};

    use super::*;

    const LARGE: Workload = Workload {
        lane: Lane::LargeFile,
        bytes: 1 << 20,
    };

    fn with_full_lane(trial_time: Duration) -> Lanes {
        let lanes = Lanes {
            trial_time,
            ..Lanes::default()
        };
        lanes.permits[Lane::LargeFile as usize].forget_permits(usize::MAX);
        lanes
    }

    fn make_room(lanes: &Lanes) {
        lanes.permits[Lane::LargeFile as usize].add_permits(1);
    }

    #[tokio::test]
    async fn a_full_lane_holds_up_no_other_lane_and_no_quick_job() {
        let lanes = with_full_lane(TRIAL_TIME);
        for lane in [Lane::SmallText, Lane::LargeText, Lane::SmallFile] {
            assert!(lanes.enter(lane).await.is_ok());
        }
        assert_eq!(lanes.run(LARGE, async || Ok(1)).await, Ok(1));
    }

    #[tokio::test]
    async fn a_slow_job_leaves_the_express_slot_and_restarts_in_its_lane() {
        let lanes = with_full_lane(Duration::from_millis(1));
        let attempts = Cell::new(0);
        let slow = lanes.run(LARGE, || async {
            attempts.set(attempts.get() + 1);
            if attempts.get() == 1 {
                pending::<()>().await;
            }
            Ok(attempts.get())
        });
        let quick = lanes.run(LARGE, || async {
            make_room(&lanes);
            Ok(0)
        });
        assert_eq!(tokio::join!(biased; slow, quick), (Ok(2), Ok(0)));
    }

    #[tokio::test]
    async fn a_job_whose_turn_comes_during_its_trial_goes_on() {
        let lanes = with_full_lane(TRIAL_TIME);
        let attempts = Cell::new(0);
        let job = lanes.run(LARGE, || async {
            attempts.set(attempts.get() + 1);
            make_room(&lanes);
            // The slot is free again only once the job has a permit of its lane.
            let _slot = lanes.express_slot(LARGE).unwrap().acquire().await;
            Ok(attempts.get())
        });
        assert_eq!(job.await, Ok(1));
    }
}
