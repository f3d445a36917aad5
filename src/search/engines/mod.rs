//! The search engines. Each has a file.

mod bocha;
mod brave;
mod deepseek;
mod engine;
mod exa;
mod searxng;
mod tavily;

pub use self::engine::{Engine, SearchContext};
use crate::config::EngineId;

pub fn get(id: EngineId) -> &'static dyn Engine {
    match id {
        EngineId::Tavily => &tavily::Tavily,
        EngineId::Searxng => &searxng::Searxng,
        EngineId::Deepseek => &deepseek::Deepseek,
        EngineId::Bocha => &bocha::Bocha,
        EngineId::Brave => &brave::Brave,
        EngineId::Exa => &exa::Exa,
    }
}

pub fn name_of(id: EngineId) -> &'static str {
    get(id).name()
}
