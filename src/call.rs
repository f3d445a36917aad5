//! Everything one call works with. It is fixed when the call starts, so a settings change never splits one.

use std::{path::Path, sync::Arc};

use crate::{config::Settings, converter::Converter, environment::Environment, net::Network, tasks::Tasks};

#[derive(Clone)]
pub struct Call {
    pub settings: Arc<Settings>,
    pub environment: Environment,
    pub network: Arc<Network>,
    pub tasks: Tasks,
    pub converter: Converter,
    /// `$DSH_HOME/uplink`.
    pub data_folder: Arc<Path>,
}
