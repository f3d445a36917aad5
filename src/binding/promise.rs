//! Makes promises that reject with our own error codes.

use napi::{
    Env, JsError, Result,
    bindgen_prelude::{AsyncBlock, AsyncBlockBuilder, JsObjectValue, JsValue, ToNapiValue},
};

use super::objects::checks::findings;
use crate::{audience::Audience, checks::Finding, error::CodeFamily};

/// In the Web UI, a tool's error also has `findings`, which its row shows in place of the message.
pub fn promise<T: ToNapiValue + Send + 'static>(
    env: &Env,
    family: CodeFamily,
    audience: Audience,
    work: impl Future<Output = crate::error::Result<T>> + Send + 'static,
) -> Result<AsyncBlock<T>> {
    let has_row = audience.locale.has_card && matches!(family, CodeFamily::Web);
    // Only an error built on the JavaScript thread can carry a code of our own.
    AsyncBlockBuilder::build_with_map(env, async { Ok(work.await) }, move |env, outcome| {
        outcome.or_else(|error| {
            let coded = napi::Error::new(error.code(family), audience.error(&error, family));
            let thrown = JsError::from(coded).into_unknown(env);
            if has_row {
                thrown
                    .coerce_to_object()?
                    .set_named_property("findings", findings(Finding::failures(&error)))?;
            }
            Err(thrown.into())
        })
    })
}
