//! The state that all turns, commands and notices of one plugin instance share.

use std::{path::Path, sync::Arc};

use super::{
    session::{Handovers, SessionStore},
    sync::{Leases, Notices, Warnings},
};

pub struct SharedState {
    pub(super) sessions: Arc<SessionStore>,
    pub(super) handovers: Arc<Handovers>,
    pub(super) warnings: Arc<Warnings>,
    pub(super) leases: Arc<Leases>,
    pub notices: Arc<Notices>,
}

impl SharedState {
    pub fn new(data_folder: &Path) -> Self {
        let sessions = Arc::new(SessionStore::new(data_folder));
        let handovers = Arc::<Handovers>::default();
        let warnings = Arc::<Warnings>::default();
        let leases = Arc::new(Leases::new(data_folder, sessions.clone(), warnings.clone()));
        let notices = Notices::new(
            sessions.clone(),
            handovers.clone(),
            warnings.clone(),
            leases.clone(),
        );
        Self {
            sessions,
            handovers,
            warnings,
            leases,
            notices: Arc::new(notices),
        }
    }
}
