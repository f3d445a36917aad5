//! Finds Chrome, Chromium or Edge on this machine.

use std::{env, ffi::OsString, path::PathBuf};

use crate::{
    call::Call,
    environment::Environment,
    error::{Error, Result, SetupFault},
};

/// The environment variables that are read to find a browser and a display.
pub const VARIABLES: [&str; 9] = [
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "PATH",
    "Path",
    "HOME",
    "USERPROFILE",
    "LOCALAPPDATA",
    "ProgramFiles",
    "ProgramFiles(x86)",
];

/// The names of the executables, in order of preference.
const NAMES: [&str; 8] = [
    "google-chrome-stable",
    "google-chrome",
    "chromium",
    "chromium-browser",
    "microsoft-edge-stable",
    "microsoft-edge",
    "chrome",
    "msedge",
];
const LINUX_FOLDERS: [&str; 2] = ["/opt/google/chrome", "/snap/bin"];
const MAC_NAMES: [&str; 3] = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_ROOTS: [&str; 3] = ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"];
const WINDOWS_PATHS: [&str; 3] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
];

pub fn browser(call: &Call) -> Result<PathBuf> {
    let chosen = call.settings.fetch.cdp_executable.trim_matches(['"', '\'']);
    let fault = if chosen.is_empty() {
        SetupFault::BrowserNotFound
    } else {
        SetupFault::BrowserPathWrong
    };
    find(&call.environment, chosen).ok_or(Error::Unavailable(fault))
}

fn find(environment: &Environment, chosen: &str) -> Option<PathBuf> {
    let first_file = |paths: Vec<String>| {
        paths
            .into_iter()
            .map(PathBuf::from)
            .find(|path| path.is_file())
    };
    if chosen.contains(['/', '\\']) {
        return first_file(expand_path(environment, chosen));
    }
    if !chosen.is_empty() {
        return on_path(environment, &[], &[chosen]);
    }
    let installed = first_file(install_paths(env::consts::OS, environment));
    installed.or_else(|| on_path(environment, &LINUX_FOLDERS, &NAMES))
}

fn on_path(environment: &Environment, more_folders: &[&str], names: &[&str]) -> Option<PathBuf> {
    let path = environment
        .variable("PATH")
        .or(environment.variable("Path"))
        .unwrap_or("");
    let folders = env::split_paths(path).chain(more_folders.iter().map(PathBuf::from));
    // A relative entry would run a program out of whichever project is open.
    let path: OsString = env::join_paths(folders.filter(|folder| folder.is_absolute())).ok()?;
    if path.is_empty() {
        return None;
    }
    names
        .iter()
        .find_map(|name| which::which_in_global(name, Some(&path)).ok()?.next())
}

/// Returns the paths at which installers put a browser that is not on `PATH`. The system is an
/// argument, so that every list can be tested anywhere.
fn install_paths(os: &str, environment: &Environment) -> Vec<String> {
    let mut paths = Vec::new();
    if os == "windows" {
        for path in WINDOWS_PATHS {
            let roots = WINDOWS_ROOTS
                .iter()
                .filter_map(|name| environment.variable(name));
            paths.extend(roots.map(|root| format!(r"{}\{path}", root.trim_end_matches('\\'))));
        }
    }
    if os == "macos" {
        for name in MAC_NAMES {
            let roots = ["", environment.variable("HOME").unwrap_or("")];
            paths.extend(roots.map(|root| in_bundle(&format!("{root}/Applications/{name}.app"))));
        }
    }
    paths
}

/// Returns the files that a typed path may mean. It may start with `~`, or name a macOS bundle.
fn expand_path(environment: &Environment, chosen: &str) -> Vec<String> {
    let home = environment
        .variable("HOME")
        .or(environment.variable("USERPROFILE"));
    let path = match chosen.strip_prefix("~/").or(chosen.strip_prefix("~\\")) {
        Some(rest) => format!("{}/{rest}", home.unwrap_or("")),
        None => chosen.into(),
    };
    vec![in_bundle(path.trim_end_matches('/')), path]
}

fn in_bundle(bundle: &str) -> String {
    let name = bundle
        .rsplit('/')
        .next()
        .unwrap_or("")
        .trim_end_matches(".app");
    format!("{bundle}/Contents/MacOS/{name}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_platform_has_its_own_install_paths() {
        let environment =
            Environment::of(&[("ProgramFiles(x86)", r"C:\P86"), ("HOME", "/Users/a")]);
        for (os, path) in [
            ("windows", r"C:\P86\Microsoft\Edge\Application\msedge.exe"),
            (
                "macos",
                "/Users/a/Applications/Chromium.app/Contents/MacOS/Chromium",
            ),
        ] {
            assert!(
                install_paths(os, &environment).contains(&path.into()),
                "{os}"
            );
        }
    }

    #[test]
    fn a_chosen_path_may_start_at_home_or_name_a_bundle() {
        let environment = Environment::of(&[("HOME", "/home/a")]);
        for (chosen, expected) in [
            ("~/chrome", "/home/a/chrome"),
            (
                "/Applications/Arc.app/",
                "/Applications/Arc.app/Contents/MacOS/Arc",
            ),
        ] {
            assert!(
                expand_path(&environment, chosen).contains(&expected.into()),
                "{chosen}"
            );
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_name_is_looked_up_in_the_absolute_folders_of_the_path() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["chromium", "brave"] {
            std::os::unix::fs::symlink("/bin/sh", folder.path().join(name)).unwrap();
        }
        let absolute = format!("{}/", folder.path().display());
        let relative = "../".repeat(40) + &absolute;
        let found = |path: &str, chosen| find(&Environment::of(&[("PATH", path)]), chosen);
        assert_eq!(
            on_path(&Environment::of(&[("PATH", &absolute)]), &[], &NAMES),
            Some(folder.path().join("chromium"))
        );
        assert_eq!(found(&absolute, "brave"), Some(folder.path().join("brave")));
        assert_eq!(found(&absolute, "vivaldi"), None);
        assert_eq!(found(&relative, "brave"), None);
    }
}
