//! Starts a browser that cannot outlive us: on Unix it exits when its pipes close, and on Windows a
//! job object ends it.

use std::{
    io,
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::{StreamExt, future::ready, sink};
use serde_json::json;
use tempfile::TempDir;
use tokio::{
    io::AsyncWriteExt,
    sync::oneshot,
    time::{sleep, timeout},
};
use tokio_util::{
    codec::{AnyDelimiterCodec, FramedRead},
    sync::CancellationToken,
};
use tracing::debug;

use super::{
    connection::{Connection, max_message_bytes},
    locate, remote,
};
use crate::{
    call::Call,
    diagnostic::Remedy,
    error::{Error, Result, SetupFault},
    fetch::sources::browser::error::{browser_error, browser_error_with},
    runtime::process::{Child, KillScope, keep_tail},
    text,
};

const START_TIMEOUT: Duration = Duration::from_secs(25);
const EXIT_GRACE: Duration = Duration::from_secs(2);
const MAX_STDERR_LINE_CHARS: usize = 400;

const FLAGS: [&str; 9] = [
    "--no-first-run",
    "--no-default-browser-check",
    "--no-startup-window",
    "--disable-extensions",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];
const READING_FLAGS: [&str; 10] = [
    "--headless",
    "--window-size=1280,900",
    "--mute-audio",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    // Nothing may leave the browser except through a tab's own proxy.
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    concat!(
        "--disable-features=Translate,OptimizationHints,MediaRouter,HttpsUpgrades,",
        "AutofillServerCommunication,BackForwardCache,",
        // Each tab has a window of its own. These would start renderers for its address bar and for
        // a next page, which takes about as much CPU time as loading the page.
        "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess",
    ),
];
/// On Windows, Chrome and Edge would otherwise start themselves anew, from an elevated shell or
/// under a compatibility layer, and the process that we hold would end.
const NO_RELAUNCH_FLAGS: [&str; 2] = ["--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"];
/// With debugging pipes, the browser tells sites that a program controls it. During a sign-in a
/// person does, and some sites would refuse them.
const HIDE_AUTOMATION_FLAG: &str = "--disable-blink-features=AutomationControlled";

pub enum Purpose<'a> {
    /// The browser is headless, and loads pages for fetches.
    Reading,
    /// The browser has a visible window, and its profile is inside `folder`.
    SigningIn {
        folder: &'a Path,
        proxy: Option<&'a str>,
    },
}

/// A shell script that gives the browser its pipes on descriptors 3 and 4. It also removes the
/// profile afterwards, even if we were killed.
#[cfg(unix)]
const WRAPPER: &str =
    r#"profile=$1; shift; "$@" 3<&0 4>&1 </dev/null >/dev/null; exec >&-; rm -rf -- "$profile""#;

pub async fn start(
    call: &Call,
    purpose: &Purpose<'_>,
    closed: CancellationToken,
) -> Result<Connection> {
    let close_on_failure = closed.clone().drop_guard();
    let profile = make_profile(call, purpose).map_err(|error| {
        browser_error(format!("its profile folder could not be made ({error})"))
    })?;
    let port_file = profile.path().join("DevToolsActivePort");
    let command = command(&locate::browser(call)?, profile.path(), purpose);
    let spawned = Child::spawn(command, KillScope::Tree);
    let mut child =
        spawned.map_err(|error| browser_error(format!("it could not be started ({error})")))?;
    debug!(pid = child.id, "the browser is starting");
    let pipes = child.stdin.take().zip(child.stdout.take());
    let (stderr_sender, stderr_receiver) = oneshot::channel();
    call.tasks
        .spawn(supervise(child, profile, closed.clone(), stderr_sender));
    let connect = async {
        let connection = if let Some((stdin, stdout)) = pipes {
            let sink = sink::unfold(stdin, async |mut stdin, message: String| {
                stdin
                    .write_all((message + "\0").as_bytes())
                    .await
                    .map(|()| stdin)
            });
            let codec = AnyDelimiterCodec::new_with_max_length(
                vec![0],
                Vec::new(),
                max_message_bytes(call),
            );
            let stream = FramedRead::new(stdout, codec).scan((), |(), message| ready(message.ok()));
            let (connection, work) = Connection::open(sink, stream, closed.clone());
            call.tasks.spawn(work);
            connection
        } else {
            remote::connect(call, &wait_for_endpoint(&port_file).await, closed.clone())
                .await
                .ok()?
        };
        connection
            .call("", "Browser.getVersion", &json!({}))
            .await
            .ok()
            .map(|_| connection)
    };
    if let Ok(Some(Some(connection))) =
        timeout(START_TIMEOUT, closed.run_until_cancelled(connect)).await
    {
        close_on_failure.disarm();
        return Ok(connection);
    }
    closed.cancel();
    let stderr_line = stderr_receiver.await.unwrap_or_default();
    Err(start_error(purpose, &stderr_line))
}

/// Explains a failed start from the line that the browser wrote about it, which may be empty.
fn start_error(purpose: &Purpose, stderr_line: &str) -> Error {
    let lacks_display = stderr_line.contains("DISPLAY") || stderr_line.contains("platform failed");
    if lacks_display && matches!(purpose, Purpose::SigningIn { .. }) {
        return Error::Unavailable(SetupFault::NoDisplay);
    }
    let reason = if stderr_line.is_empty() {
        "it gave no reason"
    } else {
        stderr_line
    };
    browser_error_with(
        format!("it did not start ({reason})"),
        Remedy::UseOtherBrowser,
    )
}

fn make_profile(call: &Call, purpose: &Purpose) -> io::Result<TempDir> {
    let parent = match purpose {
        Purpose::Reading => &std::env::temp_dir(),
        Purpose::SigningIn { folder, .. } => *folder,
    };
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let profile = builder.prefix("dsh-uplink-browser-").tempdir_in(parent)?;
    let authorities = call.network.policy.extra_authorities();
    let encoded: Vec<_> = authorities
        .iter()
        .map(|authority| BASE64_STANDARD.encode(authority))
        .collect();
    // `certificates` is the preference that the policy CACertificates sets, from Chrome 132 on.
    let preferences = json!({
        "certificates": { "ca_certificates": encoded },
        "credentials_enable_service": false,
    });
    let folder = profile.path().join("Default");
    std::fs::create_dir(&folder)?;
    std::fs::write(folder.join("Preferences"), preferences.to_string())?;
    Ok(profile)
}

fn command(browser: &Path, profile: &Path, purpose: &Purpose) -> Command {
    let mut command = Command::new(if cfg!(unix) {
        Path::new("/bin/sh")
    } else {
        browser
    });
    #[cfg(unix)]
    {
        command
            .args(["-c", WRAPPER, "sh"])
            .args([profile, browser])
            .arg("--remote-debugging-pipe");
        // As root, the browser refuses to start with its sandbox.
        command.args(
            rustix::process::geteuid()
                .is_root()
                .then_some("--no-sandbox"),
        );
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command.env("XDG_CACHE_HOME", profile);
        // A sign-in keeps the person's own folder, where their input method and fonts are set up.
        if matches!(purpose, Purpose::Reading) {
            command.env("XDG_CONFIG_HOME", profile);
        }
    }
    if cfg!(not(unix)) {
        command
            .arg("--remote-debugging-port=0")
            .args(NO_RELAUNCH_FLAGS)
            .stdin(Stdio::null())
            .stdout(Stdio::null());
    }
    let mut profile_flag = std::ffi::OsString::from("--user-data-dir=");
    profile_flag.push(profile);
    command.arg(profile_flag).args(FLAGS).stderr(Stdio::piped());
    match purpose {
        Purpose::Reading => command.args(READING_FLAGS),
        Purpose::SigningIn { proxy, .. } => command
            .arg(HIDE_AUTOMATION_FLAG)
            .args(proxy.map(|address| format!("--proxy-server={address}"))),
    };
    command
}

/// Waits for the WebSocket address that a browser with no pipes writes into its profile.
async fn wait_for_endpoint(port_file: &Path) -> url::Url {
    loop {
        let written = tokio::fs::read_to_string(port_file)
            .await
            .unwrap_or_default();
        let address = written
            .split_once('\n')
            .map(|(port, path)| format!("ws://127.0.0.1:{}{path}", port.trim()));
        match address.and_then(|address| address.parse().ok()) {
            Some(url) => return url,
            None => sleep(Duration::from_millis(50)).await,
        }
    }
}

/// Waits until the browser exits or is closed, and then ends it and removes its profile. It sends
/// the line of the browser's stderr that best explains the exit.
async fn supervise(
    mut child: Child,
    profile: TempDir,
    closed: CancellationToken,
    stderr_sender: oneshot::Sender<String>,
) {
    let mut stderr = child.stderr.take();
    let mut tail = Vec::new();
    let grace_period = async {
        closed.cancelled().await;
        sleep(if cfg!(unix) {
            EXIT_GRACE
        } else {
            Duration::ZERO
        })
        .await;
    };
    tokio::select! {
        biased;
        () = async { keep_tail(stderr.as_mut(), &mut tail).await; std::future::pending().await } => {}
        _ = child.wait() => {}
        () = grace_period => {}
    }
    closed.cancel();
    child.kill().await;
    let output = String::from_utf8_lossy(&tail);
    let reason = output
        .lines()
        .find(|line| line.contains("FATAL"))
        .or_else(|| output.lines().rfind(|line| !line.trim().is_empty()));
    let _ = stderr_sender.send(text::shorten(
        &text::one_line(reason.unwrap_or("")),
        MAX_STDERR_LINE_CHARS,
    ));
    let _ = tokio::task::spawn_blocking(move || remove_profile(&profile)).await;
}

/// Tries several times, because Windows cannot delete a file that a dying subprocess still has
/// open.
fn remove_profile(profile: &TempDir) {
    for _ in 0..20 {
        match std::fs::remove_dir_all(profile.path()) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                std::thread::sleep(Duration::from_millis(100));
            }
            _ => return,
        }
    }
}
