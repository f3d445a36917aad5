//! The names under which secrets are kept in DSH's credentials.

use super::{settings::Settings, values::VariableName};

pub const FETCH_KEY: &str = "TAVILY_FETCH_API_KEY";
/// The default is not `GITHUB_TOKEN`, because many machines set that variable for other programs.
const GITHUB_TOKEN: &str = "UPLINK_GITHUB_TOKEN";
pub const AUTH_TOKEN: &str = "JIUWEN_AUTH_TOKEN";
pub const ACCESS_TOKEN: &str = "JIUWEN_ACCESS_TOKEN";
pub const COOKIE: &str = "JIUWEN_COOKIE";
pub const AUTHORIZATION: &str = "JIUWEN_AUTHORIZATION";
pub const X_TOKEN: &str = "JIUWEN_X_TOKEN";

/// Lists each secret's path on the card, with its name in DSH's credentials. If the path is also a
/// setting, the credential is used while that setting is empty.
pub fn names(settings: &Settings) -> Vec<(&'static str, String)> {
    let search = &settings.search;
    let all = [
        ("search.apiKey", search.api_key_env.as_str()),
        (
            "search.deepseek.apiKey",
            search.deepseek.api_key_env.as_str(),
        ),
        ("search.bocha.apiKey", search.bocha.api_key_env.as_str()),
        ("search.brave.apiKey", search.brave.api_key_env.as_str()),
        ("search.exa.apiKey", search.exa.api_key_env.as_str()),
        ("fetch.tavilyApiKey", FETCH_KEY),
        ("fetch.github.token", github_token(settings)),
        ("jiuwen.authToken", AUTH_TOKEN),
        ("jiuwen.accessToken", ACCESS_TOKEN),
        ("jiuwen.cookie", COOKIE),
        ("jiuwen.authorization", AUTHORIZATION),
        ("jiuwen.xToken", X_TOKEN),
    ];
    all.map(|(path, name)| (path, name.to_owned())).into()
}

pub fn github_token(settings: &Settings) -> &str {
    let named = settings.fetch.github.token_env.as_ref();
    named.map_or(GITHUB_TOKEN, VariableName::as_str)
}
