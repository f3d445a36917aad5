//! The context that every step of a call receives.

use std::{path::Path, sync::Arc};

use crate::{
    config::Settings,
    diagnostic::FrontEnd,
    environment::Environment,
    locale::{Locale, Phrase},
    net::Network,
    runtime::tasks::Tasks,
};

/// The settings, keys and services of one call. They are fixed when the call starts, so a change of
/// settings never affects a call that is under way.
#[derive(Clone)]
pub struct Call {
    pub settings: Arc<Settings>,
    pub environment: Environment,
    /// The interface through which the call came, for which its notes and errors are worded.
    pub front_end: FrontEnd,
    /// The language of the person behind the call.
    pub locale: Locale,
    /// Whether the steps of `actions` may be taken as the signed-in person. A model needs their
    /// approval for that.
    pub may_act_signed_in: bool,
    pub network: Arc<Network>,
    pub tasks: Tasks,
    /// The path of the addon. The document reader is in the same folder.
    pub addon: Arc<Path>,
    /// The folder of our stored data, `$DSH_HOME/uplink`.
    pub data_folder: Arc<Path>,
}

impl Call {
    /// Words a phrase for the person behind the call.
    pub fn say(&self, phrase: &Phrase) -> String {
        self.locale.say(phrase)
    }
}

#[cfg(test)]
impl Call {
    /// Makes a call with these settings, and with these keys in its environment.
    pub fn for_test(settings: &serde_json::Value, keys: &[(&str, &str)]) -> Self {
        use crate::net::{NetworkPolicy, guard::Guard};

        let keys = keys.iter().map(|&(name, key)| (name.into(), key.into()));
        let none = std::collections::HashMap::new;
        let environment = Environment::new(none(), keys.collect(), none());
        let settings = crate::config::read(settings, &environment);
        assert!(settings.warnings.is_empty(), "{:?}", settings.warnings);
        let policy = NetworkPolicy::new(Guard::default(), &environment);
        Self {
            settings: Arc::new(settings),
            environment,
            front_end: FrontEnd::Tools,
            locale: Locale::default(),
            may_act_signed_in: false,
            network: Arc::new(Network::new(policy)),
            tasks: Tasks::new(None),
            addon: Path::new("").into(),
            data_folder: Path::new("").into(),
        }
    }
}
