//! The settings. These structs are their one source: the JSON Schema feeds DSH, the card and the
//! docs.

mod choice;
pub mod credentials;
mod jiuwen;
mod passthrough;
mod read;
mod retired;
mod secret_shape;
mod services;
mod settings;
mod sync;
mod validate;
mod values;

pub use self::{
    choice::{ModelChoice, ModelEntry, is_team_mode},
    jiuwen::{
        Injection, InjectionUpdate, Interaction, JiuwenSettings, OnBusy, SkillInjection,
        TrajectoryDetail,
    },
    passthrough::{Approval, BuiltinToolPolicy, Passthrough},
    read::{read, variable_names},
    services::EngineId,
    settings::{FetchSettings, SearchDepth, Settings},
    sync::SyncFeature,
    validate::{Validation, validate},
    values::{Pattern, Secret, VariableName},
};
