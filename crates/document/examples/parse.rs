//! Prints the CPU time that parsing alone takes for a page, in milliseconds: `parse < pages.jsonl`.
//!
//! No conversion can be faster, so `npm run bench:extract` shows it beside the converters.

use std::{io, time::Duration};

use cpu_time::ThreadTime;
use dsh_uplink_document::training::parse_only;

#[derive(serde::Deserialize)]
struct Page {
    html: String,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut total = Duration::ZERO;
    let mut count = 0;
    for line in io::stdin().lines() {
        let Page { html } = serde_json::from_str(&line?)?;
        let started = ThreadTime::now();
        parse_only(&html)?;
        total += started.elapsed();
        count += 1;
    }
    println!("{}", (total / count).as_secs_f64() * 1000.0);
    Ok(())
}
