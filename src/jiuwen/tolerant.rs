//! Lenient decoding of another program's JSON, so that one unexpected field never loses the others.

use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::Value;

/// Decodes a value. A value of the wrong shape gives the default.
pub fn decode<T: DeserializeOwned + Default>(value: &Value) -> T {
    T::deserialize(value).unwrap_or_default()
}

/// Decodes one field, and gives the default if it has the wrong shape. This is sound only under
/// [`decode`], where the JSON has already been parsed.
#[expect(clippy::unnecessary_wraps, reason = "serde fixes the signature")]
pub fn field<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Ok(T::deserialize(deserializer).unwrap_or_default())
}

/// Declares structs in which a field that is absent, null or of another type has its default.
macro_rules! tolerant_structs {
    ($(
        $(#[$attribute:meta])*
        pub struct $name:ident {
            $( $(#[$field_attribute:meta])* pub $field:ident: $type:ty, )*
        }
    )*) => {$(
        #[derive(Debug, Default, Clone, PartialEq, serde::Deserialize)]
        #[serde(default)]
        #[allow(clippy::struct_field_names, reason = "the other program chose them")]
        $(#[$attribute])*
        pub struct $name {$(
            $(#[$field_attribute])*
            #[serde(deserialize_with = "crate::jiuwen::tolerant::field")]
            pub $field: $type,
        )*}
    )*};
}
pub(super) use tolerant_structs;
