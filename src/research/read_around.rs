//! Writes the call that reads the text around a passage.

use document::LinkStyle;
use serde_json::json;

use super::pages::{LoadedPage, TextOrigin};
use crate::{config::Settings, diagnostic::FrontEnd};

/// The call asks for this many characters.
const AROUND_CHARS: usize = 5000;

/// What a later call must repeat to get the text in which the offsets count.
pub struct ReadAround {
    front_end: FrontEnd,
    /// The style of links, if the later call would not have it by default.
    link_style: Option<LinkStyle>,
    /// The command's flags that give access to a host. Other callers have these as settings.
    access_flags: String,
}

impl ReadAround {
    pub fn new(front_end: FrontEnd, link_style: Option<LinkStyle>, settings: &Settings) -> Self {
        let lists = [
            ("--allow-host", &settings.fetch.allow_hosts),
            ("--signed-in", &settings.fetch.signed_in_hosts),
        ];
        let flags = lists.into_iter().flat_map(|(flag, rules)| {
            let hosts = rules.iter().cloned().map(String::from);
            hosts.map(move |host| format!(" {flag} {}", host_for_shell(&host)))
        });
        Self {
            front_end,
            link_style: link_style.filter(|style| *style != LinkStyle::default()),
            access_flags: flags.collect(),
        }
    }

    /// `address` is the one that is shown with the passage.
    pub fn call(&self, loaded: &LoadedPage, address: &str, offset: usize) -> String {
        let mut arguments =
            json!({ "url": loaded.requested_url, "offset": offset, "maxChars": AROUND_CHARS });
        // The URL stays out of the command, since no quoting of it is safe in every shell.
        let mut command = String::from("dsh-uplink fetch URL");
        match loaded.origin {
            TextOrigin::SiteFile(_) => arguments = json!({ "url": address }),
            // The address that is shown is the route, in which the offset does not count.
            TextOrigin::Docsify(_) => {}
            TextOrigin::Page => {
                command = format!("{command} --offset {offset} --max-chars {AROUND_CHARS}");
            }
        }
        if let Some(style) = self.link_style.map(|style| json!(style)) {
            command.extend([" --link-style ", style.as_str().unwrap_or("")]);
            arguments["linkStyle"] = style;
        }
        self.front_end.pick(
            format!("web_read {arguments}"),
            command + &self.access_flags,
        )
    }
}

/// Quotes a rule that has a wildcard or the brackets of an IPv6 address.
fn host_for_shell(rule: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || ".-_:/".contains(c);
    match rule {
        _ if rule.chars().all(is_plain) => rule.into(),
        _ if rule.chars().all(|c| is_plain(c) || "*[]".contains(c)) => format!("\"{rule}\""),
        _ => "HOST".into(),
    }
}
