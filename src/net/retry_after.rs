//! Parses the `Retry-After` header.

use std::time::Duration;

use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};

/// A longer wait is taken for a mistake, and is cut to this.
const MAX_WAIT: Duration = Duration::from_hours(24);

/// Returns the time to wait. The header gives it in seconds, or as a date.
pub fn parse(given: &str) -> Option<Duration> {
    let until_date = || {
        let parser = DateTimeParser::new().relaxed_weekday(true);
        let wait = parser
            .parse_timestamp(given)
            .ok()?
            .duration_since(Timestamp::now());
        Some(wait.try_into().unwrap_or_default())
    };
    let wait = given
        .parse()
        .ok()
        .map(Duration::from_secs)
        .or_else(until_date)?;
    Some(wait.min(MAX_WAIT))
}
