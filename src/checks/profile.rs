//! Reads a DSH profile from its files, for `doctor`, which runs outside DSH. It gets our settings
//! and the stored keys, and finds the settings that the plugins which we replace have left.

use std::path::Path;

use serde_json::{Value, json};
use url::Url;

use super::{
    finding::{Finding, Level},
    observation::Observation,
};
use crate::{
    config::{self, Settings},
    environment::Environment,
    error::{ArgumentFault, Error, Result},
    input,
    locale::Locale,
};

/// The plugins that we replace. Each entry has the package, the usual id of its row, and the
/// section of our settings that takes its settings.
const REPLACED: [(&str, &str, &str); 3] = [
    ("dsh-web-fetch", "web-fetch", "fetch"),
    ("dsh-tavily-cxykyw", "web-search-tavily", "search"),
    ("dsh-jiuwen-adapter", "jiuwen", "jiuwen"),
];

pub struct Profile {
    pub settings: Value,
    pub credentials: Value,
    pub findings: Vec<Finding>,
}

pub async fn read(home: &Path, profile: &str, locale: Locale) -> Result<Profile> {
    let profile = profile.trim_end_matches(['/', '\\']);
    let folder = home.join("profiles").join(profile);
    let manifest = read_yaml(&folder.join("package.json")).await?;
    if manifest.is_null() {
        return Err(ArgumentFault::NoProfile(folder).into());
    }
    let patch = folder.join("cordis.patch.yml");
    let rows = read_rows(home, &patch).await?;
    let ours = |row: &Value| row["id"] == "uplink";
    let settings = last_value(&rows, ours, "config");
    let has_bundle = |name: &str| {
        manifest["dsh"]["profile"]["bundles"]
            .as_array()
            .is_some_and(|all| all.contains(&name.into()))
    };
    let is_on = has_bundle("dsh-uplink") && last_value(&rows, ours, "disabled") != true;
    let mut findings = vec![if is_on {
        Level::Ok.of(Observation::Installed {
            profile: profile.into(),
        })
    } else {
        Level::Error.of(Observation::NotInstalled {
            profile: profile.into(),
        })
    }];
    let is_nearly_ours = |id: &&str| {
        *id != "uplink"
            && ["uplink", "dsh-uplink"]
                .iter()
                .any(|own| input::same_word(own, id))
    };
    let misnamed = rows
        .iter()
        .filter(|row| row["name"].is_null())
        .filter_map(|row| row["id"].as_str())
        .find(is_nearly_ours);
    findings.extend(misnamed.map(|id| {
        Level::Warning.of(Observation::MisnamedRow {
            id: id.into(),
            profile: profile.into(),
        })
    }));
    let mut merged = if settings.is_object() {
        settings.clone()
    } else {
        json!({})
    };
    for (package, id, section) in REPLACED {
        let theirs = |row: &Value| {
            let own_id = row["id"].as_str().unwrap_or("");
            own_id == id
                || own_id == package
                || own_id == package.trim_start_matches("dsh-")
                || row["name"]
                    .as_str()
                    .is_some_and(|name| name.split(['/', '\\']).any(|part| part == package))
        };
        // A later patch names the row by the id that it was inserted under.
        let ids: Vec<_> = rows
            .iter()
            .filter(|row| theirs(row))
            .map(|row| &row["id"])
            .collect();
        let theirs = |row: &Value| ids.contains(&&row["id"]);
        if has_bundle(package) || !last_value(&rows, theirs, "name").is_null() {
            findings.push(Level::Warning.of(Observation::ReplacedPlugin {
                package,
                profile: profile.into(),
            }));
        }
        if let Value::Object(mut block) = last_value(&rows, theirs, "config") {
            block.extend(merged[section].as_object().cloned().unwrap_or_default());
            merged[section] = block.into();
        }
    }

    if merged != settings && merged != json!({}) {
        findings.extend(migration(&merged, &patch, locale));
    }
    let providers = last_value(&rows, |row| row["id"] == "web", "config");
    for (tool, key, ours) in [
        ("web_fetch", "fetchProvider", "uplink"),
        ("web_search", "searchProvider", "tavily"),
    ] {
        findings.extend(
            (providers.is_object() && providers[key] != ours)
                .then(|| Level::Note.of(Observation::OtherProvider { tool })),
        );
    }
    let credentials = read_yaml(&home.join(".credentials.yaml")).await?["refs"].clone();
    Ok(Profile {
        settings,
        credentials,
        findings,
    })
}

/// Returns the rows of every layer of settings, starting with the lowest layer.
async fn read_rows(home: &Path, patch: &Path) -> Result<Vec<Value>> {
    let mut rows = Vec::new();
    // DSH 0.1 kept settings by row id in one file, which 0.2 renames.
    let imported = read_yaml(&home.join("settings.yaml.imported")).await?;
    for (id, config) in imported.as_object().into_iter().flatten() {
        if id != "uplink" {
            rows.push(json!({ "id": id, "config": config }));
        }
    }
    for layer in [patch, &home.join("cordis.patch.yml")] {
        for row in read_yaml(layer).await?.as_array().into_iter().flatten() {
            match row["insert"].as_array() {
                Some(inserted) => rows.extend(inserted.iter().cloned()),
                None => rows.push(row.clone()),
            }
        }
    }
    Ok(rows)
}

/// Returns the value of a row's field in the last layer that sets it, because a later layer
/// replaces the whole field.
fn last_value(rows: &[Value], is_row: impl Fn(&Value) -> bool, field: &str) -> Value {
    rows.iter()
        .rev()
        .filter(|row| is_row(row))
        .find_map(|row| row.get(field))
        .cloned()
        .unwrap_or_default()
}

/// Returns a finding with the row that the user should paste. The row leaves out secrets and unused
/// settings, and each of those gets a finding of its own.
fn migration(merged: &Value, patch: &Path, locale: Locale) -> Vec<Finding> {
    let schema = input::schema_of::<Settings>();
    let mut config = json!({});
    let mut findings = Vec::new();
    for (section, block) in merged.as_object().into_iter().flatten() {
        let known = &schema["properties"][section];
        for (typed, value) in block
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| !input::is_blank(value))
        {
            let Some(key) = input::field_names(known).find(|name| input::same_word(name, typed))
            else {
                continue;
            };
            if known["properties"][key]["role"] == "secret" || holds_secret(value) {
                findings.push(Level::Warning.of(Observation::SecretLeftOut {
                    setting: format!("{section}.{key}"),
                }));
            } else {
                config[section][key] = value.clone();
            }
        }
    }
    let block =
        serde_norway::to_string(&json!([{ "id": "uplink", "config": config }])).unwrap_or_default();
    findings.insert(
        0,
        Level::Warning
            .of(Observation::Leftovers {
                file: patch.display().to_string(),
            })
            .with_detail(block),
    );
    let warnings = config::read(merged, &Environment::default()).warnings;
    findings.extend(
        locale
            .say_all(&warnings)
            .into_iter()
            .map(|text| Level::Note.of(Observation::Verbatim { text })),
    );
    findings
}

/// Returns whether the value is an address with a login or a query, either of which may be secret.
fn holds_secret(value: &Value) -> bool {
    let url = value
        .as_str()
        .and_then(|text| crate::net::address::parse_typed(text).ok());
    url.is_some_and(|url: Url| {
        url.query().is_some() || !url.username().is_empty() || url.password().is_some()
    })
}

/// Reads a YAML or JSON file, and returns null if there is no such file.
async fn read_yaml(path: &Path) -> Result<Value> {
    let unusable = |reason: String| {
        Error::from(ArgumentFault::UnreadableProfile {
            path: path.into(),
            reason,
        })
    };
    let text = match tokio::fs::read_to_string(path).await {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Value::Null),
        outcome => outcome.map_err(|error| unusable(error.to_string()))?,
    };
    // The parser's own message could quote a key.
    serde_norway::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        unusable(format!(
            "line {} is not valid YAML",
            error.location().map_or(1, |place| place.line())
        ))
    })
}
