//! Handing a command the images in its request, as files.

use std::{fs, io};

use algal_contract::image::Image;
use algal_contract::{Digest, Error, ErrorCode, Map, Result, Value};
use algal_runtime::Reply;

/// Has `ask` send the request. If that holds images, it gets a member `images` with the path of each by its digest,
/// and those files last until the answer has come.
pub(super) fn with_files(
    request: &Value,
    bytes_of: impl Fn(Digest) -> Result<Option<Vec<u8>>>,
    ask: impl FnOnce(&Value) -> Reply,
) -> Reply {
    let images = Image::all_in(request);
    let Some(members) = request.as_map().filter(|_| !images.is_empty()) else { return ask(request) };
    let lack = |what: String| Error::new(ErrorCode::EffectUnbound, what);
    let unwritable =
        |error: io::Error| lack(format!("an image cannot be written for the command: {}", error.kind()));
    let write = || {
        let mut folder = tempfile::Builder::new();
        #[cfg(unix)]
        folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = folder.prefix("algal-images-").tempdir().map_err(unwritable)?;
        let file = |image: &Image| {
            let bytes = bytes_of(image.digest).map_err(|damage| lack(damage.message))?;
            let bytes =
                bytes.ok_or_else(|| lack(format!("the image {} is not in the store", image.digest)))?;
            let path = folder.path().join(image.digest.hex()).with_extension(image.extension());
            fs::write(&path, bytes).map_err(unwritable)?;
            Ok((image.digest.to_string(), Value::from(&*path.to_string_lossy())))
        };
        images.iter().map(file).collect::<Result<Map>>().map(|paths| (folder, paths))
    };
    match write() {
        Ok((_folder, paths)) => ask(&members.with("images", paths).into()),
        Err(lack) => Reply::from(Err(lack)).without_retry(),
    }
}
