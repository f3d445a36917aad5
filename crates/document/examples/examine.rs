//! Shows the trainer what the extractor sees: `examine MODEL SIGNALS < pages.jsonl`.
//!
//! For each page it prints a JSON line, and appends the page's signals to the file SIGNALS, a
//! column at a time.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
};

use dsh_uplink_document::{
    Cancellation, Linking,
    html::{
        content::{self, Model, outline::Outline, posts::Posts, topic::Topic},
        head::Head,
        links::Links,
        tree::Tree,
        visible, writer,
    },
};
use serde_json::json;

#[derive(serde::Deserialize)]
struct Page {
    url: String,
    html: String,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, model, signals] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: examine MODEL SIGNALS < pages.jsonl".into());
    };
    let model: Model = serde_json::from_slice(&fs::read(model)?)?;
    let mut out = BufWriter::new(File::create(signals)?);
    let cancel = Cancellation::default();
    for line in io::stdin().lines() {
        let Page { url, html } = serde_json::from_str(&line?)?;
        let tree = Tree::parse(&html, &cancel)?;
        let url = url.parse().ok();
        let topic = Topic::read(
            &tree,
            Head::read(&tree, url.as_ref()).title.as_deref(),
            url.as_ref(),
        );
        let mut view = visible::view(&tree);
        let page = Outline::new(&view, &topic);
        let (_, signals) = model.judge(&page, &topic, &Posts::find(&page, &topic));
        for value in signals.columns.iter().flat_map(|(_, values)| values) {
            out.write_all(&value.to_le_bytes())?;
        }
        content::select(&mut view, &topic, &model);
        let names: Vec<_> = signals.columns.iter().map(|(name, _)| name).collect();
        let texts: Vec<_> = page.blocks.iter().map(|block| &block.text).collect();
        let markdown = writer::write(
            &view,
            &Links::new(url.as_ref(), Linking::default(), html.len()),
        )?
        .0;
        println!(
            "{}",
            json!({ "names": names, "texts": texts, "markdown": markdown })
        );
    }
    Ok(out.flush()?)
}
