//! `landslip run`, and the demos.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use landslip::Terrain;
use landslip_cli::DEMOS;
use landslip_scene::{AnyScene, Error, MAX_TICKS, Report, Result, Scene, game_data_with_walkers, map};

use super::dimension::Dimension;
use super::map_file::Air;
use super::overwrite::Files;
use super::print::print;
use super::save::{Corners, Output, check_folder, corners};
use crate::picture::{Format, Recorder};

#[derive(clap::Args, Default)]
pub(super) struct RunOptions {
    /// The scene, the world, the replay or the map
    file: PathBuf,
    #[command(flatten)]
    air: Air,
    /// Run this many ticks instead of the scene's
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_TICKS))]
    ticks: Option<u64>,
    /// Flow, generate and draw on this many threads instead of one for each core; results are the same
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Draw the last tick as a .png, or the run as a .gif
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    /// Color the picture by how near to breaking each cell is, from blue to red
    #[arg(long, requires = "picture")]
    stress: bool,
    /// Write the whole state at the end as a .slip, or the exact cells: a .png or .txt in 2D, a .vox or .glb in 3D
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Save only these cells, loaded or not; half-open, may be negative; six numbers in 3D
    #[arg(long, value_name = "X0,Y0,X1,Y1", requires = "save", allow_hyphen_values = true, value_parser = corners)]
    region: Option<Corners>,
    /// Also save the .slip every N ticks
    #[arg(long, value_name = "N", requires = "save", value_parser = clap::value_parser!(u64).range(1..))]
    save_every: Option<u64>,
    /// Write a replay, which `landslip run` plays and checks
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn demos() -> Result<()> {
    for demo in DEMOS {
        let picture = std::path::absolute(format!("landslip-demo-{}.gif", demo.name)).map_err(Error::new)?;
        RunOptions { picture: Some(picture.clone()), ..RunOptions::default() }.play(|| demo.scene())?;
        print(format!("{}: {}", demo.caption, picture.display()))?;
    }
    Ok(())
}

impl RunOptions {
    pub fn run(&self) -> Result<()> {
        if let Some(path) = &self.save
            && self.save_every.is_some()
            && map::extension(path) != "slip"
        {
            return Err(map::wrong_extension(path, "what --save-every writes", "a .slip"));
        }
        let report = self.play(|| match self.air.is_given() {
            true => AnyScene::of_map(&self.file, self.air.read(&self.file)?),
            false => AnyScene::load(&self.file),
        })?;
        if self.json { print(report.to_json()) } else { print(report) }
    }

    fn play(&self, scene: impl FnOnce() -> Result<AnyScene> + Send) -> Result<Report> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into()).build();
        threads.map_err(|cause| Error::new(format!("cannot start threads: {cause}")))?.install(|| match scene()? {
            AnyScene::Flat(scene) => self.play_in(scene),
            AnyScene::Deep(scene) => self.play_in(scene),
        })
    }

    fn play_in<const N: usize>(&self, mut scene: Scene<N>) -> Result<Report>
    where
        Terrain<N>: Dimension<N>,
    {
        // A wrong output is reported before the run, not after it.
        scene.ticks = self.ticks.unwrap_or(scene.ticks);
        for path in self.picture.iter().chain(&self.record) {
            check_folder(path)?;
        }
        Files {
            inputs: &scene.inputs,
            world: scene.world_file.as_deref(),
            save: self.save.as_deref(),
            is_saved_whole: self.region.is_none(),
            others: self.picture.iter().chain(&self.record).map(PathBuf::as_path).collect(),
        }
        .check()?;
        let mut output =
            self.save.as_ref().map(|path| Output::new(path, self.region.as_ref(), &scene.terrain)).transpose()?;
        let mut recorder = self.picture.as_deref().map(|path| self.recorder(path, &scene)).transpose()?;

        let style = ProgressStyle::with_template("{bar:40} tick {pos} of {len}").map_err(Error::new)?;
        let progress = ProgressBar::new(scene.ticks).with_style(style);
        let old_data = scene.game_data.clone();
        let mut ticks = 0u64;
        let mut replay = self.record.as_ref().map(|_| {
            landslip_net::Recorder::new(&mut scene.terrain, 1)
                .with_game_data(game_data_with_walkers(&old_data, &scene.walkers))
        });
        let report = scene.try_run(|terrain, walkers| {
            if let Some(replay) = &mut replay {
                replay.after_tick(terrain);
            }
            if let Some(recorder) = &mut recorder {
                recorder.after_tick(terrain, walkers);
            }
            progress.inc(1);
            ticks += 1;
            let is_due = self.save_every.is_some_and(|every| ticks.is_multiple_of(every));
            if is_due && let Some(output) = &mut output {
                output.save(terrain, &game_data_with_walkers(&old_data, walkers))?;
            }
            Ok(())
        });
        progress.finish_and_clear();
        let report = report?;
        if let Some((path, replay)) = self.record.as_ref().zip(replay) {
            landslip_io::write_whole(path, &replay.finish(&mut scene.terrain))?;
        }

        if let Some(output) = output {
            output.finish(&scene.terrain, &game_data_with_walkers(&old_data, &scene.walkers))?;
        }
        if let Some((path, recorder)) = self.picture.as_ref().zip(recorder) {
            landslip_io::write_whole(
                path,
                &recorder.finish(&scene.terrain, &scene.walkers).map_err(|cause| Error::in_file(path, cause))?,
            )?;
        }
        Ok(report)
    }

    fn recorder<const N: usize>(&self, path: &Path, scene: &Scene<N>) -> Result<Recorder<N>>
    where
        Terrain<N>: Dimension<N>,
    {
        let format = Format::of(path)?;
        Recorder::new(scene, format, self.stress, Terrain::<N>::camera)
    }
}
