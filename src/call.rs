//! Everything one call works with. It is fixed when the call starts, so a settings change never
//! splits one.

use std::{path::Path, sync::Arc};

use crate::{
    config::Settings, diagnostic::FrontEnd, environment::Environment, net::Network,
    runtime::tasks::Tasks,
};

#[derive(Clone)]
pub struct Call {
    pub settings: Arc<Settings>,
    pub environment: Environment,
    /// The interface through which the call came, for which its notes and errors are worded.
    pub front_end: FrontEnd,
    pub network: Arc<Network>,
    pub tasks: Tasks,
    /// The addon's own file, beside which the document reader lies.
    pub addon: Arc<Path>,
    /// `$DSH_HOME/uplink`.
    pub data_folder: Arc<Path>,
}
