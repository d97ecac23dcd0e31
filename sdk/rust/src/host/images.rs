//! A host's images: their bytes are in its store or, lacking one, in memory for as long as it lasts.

use std::path::Path;

use algal_contract::Result;
use algal_contract::image::{Image, MAX_BYTES};
use algal_runtime::Runtime;

use super::Host;
use crate::files;

impl Host {
    /// Keeps the bytes of a PNG, JPEG, WebP or PDF file, and gives the value for a parameter of type `image`.
    ///
    /// # Errors
    ///
    /// For any other kind of file, or one of more than 64 MiB.
    pub fn image(&self, bytes: &[u8]) -> Result<Image> {
        self.shared.images.put_image(bytes)
    }

    /// The same for the file at `path`.
    pub fn image_file(&self, path: impl AsRef<Path>) -> Result<Image> {
        files::read_bytes(path.as_ref(), MAX_BYTES as u64, |bytes| self.image(&bytes))
    }

    /// The bytes of an image, such as one that a tool has made, if the host has them.
    pub fn image_bytes(&self, image: Image) -> Result<Option<Vec<u8>>> {
        self.shared.images.image(image.digest)
    }

    pub(super) fn connect_images(&self, runtime: Runtime) -> Runtime {
        let (reader, writer) = (self.shared.images.clone(), self.shared.images.clone());
        runtime.with_images(move |digest| reader.image(digest)).with_image_keeper(move |bytes| {
            let image = writer.put_image(bytes)?;
            writer.pin_images_in(&image.into()).map(|()| image)
        })
    }
}
