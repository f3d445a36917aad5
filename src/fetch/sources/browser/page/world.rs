//! Runs our scripts in a page. They run in an isolated world, which shares the page's DOM but not
//! its JavaScript, so the page's scripts cannot interfere.

use std::time::Duration;

use document::INLINED_FRAME_TAG;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;
use uuid::Uuid;

use crate::{
    error::{Error, Result},
    fetch::sources::browser::cdp::connection::{CdpError, Connection, string_of},
};

const MAX_FRAMES: usize = 16;
const FRAMES_TIMEOUT: Duration = Duration::from_secs(2);

const PROBE: &str = include_str!("probe.js");
const SCROLL: &str = include_str!("scroll.js");
const SIZE: &str = "function () { return [document.documentElement?.outerHTML.length ?? 0, \
     document.body?.localName === 'frameset'] }";
/// Returns a frame's body with absolute links, which stay right when it is inlined in another page.
const ABSOLUTE_BODY: &str = "function () {
  for (const link of document.links) link.href = link.href
  for (const image of document.images) if (image.src) image.setAttribute('data-src', image.src)
  return document.body
}";
/// Puts a comment before a frame's element, unless the frame is too small to read. Such frames are
/// trackers and widgets.
const INSERT_MARKER: &str = "function (marker) {
  const { width, height } = this.getBoundingClientRect()
  return width >= 50 && height >= 20 && !this.before(document.createComment(marker))
}";

/// The measurements that `probe.js` takes of a page.
pub struct Probe {
    pub text_length: u64,
    /// Whether the caller's selector matches. It is `None` if the selector is invalid.
    pub is_found: Option<bool>,
    pub is_scripted: bool,
}

/// The result of one step of `scroll.js`.
#[derive(Clone, Copy, PartialEq, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScrollResult {
    Moved,
    #[default]
    Idle,
    /// The page is longer than we scroll.
    Bounded,
    /// The page removes what leaves the view, so it was scrolled back to its top.
    Virtualized,
}

/// An isolated world in one frame's document. It is valid until that frame navigates.
#[derive(Clone)]
pub struct IsolatedWorld {
    connection: Connection,
    session: String,
    context: Value,
}

struct Frame {
    id: String,
    parent: String,
    session: String,
}

impl IsolatedWorld {
    pub async fn enter(
        connection: &Connection,
        session: &str,
        frame: &str,
    ) -> Result<Self, CdpError> {
        let created = connection
            .call(
                session,
                "Page.createIsolatedWorld",
                &json!({ "frameId": frame }),
            )
            .await?;
        Ok(Self {
            connection: connection.clone(),
            session: session.into(),
            context: created["executionContextId"].clone(),
        })
    }

    async fn call(&self, method: &str, params: Value) -> Result<Value, CdpError> {
        self.connection.call(&self.session, method, &params).await
    }

    /// Calls a function in the page. Text from outside is passed as an argument, and never as code.
    async fn run(&self, function: &str, argument: &str, by_value: bool) -> Result<Value, CdpError> {
        let params = json!({
            "functionDeclaration": function,
            "arguments": [{ "value": argument }],
            "executionContextId": self.context,
            "returnByValue": by_value,
            "awaitPromise": true,
        });
        Ok(self.call("Runtime.callFunctionOn", params).await?["result"]
            [if by_value { "value" } else { "objectId" }]
        .clone())
    }

    pub async fn probe(&self, selector: Option<&str>) -> Result<Probe, CdpError> {
        let result = self.run(PROBE, selector.unwrap_or(""), true).await?;
        Ok(Probe {
            text_length: result["textLength"].as_u64().unwrap_or(0),
            is_found: result["isFound"].as_bool(),
            is_scripted: result["isScripted"] == true,
        })
    }

    pub async fn scroll(&self) -> Result<ScrollResult, CdpError> {
        Ok(ScrollResult::deserialize(self.run(SCROLL, "", true).await?).unwrap_or_default())
    }

    /// Scrolls to the top, so that a screenshot shows a fixed header where a person first sees it.
    pub async fn scroll_back(&self) {
        let _ = self
            .run(
                "function () { scrollTo({ top: 0, behavior: 'instant' }) }",
                "",
                true,
            )
            .await;
    }

    /// Returns the HTML of the node that `function` returns, with its open and closed shadow roots.
    async fn markup(&self, function: &str, limit: usize) -> Result<String> {
        let measured = self.run(SIZE, "", true).await?;
        if measured[0]
            .as_u64()
            .is_some_and(|length| length > limit as u64)
        {
            return Err(Error::TooLarge { limit });
        }
        let params =
            json!({ "objectId": self.run(function, "", false).await?, "includeShadowDOM": true });
        let html = string_of(&self.call("DOM.getOuterHTML", params).await?["outerHTML"]);
        if html.len() > limit {
            return Err(Error::TooLarge { limit });
        }
        // A parser drops all text inside a frameset.
        Ok(if measured[1] == true {
            html.replace("<frameset", "<div")
                .replace("</frameset", "</div")
        } else {
            html
        })
    }

    pub async fn html(&self, limit: usize) -> Result<String> {
        self.markup("function () { return document }", limit).await
    }

    /// Returns the page's HTML with the body of each readable frame inlined. It also returns how
    /// many such frames were left unread, or `None` if one did not answer in time.
    pub async fn html_with_frames(
        &self,
        main_frame: &str,
        frame_sessions: &[String],
        limit: usize,
    ) -> Result<(String, Option<usize>)> {
        let mut bodies = Vec::new();
        let unread = timeout(
            FRAMES_TIMEOUT,
            self.read_frames(main_frame, frame_sessions, limit, &mut bodies),
        )
        .await
        .ok();
        let mut html = self.html(limit).await?;
        // Parents come first, so a nested frame's marker is in the HTML by the time it is needed.
        for (marker, body) in bodies {
            let inlined = format!(
                "<{INLINED_FRAME_TAG}><template \
                 shadowrootmode=open><div>{body}</div></template></{INLINED_FRAME_TAG}>"
            );
            html = html.replacen(&format!("<!--{marker}-->"), &inlined, 1);
        }
        if html.len() > limit {
            Err(Error::TooLarge { limit })
        } else {
            Ok((html, unread))
        }
    }

    /// Adds the marker and the body of each readable frame to `bodies`, and returns how many such
    /// frames could not be read.
    async fn read_frames(
        &self,
        main_frame: &str,
        sessions: &[String],
        mut bytes_left: usize,
        bodies: &mut Vec<(String, String)>,
    ) -> usize {
        let frames = self.frames(sessions).await;
        let mut readable_frames = vec![(main_frame, self.clone(), String::new())];
        let mut next = 0;
        let mut readable_count = 0;
        while let Some((parent, world, _)) = readable_frames.get(next).cloned() {
            for frame in frames.iter().filter(|frame| frame.parent == parent) {
                let marker = Uuid::new_v4().to_string();
                let is_readable = world.insert_marker(&frame.id, &marker).await == Ok(true);
                readable_count += usize::from(is_readable);
                if is_readable
                    && readable_frames.len() <= MAX_FRAMES
                    && let Ok(inner) =
                        Self::enter(&self.connection, &frame.session, &frame.id).await
                {
                    readable_frames.push((&frame.id, inner, marker));
                }
            }
            next += 1;
        }
        for (_, world, marker) in readable_frames.into_iter().skip(1) {
            if let Ok(body) = world.markup(ABSOLUTE_BODY, bytes_left).await {
                bytes_left -= body.len().min(bytes_left);
                bodies.push((marker, body));
            }
        }
        readable_count - bodies.len()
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
        let node =
            json!({ "backendNodeId": owner["backendNodeId"], "executionContextId": self.context });
        let element = self.call("DOM.resolveNode", node).await?;
        let params = json!({
            "functionDeclaration": INSERT_MARKER,
            "objectId": element["object"]["objectId"],
            "arguments": [{ "value": marker }],
        });
        Ok(self.call("Runtime.callFunctionOn", params).await?["result"]["value"] == true)
    }
}
