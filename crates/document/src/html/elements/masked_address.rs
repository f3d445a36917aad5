//! Restores the words that Cloudflare masks as e-mail addresses, as its script does in a browser.
//! It masks anything with an `@`, such as `package@2.4.1`.

use crate::html::dom::tree::Tree;

const LINK_PATH: &str = "/cdn-cgi/l/email-protection";

pub fn restore(tree: &mut Tree) {
    for id in 0..tree.len() {
        if !matches!(tree[id].tag(), "a" | "span") {
            continue;
        }
        let link = tree[id]
            .attribute("href")
            .filter(|href| href.contains(LINK_PATH))
            .and_then(|href| href.split_once(LINK_PATH));
        if let Some((_, fragment)) = link {
            let address = fragment.strip_prefix('#').and_then(decode);
            let href = address.map(|address| format!("mailto:{address}"));
            tree[id].replace_attribute("href", href.as_deref());
        }
        let word = tree[id].attribute("data-cfemail").and_then(decode);
        if let Some(word) = word.filter(|_| tree[id].end == id + 2 && tree[id + 1].is_text()) {
            tree[id + 1].set_text(&word);
        }
    }
}

/// The first byte is a key, with which each of the others is XORed.
fn decode(hex: &str) -> Option<String> {
    let byte_at = |at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
    let key = byte_at(0)?;
    let bytes = (2..hex.len()).step_by(2).map(|at| Some(byte_at(at)? ^ key));
    String::from_utf8(bytes.collect::<Option<_>>()?).ok()
}
