//! Finds Chrome, Chromium or Edge on this machine.

use std::path::PathBuf;

use crate::{
    call::Call,
    environment::Environment,
    error::{Error, Result},
};

pub const VARIABLES: [&str; 8] =
    ["DISPLAY", "WAYLAND_DISPLAY", "PATH", "Path", "HOME", "LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"];
const WINDOWS_ROOTS: [&str; 3] = ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"];

const UNIX_NAMES: [&str; 7] = [
    "google-chrome-stable",
    "google-chrome",
    "chromium",
    "chromium-browser",
    "microsoft-edge-stable",
    "microsoft-edge",
    "chrome",
];
const MAC_NAMES: [&str; 3] = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_PLACES: [&str; 3] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
];

pub fn browser(call: &Call) -> Result<PathBuf> {
    let chosen = call.settings.fetch.cdp_executable.trim_matches(['"', '\'']);
    let candidates = candidates(std::env::consts::OS, &call.environment, chosen);
    candidates.into_iter().map(PathBuf::from).find(|path| path.is_file()).ok_or_else(|| {
        Error::Unavailable(if chosen.is_empty() {
            "No Chrome, Chromium or Edge was found. The user can install one, or set fetch.cdpExecutable or fetch.cdpEndpoint.".into()
        } else {
            "The setting fetch.cdpExecutable names no file. The user can correct it, or clear it to look for a browser.".into()
        })
    })
}

/// Where to look, best first. Pure, so that every platform's list is tested on any.
fn candidates(os: &str, environment: &Environment, chosen: &str) -> Vec<String> {
    let (separator, slash) = if os == "windows" { (';', '\\') } else { (':', '/') };
    let folders = environment.variable("PATH").or(environment.variable("Path")).unwrap_or("").split(separator);
    // A relative entry would run a program out of whichever project is open.
    let folders: Vec<_> = folders
        .map(|folder| folder.trim_matches('"'))
        .filter(|folder| folder.starts_with(slash) || folder.get(1..2) == Some(":"))
        .collect();
    let inside = |folders: &[&str], names: &[&str]| -> Vec<String> {
        names
            .iter()
            .flat_map(|name| {
                folders.iter().map(move |folder| format!("{}{slash}{name}", folder.trim_end_matches(slash)))
            })
            .collect()
    };
    let home = environment.variable("HOME").unwrap_or("");
    let in_bundle = |bundle: &str| {
        let name = bundle.rsplit('/').next().unwrap_or("").trim_end_matches(".app");
        format!("{bundle}/Contents/MacOS/{name}")
    };
    if chosen.contains(['/', '\\']) {
        let path = chosen.strip_prefix("~/").map_or_else(|| chosen.into(), |rest| format!("{home}/{rest}"));
        return vec![in_bundle(path.trim_end_matches('/')), path];
    }
    if !chosen.is_empty() {
        return inside(&folders, &[chosen, &format!("{chosen}.exe")]);
    }
    match os {
        "windows" => {
            let roots: Vec<_> = WINDOWS_ROOTS.iter().filter_map(|name| environment.variable(name)).collect();
            [inside(&roots, &WINDOWS_PLACES), inside(&folders, &["chrome.exe", "chromium.exe", "msedge.exe"])].concat()
        }
        "macos" => {
            let bundles = MAC_NAMES
                .iter()
                .flat_map(|name| ["", home].map(|root| in_bundle(&format!("{root}/Applications/{name}.app"))));
            bundles.chain(inside(&folders, &UNIX_NAMES)).collect()
        }
        _ => inside(&[&folders[..], &["/opt/google/chrome", "/snap/bin"]].concat(), &UNIX_NAMES),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(os: &str, variables: &[(&str, &str)], chosen: &str, path: &str) -> bool {
        candidates(os, &Environment::of(variables), chosen).iter().any(|candidate| candidate == path)
    }

    #[test]
    fn each_platform_has_its_own_places_and_its_own_path_syntax() {
        let windows = [("Path", r#"C:\Windows;"D:\My Tools\";."#), ("ProgramFiles(x86)", r"C:\P86")];
        assert!(finds("windows", &windows, "", r"D:\My Tools\chrome.exe"));
        assert!(finds("windows", &windows, "", r"C:\P86\Microsoft\Edge\Application\msedge.exe"));
        assert!(!finds("windows", &windows, "", r".\chrome.exe"));
        assert!(finds(
            "macos",
            &[("HOME", "/Users/a")],
            "",
            "/Users/a/Applications/Chromium.app/Contents/MacOS/Chromium"
        ));
        assert!(finds("linux", &[("PATH", "/bin:/usr/bin/")], "", "/usr/bin/chromium"));
        assert!(!finds("linux", &[("PATH", ".:bin")], "", "./chromium"));
    }

    #[test]
    fn a_chosen_browser_may_be_a_name_a_home_path_or_a_bundle() {
        let variables = [("PATH", "/bin"), ("HOME", "/home/a")];
        assert!(
            finds("linux", &variables, "brave", "/bin/brave") && !finds("linux", &variables, "brave", "/bin/chromium")
        );
        assert!(finds("linux", &variables, "~/chrome", "/home/a/chrome"));
        assert!(finds("macos", &variables, "/Applications/Arc.app/", "/Applications/Arc.app/Contents/MacOS/Arc"));
    }
}
