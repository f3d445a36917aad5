//! A converted page, as the cache keeps it.

use std::{sync::Arc, time::Instant};

use document::{
    Conversion, ListedLink, Obstacle, OutgoingLinks, Outside, Refresh, view::IndexedText,
};
use tracing::debug;
use url::{Position, Url};

use super::{
    download::{self, Download},
    job::Job,
    selection::Selection,
};
use crate::{
    call::Call,
    error::{Error, Result},
    fetch::converter::{self, Converter},
    note::{FetchNote, Note},
};

/// Less hidden text than this is not worth a browser.
const MUCH_HIDDEN_CHARS: usize = 1000;

#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct Page {
    pub source: &'static str,
    pub url: Url,
    pub status: u16,
    pub title: Option<String>,
    pub text: IndexedText,
    pub outside: Outside,
    pub has_relative_links: bool,
    /// If the text is a list of links, this has an item for each of its lines.
    pub links: Vec<ListedLink>,
    /// Only a crawl asks for these.
    pub outgoing: OutgoingLinks,
    pub notes: Vec<Note>,
    pub pages: Option<usize>,
    /// The URL that a refresh leads to.
    pub redirect: Option<Url>,
    /// The file that is the page's real content.
    pub embedded_file: Option<Url>,
    /// Whether a control such as "Load more" cuts the page short.
    pub is_cut_short: bool,
    /// The obstacle is never a challenge, since that is an error.
    pub obstacle: Option<Obstacle>,
    pub consumer: Consumer,
    pub is_signed_in: bool,
    /// Asking again may give more: the load was cut, or a source that could have helped failed.
    pub is_partial: bool,
}

/// The kind of client that an answer was made for.
#[derive(Clone, Copy, PartialEq)]
pub enum Consumer {
    /// The answer is data, or wants an `Authorization` header. A browser would fare no better.
    Program,
    Person,
    /// The answer is a web page with scripts.
    Browser,
}

impl Page {
    /// A bot challenge is an error, so that it is never taken for the page.
    pub async fn convert(
        call: &Call,
        download: Arc<Download>,
        conversion: Conversion,
    ) -> Result<Self> {
        Self::convert_with(call, download, conversion, Selection::default()).await
    }

    /// Converts the member that the job names, in its charset.
    pub async fn convert_selected(
        job: &Job<'_>,
        download: Arc<Download>,
        conversion: Conversion,
    ) -> Result<Self> {
        let mut selection = job.selection.clone();
        // An error page is the answer, and it has no members.
        selection.member.take_if(|_| download.status >= 400);
        Self::convert_with(job.call, download, conversion, selection).await
    }

    async fn convert_with(
        call: &Call,
        download: Arc<Download>,
        conversion: Conversion,
        selection: Selection,
    ) -> Result<Self> {
        let converter = Converter::of(call);
        let workload = converter::workload(&download.input());
        let convert = move |cancel: &_| {
            let Download {
                source,
                url,
                status,
                headers,
                ..
            } = &*download;
            if let Some(by) = headers.challenger {
                return Err(Error::Challenged {
                    by,
                    status: *status,
                });
            }
            let document =
                converter.convert(&selection.applied_to(&download.input()), conversion, cancel)?;
            if let Some(Obstacle::Challenge(by)) = document.obstacle {
                return Err(Error::Challenged {
                    by,
                    status: *status,
                });
            }
            // A page in an archive is only read: it leads nowhere, and no browser would show it.
            let is_packed = download.input().is_binary();
            let by_header = || {
                let refresh = Refresh::parse(headers.refresh.as_deref()?, Some(url))?;
                refresh.redirect(document::size_of(&document.markdown))
            };
            let is_elsewhere = |target: &Url| {
                matches!(target.scheme(), "http" | "https")
                    && target[..Position::AfterQuery] != url[..Position::AfterQuery]
            };
            let consumer = if headers.wants_authorization || download.input().is_data() {
                Consumer::Program
            } else if document.is_scripted && !is_packed {
                Consumer::Browser
            } else {
                Consumer::Person
            };
            let mut url = url.clone();
            // One copy answers every pointer.
            if document.contents.format.has_pointers() {
                url.set_fragment(None);
            }
            let obstacle = document.obstacle.filter(|_| is_packed).map(Obstacle::note);
            Ok(Self {
                source,
                url,
                status: *status,
                redirect: by_header()
                    .or(document.redirect)
                    .filter(is_elsewhere)
                    .filter(|_| !is_packed),
                embedded_file: document.embedded_file.filter(|_| !is_packed),
                is_cut_short: !document.controls.is_empty(),
                title: document.title.or_else(|| download.title.clone()),
                text: IndexedText::new(document.markdown, document.contents),
                outside: document.outside,
                has_relative_links: document.has_relative_links,
                notes: download
                    .notes
                    .iter()
                    .cloned()
                    .chain(document.notes.into_iter().chain(obstacle).map(Note::from))
                    .collect(),
                links: document.links,
                outgoing: document.outgoing,
                pages: document.pages,
                // No script makes an error page worth reading.
                obstacle: document
                    .obstacle
                    .filter(|_| !is_packed)
                    .filter(|obstacle| *status < 400 || *obstacle == Obstacle::LoginWall),
                consumer,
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

    /// Makes an empty page, for a text that we write ourselves.
    pub fn of_text(source: &'static str, url: Url) -> Self {
        Self {
            source,
            url,
            status: 200,
            title: None,
            text: IndexedText::flat(String::new()),
            outside: Outside::default(),
            has_relative_links: false,
            links: Vec::new(),
            outgoing: OutgoingLinks::default(),
            notes: Vec::new(),
            pages: None,
            redirect: None,
            embedded_file: None,
            is_cut_short: false,
            obstacle: None,
            consumer: Consumer::Program,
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
        let link_bytes =
            |link: &ListedLink| size_of::<ListedLink>() + link.address.len() + link.text.len();
        let links: usize = self.links.iter().map(link_bytes).sum();
        self.text.bytes_held() + outside + links + 2 * self.url.as_str().len()
    }

    /// Adds the text of a file that the page embeds.
    pub fn with_file(mut self, file: Self) -> Self {
        let url = file.url.to_string();
        self.notes
            .push(FetchNote::EmbeddedFile { url: url.clone() }.into());
        let about_file = |note| Note::AboutPage {
            url: url.clone(),
            note: Box::new(note),
        };
        self.notes.extend(file.notes.into_iter().map(about_file));
        Self {
            text: self.text.followed_by(file.text),
            pages: file.pages,
            is_partial: self.is_partial || file.is_partial,
            obstacle: None,
            ..self
        }
    }

    /// Whether the page hides so much of its content that its scripts are likely to show it.
    pub fn hides_much(&self) -> bool {
        self.notes.iter().any(|note| {
            matches!(note, Note::Document(document::Note::HiddenLeftOut { size }) if *size >= MUCH_HIDDEN_CHARS.max(self.text.len() / 3))
        })
    }

    /// Puts notes on how the page was got before the page's own.
    pub fn after_notes(mut self, notes: Vec<Note>) -> Self {
        self.notes.splice(..0, notes);
        self
    }

    /// Whether this is the page that was asked for, and asking again would give no more.
    pub fn is_complete(&self) -> bool {
        !self.is_partial && !self.is_stand_in()
    }

    pub fn is_shell(&self) -> bool {
        self.obstacle == Some(Obstacle::Shell)
    }

    /// Whether this came in place of the page that was asked for: an error page, a login wall or an
    /// empty shell.
    pub fn is_stand_in(&self) -> bool {
        !download::is_final(self.status)
            || matches!(self.obstacle, Some(Obstacle::Shell | Obstacle::LoginWall))
    }
}
