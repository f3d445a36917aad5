//! The models on offer, and which gateway model, mode and template a turn runs with.

use serde_json::{Value, json};

use super::{
    gateway::Gateway,
    messages::{ChatRequest, PROVIDER},
};
use crate::{
    call::Call,
    config::{Choice, JiuwenSettings, Model, Synced},
    error::{GatewayFault, Result},
    text,
};

/// The catalog in DSH's shape. It needs no gateway.
pub fn models(settings: &JiuwenSettings) -> Vec<Value> {
    settings.catalog().iter().map(describe).collect()
}

/// The catalog and, with `modelDiscovery`, the models of a gateway that is up.
pub async fn discover(call: &Call) -> Vec<Value> {
    let settings = &call.settings.jiuwen;
    let ask = async {
        let mut gateway = Gateway::connect(call).await.ok()?;
        let served = served_models(&mut gateway).await.ok()?;
        gateway.close().await;
        served
    };
    let found = if settings.model_discovery && settings.sync.has(Synced::Model) {
        tokio::time::timeout(std::time::Duration::from_secs(3), ask).await.ok().flatten()
    } else {
        None
    };
    let mut all = models(settings);
    for model in found.unwrap_or_default() {
        let id = format!("{}{}", settings.discovery_prefix, model.id);
        if all.iter().all(|known| known["id"] != id) {
            all.push(describe(&Model { name: model.name.or(Some(model.id)), id, ..model }));
        }
    }
    all
}

fn describe(model: &Model) -> Value {
    let name = model.name.as_deref().unwrap_or(match model.id.as_str() {
        "jiuwen-default" => "Jiuwen",
        "jiuwen-swarm" => "Jiuwen Swarm",
        id => id,
    });
    json!({
        "provider": PROVIDER,
        "id": model.id,
        "name": name,
        "context": { "contextWindow": model.context_window.filter(|size| *size > 0).unwrap_or(128_000) },
        "defaultMaxTokens": model.max_tokens.filter(|size| *size > 0).unwrap_or(8192),
        "inputModalities": ["text", "image"],
    })
}

/// Only names and sizes are kept, since the reply holds the models' keys. `None` if the gateway has no list.
async fn served_models(gateway: &mut Gateway) -> Result<Option<Vec<Model>>> {
    let reply = gateway.ask("models.list", &json!({})).await?.unwrap_or_default();
    let model = |entry: &Value| {
        Some(Model {
            id: entry["model_name"].as_str()?.into(),
            name: entry["alias"].as_str().filter(|alias| !alias.is_empty()).map(str::to_owned),
            context_window: entry["context_window_tokens"].as_u64(),
            ..Model::default()
        })
    };
    Ok(reply["models"].as_array().map(|entries| entries.iter().filter_map(model).collect()))
}

/// The gateway's own spelling of a model's name. It would run an unknown one on its default without a word.
pub async fn known_model(gateway: &mut Gateway, settings: &JiuwenSettings, asked: &str) -> Result<String> {
    let served = served_models(gateway).await?.unwrap_or_default();
    let names = || served.iter().flat_map(|model| model.name.iter().chain([&model.id]));
    let found = names().find(|name| *name == asked).or_else(|| names().find(|name| name.eq_ignore_ascii_case(asked)));
    found.cloned().ok_or_else(|| unknown(settings, asked, &served))
}

fn unknown(settings: &JiuwenSettings, asked: &str, served: &[Model]) -> crate::error::Error {
    let ids: Vec<_> = settings.catalog().iter().chain(served).map(|model| model.id.clone()).collect();
    let asked = text::shorten(&text::one_line(asked), 80);
    GatewayFault::UnknownModel.error(format!("There is no model {asked}. Choose one of: {}.", ids.join(", ")))
}

/// The request wins, then the catalog entry, the session's own choice, `sessionOverrides` and the settings.
pub fn resolve(settings: &JiuwenSettings, request: &ChatRequest, chosen_in_session: &Choice) -> Result<Choice> {
    let asked = request.model.as_deref();
    let entry = if let Some(model) =
        settings.catalog().into_iter().find(|model| asked.is_none_or(|id| model.id.eq_ignore_ascii_case(id)))
    {
        model.choice()
    } else {
        let asked = asked.unwrap_or("");
        let name = asked.strip_prefix(&settings.discovery_prefix).or(settings.forward_model_name.then_some(asked));
        let name = name.filter(|_| settings.sync.has(Synced::Model));
        Choice { model_name: Some(name.ok_or_else(|| unknown(settings, asked, &[]))?.into()), ..Choice::default() }
    };
    let preset = request.host.as_ref().and_then(|host| host.preset.as_deref());
    let overridden = settings.session_overrides.iter().find(|rule| rule.applies(preset, request.session_id.as_deref()));
    let layers = [
        request.options.clone(),
        entry,
        chosen_in_session.clone(),
        overridden.map(|rule| rule.choice.clone()).unwrap_or_default(),
    ];
    let mut choice = layers.into_iter().rfold(settings.choice(), |lower, upper| upper.over(lower));
    if request.host.as_ref().is_some_and(|host| host.is_planning) && settings.sync.has(Synced::PlanMode) {
        choice.start_planning();
    }
    Ok(choice)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{config, environment::Environment};

    #[test]
    fn each_layer_beats_those_below_it() {
        let overrides =
            json!([{ "preset": "Co*", "chatMode": "rule", "modelName": "m" }, { "match": "s?", "chatMode": "by id" }]);
        let given = json!({ "jiuwen": { "chatMode": "setting", "models": ["plain", { "id": "own", "chatMode": "entry" }], "sessionOverrides": overrides } });
        let settings = config::read(&given, &Environment::default()).jiuwen;
        let in_session = Choice { chat_mode: Some("session".into()), ..Choice::default() };
        let code = json!({ "preset": "code" });
        for (request, chosen, mode) in [
            (json!({ "sessionId": "other" }), &Choice::default(), "setting"),
            (json!({ "sessionId": "s1" }), &Choice::default(), "by id"),
            (json!({ "sessionId": "s1", "host": code }), &Choice::default(), "rule"),
            (json!({ "host": code }), &in_session, "session"),
            (json!({ "host": code, "model": "own" }), &in_session, "entry"),
            (json!({ "model": "own", "options": { "chatMode": "Request" } }), &in_session, "request"),
        ] {
            let request: ChatRequest = serde_json::from_value(request).unwrap();
            let choice = resolve(&settings, &request, chosen).unwrap();
            assert_eq!((choice.mode().as_str(), choice.model_name.is_some()), (mode, request.host.is_some()));
        }
    }
}
