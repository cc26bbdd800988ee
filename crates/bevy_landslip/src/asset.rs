//! Terrains from files, through the asset server.

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext, LoadState};
use bevy::prelude::*;
use landslip::save::Opener;
use landslip::{Grid, Materials, Terrain};
use landslip_io::{
    Background, Error, IMAGE_EXTENSIONS, MaterialTable, decode_png, decode_text_map, decode_vox, decode_world,
};

use crate::error::{TerrainError, report};
use crate::sets::LandslipSystems;
use crate::terrain::{Backdrop, Landslip};

/// A terrain as a file has it: an image or a .txt in 2D, a .vox in 3D, or a .slip.
#[derive(Asset, TypePath, Clone, Debug)]
#[non_exhaustive]
pub struct TerrainAsset<const N: usize> {
    /// The terrain. A clone copies no cells.
    pub terrain: Terrain<N>,
    /// The game's own bytes from a .slip.
    pub game_data: Vec<u8>,
    /// For an image that has no air and seems to need some, what to do about that. Its terrain is all solid, and a
    /// [`LoadTerrain`] gives it only to a [`Backdrop`].
    pub refusal: Option<String>,
}

/// Gives its entity a [`Landslip`] when the asset has loaded, and a new one whenever the asset changes.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
#[non_exhaustive]
pub struct LoadTerrain<const N: usize> {
    /// The terrain to load.
    pub asset: Handle<TerrainAsset<N>>,
}

/// A [`LoadTerrain`] for an image, a .txt or a 2D .slip.
pub type LoadTerrain2 = LoadTerrain<2>;
/// A [`LoadTerrain`] for a .vox or a 3D .slip.
pub type LoadTerrain3 = LoadTerrain<3>;

impl<const N: usize> LoadTerrain<N> {
    /// Takes a handle from the asset server.
    pub const fn new(asset: Handle<TerrainAsset<N>>) -> Self {
        Self { asset }
    }
}

/// How files are read. Insert it before the app runs. The default makes a map stone, in its own colors.
#[derive(Resource, TypePath, Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadRules<const N: usize> {
    /// The materials that a map's terrain has.
    pub materials: Materials,
    /// Which of the materials a map's cells are made of.
    pub table: MaterialTable,
    /// Opens a .slip, and has to know any generator of the game's own.
    pub opener: Opener<N>,
}

// The loader claims no extension, so that it is asked only for terrains, and a .png is still an image.
impl<const N: usize> AssetLoader for LoadRules<N> {
    type Asset = TerrainAsset<N>;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<Self::Asset> {
        let mut bytes = Vec::new();
        let mut materials = self.materials.clone();
        reader.read_to_end(&mut bytes).await?;
        let extension = context.path().path().extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut refusal = None;
        let grid: Box<dyn std::any::Any> = match &*extension {
            image if IMAGE_EXTENSIONS.contains(&image) => Box::new(match decode_png(&bytes, &self.table) {
                Err(error @ (Error::FlatBackground { .. } | Error::Mismatch(_))) => {
                    refusal =
                        Some(format!("{}: {error}. The MaterialTable is in the resource LoadRules", context.path()));
                    decode_png(&bytes, &self.table.clone().with_background(Background::None))?
                }
                other => other?,
            }),
            "txt" => Box::new(decode_text_map(&bytes, &materials)?),
            "vox" => Box::new(decode_vox(&bytes, &self.table, &mut materials)?),
            "slip" => {
                let world = decode_world(&bytes, &self.opener)?;
                for chunk in &world.damaged {
                    warn!("{}: the chunk {:?} is damaged", context.path(), chunk.0);
                }
                return Ok(TerrainAsset { terrain: world.terrain, game_data: world.game_data, refusal });
            }
            _ => return Err("a terrain is an image, a .txt, a .vox or a .slip".into()),
        };
        let wrong = || format!("a .{extension} is not {N}D; load it with LoadTerrain{}", 5 - N);
        let terrain = Terrain::from_grid(grid.downcast_ref::<Grid<N>>().ok_or_else(wrong)?, materials)?;
        Ok(TerrainAsset { terrain, game_data: Vec::new(), refusal })
    }
}

/// Marks an entity whose [`LoadTerrain`] has been carried out, or has failed.
#[derive(Component)]
struct Delivered;

pub(crate) fn declare<const N: usize>(app: &mut App) {
    if app.world().contains_resource::<AssetServer>() && !app.world().contains_resource::<Assets<TerrainAsset<N>>>() {
        app.init_asset::<TerrainAsset<N>>().preregister_asset_loader::<LoadRules<N>>(&[]);
    }
}

pub(crate) fn plugin<const N: usize>(app: &mut App) {
    declare::<N>(app);
    let rules = app.world().get_resource::<LoadRules<N>>().cloned().unwrap_or_default();
    app.register_asset_loader(rules)
        .add_systems(PreUpdate, deliver::<N>.in_set(LandslipSystems::Prepare))
        .add_observer(|asked: On<Insert, LoadTerrain<N>>, mut commands: Commands| {
            commands.entity(asked.entity).try_remove::<Delivered>();
        });
}

fn deliver<const N: usize>(
    requests: Query<(Entity, &LoadTerrain<N>, Has<Delivered>, Has<Backdrop>)>,
    (server, assets): (Res<AssetServer>, Res<Assets<TerrainAsset<N>>>),
    mut changes: MessageReader<AssetEvent<TerrainAsset<N>>>,
    mut commands: Commands,
) {
    let changes: Vec<_> = changes.read().collect();
    for (entity, LoadTerrain { asset: handle }, is_delivered, is_backdrop) in &requests {
        if is_delivered && !changes.iter().any(|change| change.is_modified(handle)) {
            continue;
        }
        let loaded = match (assets.get(handle), server.load_state(handle)) {
            (Some(TerrainAsset { refusal: Some(refusal), .. }), _) if !is_backdrop => Err(refusal.clone()),
            (Some(asset), _) => Ok(Landslip(asset.terrain.clone())),
            (None, LoadState::Failed(error)) => Err(error.to_string()),
            (None, _) => continue,
        };
        commands.entity(entity).try_insert(Delivered);
        match loaded {
            Ok(terrain) => {
                commands.entity(entity).try_insert(terrain);
            }
            Err(cause) => report(&mut commands, entity, TerrainError::NotLoaded(cause)),
        }
    }
}
