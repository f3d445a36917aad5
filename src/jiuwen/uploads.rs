//! Images and files, which must be uploaded before the message that names them.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{gateway::Gateway, host::Host, messages::Message, reply::Reply};
use crate::{
    error::{Error, GatewayFault, Result},
    text,
};

const MAX_BYTES: u64 = 10 << 20;
const MAX_OF_EACH_KIND: usize = 8;
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/webp", "image/gif"];

struct Upload {
    is_image: bool,
    name: String,
    attachment: Value,
}

/// Uploads what these messages carry, and returns the fields that `chat.send` needs for it.
///
/// The last message is refused whole if the gateway would not take a part. An earlier one goes on without that part,
/// or it would block the session for good.
pub async fn send(
    gateway: &mut Gateway,
    host: &mut Host,
    session: &str,
    messages: &[Message],
    reply: &mut Reply,
) -> Result<Value> {
    let mut planned: Vec<(Upload, bool)> = Vec::new();
    for (place, message) in messages.iter().rev().enumerate() {
        let files = host.ask("files", json!({ "messageId": message.id })).await;
        let images = message.images().map(|attachment| (true, attachment));
        for (is_image, attachment) in images.chain(files.as_array().into_iter().flatten().map(|file| (false, file))) {
            let name = text::shorten(&text::one_line(attachment["name"].as_str().unwrap_or("image")), 200);
            let upload = Upload { is_image, name, attachment: attachment.clone() };
            match upload.check(planned.iter().filter(|(other, _)| other.is_image == is_image).count()) {
                Ok(()) => planned.push((upload, place == 0)),
                Err(error) if place == 0 => return Err(error),
                Err(_) => reply.activity(&upload.left_out()),
            }
        }
    }
    let mut fields = json!({});
    for (upload, is_needed) in planned {
        match upload.persist(gateway, host, session).await? {
            Ok(stored) => merge(&mut fields, &stored),
            Err(why) if is_needed => {
                return Err(GatewayFault::Failed
                    .error(format!("{} could not be uploaded ({why}), so nothing was sent.", upload.name)));
            }
            Err(_) => reply.activity(&upload.left_out()),
        }
    }
    Ok(fields)
}

impl Upload {
    fn check(&self, earlier_of_its_kind: usize) -> Result<()> {
        let (name, kind) = (&self.name, if self.is_image { "images" } else { "files" });
        if self.attachment["bytes"].as_u64() > Some(MAX_BYTES) {
            return Err(GatewayFault::TooLarge
                .error(format!("{name} is over the gateway's limit of 10 MiB, so nothing was sent.")));
        }
        if earlier_of_its_kind >= MAX_OF_EACH_KIND {
            return Err(GatewayFault::TooLarge.error(format!(
                "{name} is past the gateway's limit of {MAX_OF_EACH_KIND} {kind} a message, so nothing was sent."
            )));
        }
        if self.is_image && !IMAGE_TYPES.iter().any(|known| self.attachment["mediaType"] == *known) {
            return Err(Error::InvalidArgument(format!(
                "{name} is not a PNG, JPEG, WebP or GIF image, so nothing was sent."
            )));
        }
        Ok(())
    }

    fn left_out(&self) -> String {
        format!(
            "{} of an earlier message is left out, as the gateway does not take it.",
            super::activity::code(&self.name)
        )
    }

    async fn persist(&self, gateway: &mut Gateway, host: &mut Host, session: &str) -> Result<Result<Value, String>> {
        let data = if self.is_image {
            host.ask("image", self.attachment.clone()).await.as_str().map(str::to_owned)
        } else {
            tokio::fs::read(self.attachment["path"].as_str().unwrap_or(""))
                .await
                .ok()
                .map(|bytes| BASE64_STANDARD.encode(bytes))
        };
        let Some(data) = data else { return Ok(Err("DSH could not read it".into())) };
        let (method, field, kind) = if self.is_image {
            ("media.persist", "media_items", "image")
        } else {
            ("document.persist", "documents", "document")
        };
        let media_type = self.attachment["mediaType"].as_str().unwrap_or("application/octet-stream");
        let item = json!({ "type": kind, "mimeType": media_type, "filename": self.name, "base64Data": data });
        let stored = gateway.ask(method, &json!({ "session_id": session, field: [item] })).await?;
        // What the gateway does not take vanishes with no error.
        Ok(stored.map_err(|refusal| text::shorten(&refusal.message, 300)).and_then(|stored| {
            if stored["media_items"][0]["path"].is_string() {
                Ok(stored)
            } else {
                Err("the gateway does not take this kind of file".into())
            }
        }))
    }
}

fn merge(fields: &mut Value, stored: &Value) {
    let extend = |list: &mut Value, more: &Value| {
        *list = [list.take(), more.clone()].iter().filter_map(Value::as_array).flatten().cloned().collect();
    };
    extend(&mut fields["media_items"], &stored["media_items"]);
    for (kind, files) in stored["files"].as_object().into_iter().flatten() {
        extend(&mut fields["files"][kind], files);
    }
}
