//! Writes the table of a sheet as Markdown. A sheet may have millions of cells, so only those that
//! hold HTML are parsed.

use url::Url;

use crate::{
    cancellation::Cancellation,
    document::Document,
    error::Result,
    html,
    links::style::Linking,
    markdown::{MAX_PADDED_COLUMNS, builder::MarkdownBuilder},
};

/// Converts the text of a [`reader_protocol::Part::Rows`].
pub fn convert(
    rows: &str,
    url: Option<&Url>,
    linking: Linking,
    cancel: &Cancellation,
) -> Result<Document> {
    let rows = rows.split_terminator('\n');
    let columns = rows
        .clone()
        .map(|row| row.split('\t').count())
        .max()
        .unwrap_or(0);
    let mut table = Document::default();
    for (index, row) in rows.enumerate() {
        cancel.check()?;
        let is_padded = index == 0 || columns <= MAX_PADDED_COLUMNS;
        let padding = if is_padded {
            columns - row.split('\t').count()
        } else {
            0
        };
        table
            .markdown
            .push_str(if index == 0 { "|" } else { "\n|" });
        for cell in row.split('\t').chain(std::iter::repeat_n("", padding)) {
            table.markdown.push(' ');
            if is_safe(cell) {
                table.markdown.push_str(cell);
            } else if cell.starts_with('<') {
                let own = html::convert_cell(cell, url, linking, cancel)?;
                table.has_relative_links |= own.has_relative_links;
                table.markdown.push_str(&own.markdown.replace('|', "\\|"));
            } else {
                table.markdown.push_str(&escaped(cell).replace('|', "\\|"));
            }
            table.markdown.push_str(" |");
        }
        if index == 0 {
            table.markdown.extend(["\n|", &" --- |".repeat(columns)]);
        }
    }
    Ok(table)
}

/// Whether a text is the same in Markdown, as most numbers and words are.
fn is_safe(text: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '.' | ',' | '-' | ':' | '/' | '%');
    text.chars().all(is_plain)
}

fn escaped(text: &str) -> String {
    let mut cell = MarkdownBuilder::for_cell();
    for line in text.split('\r') {
        cell.text(line);
        cell.line_break();
    }
    cell.finish().0
}
