//! Promises that reject with our own codes, and the handle that cancels them.

use napi::{
    Env, JsError, Result,
    bindgen_prelude::{AsyncBlock, AsyncBlockBuilder, ToNapiValue},
};
use napi_derive::napi;
use tokio_util::sync::CancellationToken;

use crate::error::Family;

/// Stands in for napi's `AbortSignal`, which would take over the host's `onabort`.
#[napi]
#[derive(Default)]
pub struct Cancel {
    token: CancellationToken,
}

#[napi]
impl Cancel {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi(catch_unwind)]
    pub fn cancel(&self) {
        self.token.cancel();
    }
}

impl Cancel {
    pub(super) fn token(&self) -> CancellationToken {
        self.token.clone()
    }
}

pub fn promise<T: ToNapiValue + Send + 'static>(
    env: &Env,
    family: Family,
    work: impl Future<Output = crate::error::Result<T>> + Send + 'static,
) -> Result<AsyncBlock<T>> {
    // Only an error built on the JavaScript thread can carry a code of our own.
    AsyncBlockBuilder::build_with_map(env, async { Ok(work.await) }, move |env, outcome| {
        outcome.map_err(|error| {
            JsError::from(napi::Error::new(error.code(family), error.to_string())).into_unknown(env).into()
        })
    })
}
