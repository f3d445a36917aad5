//! A converted page, as the cache keeps it.

use std::sync::Arc;

use url::{Position, Url};

use super::{source::Download, text::Text};
use crate::{
    call::Call,
    document::{Mode, Obstacle},
    error::{Error, Result},
};

pub struct Page {
    pub source: &'static str,
    pub url: Url,
    pub status: u16,
    pub title: Option<String>,
    pub text: Text,
    pub notes: Vec<String>,
    pub pages: Option<usize>,
    /// Where a meta refresh leads.
    pub redirect: Option<Url>,
    pub is_shell: bool,
}

impl Page {
    /// A bot challenge is an error, so that it is never taken for the page.
    pub async fn convert(call: &Call, download: Arc<Download>, mode: Mode) -> Result<Self> {
        let converter = call.converter.clone();
        let convert = move |cancel: &_| {
            let Download { source, url, status, is_rendered, .. } = &*download;
            if let Some(by) = download.challenger {
                return Err(Error::Challenged { by, status: *status });
            }
            let document = converter.convert(&download.input(), mode, cancel)?;
            if let Some(Obstacle::Challenge(by)) = document.obstacle {
                return Err(Error::Challenged { by, status: *status });
            }
            let is_elsewhere = |target: &Url| {
                matches!(target.scheme(), "http" | "https")
                    && target[..Position::AfterQuery] != url[..Position::AfterQuery]
            };
            Ok(Self {
                source,
                url: url.clone(),
                status: *status,
                title: document.title.or_else(|| download.title.clone()),
                text: Text::new(document.markdown, document.anchors),
                notes: [download.notes.clone(), document.notes].concat(),
                pages: document.pages,
                redirect: document.redirect.filter(|target| !is_rendered && is_elsewhere(target)),
                is_shell: document.obstacle == Some(Obstacle::Shell) && *status < 400,
            })
        };
        call.tasks.compute(convert).await
    }
}
