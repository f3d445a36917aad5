//! Shows the trainer what the extractor sees: `examine MODEL SIGNALS < pages.jsonl`.
//!
//! For each page it prints a JSON line, and appends the page's signals to the file SIGNALS, a
//! column at a time.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
};

use dsh_uplink_document::training::{Model, examine};
use serde_json::json;

#[derive(serde::Deserialize)]
struct TrainingPage {
    url: String,
    html: String,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, model, signals] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: examine MODEL SIGNALS < pages.jsonl".into());
    };
    let model: Model = serde_json::from_slice(&fs::read(model)?)?;
    let mut out = BufWriter::new(File::create(signals)?);
    for line in io::stdin().lines() {
        let TrainingPage { url, html } = serde_json::from_str(&line?)?;
        let page = examine(&html, url.parse().ok().as_ref(), &model)?;
        for value in page.signals.iter().flat_map(|(_, values)| values) {
            out.write_all(&value.to_le_bytes())?;
        }
        let names: Vec<_> = page.signals.iter().map(|(name, _)| name).collect();
        println!(
            "{}",
            json!({ "names": names, "texts": page.texts, "markdown": page.markdown })
        );
    }
    Ok(out.flush()?)
}
