//! Draws a 3D terrain. Meshes are made on other threads, in batches that are shown all at once, so a
//! piece is never seen both in the terrain and out of it, or in neither.

mod atlas;
mod chunks;
mod look;
mod material;
mod meshes;
mod pages;
mod pieces;
mod style;
mod surface;
mod uploads;
mod volume;

pub use atlas::BlockAtlas;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::futures_lite::future::yield_now;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use chunks::{Chunks, Stage};
use landslip::Terrain3;
use landslip::draw::{MeshJob, Meshing, ViewMesher};
pub use look::{CellMaterials, TerrainLook3};
use pieces::Pieces;
use style::Style;
use uploads::PageAssets;

use crate::dust::Dust;
use crate::error::report;
use crate::light::TerrainLight3;
use crate::terrain::{Landslip3, keep_state, retire};
use crate::view::Redraw;

/// Most jobs for what is not loaded find only sky, so they get this many times the budget.
const FAR_BUDGETS: usize = 4;

#[derive(Component, Default)]
#[require(TerrainLook3)]
struct Scenery {
    drawing: Option<(Drawing, Style)>,
    dust: Dust,
}

/// All that has been drawn with one meshing and one style.
struct Drawing {
    meshing: Meshing,
    view: ViewMesher,
    chunks: Chunks,
    pieces: Pieces,
    loaded: Batch,
    far: Batch,
}

/// Jobs on the async pool.
#[derive(Default)]
struct Batch(Vec<Task<Vec<MeshJob>>>);

pub(crate) fn plugin(app: &mut App) {
    if app.world().contains_resource::<Assets<StandardMaterial>>() {
        keep_state::<3, Scenery>(app);
        surface::plugin(app);
        material::plugin(app);
        uploads::plugin(app);
        app.init_resource::<CellMaterials>().add_systems(PostUpdate, draw.in_set(Redraw));
    }
}

fn draw(
    mut terrains: Query<(Entity, &Landslip3, &TerrainLook3, Option<Ref<TerrainLight3>>, &mut Scenery)>,
    (cameras, transforms): (Query<(Entity, &Camera, &Projection), With<Camera3d>>, TransformHelper),
    (time, usual): (Res<Time<Fixed>>, Res<CellMaterials>),
    (mut meshes, mut pages): (ResMut<Assets<Mesh>>, PageAssets),
    mut material_events: MessageReader<AssetEvent<StandardMaterial>>,
    mut commands: Commands,
) {
    let active = || cameras.iter().filter(|(_, camera, _)| camera.is_active);
    let placed = active().filter_map(|(camera, ..)| transforms.compute_global_transform(camera).ok());
    let eyes: Vec<_> = placed.map(|place| place.translation()).collect();
    let are_points = !eyes.is_empty() && active().all(|(.., lens)| matches!(lens, Projection::Perspective(_)));
    let changed = Vec::from_iter(material_events.read().filter_map(|event| match event {
        AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(*id),
        _ => None,
    }));

    for (entity, terrain, look, light, scenery) in &mut terrains {
        let Scenery { drawing, dust } = scenery.into_inner();
        let materials = look.materials.as_ref().unwrap_or(&usual);
        let mut atlas = look.atlas.as_ref().filter(|atlas| pages.images.contains(&atlas.image));
        if let Some(Err(error)) = atlas.map(BlockAtlas::validate) {
            report(&mut commands, entity, error);
            atlas = None;
        }
        let is_lit = light.is_some();
        if let Some((old, _)) =
            drawing.take_if(|(it, style)| it.meshing != look.meshing || !style.is(materials, atlas, is_lit))
        {
            for shown in old.chunks.entities().chain(old.pieces.shown.into_values()) {
                retire(&mut commands, shown);
            }
            dust.erase(&mut commands);
        }
        let (drawing, style) = drawing
            .get_or_insert_with(|| (Drawing::new(look.meshing), Style::new(materials, atlas, is_lit, &mut pages)));
        for part in (0..4).filter(|&part| changed.contains(&materials.parts()[part].id())) {
            style.follow(part, &mut pages);
            drawing.chunks.pages.follow(part, style, &mut pages);
        }
        if let (Some(volume), Some(light)) = (&mut style.volume, light) {
            volume.update(terrain, &light, eyes.first().copied().unwrap_or_default(), &mut pages);
        }

        let mut settings = look.view;
        if !are_points {
            (settings.culling, settings.detail) = (false, u32::MAX);
        }
        let stage =
            &mut Stage { terrain: entity, style, meshes: &mut meshes, pages: &mut pages, commands: &mut commands };
        // Settings that are refused leave the last ones in force.
        for outcome in [drawing.view.configure(settings), drawing.update(terrain, &eyes, look.budget, stage)] {
            if let Err(error) = outcome {
                report(&mut commands, entity, error);
            }
        }

        let bundle = |mesh| (Mesh3d(mesh), MeshMaterial3d(style.loose[0].clone()), NotShadowCaster);
        let share = (look.max_particles, time.overstep().as_secs_f32());
        dust.draw((entity, terrain), share, (&mut meshes, &mut commands), bundle);
    }
}

impl Drawing {
    fn new(meshing: Meshing) -> Self {
        let (chunks, pieces, loaded, far) = Default::default();
        Self { meshing, view: ViewMesher::new(meshing), chunks, pieces, loaded, far }
    }

    /// Shows the batches that are ready, and starts the next.
    fn update(
        &mut self,
        terrain: &Terrain3,
        eyes: &[Vec3],
        budget: usize,
        stage: &mut Stage,
    ) -> Result<(), landslip::Error> {
        if !(self.loaded.is_ready() && self.pieces.is_ready()) {
            return Ok(());
        }
        let is_far_ready = self.far.is_ready();
        let far = if is_far_ready { self.far.take() } else { Vec::new() };
        self.view.finish(self.loaded.take().into_iter().chain(far), |remesh| self.chunks.show(remesh, stage));
        self.pieces.show_batch(stage);

        self.view.look(terrain, eyes.iter().copied())?;
        self.loaded = Batch::start(self.view.loaded_jobs(terrain, budget), false);
        self.pieces.start_batch(terrain, self.meshing, &stage.style.atlas);
        if is_far_ready {
            self.far = Batch::start(self.view.far_jobs(terrain, budget.saturating_mul(FAR_BUDGETS)), true);
        }
        Ok(())
    }
}

impl Batch {
    /// A batch that `gives_way` lets other tasks run after each job.
    fn start(mut jobs: Vec<MeshJob>, gives_way: bool) -> Self {
        let pool = AsyncComputeTaskPool::get();
        let (share, mut tasks) = (jobs.len().div_ceil(pool.thread_num().max(1)), Vec::new());
        while !jobs.is_empty() {
            let mut own = jobs.split_off(jobs.len().saturating_sub(share));
            tasks.push(pool.spawn(async move {
                for job in &mut own {
                    job.run();
                    if gives_way {
                        yield_now().await;
                    }
                }
                own
            }));
        }
        Self(tasks)
    }

    fn is_ready(&self) -> bool {
        self.0.iter().all(Task::is_finished)
    }

    fn take(&mut self) -> Vec<MeshJob> {
        self.0.drain(..).filter_map(|mut task| check_ready(&mut task)).flatten().collect()
    }
}
