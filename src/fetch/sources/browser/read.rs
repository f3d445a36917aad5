//! Looks into a page from a world of our own, where its scripts cannot interfere.

use std::time::Duration;

use document::html::frames::INLINED;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;
use uuid::Uuid;

use super::{
    connection::{Connection, Fault},
    tab::text,
};
use crate::error::{Error, Result};

const MAX_FRAMES: usize = 16;
const FRAMES_TIMEOUT: Duration = Duration::from_secs(2);

const PROBE: &str = include_str!("probe.js");
const SCROLL: &str = include_str!("scroll.js");
const SIZE: &str = "function () { return [document.documentElement?.outerHTML.length ?? 0, \
     document.body?.localName === 'frameset'] }";
/// A frame's links must keep their own base once its body stands in another page.
const ABSOLUTE_BODY: &str = "function () {
  for (const link of document.links) link.href = link.href
  for (const image of document.images) if (image.src) image.setAttribute('data-src', image.src)
  return document.body
}";
/// Frames too small to read are trackers and widgets.
const MARK: &str = "function (mark) {
  const { width, height } = this.getBoundingClientRect()
  return width >= 50 && height >= 20 && !this.before(document.createComment(mark))
}";

pub struct Probe {
    pub text_length: u64,
    /// `None` if the selector is not one.
    pub is_found: Option<bool>,
    pub is_scripted: bool,
}

/// What a step of scrolling found.
#[derive(Clone, Copy, PartialEq, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scrolled {
    Moved,
    #[default]
    Resting,
    /// The page goes on, past our limit.
    Bounded,
    /// The page drops what leaves the view, so it is back at its top.
    Windowed,
}

/// A frame's document, until it navigates.
#[derive(Clone)]
pub struct World {
    connection: Connection,
    session: String,
    context: Value,
}

struct Frame {
    id: String,
    parent: String,
    session: String,
}

impl World {
    pub async fn enter(connection: &Connection, session: &str, frame: &str) -> Result<Self, Fault> {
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

    async fn call(&self, method: &str, params: Value) -> Result<Value, Fault> {
        self.connection.call(&self.session, method, &params).await
    }

    /// Outside text goes in as an argument, never as code.
    async fn run(&self, function: &str, argument: &str, by_value: bool) -> Result<Value, Fault> {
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

    pub async fn probe(&self, selector: Option<&str>) -> Result<Probe, Fault> {
        let seen = self.run(PROBE, selector.unwrap_or(""), true).await?;
        Ok(Probe {
            text_length: seen["textLength"].as_u64().unwrap_or(0),
            is_found: seen["isFound"].as_bool(),
            is_scripted: seen["isScripted"] == true,
        })
    }

    pub async fn scroll(&self) -> Result<Scrolled, Fault> {
        Ok(Scrolled::deserialize(self.run(SCROLL, "", true).await?).unwrap_or_default())
    }

    /// For a screenshot, in which a fixed header should be where a person first sees it.
    pub async fn scroll_back(&self) {
        let _ = self
            .run(
                "function () { scrollTo({ top: 0, behavior: 'instant' }) }",
                "",
                true,
            )
            .await;
    }

    /// The document, or the node that `function` returns, with its open and closed shadow roots.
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
        let html = text(&self.call("DOM.getOuterHTML", params).await?["outerHTML"]);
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

    /// The page with each readable frame's body in its place. Also how many such frames were left
    /// unread, or `None` if one did not answer in time.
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
        // Parents come first, so a nested frame's mark is there by its turn.
        for (mark, body) in bodies {
            let inlined = format!(
                "<{INLINED}><template \
                 shadowrootmode=open><div>{body}</div></template></{INLINED}>"
            );
            html = html.replacen(&format!("<!--{mark}-->"), &inlined, 1);
        }
        if html.len() > limit {
            Err(Error::TooLarge { limit })
        } else {
            Ok((html, unread))
        }
    }

    /// Returns how many frames that a person could read are not among the bodies.
    async fn read_frames(
        &self,
        main_frame: &str,
        sessions: &[String],
        mut room: usize,
        bodies: &mut Vec<(String, String)>,
    ) -> usize {
        let frames = self.frames(sessions).await;
        let mut marked = vec![(main_frame, self.clone(), String::new())];
        let mut next = 0;
        let mut readable = 0;
        while let Some((parent, world, _)) = marked.get(next).cloned() {
            for frame in frames.iter().filter(|frame| frame.parent == parent) {
                let mark = Uuid::new_v4().to_string();
                let is_readable = world.mark(&frame.id, &mark).await == Ok(true);
                readable += usize::from(is_readable);
                if is_readable
                    && marked.len() <= MAX_FRAMES
                    && let Ok(inner) =
                        Self::enter(&self.connection, &frame.session, &frame.id).await
                {
                    marked.push((&frame.id, inner, mark));
                }
            }
            next += 1;
        }
        for (_, world, mark) in marked.into_iter().skip(1) {
            if let Ok(body) = world.markup(ABSOLUTE_BODY, room).await {
                room -= body.len().min(room);
                bodies.push((mark, body));
            }
        }
        readable - bodies.len()
    }

    /// The frames that loaded, in this process and in others.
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
                        id: text(&frame["id"]),
                        parent: text(&frame["parentId"]),
                        session: session.clone(),
                    });
                }
            }
        }
        frames
    }

    /// Puts a comment before a child frame's element, if a person could read that frame.
    async fn mark(&self, frame: &str, mark: &str) -> Result<bool, Fault> {
        let owner = self
            .call("DOM.getFrameOwner", json!({ "frameId": frame }))
            .await?;
        let node =
            json!({ "backendNodeId": owner["backendNodeId"], "executionContextId": self.context });
        let element = self.call("DOM.resolveNode", node).await?;
        let params = json!({
            "functionDeclaration": MARK,
            "objectId": element["object"]["objectId"],
            "arguments": [{ "value": mark }],
        });
        Ok(self.call("Runtime.callFunctionOn", params).await?["result"]["value"] == true)
    }
}
