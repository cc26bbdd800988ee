//! `landslip run`, and the demos.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use landslip::{Region, Terrain, limits};

use super::dimension::Dimension;
use super::print;
use crate::demo::DEMOS;
use crate::error::{Error, Result};
use crate::picture::{Format, Recorder};
use crate::report::Report;
use crate::scene::{AnyScene, MAX_TICKS, Scene};

#[derive(clap::Args, Default)]
pub(super) struct Options {
    /// The scene or the map
    file: PathBuf,
    /// Run this many ticks instead of the scene's
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_TICKS))]
    ticks: Option<u64>,
    /// Flow and draw on this many threads instead of one for each core; results are the same
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Draw the last tick as a .png, or the run as a .gif
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    /// Write the terrain's exact cells at the end: a .png in 2D, a .vox in 3D
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Save only these cells; half-open, may be negative; six numbers in 3D
    #[arg(long, value_name = "X0,Y0,X1,Y1", requires = "save", allow_hyphen_values = true, value_parser = corners)]
    region: Option<Corners>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// The least corner, and then the greatest.
#[derive(Clone)]
struct Corners(Vec<i32>);

fn corners(text: &str) -> std::result::Result<Corners, String> {
    let in_range =
        |part: &str| part.trim().parse().ok().filter(|part| (-limits::COORDINATE..=limits::COORDINATE).contains(part));
    let numbers =
        text.split(',').map(|part| in_range(part).ok_or(format!("`{part}` is not a whole number within 2^30 of zero")));
    let numbers: Vec<i32> = numbers.collect::<std::result::Result<_, _>>()?;
    let (min, max) = numbers.split_at(numbers.len() / 2);
    match numbers.len() {
        4 | 6 if min.iter().zip(max).all(|(min, max)| min < max) => Ok(Corners(numbers)),
        4 | 6 => Err("the second corner must be greater than the first on every axis".into()),
        count => Err(format!("it has {count} numbers, but needs four, or six in 3D")),
    }
}

pub(super) fn demos() -> Result<()> {
    for demo in DEMOS {
        let picture = std::path::absolute(format!("landslip-demo-{}.gif", demo.name)).map_err(Error::new)?;
        let report = Options { picture: Some(picture.clone()), ..Options::default() }.play(demo.scene()?)?;
        let cells: u64 = report.islands.iter().map(|island| island.cells).sum();
        print(format!("{cells} cells came down in the {} demo: {}", demo.name.to_uppercase(), picture.display()))?;
    }
    Ok(())
}

impl Options {
    pub fn run(&self) -> Result<()> {
        let report = self.play(AnyScene::load(&self.file)?)?;
        if self.json { print(report.to_json()) } else { print(report) }
    }

    fn play(&self, scene: AnyScene) -> Result<Report> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into()).build();
        threads.map_err(|cause| Error::new(format!("cannot start threads: {cause}")))?.install(|| match scene {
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
        let region = self.saved_region(&scene)?;
        self.save.as_deref().map_or(Ok(()), |path| Terrain::<N>::check_save(path, region))?;
        self.save.iter().chain(&self.picture).try_for_each(|path| check_folder(path))?;
        let mut recorder = self.picture.as_deref().map(|path| self.recorder(path, &scene)).transpose()?;

        let style = ProgressStyle::with_template("{bar:40} tick {pos} of {len}").map_err(Error::new)?;
        let progress = ProgressBar::new(scene.ticks).with_style(style);
        let report = scene.run(|terrain| {
            recorder.iter_mut().for_each(|recorder| recorder.after_tick(terrain));
            progress.inc(1);
        });
        progress.finish_and_clear();
        let report = report?;

        if let Some(path) = &self.save {
            Terrain::<N>::save(path, &scene.terrain.grid().copy(region)?, scene.terrain.materials())?;
        }
        if let Some((path, recorder)) = self.picture.as_ref().zip(recorder) {
            landslip_io::write_whole(
                path,
                &recorder.finish(&scene.terrain).map_err(|cause| Error::in_file(path, cause))?,
            )?;
        }
        Ok(report)
    }

    fn saved_region<const N: usize>(&self, scene: &Scene<N>) -> Result<Region<N>> {
        match self.region.as_ref().map(|Corners(numbers)| numbers.as_chunks::<N>()) {
            None => Ok(scene.terrain.region()),
            Some((&[min, max], [])) => Ok(Region::new(min, max)),
            Some(_) => {
                Err(Error::in_file(&scene.path, format!("the terrain is {N}D, so --region needs {} numbers", 2 * N)))
            }
        }
    }

    fn recorder<const N: usize>(&self, path: &Path, scene: &Scene<N>) -> Result<Recorder<N>>
    where
        Terrain<N>: Dimension<N>,
    {
        let format = Format::of(path)?;
        Ok(Recorder::new(scene, format, Terrain::<N>::camera(scene, format.longest_side())))
    }
}

fn check_folder(path: &Path) -> Result<()> {
    match path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => Err(Error::in_file(path, format!("there is no folder {}", folder.display()))),
        None if path.is_dir() => Err(Error::in_file(path, "this is a folder")),
        None => Ok(()),
    }
}
