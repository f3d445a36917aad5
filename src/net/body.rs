//! Reads a response body up to a limit.

use reqwest::Response;

use super::Route;
use crate::error::Result;

/// The decompressed body, or `None` as soon as it is known to pass `limit` bytes.
pub async fn read(route: &Route, mut response: Response, limit: usize) -> Result<Option<Vec<u8>>> {
    if response.content_length().is_some_and(|declared| declared > limit as u64) {
        return Ok(None);
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| route.explain(&error))? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
        // A decompressor may always have more ready, and a task that never yields cannot be cancelled.
        tokio::task::consume_budget().await;
    }
    Ok(Some(body))
}
