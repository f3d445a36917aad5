//! The public `convert()`: a whole document that the caller has, with no network.

use schemars::JsonSchema;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::{fetched, image::Image, overview, text::Text};
use crate::note::Note;
use crate::{
    call::Call,
    document::{self, Document, Form, Input, LinkStyle, Mode, Obstacle},
    error::{Error, Result},
    fetch::converter::{self, Converter},
    net::address,
};

pub struct Body {
    pub bytes: Vec<u8>,
    /// It was given as a string.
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

impl Body {
    fn input(&self) -> Input<'_> {
        Input {
            bytes: &self.bytes,
            is_decoded: self.is_decoded,
            content_type: None,
            url: None,
        }
    }
}

pub async fn convert(call: &Call, body: Body, options: ConvertOptions) -> Result<Converted> {
    let limit = call.settings.fetch.max_bytes;
    if body.bytes.len() > limit {
        return Err(Error::over_max_bytes(limit));
    }
    let url = options
        .url
        .as_deref()
        .map(address::parse_typed)
        .transpose()?;
    let converter = Converter::of(call);
    let workload = converter::workload(&body.input());
    let work = move |cancel: &CancellationToken| {
        let content_type = Some(options.content_type.as_deref().unwrap_or("text/html"));
        let input = Input {
            content_type,
            url: url.as_ref(),
            ..body.input()
        };
        let form = Form {
            mode: options.mode.unwrap_or_default(),
            link_style: options.link_style.unwrap_or_default(),
        };
        if form.mode == Mode::Image {
            return draw(&converter, &input, cancel);
        }
        if form.mode == Mode::Site {
            let advice =
                "Mode \"site\" needs the network, so it is fetch's. convert has mode \"links\".";
            return Err(Error::InvalidArgument(advice.into()));
        }
        let mut document = converter.convert(&input, form, cancel)?;
        if form.mode == Mode::Outline {
            document = outline_of(document);
        }
        let base = url.as_ref().filter(|_| document.has_relative_links);
        document
            .notes
            .extend(base.map(|url| fetched::relative_links_note(url.as_str())));
        Ok(document.into())
    };
    call.tasks.convert(workload, work).await
}

impl From<Document> for Converted {
    fn from(document: Document) -> Self {
        let mut notes = document.notes;
        notes.extend(document.obstacle.map(Obstacle::note));
        Self {
            title: document.title,
            markdown: document.markdown,
            notes,
            pages: document.pages,
            image: None,
        }
    }
}

fn outline_of(document: Document) -> Document {
    let text = Text::new(document.markdown, document.contents);
    let overview = overview::of(&text, &(0..text.as_str().len()));
    Document {
        title: document.title,
        markdown: overview.markdown,
        notes: [document.notes, overview.notes].concat(),
        pages: document.pages,
        obstacle: document.obstacle,
        ..Document::default()
    }
}

fn draw(converter: &Converter, input: &Input, cancel: &CancellationToken) -> Result<Converted> {
    let page = input
        .url
        .and_then(|url| document::page_in(url.fragment()?))
        .unwrap_or(1);
    let Some(picture) = converter.draw(input, page, cancel)? else {
        return Err(Error::InvalidArgument(
            "convert draws only a picture or a PDF. For a screenshot, use fetch.".into(),
        ));
    };
    let mut result = Converted {
        pages: picture.pages,
        ..Converted::default()
    };
    result.image = Some(Image::of(picture, page, &mut result.notes));
    Ok(result)
}
