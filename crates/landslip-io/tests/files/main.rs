//! The readers and writers, on files that the tests build.

mod backgrounds;
mod backups;
mod far_chunks;
mod glb;
mod images;
mod paths;
mod pieces;
mod scenes;
mod text;
mod vox_builder;
mod worlds;

#[track_caller]
fn assert_fails<T>(result: Result<T, landslip_io::Error>, cause: &str) {
    let message = result.err().map(|error| error.to_string()).unwrap_or_default();
    assert!(message.contains(cause), "expected `{cause}`, got `{message}`");
}
