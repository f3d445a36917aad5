//! The plugin's settings: their types, their defaults, and how they are read.
//!
//! [`Settings`] is the root, with a section each for fetch, search and Jiuwen. These structs are
//! the only definition of the settings. Their JSON Schema is generated from them, and DSH, the
//! settings card and the docs all use that schema, so the doc comment of a field is text that users
//! read.
//!
//! [`read()`] turns the user's JSON and the `JIUWEN_*` environment variables into [`Settings`]. It
//! never fails: a bad value falls back to its default and adds a warning. [`validate()`] applies
//! the same checks to the values typed on the card, before they are saved. Types such as [`Secret`]
//! and [`Pattern`] check their own values during deserialization.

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
    choice::{MODES, ModelChoice, ModelEntry, full_mode_name, is_code_mode, is_team_mode},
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
