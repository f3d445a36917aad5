//! Reads a file on this machine, and gives one view of it, as a fetch does for a URL.
//!
//! `typed_path` lists the paths that the caller may have meant, as a [`FileRequest`]. Somebody then
//! looks the first that exists up, and gives a [`FileLookup`]: `disk` for the API and the command,
//! `roots` for the tool over MCP, and DSH's own file service for the tool in DSH. [`read`] converts
//! those bytes. It uses no source, so a file can make no request, and no source ever calls this module.

mod disk;
mod roots;
mod typed_path;

use std::{hash::BuildHasher, sync::Arc};

use document::{LinkStyle, Obstacle, view::Fragment};
use foldhash::quality::FixedState;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

pub use self::{
    disk::look_up,
    roots::{Root, look_up_within},
};
use super::{
    cache::PageKey,
    download::Download,
    fetched::Fetched,
    fetcher::Fetcher,
    image,
    job::Job,
    page::Page,
    pipeline,
    request::{FetchRequest, Mode, Operation, PageKind, SourceChoice},
};
use crate::{
    call::Call,
    deadline::Deadline,
    error::{ArgumentFault, Error, FileFault, Result},
    input::Wordings,
    net::address,
    note::Note,
};

pub const SOURCE_NAME: &str = "file";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadRequest {
    path: String,
    mode: Option<Mode>,
    offset: Option<isize>,
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
    #[serde(default)]
    find: Wordings,
    link_style: Option<LinkStyle>,
    member: Option<String>,
    charset: Option<String>,
    fresh: Option<bool>,
}

/// The file to look up.
pub struct FileRequest {
    /// The first of these that exists is the file. The last is the one to name if none does.
    pub paths: Vec<String>,
    /// A larger file is not to be read.
    pub max_bytes: usize,
}

pub struct FileLookup {
    /// The index of the path in the request.
    pub index: usize,
    /// That path, made absolute.
    pub path: String,
    pub content: Result<Vec<u8>, FileFault>,
}

impl From<ReadRequest> for FetchRequest {
    fn from(request: ReadRequest) -> Self {
        Self {
            url: request.path,
            mode: request.mode,
            offset: request.offset,
            max_chars: request.max_chars,
            find: request.find,
            link_style: request.link_style,
            member: request.member,
            charset: request.charset,
            fresh: request.fresh,
            ..Self::default()
        }
    }
}

/// The `url` of the request is the path as it was typed. Wrong arguments are refused before any file
/// is read.
pub fn request_for(call: &Call, request: &FetchRequest) -> Result<FileRequest> {
    if address::has_web_scheme(&request.url) {
        return Err(ArgumentFault::UrlAsPath.into());
    }
    if request.mode == Some(Mode::Site) {
        return Err(ArgumentFault::SiteOfFile.into());
    }
    request.selection()?;
    let readings = typed_path::readings(&request.url, std::env::home_dir().as_deref());
    Ok(FileRequest {
        paths: readings.into_iter().map(|reading| reading.path).collect(),
        max_bytes: call.settings.fetch.max_document_bytes(),
    })
}

pub async fn read(
    call: &Call,
    fetcher: &Fetcher,
    request: &FetchRequest,
    lookup: FileLookup,
) -> Result<Fetched> {
    let FileLookup {
        index,
        path,
        content,
    } = lookup;
    let bytes = content.map_err(|fault| Error::File {
        path: path.clone(),
        fault,
    })?;
    let readings = typed_path::readings(&request.url, std::env::home_dir().as_deref());
    let fragment = readings
        .get(index)
        .and_then(|reading| Fragment::new(reading.fragment.as_deref()?));
    // A file's time may stay the same when it changes, so only its bytes can tell a copy from another.
    let hash = move |_: &_| Ok((FixedState::default().hash_one(&bytes), bytes));
    let (content_hash, bytes) = call.tasks.on_own_thread(hash).await?;
    let url = url_of(&path);
    let download = Arc::new(Download {
        content_type: None,
        bytes,
        is_rendered: false,
        path: Some(path.clone()),
        ..Download::rendered(SOURCE_NAME, url.clone(), "", String::new())
    });
    let job = Job {
        selection: request.selection()?,
        ..Job::new(call, url, None, None, Deadline::never())
    };
    let mut result = match request.operation()? {
        Operation::Draw => {
            let page = fragment.as_ref().and_then(Fragment::page).unwrap_or(1);
            image::draw(&job, download, page)
                .await?
                .ok_or(ArgumentFault::ScreenshotOfFile)?
        }
        Operation::Read(PageKind::SiteList(_), _) => return Err(ArgumentFault::SiteOfFile.into()),
        Operation::Read(kind @ PageKind::Converted(conversion), view) => {
            let key = PageKey::of(&job, SourceChoice::Auto).with_content(content_hash);
            let load = async |job: Job<'_>| {
                let page = Page::convert_selected(&job, download.clone(), conversion).await?;
                Ok(without_browser(page))
            };
            let page = fetcher
                .cache
                .page(&job, &key, kind, request.read_start(), load)
                .await?;
            let view = request.view(call, view, fragment);
            pipeline::show(call, fetcher, page, &key, kind, view).await?
        }
    };
    result.path = Some(path);
    Ok(result)
}

/// DSH's file service may be that of another machine, whose paths are no paths here.
fn url_of(path: &str) -> Url {
    Url::from_file_path(path).unwrap_or_else(|()| {
        let mut url = Url::parse("file:///").expect("the URL is valid");
        url.set_path(path);
        url
    })
}

/// What would make a fetch go on to another address or to the browser is only noted.
fn without_browser(mut page: Page) -> Page {
    let next = page
        .redirect
        .take()
        .map(|url| document::Note::NextPage { next: url.into() });
    let obstacle = page
        .obstacle
        .take()
        .filter(|obstacle| *obstacle != Obstacle::LoginWall);
    page.notes.extend(
        obstacle
            .map(Obstacle::note)
            .into_iter()
            .chain(next)
            .map(Note::from),
    );
    page
}
