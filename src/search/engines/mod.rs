//! The search engines. Each has a file.

mod engine;
mod tavily;

use self::engine::Engine;

/// The first that is available is used.
pub const ENGINES: [&dyn Engine; 1] = [&tavily::Tavily];
