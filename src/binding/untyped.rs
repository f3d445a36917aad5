//! Reads values that a person, a model or another plugin made. They come in as JSON of any shape,
//! so that the core can check them and word its own errors.

use napi::{
    Env, Result, Unknown,
    bindgen_prelude::{Function, JsObjectValue, Object},
};
use serde_json::Value;

use crate::net::json;

/// Reads a value through `JSON.stringify`. napi's own conversion refuses the whole value if it holds
/// one `undefined` or function.
pub fn read(env: &Env, value: Unknown) -> Result<Value> {
    let namespace: Object = env.get_global()?.get_named_property("JSON")?;
    let stringify: Function<Unknown, Option<String>> = namespace.get_named_property("stringify")?;
    let Some(text) = stringify.call(value)? else {
        return Ok(Value::Null);
    };
    json::parse_lossy(text.as_bytes())
        .ok_or_else(|| napi::Error::from_reason("A value is nested too deep."))
}

/// Reads the arguments of a call. `undefined` and null count as an empty object.
pub fn read_arguments(env: &Env, value: Unknown) -> Result<Value> {
    Ok(match read(env, value)? {
        Value::Null => Value::Object(serde_json::Map::new()),
        given => given,
    })
}
