//! The results of checks, for the card and for `doctor`.

use std::collections::HashMap;

use napi_derive::napi;
use serde_json::{Map, Value};

use crate::{checks, config, locale::Locale};

/// A fact for a person. Its words are under its key in each catalogue of `locale/`.
#[napi(object, object_from_js = false)]
pub struct Finding {
    #[napi(ts_type = "'ok' | 'note' | 'warning' | 'error'")]
    pub level: String,
    pub key: String,
    /// The values for the `{marks}` in the words.
    #[napi(ts_type = "Record<string, string | number>")]
    pub values: Map<String, Value>,
}

#[napi(object, object_from_js = false)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// The name under which the card stores each secret setting.
    pub credentials: HashMap<String, String>,
    /// The settings that hold a key in place of its name, which the card must not show.
    pub misplaced_secrets: Vec<String>,
}

#[napi(object, object_from_js = false)]
pub struct Preview {
    pub findings: Vec<Finding>,
    pub markdown: Option<String>,
    pub offset: f64,
    pub next_offset: Option<f64>,
    pub total_chars: f64,
}

/// The result of checking the card's values. The keys of both maps are the paths of settings.
#[napi(object, object_from_js = false)]
pub struct Validation {
    /// The values to save. Null restores the default.
    pub values: Map<String, Value>,
    /// For each rejected value, the message to show under its field.
    pub errors: HashMap<String, String>,
}

/// A DSH profile, as its files describe it.
#[napi(object, object_from_js = false)]
pub struct Profile {
    #[napi(ts_type = "unknown")]
    pub settings: Value,
    #[napi(ts_type = "Record<string, unknown> | null")]
    pub credentials: Value,
    pub findings: Vec<Finding>,
}

pub fn findings(own: Vec<checks::Finding>) -> Vec<Finding> {
    let convert = |finding: checks::Finding| {
        let (key, values) = finding.key_and_values();
        Finding {
            level: finding.level.name().into(),
            key,
            values,
        }
    };
    own.into_iter().map(convert).collect()
}

impl From<checks::Report> for Report {
    fn from(report: checks::Report) -> Self {
        let credentials = report.credentials.into_iter();
        Self {
            findings: findings(report.findings),
            misplaced_secrets: report.misplaced_secrets,
            credentials: credentials
                .map(|(setting, name)| (setting.into(), name))
                .collect(),
        }
    }
}

impl From<checks::Preview> for Preview {
    fn from(preview: checks::Preview) -> Self {
        Self {
            findings: findings(preview.findings),
            markdown: preview.markdown,
            offset: preview.offset as f64,
            next_offset: preview.next_offset.map(|offset| offset as f64),
            total_chars: preview.total_chars as f64,
        }
    }
}

impl Validation {
    pub fn new(config::Validation { values, errors }: config::Validation, locale: Locale) -> Self {
        let errors = errors
            .into_iter()
            .map(|(path, error)| (path, locale.say(&error)));
        Self {
            values,
            errors: errors.collect(),
        }
    }
}

impl From<checks::profile::Profile> for Profile {
    fn from(profile: checks::profile::Profile) -> Self {
        Self {
            settings: profile.settings,
            credentials: profile.credentials,
            findings: findings(profile.findings),
        }
    }
}
