//! Writing files so that none is ever left half-written.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::Context;

pub(super) fn write(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    write_with(path, |out| out.write_all(bytes))
}

pub(super) fn write_with(
    path: &Path,
    fill: impl FnOnce(&mut File) -> std::io::Result<()>,
) -> anyhow::Result<()> {
    let replace = || -> std::io::Result<()> {
        let folder =
            path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Created plainly, so that it gets the usual permissions and not a temporary file's.
        let mut file = tempfile::Builder::new()
            .prefix(".pqstat-")
            .make_in(folder, |path| File::create_new(path))?;
        fill(file.as_file_mut())?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    replace().with_context(|| {
        format!(
            "cannot write {}; check that its folder exists and may be written to",
            path.display()
        )
    })
}
