//! The description of a model, in the shape that DSH's model picker expects.

use napi_derive::napi;

use crate::jiuwen::{self, dsh::PROVIDER};

#[napi(object, object_from_js = false)]
pub struct ModelInfo {
    pub provider: String,
    pub id: String,
    pub name: String,
    pub context: ModelContext,
    pub default_max_tokens: f64,
    pub input_modalities: Vec<String>,
}

#[napi(object, object_from_js = false)]
pub struct ModelContext {
    pub context_window: f64,
}

impl From<jiuwen::ModelInfo> for ModelInfo {
    fn from(model: jiuwen::ModelInfo) -> Self {
        Self {
            provider: PROVIDER.into(),
            id: model.id,
            name: model.name,
            context: ModelContext {
                context_window: model.context_window as f64,
            },
            default_max_tokens: model.max_tokens as f64,
            input_modalities: vec!["text".into(), "image".into()],
        }
    }
}
