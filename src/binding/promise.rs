//! Makes promises that reject with our own error codes.

use napi::{
    Env, JsError, Result,
    bindgen_prelude::{AsyncBlock, AsyncBlockBuilder, ToNapiValue},
};

use crate::{
    diagnostic::{Diagnostic, FrontEnd},
    error::CodeFamily,
};

pub fn promise<T: ToNapiValue + Send + 'static>(
    env: &Env,
    family: CodeFamily,
    front_end: FrontEnd,
    work: impl Future<Output = crate::error::Result<T>> + Send + 'static,
) -> Result<AsyncBlock<T>> {
    // Only an error built on the JavaScript thread can carry a code of our own.
    AsyncBlockBuilder::build_with_map(env, async { Ok(work.await) }, move |env, outcome| {
        outcome.map_err(|error| {
            let coded = napi::Error::new(error.code(family), error.message(front_end));
            JsError::from(coded).into_unknown(env).into()
        })
    })
}
