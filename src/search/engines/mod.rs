//! The search engines, each in a file of its own. To add one, implement [`SearchEngine`] and list
//! it in [`get`].

mod bocha;
mod brave;
mod deepseek;
mod engine;
mod exa;
mod searxng;
mod tavily;

pub use self::engine::{SearchContext, SearchEngine};
use crate::config::EngineId;

pub fn get(id: EngineId) -> &'static dyn SearchEngine {
    match id {
        EngineId::Tavily => &tavily::TavilySearch,
        EngineId::Searxng => &searxng::Searxng,
        EngineId::Deepseek => &deepseek::Deepseek,
        EngineId::Bocha => &bocha::Bocha,
        EngineId::Brave => &brave::Brave,
        EngineId::Exa => &exa::Exa,
    }
}

#[cfg(test)]
mod tests;
