//! Gets the HTML of a page as the browser shows it, with the bodies of its frames inlined.

use std::{collections::HashMap, sync::Arc, time::Duration};

use document::rendered::{FRAME_TAG, PREFIX};
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;
use uuid::Uuid;

use super::{
    snapshot::{PROPERTIES, Snapshot},
    world::IsolatedWorld,
};
use crate::{
    call::Call,
    error::{Error, Result},
    fetch::sources::browser::cdp::connection::{CdpError, max_message_bytes, string_of},
    runtime::lanes::Lane,
};

const MAX_FRAMES: usize = 16;
const FRAMES_TIMEOUT: Duration = Duration::from_secs(2);
/// A snapshot takes about this many bytes for each element, and ten times that while it is read. A
/// page with more elements than the next constant is read without one.
const SNAPSHOT_BYTES_PER_ELEMENT: usize = 1000;
const MAX_SNAPSHOT_ELEMENTS: usize = 40_000;

/// Measures a document: the length of its HTML, whether it is a frameset, and its elements.
const MEASURE: &str = "function () {
  const roots = [document]
  let elements = 0
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      elements++
      const inner = element.shadowRoot ?? element.contentDocument
      if (inner) roots.push(inner)
    }
  }
  return [document.documentElement?.outerHTML.length ?? 0, document.body?.localName === 'frameset', elements]
}";
/// Makes a frame's links absolute, so that they stay right when it is inlined in another page.
const MAKE_LINKS_ABSOLUTE: &str = "function () {
  for (const link of document.links) link.href = link.href
  for (const image of document.images) if (image.src) image.setAttribute('data-src', image.src)
}";
/// Puts a comment before a frame's element, unless the frame is too small to read. Such frames are
/// trackers and widgets.
const INSERT_MARKER: &str = "function (marker) {
  const { width, height } = this.getBoundingClientRect()
  return width >= 50 && height >= 20 && !this.before(document.createComment(marker))
}";

pub struct Captured {
    pub html: String,
    /// How many readable frames were left unread. It is `None` if one did not answer in time.
    pub unread_frames: Option<usize>,
    /// Whether the HTML records the computed styles, those of the frames too.
    pub is_styled: bool,
}

struct Frame {
    id: String,
    parent: String,
    session: String,
}

/// One capture of a page. A snapshot has all the frames of one process, so each is taken once.
struct Capture<'a> {
    call: &'a Call,
    snapshots: HashMap<String, Option<Arc<Snapshot>>>,
}

/// `frame_sessions` are those of the frames that run in other processes.
pub async fn page(
    call: &Call,
    world: &IsolatedWorld,
    frame_sessions: &[String],
) -> Result<Captured> {
    let limit = call.settings.fetch.max_bytes;
    let mut capture = Capture {
        call,
        snapshots: HashMap::new(),
    };
    let mut marked = Vec::new();
    let readable = timeout(
        FRAMES_TIMEOUT,
        world.mark_frames(frame_sessions, &mut marked),
    )
    .await
    .ok();
    let (mut html, mut is_styled, own_size) = capture.markup(world, false, limit).await?;
    let mut bytes_left = limit - own_size;
    let mut inlined = 0;
    // Parents come first, so a nested frame's marker is in the HTML by the time it is needed.
    let inline = async {
        for (world, marker) in &marked {
            let Ok((body, has_styles, size)) = capture.markup(world, true, bytes_left).await else {
                continue;
            };
            bytes_left -= size;
            inlined += 1;
            is_styled &= has_styles;
            let frame = format!(
                "<{FRAME_TAG}><template shadowrootmode=open><div>{body}</div></template></{FRAME_TAG}>"
            );
            html = html.replacen(&format!("<!--{marker}-->"), &frame, 1);
        }
    };
    let is_in_time = timeout(FRAMES_TIMEOUT, inline).await.is_ok();
    let unread_frames = readable
        .filter(|_| is_in_time)
        .map(|readable| readable - inlined);
    Ok(Captured {
        html,
        unread_frames,
        is_styled,
    })
}

impl Capture<'_> {
    /// Returns the HTML of a document, or of its body if it is an inner frame. It also returns
    /// whether that has the styles, and its size without them, which is at most `limit`.
    async fn markup(
        &mut self,
        world: &IsolatedWorld,
        is_inner: bool,
        limit: usize,
    ) -> Result<(String, bool, usize)> {
        let measured = world.run(MEASURE, "", true).await?;
        let (length, is_frameset, elements) =
            <(usize, bool, usize)>::deserialize(measured).unwrap_or_default();
        if length > limit {
            return Err(Error::TooLarge { limit });
        }
        let fits = elements <= MAX_SNAPSHOT_ELEMENTS
            && elements * SNAPSHOT_BYTES_PER_ELEMENT + 6 * length <= max_message_bytes(self.call);
        if let Some(snapshot) = self.snapshot(world, fits).await? {
            let frame = world.frame.clone();
            let write = move |_: &_| Ok(snapshot.markup(&frame, is_inner));
            if let Some(html) = self.call.tasks.compute(Lane::SmallText, write).await? {
                let size = document::rendered::without_attributes(&html).len();
                return if size > limit {
                    Err(Error::TooLarge { limit })
                } else {
                    Ok((html, true, size))
                };
            }
        }
        let root = if is_inner {
            "function () { return document.body }"
        } else {
            "function () { return document }"
        };
        let params =
            json!({ "objectId": world.run(root, "", false).await?, "includeShadowDOM": true });
        let mut html = string_of(&world.call("DOM.getOuterHTML", params).await?["outerHTML"]);
        if html.len() > limit {
            return Err(Error::TooLarge { limit });
        }
        let size = html.len();
        // A parser drops all text inside a frameset.
        if is_frameset {
            html = html
                .replace("<frameset", "<div")
                .replace("</frameset", "</div");
        }
        // The page must not pass attributes of its own for ours.
        Ok((
            html.replace(&format!(" {PREFIX}style=\""), " data-style=\""),
            false,
            size,
        ))
    }

    /// The result is `None` if the page is too large for a snapshot, or the browser takes none.
    async fn snapshot(
        &mut self,
        world: &IsolatedWorld,
        fits: bool,
    ) -> Result<Option<Arc<Snapshot>>> {
        if !self.snapshots.contains_key(&world.session) {
            let params = json!({ "computedStyles": PROPERTIES });
            let reply = if fits {
                world.call("DOMSnapshot.captureSnapshot", params).await.ok()
            } else {
                None
            };
            let read = move |_: &_| Ok(reply.and_then(|reply| Snapshot::deserialize(reply).ok()));
            let snapshot = self.call.tasks.compute(Lane::SmallText, read).await?;
            self.snapshots
                .insert(world.session.clone(), snapshot.map(Arc::new));
        }
        Ok(self.snapshots[&world.session].clone())
    }
}

impl IsolatedWorld {
    /// Adds a world in each readable frame to `marked`, with the marker that now stands before the
    /// frame. Returns how many frames are readable.
    async fn mark_frames(&self, sessions: &[String], marked: &mut Vec<(Self, String)>) -> usize {
        let frames = self.frames(sessions).await;
        let mut readable = 0;
        let mut parent = self.clone();
        for next in 0.. {
            for frame in frames.iter().filter(|frame| frame.parent == parent.frame) {
                let comment = Uuid::new_v4().to_string();
                let is_readable = parent.insert_marker(&frame.id, &comment).await == Ok(true);
                readable += usize::from(is_readable);
                if is_readable
                    && marked.len() < MAX_FRAMES
                    && let Ok(inner) =
                        Self::enter(&self.connection, &frame.session, &frame.id).await
                    && inner.run(MAKE_LINKS_ABSOLUTE, "", true).await.is_ok()
                {
                    marked.push((inner, comment));
                }
            }
            let Some((inner, _)) = marked.get(next) else {
                break;
            };
            parent = inner.clone();
        }
        readable
    }

    /// Lists the child frames that loaded, whichever process they run in.
    async fn frames(&self, other_sessions: &[String]) -> Vec<Frame> {
        let mut frames = Vec::new();
        for session in std::iter::once(&self.session).chain(other_sessions) {
            let reply = self
                .connection
                .call(session, "Page.getFrameTree", &json!({}))
                .await
                .unwrap_or_default();
            let mut trees = vec![&reply["frameTree"]];
            while let Some(tree) = trees.pop() {
                trees.extend(tree["childFrames"].as_array().into_iter().flatten());
                let frame = &tree["frame"];
                if frame["parentId"].is_string() && frame["unreachableUrl"].is_null() {
                    frames.push(Frame {
                        id: string_of(&frame["id"]),
                        parent: string_of(&frame["parentId"]),
                        session: session.clone(),
                    });
                }
            }
        }
        frames
    }

    /// Puts a comment before a child frame's element, if a person could read that frame.
    async fn insert_marker(&self, frame: &str, marker: &str) -> Result<bool, CdpError> {
        let owner = self
            .call("DOM.getFrameOwner", json!({ "frameId": frame }))
            .await?;
        Ok(self
            .run_on(owner["backendNodeId"].clone(), INSERT_MARKER, marker.into())
            .await?
            == true)
    }
}
