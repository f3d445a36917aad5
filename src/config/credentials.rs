//! The names under which secrets are kept in DSH's credentials.

use super::settings::Settings;

pub const FETCH_KEY: &str = "TAVILY_FETCH_API_KEY";
pub const AUTH_TOKEN: &str = "JIUWEN_AUTH_TOKEN";
pub const ACCESS_TOKEN: &str = "JIUWEN_ACCESS_TOKEN";
pub const COOKIE: &str = "JIUWEN_COOKIE";
pub const AUTHORIZATION: &str = "JIUWEN_AUTHORIZATION";
pub const X_TOKEN: &str = "JIUWEN_X_TOKEN";

/// Each secret setting, and the name in DSH's credentials that stands in while it is empty.
pub fn names(settings: &Settings) -> [(&'static str, String); 7] {
    [
        ("search.apiKey", settings.search.api_key_env.as_str()),
        ("fetch.tavilyApiKey", FETCH_KEY),
        ("jiuwen.authToken", AUTH_TOKEN),
        ("jiuwen.accessToken", ACCESS_TOKEN),
        ("jiuwen.cookie", COOKIE),
        ("jiuwen.authorization", AUTHORIZATION),
        ("jiuwen.xToken", X_TOKEN),
    ]
    .map(|(setting, name)| (setting, name.to_owned()))
}
