//! Serves DSH's own `web_fetch` tool as its provider. DSH adds the header of the result.

use serde_json::Value;

use super::{page, tool::Summary, web_read};
use crate::{
    call::Call,
    deadline::Deadline,
    error::Result,
    fetch::{self, FetchRequest, Fetcher},
    input,
};

pub struct ProvidedPage {
    pub url: String,
    pub status: u16,
    pub text: String,
    pub summary: Summary,
}

pub async fn provide(call: &Call, fetcher: &Fetcher, arguments: &Value) -> Result<ProvidedPage> {
    let FetchRequest { url, .. } = input::host_arguments(arguments)?;
    let request = page::request_for(call, url);
    let page = fetch::fetch(call, fetcher, &request, Deadline::for_fetch()).await?;
    let text = page::body(call, &request, &page, web_read::CONTINUATION);
    Ok(ProvidedPage {
        summary: page::summary(&page),
        url: page.url,
        status: page.status,
        text,
    })
}
