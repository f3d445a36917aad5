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
    choice::{Choice, Model, is_team_mode},
    jiuwen::{Detail, Injection, Interaction, JiuwenSettings, OnBusy, SkillInjection, Update},
    passthrough::{Approval, Hiding, Passthrough},
    read::{read, variable_names},
    services::EngineId,
    settings::{FetchSettings, SearchDepth, Settings},
    sync::Synced,
    validate::{Verdict, validate},
    values::{Pattern, Secret, VariableName},
};
