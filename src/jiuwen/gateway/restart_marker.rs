//! Detects that the gateway has restarted.
//!
//! The gateway reports no start time or process id, but it remembers each `create_token` only in
//! memory. So one token maps to the same empty session, the *marker*, for exactly as long as the
//! gateway runs. The marker's id therefore identifies one run of the gateway.

use super::{connection::Gateway, wire::requests};
use crate::error::Result;

/// There are several tokens because a token stops working once its marker is deleted or archived.
const TOKENS: [&str; 3] = ["dsh-uplink-1", "dsh-uplink-2", "dsh-uplink-3"];
const MARKER_TITLE: &str = "dsh-uplink: keep this, it detects gateway restarts";

/// Returns the id of this run's marker, or `None` if the gateway does not support markers.
pub async fn current(gateway: &mut Gateway, last_seen: Option<&str>) -> Result<Option<String>> {
    for token in TOKENS {
        match gateway.ask(requests::create_marker(token)).await? {
            Ok(created) if created.session_id.as_deref() == last_seen => {
                return Ok(created.session_id);
            }
            Ok(created) => return adopt(gateway, token, created.session_id).await,
            Err(refusal) if refusal.means_unknown_method() => break,
            Err(_) => {}
        }
    }
    Ok(None)
}

/// Checks that the token gives the same session again, and then titles that session. Without the
/// check, a gateway that forgets tokens would seem to restart before every turn.
async fn adopt(gateway: &mut Gateway, token: &str, id: Option<String>) -> Result<Option<String>> {
    let again = gateway
        .ask_or_default(requests::create_marker(token))
        .await?;
    let Some(id) = id.filter(|id| Some(id) == again.session_id.as_ref()) else {
        return Ok(None);
    };
    gateway
        .ask_or_default(requests::rename_session(&id, MARKER_TITLE))
        .await?;
    Ok(Some(id))
}

/// Removes the marker of an earlier run, unless somebody has chatted in it.
pub async fn remove_marker(gateway: &mut Gateway, id: &str) -> Result<()> {
    let metadata = gateway
        .ask_or_default(requests::session_metadata(id))
        .await?;
    if metadata.message_count == Some(0) {
        gateway.ask_or_default(requests::delete_session(id)).await?;
    }
    Ok(())
}
