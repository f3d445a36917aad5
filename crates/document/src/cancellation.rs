//! Lets a caller stop a conversion or a search that is under way.

use std::sync::Arc;

use crate::error::{Error, Result};

/// Tells long loops whether the caller still wants the result. The default is never cancelled.
///
/// It wraps a function, so that this crate needs no async runtime's cancellation token.
#[derive(Clone, Default)]
pub struct Cancellation(Option<Arc<dyn Fn() -> bool + Send + Sync>>);

impl Cancellation {
    /// The work stops soon after `is_cancelled` first returns true.
    pub fn when(is_cancelled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(is_cancelled)))
    }

    pub(crate) fn check(&self) -> Result<()> {
        match &self.0 {
            Some(is_cancelled) if is_cancelled() => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }
}
