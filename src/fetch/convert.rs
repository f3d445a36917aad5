//! The public `convert()`: a whole document that the caller already has, with no network.

use document::{
    Conversion, Document, Input, LinkStyle, Obstacle,
    reader::notes_on_picture,
    view::{Fragment, IndexedText, View, ViewKind, ViewRequest},
};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::{
    converter::{self, Converter},
    fetched::Image,
    request::{Mode, Operation, PageKind},
};
use crate::{
    call::Call,
    error::{ArgumentFault, Error, Result},
    net::address,
    note::{CallerHint, Note},
};

pub struct ConvertBody {
    pub bytes: Vec<u8>,
    /// The caller gave a string, so the bytes are UTF-8.
    pub is_decoded: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConvertOptions {
    url: Option<String>,
    content_type: Option<String>,
    mode: Option<Mode>,
    link_style: Option<LinkStyle>,
}

#[derive(Default)]
pub struct Converted {
    pub title: Option<String>,
    pub markdown: String,
    pub notes: Vec<Note>,
    pub pages: Option<usize>,
    pub image: Option<Image>,
}

impl ConvertBody {
    fn input(&self) -> Input<'_> {
        Input {
            bytes: &self.bytes,
            is_decoded: self.is_decoded,
            ..Input::default()
        }
    }
}

pub async fn convert(call: &Call, body: ConvertBody, options: ConvertOptions) -> Result<Converted> {
    let limit = super::job::body_limit(call).for_body(&body.bytes);
    if body.bytes.len() > limit {
        return Err(Error::TooLarge { limit });
    }
    let url = options
        .url
        .as_deref()
        .map(address::parse_typed)
        .transpose()?;
    let converter = Converter::of(call);
    let workload = converter::workload(&body.input());
    let work = move |cancel: &CancellationToken| {
        let input = Input {
            content_type: Some(options.content_type.as_deref().unwrap_or("text/html")),
            url: url.as_ref(),
            ..body.input()
        };
        match Operation::of(options.mode, options.link_style) {
            Operation::Read(PageKind::Converted(conversion), view) => {
                read(&converter, &input, conversion, view, cancel)
            }
            Operation::Read(PageKind::SiteList(_), _) => {
                Err(ArgumentFault::SiteWithoutNetwork.into())
            }
            Operation::Draw => draw(&converter, &input, cancel),
        }
    };
    call.tasks.convert(workload, work).await
}

fn read(
    converter: &Converter,
    input: &Input,
    conversion: Conversion,
    view: ViewKind,
    cancel: &CancellationToken,
) -> Result<Converted> {
    let mut document = converter.convert(input, conversion, cancel)?;
    if view == ViewKind::Outline {
        document = outline_of(document, cancel)?;
    }
    let mut notes: Vec<_> = document.notes.into_iter().map(Note::from).collect();
    let base = input.url.filter(|_| document.has_relative_links);
    notes.extend(base.map(|url| CallerHint::RelativeLinks(url.to_string()).into()));
    notes.extend(document.obstacle.map(Obstacle::note).map(Note::from));
    Ok(Converted {
        title: document.title,
        markdown: document.markdown,
        notes,
        pages: document.pages,
        image: None,
    })
}

fn outline_of(mut document: Document, cancel: &CancellationToken) -> Result<Document> {
    let text = IndexedText::new(document.markdown, document.contents);
    let request = ViewRequest {
        kind: ViewKind::Outline,
        ..ViewRequest::new(usize::MAX)
    };
    let outline = View::of(
        &text,
        &document.outside,
        &request,
        &converter::cancellation(cancel),
    )?;
    document.notes.extend(outline.notes);
    Ok(Document {
        title: document.title,
        markdown: outline.markdown,
        notes: document.notes,
        pages: document.pages,
        obstacle: document.obstacle,
        ..Document::default()
    })
}

fn draw(converter: &Converter, input: &Input, cancel: &CancellationToken) -> Result<Converted> {
    let fragment = input.url.and_then(|url| Fragment::new(url.fragment()?));
    let page = fragment.and_then(|fragment| fragment.page()).unwrap_or(1);
    let picture = converter.draw(input, page, cancel)?;
    let picture = picture.ok_or(ArgumentFault::ScreenshotWithoutNetwork)?;
    let notes = notes_on_picture(&picture, page);
    Ok(Converted {
        notes: notes.into_iter().map(Note::from).collect(),
        pages: picture.pages,
        image: Some(picture.into()),
        ..Converted::default()
    })
}
