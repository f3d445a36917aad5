//! A DSH profile as its files describe it, for `doctor`: our settings, and what the replaced
//! plugins left.

use std::path::Path;

use serde_json::{Value, json};
use url::Url;

use super::finding::{Finding, Level};
use crate::{
    config::{self, Settings},
    environment::Environment,
    error::{ArgumentFault, Error, Result},
    input,
};

/// Each package, its usual row id, and the section that takes its block.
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

pub async fn read(home: &Path, profile: &str) -> Result<Profile> {
    let profile = profile.trim_end_matches(['/', '\\']);
    let folder = home.join("profiles").join(profile);
    let manifest = yaml(&folder.join("package.json")).await?;
    if manifest.is_null() {
        return Err(ArgumentFault::NoProfile(folder).into());
    }
    let patch = folder.join("cordis.patch.yml");
    let rows = rows(home, &patch).await?;
    let ours = |row: &Value| row["id"] == "uplink";
    let settings = last(&rows, ours, "config");
    let has_bundle = |name: &str| {
        manifest["dsh"]["profile"]["bundles"]
            .as_array()
            .is_some_and(|all| all.contains(&name.into()))
    };
    let is_on = has_bundle("dsh-uplink") && last(&rows, ours, "disabled") != true;
    let mut findings = vec![if is_on {
        Level::Ok.of("installed")
    } else {
        Level::Error.of("notInstalled")
    }];
    let is_near = |id: &&str| {
        *id != "uplink"
            && ["uplink", "dsh-uplink"]
                .iter()
                .any(|own| input::same_word(own, id))
    };
    let misnamed = rows
        .iter()
        .filter(|row| row["name"].is_null())
        .filter_map(|row| row["id"].as_str())
        .find(is_near);
    findings.extend(misnamed.map(|id| Level::Warning.of("misnamedRow").with("id", id)));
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
        if has_bundle(package) || !last(&rows, theirs, "name").is_null() {
            findings.push(Level::Warning.of("replacedPlugin").with("package", package));
        }
        if let Value::Object(mut block) = last(&rows, theirs, "config") {
            block.extend(merged[section].as_object().cloned().unwrap_or_default());
            merged[section] = block.into();
        }
    }
    let mut findings: Vec<_> = findings
        .into_iter()
        .map(|finding| finding.with("profile", profile))
        .collect();
    if merged != settings && merged != json!({}) {
        findings.extend(migration(&merged, &patch));
    }
    let providers = last(&rows, |row| row["id"] == "web", "config");
    for (tool, key, ours) in [
        ("web_fetch", "fetchProvider", "uplink"),
        ("web_search", "searchProvider", "tavily"),
    ] {
        findings.extend(
            (providers.is_object() && providers[key] != ours)
                .then(|| Level::Note.of("otherProvider").with("tool", tool)),
        );
    }
    let credentials = yaml(&home.join(".credentials.yaml")).await?["refs"].clone();
    Ok(Profile {
        settings,
        credentials,
        findings,
    })
}

/// The rows of every layer of settings, lowest first.
async fn rows(home: &Path, patch: &Path) -> Result<Vec<Value>> {
    let mut rows = Vec::new();
    // DSH 0.1 kept settings by row id in one file, which 0.2 renames.
    let imported = yaml(&home.join("settings.yaml.imported")).await?;
    for (id, config) in imported.as_object().into_iter().flatten() {
        if id != "uplink" {
            rows.push(json!({ "id": id, "config": config }));
        }
    }
    for layer in [patch, &home.join("cordis.patch.yml")] {
        for row in yaml(layer).await?.as_array().into_iter().flatten() {
            match row["insert"].as_array() {
                Some(inserted) => rows.extend(inserted.iter().cloned()),
                None => rows.push(row.clone()),
            }
        }
    }
    Ok(rows)
}

/// A later layer replaces a row's whole field.
fn last(rows: &[Value], is_row: impl Fn(&Value) -> bool, field: &str) -> Value {
    rows.iter()
        .rev()
        .filter(|row| is_row(row))
        .find_map(|row| row.get(field))
        .cloned()
        .unwrap_or_default()
}

/// The row to paste, without secrets and keys that have no use, and a finding for each of those.
fn migration(merged: &Value, patch: &Path) -> Vec<Finding> {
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
                findings.push(
                    Level::Warning
                        .of("secretLeftOut")
                        .with("setting", format!("{section}.{key}")),
                );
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
            .of("leftovers")
            .with("file", patch.to_string_lossy())
            .with("detail", block),
    );
    let warnings = config::read(merged, &Environment::default()).warnings;
    findings.extend(
        warnings
            .into_iter()
            .map(|text| Level::Note.of("verbatim").with("text", text)),
    );
    findings
}

/// Whether this is an address with a password or a query.
fn holds_secret(value: &Value) -> bool {
    let url = value
        .as_str()
        .and_then(|text| crate::net::address::parse_typed(text).ok());
    url.is_some_and(|url: Url| {
        url.query().is_some() || !url.username().is_empty() || url.password().is_some()
    })
}

/// Null if there is no such file.
async fn yaml(path: &Path) -> Result<Value> {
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
