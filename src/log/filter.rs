//! Parses the value of `UPLINK_LOG`: a level, or a list such as `info,jiuwen=debug`.

use tracing::{Metadata, level_filters::LevelFilter};
use tracing_subscriber::filter::Targets;

use crate::locale::{Phrase, phrase};

const CRATE: &str = "dsh_uplink::";
/// The top-level modules that emit events.
const AREAS: [&str; 4] = ["fetch", "search", "jiuwen", "net"];

pub struct LogFilter(Targets);

impl LogFilter {
    /// Parses a filter. Returns `None` if the filter would let no event through.
    pub fn parse(typed: &str) -> Result<Option<Self>, Phrase> {
        let mut clean = typed
            .to_lowercase()
            .replace('，', ",")
            .replace(CRATE, "")
            .replace("dsh_uplink=", "");
        clean.retain(|c| !c.is_whitespace() && c != '"' && c != '\'');
        let directives = match clean.trim_matches(',') {
            "" | "false" | "no" => "off",
            "1" | "true" | "on" | "yes" => "debug",
            other => other,
        };
        let is_known = |target: &str| {
            AREAS
                .iter()
                .any(|area| target.split("::").next() == Some(area))
        };
        match directives.parse::<Targets>() {
            Ok(targets) if targets.iter().all(|(target, _)| is_known(target)) => {
                let filter = Self(targets);
                Ok((filter.most_verbose() > LevelFilter::OFF).then_some(filter))
            }
            _ => Err(phrase!("settings.logFilter", areas = AREAS.join(", "))),
        }
    }

    pub fn most_verbose(&self) -> LevelFilter {
        let levels = self.0.iter().map(|(_, level)| level);
        levels
            .chain(self.0.default_level())
            .max()
            .unwrap_or(LevelFilter::OFF)
    }

    /// Checks whether an event or a span is logged. The events of libraries never are, because they
    /// show headers and bodies. Our own spans always are, because they give context to the events
    /// of other areas.
    pub fn allows(&self, metadata: &Metadata) -> bool {
        let module = metadata.target().strip_prefix(CRATE);
        module.is_some_and(|module| {
            metadata.is_span() || self.0.would_enable(module, metadata.level())
        })
    }
}

#[cfg(test)]
mod tests {
    use tracing::Level;

    use super::*;

    #[test]
    fn a_filter_is_taken_as_people_type_it() {
        let shows = |typed: &str| {
            let LogFilter(targets) = LogFilter::parse(typed).unwrap().unwrap();
            ["fetch::http", "jiuwen::turn"]
                .map(|module| targets.would_enable(module, &Level::DEBUG))
        };
        for typed in [
            "debug",
            " DEBUG ",
            "\"trace\"",
            "1",
            "true",
            "dsh_uplink=debug",
        ] {
            assert_eq!(shows(typed), [true, true], "{typed}");
        }
        for typed in [
            "jiuwen",
            "info, Jiuwen=debug,",
            "warn，dsh_uplink::jiuwen::turn=trace",
        ] {
            assert_eq!(shows(typed), [false, true], "{typed}");
        }
        for typed in ["off", "0", "False", ","] {
            assert!(matches!(LogFilter::parse(typed), Ok(None)), "{typed}");
        }
        for typed in ["verbose", "hyper=trace", "fetch=loud"] {
            assert!(LogFilter::parse(typed).is_err(), "{typed}");
        }
    }
}
