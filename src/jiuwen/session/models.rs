//! The models on offer: those of the settings, and those that the gateway serves.

use std::time::Duration;

use tokio::time::timeout;

use crate::{
    call::Call,
    config::{JiuwenSettings, ModelEntry, SyncFeature},
    error::{Error, GatewayProblem, Result},
    jiuwen::gateway::{Gateway, wire::requests},
    text,
};

const MAX_SHOWN_NAME_CHARS: usize = 80;

const DISCOVERY_TIMEOUT: Duration = Duration::from_secs(3);
const DEFAULT_CONTEXT_WINDOW: u64 = 128_000;
const DEFAULT_MAX_TOKENS: u64 = 8192;

/// An entry of DSH's model picker.
pub struct ModelInfo {
    pub id: String,
    pub name: String,
    pub context_window: u64,
    pub max_tokens: u64,
}

impl ModelInfo {
    fn of(model: &ModelEntry) -> Self {
        let usual_name = match model.id.as_str() {
            "jiuwen-default" => "Jiuwen",
            "jiuwen-swarm" => "Jiuwen Swarm",
            id => id,
        };
        let size = |given: Option<u64>, default| given.filter(|size| *size > 0).unwrap_or(default);
        Self {
            id: model.id.clone(),
            name: model.name.as_deref().unwrap_or(usual_name).into(),
            context_window: size(model.context_window, DEFAULT_CONTEXT_WINDOW),
            max_tokens: size(model.max_tokens, DEFAULT_MAX_TOKENS),
        }
    }
}

/// Lists the models in the settings. This needs no gateway.
pub fn catalog(settings: &JiuwenSettings) -> Vec<ModelInfo> {
    settings.catalog().iter().map(ModelInfo::of).collect()
}

/// Lists the models in the settings and, if `modelDiscovery` is on and the gateway answers, the
/// gateway's own models.
pub async fn discover(call: &Call) -> Vec<ModelInfo> {
    let settings = &call.settings.jiuwen;
    let mut all = catalog(settings);
    if !settings.model_discovery || !settings.sync.has(SyncFeature::ModelEntry) {
        return all;
    }
    let ask = async {
        let mut gateway = Gateway::connect(call).await?;
        let served = served_models(&mut gateway).await;
        gateway.close().await;
        served
    };
    let Ok(Ok(served)) = timeout(DISCOVERY_TIMEOUT, ask).await else {
        return all;
    };
    for model in served {
        let id = format!("{}{}", settings.discovery_prefix, model.id);
        if all.iter().all(|known| known.id != id) {
            let name = model.name.or(Some(model.id));
            all.push(ModelInfo::of(&ModelEntry { id, name, ..model }));
        }
    }
    all
}

/// Returns the gateway's own spelling of a model's name. An unknown name is an error, because the
/// gateway would silently use its default model.
pub async fn known_name(
    gateway: &mut Gateway,
    settings: &JiuwenSettings,
    asked: &str,
) -> Result<String> {
    let served = served_models(gateway).await?;
    let names = || {
        served
            .iter()
            .flat_map(|model| model.name.iter().chain([&model.id]))
    };
    let exact = names().find(|name| *name == asked);
    let found = exact.or_else(|| names().find(|name| name.eq_ignore_ascii_case(asked)));
    found
        .cloned()
        .ok_or_else(|| unknown(settings, asked, &served))
}

pub(super) fn unknown(settings: &JiuwenSettings, asked: &str, served: &[ModelEntry]) -> Error {
    let ids: Vec<_> = settings
        .catalog()
        .iter()
        .chain(served)
        .map(|model| model.id.clone())
        .collect();
    let asked = text::shorten(&text::one_line(asked), MAX_SHOWN_NAME_CHARS);
    GatewayProblem::UnknownModel { asked, known: ids }.into()
}

/// Lists the gateway's models. Only names and sizes are kept, because the reply also holds the
/// models' API keys.
async fn served_models(gateway: &mut Gateway) -> Result<Vec<ModelEntry>> {
    let listed = gateway.ask_or_default(requests::models()).await?;
    let models = listed.entries().filter_map(|(model, _)| {
        Some(ModelEntry {
            id: model.model_name?,
            name: Some(model.alias).filter(|alias| !alias.is_empty()),
            context_window: model.context_window_tokens,
            ..ModelEntry::default()
        })
    });
    Ok(models.collect())
}
