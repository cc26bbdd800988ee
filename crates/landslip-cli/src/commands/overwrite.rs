//! Keeps a command from writing over what it reads.

use std::path::{Path, PathBuf};

use landslip_scene::map::extension;
use landslip_scene::{Error, Result};

/// The files of one command.
pub(super) struct Files<'a> {
    pub inputs: &'a [PathBuf],
    /// The input that is a saved world, which the command goes on with.
    pub world: Option<&'a Path>,
    /// The file that the terrain is saved to.
    pub save: Option<&'a Path>,
    /// Whether the whole terrain is saved, and not a region of it.
    pub is_saved_whole: bool,
    /// The picture and the replay.
    pub others: Vec<&'a Path>,
}

impl Files<'_> {
    /// Fails if an output is an input or another output. Only a world may be saved, whole, to its own file.
    pub fn check(&self) -> Result<()> {
        let slip = self.save.filter(|path| extension(path) == "slip");
        let goes_on = if slip.is_some() && self.is_saved_whole { self.world } else { None };
        let copies = slip.filter(|path| path.exists()).map(copies_of).unwrap_or_default();
        let outputs =
            self.save.into_iter().chain(self.others.iter().copied()).chain(copies.iter().map(PathBuf::as_path));
        let outputs = Vec::from_iter(outputs);
        for (number, &output) in outputs.iter().enumerate() {
            let is_own_file = |input: &Path| number == 0 && Some(input) == goes_on;
            if let Some(input) = self.inputs.iter().find(|input| !is_own_file(input) && are_same(input, output)) {
                let advice = match copies.iter().any(|copy| copy == output) {
                    true => "a world that is replaced is copied here, so copy the input to another name first",
                    false => "give another name",
                };
                let cause = format!("writing this would destroy the input {}; {advice}", input.display());
                return Err(Error::in_file(output, cause));
            }
            if outputs[..number].iter().any(|earlier| are_same(earlier, output)) {
                return Err(Error::in_file(output, "two outputs would be written to this one file; give another name"));
            }
        }
        Ok(())
    }
}

/// What replacing a world file may write beside it.
fn copies_of(world: &Path) -> Vec<PathBuf> {
    let backup = landslip_io::backup_path(world);
    let bad = backup.with_extension("bad");
    vec![backup, landslip_io::backup_path(&bad), bad]
}

/// Whether two paths lead to one regular file, which need not exist yet.
fn are_same(a: &Path, b: &Path) -> bool {
    if a.exists() || b.exists() {
        return a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false);
    }
    let place = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    place(a).is_some_and(|a| Some(a) == place(b))
}
