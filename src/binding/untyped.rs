//! Values that a person, a model or another plugin made, and whose shape the core judges for
//! itself.

use napi::{
    Env, Result, Unknown,
    bindgen_prelude::{Function, JsObjectValue, Object},
};
use serde_json::Value;

use crate::net::json;

/// Reads it as JSON would. napi's own conversion refuses a value for one `undefined` or function in
/// it.
pub fn read(env: &Env, value: Unknown) -> Result<Value> {
    let namespace: Object = env.get_global()?.get_named_property("JSON")?;
    let stringify: Function<Unknown, Option<String>> = namespace.get_named_property("stringify")?;
    let Some(text) = stringify.call(value)? else {
        return Ok(Value::Null);
    };
    json::parse_lossy(text.as_bytes())
        .ok_or_else(|| napi::Error::from_reason("A value is nested too deep."))
}

/// Nothing counts as an empty object.
pub fn read_arguments(env: &Env, value: Unknown) -> Result<Value> {
    Ok(match read(env, value)? {
        Value::Null => Value::Object(serde_json::Map::new()),
        given => given,
    })
}
