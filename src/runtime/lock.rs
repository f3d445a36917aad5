//! Locks a mutex even if it is poisoned. A panic must fail only the call in which it happened.

use std::sync::{Mutex, MutexGuard, PoisonError};

pub trait MutexExt<T> {
    fn locked(&self) -> MutexGuard<'_, T>;
}

impl<T> MutexExt<T> for Mutex<T> {
    fn locked(&self) -> MutexGuard<'_, T> {
        self.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
