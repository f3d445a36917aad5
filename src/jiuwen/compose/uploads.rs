//! Uploads images and files, which the gateway must have before the message that names them.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use super::conversation::Draft;
use crate::{
    error::{ChatInputFault, GatewayProblem, Result},
    jiuwen::{
        dsh::{Host, HostRequest, host_request::Attachment},
        gateway::{
            Gateway,
            wire::{message::Uploads, replies::StoredUpload, requests},
        },
        tolerant::decode,
    },
    locale::{Phrase, phrase},
    text,
};

const MAX_BYTES: u64 = 10 << 20;
const MAX_NAME_CHARS: usize = 200;
const MAX_REASON_CHARS: usize = 300;
const MAX_OF_EACH_KIND: usize = 8;
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/webp", "image/gif"];

struct PlannedUpload {
    name: String,
    attachment: Attachment,
    /// The reference by which DSH reads an image, or `None` for a file.
    image: Option<Value>,
    /// Whether the upload belongs to the last message, which cannot be sent without it.
    is_needed: bool,
}

/// Uploads the attachments of a draft's messages. It also returns the names of those left out.
///
/// If the gateway does not accept an attachment of the last message, the whole message is refused.
/// An earlier message is sent without the attachment, because it would otherwise block the session
/// for good.
pub async fn send(
    gateway: &mut Gateway,
    host: &mut Host,
    session: &str,
    draft: &Draft,
) -> Result<(Uploads, Vec<String>)> {
    let mut left_out = Vec::new();
    let mut uploads = Uploads::default();
    for upload in gateway
        .read_during(plan(host, draft, &mut left_out))
        .await?
    {
        match upload.store(gateway, host, session).await? {
            Ok(stored) => add(&mut uploads, stored),
            Err(why) if upload.is_needed => {
                let name = upload.name;
                return Err(GatewayProblem::UploadFailed { name, reason: why }.into());
            }
            Err(_) => left_out.push(upload.name),
        }
    }
    Ok((uploads, left_out))
}

/// Lists the uploads to make. The last message's attachments come first, so that the gateway's
/// limits exclude older ones.
async fn plan(
    host: &mut Host,
    draft: &Draft,
    left_out: &mut Vec<String>,
) -> Result<Vec<PlannedUpload>> {
    let mut planned: Vec<PlannedUpload> = Vec::new();
    let messages = draft.answered.iter().chain(&draft.unanswered);
    for (place, message) in messages.rev().enumerate() {
        let is_needed = place == 0 && !draft.unanswered.is_empty();
        let files: Vec<Attachment> = host
            .ask(HostRequest::Files {
                message_id: message.id.clone(),
            })
            .await;
        let images = message
            .images()
            .map(|image| PlannedUpload::new(decode(image), Some(image.clone()), is_needed));
        let files = files
            .into_iter()
            .map(|file| PlannedUpload::new(file, None, is_needed));
        for upload in images.chain(files) {
            let alike = planned
                .iter()
                .filter(|other| other.is_image() == upload.is_image());
            match upload.check(alike.count()) {
                Ok(()) => planned.push(upload),
                Err(error) if is_needed => return Err(error),
                Err(_) => left_out.push(upload.name),
            }
        }
    }
    Ok(planned)
}

fn add(uploads: &mut Uploads, stored: StoredUpload) {
    uploads.media_items.extend(stored.media_items);
    for (kind, files) in stored.files {
        uploads
            .files
            .entry(kind)
            .or_default()
            .extend(decode::<Vec<Value>>(&files));
    }
}

impl PlannedUpload {
    fn new(attachment: Attachment, image: Option<Value>, is_needed: bool) -> Self {
        let name = text::one_line(attachment.name.as_deref().unwrap_or("image"));
        Self {
            name: text::shorten(&name, MAX_NAME_CHARS),
            attachment,
            image,
            is_needed,
        }
    }

    fn is_image(&self) -> bool {
        self.image.is_some()
    }

    fn media_type(&self) -> &str {
        self.attachment
            .media_type
            .as_deref()
            .unwrap_or("application/octet-stream")
    }

    fn check(&self, earlier_of_its_kind: usize) -> Result<()> {
        let name = self.name.clone();
        if self.attachment.bytes > MAX_BYTES {
            return Err(GatewayProblem::UploadTooLarge { name }.into());
        }
        if earlier_of_its_kind >= MAX_OF_EACH_KIND {
            return Err(GatewayProblem::TooManyUploads {
                name,
                limit: MAX_OF_EACH_KIND,
                is_image: self.is_image(),
            }
            .into());
        }
        if self.is_image() && !IMAGE_TYPES.contains(&self.media_type()) {
            return Err(ChatInputFault::UnsupportedImage { name }.into());
        }
        Ok(())
    }

    async fn base64(&self, host: &mut Host) -> Option<String> {
        if let Some(attachment) = self.image.clone() {
            return host.ask(HostRequest::Image { attachment }).await;
        }
        let bytes = tokio::fs::read(&self.attachment.path).await.ok()?;
        Some(BASE64_STANDARD.encode(bytes))
    }

    /// Stores the upload on the gateway. The inner error is the reason why this one upload failed.
    async fn store(
        &self,
        gateway: &mut Gateway,
        host: &mut Host,
        session: &str,
    ) -> Result<Result<StoredUpload, Phrase>> {
        let Some(base64) = gateway.read_during(self.base64(host)).await else {
            return Ok(Err(phrase!("chat.uploadUnreadable")));
        };
        let upload = requests::UploadData {
            is_image: self.is_image(),
            name: &self.name,
            media_type: self.media_type(),
            base64: &base64,
        };
        Ok(
            match gateway
                .ask(requests::store_upload(session, &upload))
                .await?
            {
                Ok(stored) if stored.was_taken() => Ok(stored),
                Ok(_) => Err(phrase!("chat.uploadKindRefused")),
                Err(refusal) => Err(Phrase::verbatim(text::shorten(
                    &refusal.message,
                    MAX_REASON_CHARS,
                ))),
            },
        )
    }
}
