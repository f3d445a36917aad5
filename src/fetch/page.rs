//! A converted page, as the cache keeps it.

use std::{sync::Arc, time::Instant};

use tracing::debug;
use url::{Position, Url};

use super::{
    download::{self, Download},
    text::Text,
};
use crate::note::Note;
use crate::{
    call::Call,
    document::{self, Form, Obstacle, Outside, Refresh},
    error::{Error, Result},
    fetch::converter::{self, Converter},
};

pub struct Page {
    pub source: &'static str,
    pub url: Url,
    pub status: u16,
    pub title: Option<String>,
    pub text: Text,
    pub outside: Outside,
    pub has_relative_links: bool,
    pub notes: Vec<Note>,
    pub pages: Option<usize>,
    /// Where a refresh leads.
    pub redirect: Option<Url>,
    /// Never a challenge.
    pub obstacle: Option<Obstacle>,
    pub audience: Audience,
    pub is_signed_in: bool,
    /// Asking again may give more: the load was cut, or a source that could have helped failed.
    pub is_partial: bool,
}

/// Whom an answer was made for.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// It is data, or wants an `Authorization` header. A browser would fare no better.
    Program,
    Person,
    /// It has scripts.
    Browser,
}

impl Page {
    /// A bot challenge is an error, so that it is never taken for the page.
    pub async fn convert(call: &Call, download: Arc<Download>, form: Form) -> Result<Self> {
        let converter = Converter::of(call);
        let workload = converter::workload(&download.input());
        let convert = move |cancel: &_| {
            let Download {
                source,
                url,
                status,
                hints,
                ..
            } = &*download;
            if let Some(by) = hints.challenger {
                return Err(Error::Challenged {
                    by,
                    status: *status,
                });
            }
            let document = converter.convert(&download.input(), form, cancel)?;
            if let Some(Obstacle::Challenge(by)) = document.obstacle {
                return Err(Error::Challenged {
                    by,
                    status: *status,
                });
            }
            let by_header = || {
                let refresh = Refresh::parse(hints.refresh.as_deref()?, Some(url))?;
                refresh
                    .redirect(document::size_of(&document.markdown))
                    .filter(|_| !download.input().is_binary())
            };
            let is_elsewhere = |target: &Url| {
                matches!(target.scheme(), "http" | "https")
                    && target[..Position::AfterQuery] != url[..Position::AfterQuery]
            };
            let audience = if hints.wants_authorization || download.input().is_data() {
                Audience::Program
            } else if document.is_scripted {
                Audience::Browser
            } else {
                Audience::Person
            };
            Ok(Self {
                source,
                url: url.clone(),
                status: *status,
                redirect: by_header().or(document.redirect).filter(is_elsewhere),
                title: document.title.or_else(|| download.title.clone()),
                text: Text::new(document.markdown, document.contents),
                outside: document.outside,
                has_relative_links: document.has_relative_links,
                notes: [download.notes.clone(), document.notes].concat(),
                pages: document.pages,
                // No script makes an error page worth reading.
                obstacle: document
                    .obstacle
                    .filter(|obstacle| *status < 400 || *obstacle == Obstacle::LoginWall),
                audience,
                is_signed_in: download.is_signed_in,
                is_partial: download.is_partial,
            })
        };
        let started = Instant::now();
        let outcome = call.tasks.convert(workload, convert).await;
        debug!(
            ms = started.elapsed().as_millis(),
            "converted, after any wait in the queue"
        );
        outcome
    }

    /// An empty one, for a text that we make ourselves.
    pub fn of_text(source: &'static str, url: Url) -> Self {
        Self {
            source,
            url,
            status: 200,
            title: None,
            text: Text::flat(String::new()),
            outside: Outside::default(),
            has_relative_links: false,
            notes: Vec::new(),
            pages: None,
            redirect: None,
            obstacle: None,
            audience: Audience::Program,
            is_signed_in: false,
            is_partial: false,
        }
    }

    pub fn bytes_held(&self) -> usize {
        let anchors = self
            .outside
            .anchors
            .iter()
            .map(|name| name.len() + size_of::<String>());
        let outside = self.outside.text.len() + anchors.sum::<usize>();
        self.text.bytes_held() + outside + 2 * self.url.as_str().len()
    }

    pub fn is_shell(&self) -> bool {
        self.obstacle == Some(Obstacle::Shell)
    }

    /// Whether it stands in for the page that was asked for, or is on its way to it.
    pub fn is_stand_in(&self) -> bool {
        !download::is_final(self.status)
            || matches!(self.obstacle, Some(Obstacle::Shell | Obstacle::LoginWall))
    }
}
