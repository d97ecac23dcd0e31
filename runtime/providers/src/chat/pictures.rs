//! The bytes of a request's images, and what a server means when it refuses them.

use std::collections::BTreeMap;

use algal_contract::unworked::Unworked;
use algal_contract::{Digest, ErrorCode};
use algal_prompt::Attachment;
use algal_runtime::Request;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::failure::{Failure, Fate};
use super::rejection::Rejection;

/// Of all the images of one request, before they are encoded.
const MAX_BYTES: usize = 32 << 20;

/// As llama.cpp, OpenAI, Ollama, vLLM and gateways put it.
const BLIND: [&str; 14] = [
    "image input",
    "mmproj",
    "only supported by certain models",
    "multimodal",
    "multi-modal",
    "support image",
    "support vision",
    "vision model",
    "support pdf",
    "support file",
    "unsupported content",
    "unknown variant",
    "content must be a string",
    "invalid message format",
];

/// Each image in base64, by digest.
#[derive(Default)]
pub(super) struct Pictures(BTreeMap<Digest, (usize, String)>);

impl Pictures {
    pub(super) fn load(wanted: &[Attachment], request: &Request) -> Result<Pictures, Failure> {
        let (mut pictures, mut total) = (Pictures::default(), 0);
        for Attachment { image, .. } in wanted {
            let lacking = |why: &str| {
                let reason = format!("not sent: the image {} cannot be read: {why}", image.digest);
                Failure::unworked(ErrorCode::EffectFailed, Unworked::ImageMissing, Fate::Final, reason)
            };
            let bytes = request.image(image.digest).map_err(|error| lacking(&error.message))?;
            let bytes =
                bytes.ok_or_else(|| lacking("this host does not have its bytes; give the file again"))?;
            total += bytes.len();
            if total > MAX_BYTES {
                let reason =
                    format!("not sent: the images of one request may have {} MiB in all", MAX_BYTES >> 20);
                return Err(Failure::unworked(
                    ErrorCode::BudgetExhausted,
                    Unworked::ImagesTooLarge,
                    Fate::Final,
                    reason,
                ));
            }
            pictures.0.insert(image.digest, (bytes.len(), STANDARD.encode(bytes)));
        }
        Ok(pictures)
    }

    /// With a few words in place of the bytes of each, if there are any.
    pub(super) fn abridged(&self) -> Option<Pictures> {
        let words =
            self.0.iter().map(|(digest, (size, _))| (*digest, (*size, format!("<{size} bytes, {digest}>"))));
        (!self.0.is_empty()).then(|| Pictures(words.collect()))
    }

    pub(super) fn encoded(&self, attachment: &Attachment) -> &str {
        self.0.get(&attachment.image.digest).map_or("", |(_, encoded)| encoded)
    }
}

/// The failure, if it is the images that a server refuses. The request never goes again without them.
pub(super) fn refusal(sent: &[Attachment], rejection: &Rejection) -> Option<Failure> {
    let (kind, blind) = match (sent.iter().any(Attachment::is_pdf), sent.iter().all(Attachment::is_pdf)) {
        // An error about the answer quotes it, so its words may be the model's.
        _ if sent.is_empty() || rejection.is_about_the_answer() => return None,
        (false, _) => ("images", Unworked::BlindToImages),
        (true, true) => ("PDFs", Unworked::BlindToPdfs),
        (true, false) => ("images or PDFs", Unworked::BlindToEither),
    };
    // llama.cpp says so with 500, and OpenRouter with 404.
    let (why, advice) = match rejection.status {
        400 | 404 | 415 | 422 | 500 | 501 if rejection.says(&BLIND) => {
            (blind, format!("the model cannot see {kind}; name one that can"))
        }
        413 => (Unworked::ImagesRefused, format!("send fewer or smaller {kind}")),
        500 if rejection.says(&["image"]) => (Unworked::ImageUnreadable, "an image cannot be read".into()),
        _ => return None,
    };
    let reason = format!("{advice} ({})", rejection.failure().reason);
    Some(Failure::unworked(ErrorCode::EffectFailed, why, Fate::Final, reason))
}
