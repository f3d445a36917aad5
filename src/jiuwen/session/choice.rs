//! Resolves the gateway model, mode and template with which a turn runs.

use super::models;
use crate::{
    config::{JiuwenSettings, ModelChoice, ModelEntry, SyncFeature},
    error::Result,
    jiuwen::dsh::ChatRequest,
};

/// Resolves the choice. The order of priority is the request, the catalog entry, the session's own
/// choice, `sessionOverrides`, and the settings.
pub fn resolve(
    settings: &JiuwenSettings,
    request: &ChatRequest,
    chosen_in_session: &ModelChoice,
) -> Result<ModelChoice> {
    let preset = request
        .host
        .as_ref()
        .and_then(|facts| facts.preset.as_deref());
    let mut rules = settings.session_overrides.iter();
    let rule = rules.find(|rule| rule.applies(preset, request.session_id.as_deref()));
    let mut choice = request
        .options
        .clone()
        .with_fallback(by_model(settings, request.model.as_deref())?)
        .with_fallback(chosen_in_session.clone())
        .with_fallback(rule.map(|rule| rule.choice.clone()).unwrap_or_default())
        .with_fallback(settings.choice());
    if request.is_planning() && settings.sync.has(SyncFeature::PlanMode) {
        choice.start_planning();
    }
    Ok(choice)
}

/// Returns the choice that a model id implies. The id names an entry in the catalog, or else one of
/// the gateway's own models.
pub fn by_model(settings: &JiuwenSettings, asked: Option<&str>) -> Result<ModelChoice> {
    let is_asked = |model: &ModelEntry| asked.is_none_or(|id| model.id.eq_ignore_ascii_case(id));
    if let Some(model) = settings.catalog().into_iter().find(is_asked) {
        return Ok(model.choice());
    }
    let asked = asked.unwrap_or("");
    let discovered = asked.strip_prefix(&settings.discovery_prefix);
    let forwarded = settings.forward_model_name.then_some(asked);
    match discovered.or(forwarded) {
        Some(name) if settings.sync.has(SyncFeature::ModelEntry) => Ok(ModelChoice {
            model_name: Some(name.into()),
            ..ModelChoice::default()
        }),
        _ => Err(models::unknown(settings, asked, &[])),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{config, environment::Environment};

    #[test]
    fn each_layer_beats_those_below_it() {
        let overrides = json!([
            { "preset": "Co*", "chatMode": "rule", "modelName": "m" },
            { "match": "s?", "chatMode": "by id" },
        ]);
        let given = json!({
            "jiuwen": {
                "chatMode": "setting",
                "models": ["plain", { "id": "own", "chatMode": "entry" }],
                "sessionOverrides": overrides,
            },
        });
        let settings = config::read(&given, &Environment::default()).jiuwen;
        let in_session = ModelChoice {
            chat_mode: Some("session".into()),
            ..ModelChoice::default()
        };
        let code = json!({ "preset": "code" });
        for (request, chosen, mode) in [
            (
                json!({ "sessionId": "other" }),
                &ModelChoice::default(),
                "setting",
            ),
            (
                json!({ "sessionId": "s1" }),
                &ModelChoice::default(),
                "by id",
            ),
            (
                json!({ "sessionId": "s1", "host": code }),
                &ModelChoice::default(),
                "rule",
            ),
            (json!({ "host": code }), &in_session, "session"),
            (
                json!({ "host": code, "model": "own" }),
                &in_session,
                "entry",
            ),
            (
                json!({ "model": "own", "options": { "chatMode": "Request" } }),
                &in_session,
                "request",
            ),
        ] {
            let request: ChatRequest = serde_json::from_value(request).unwrap();
            let choice = resolve(&settings, &request, chosen).unwrap();
            assert_eq!(
                (choice.mode().as_str(), choice.model_name.is_some()),
                (mode, request.host.is_some())
            );
        }
    }
}
