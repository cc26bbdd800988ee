//! Draws a 2D terrain: a sprite and a tile map for each layer of each chunk and piece.

mod focus;
mod look;
mod overlay;
mod sheet;
mod tileset;

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy::sprite_render::{AlphaMode2d, update_tilemap_chunk_indices};
use landslip::draw::RedrawQueue;
use landslip::{ChunkPos, DebrisChange, DebrisCursor, DebrisId, DebrisPiece, MaterialFilter, Region, Terrain2};
pub use look::{DrawLayer, TerrainLook2, TileAtlas, TileRule};
use sheet::{Easel, Patch, Place, Sheet};
use tileset::Tileset;

use crate::dust::Dust;
use crate::terrain::{Landslip2, PartOf, keep_state, retire};
use crate::vectors::between;
use crate::view::{PieceView, Redraw};
use focus::Focus;

/// A piece is cut into sprites of up to this many cells a side, which any GPU takes.
const LARGEST_SPRITE: usize = 1024;
/// How far in front of the first layer dust is, and how far behind it the cells behind the pieces are.
const NUDGE: f32 = 0.01;

#[derive(Component, Default)]
#[require(TerrainLook2)]
struct Drawing {
    /// The layers' materials and the atlas that the terrain was drawn with. If they change, all is drawn again.
    recipe: Option<(Vec<MaterialFilter>, Option<TileAtlas>)>,
    tileset: Option<Tileset>,
    redraws: RedrawQueue<2>,
    debris: DebrisCursor<2>,
    layers: Vec<Layer>,
    dust: Dust,
    /// The cells behind the pieces, and whether they may have changed.
    backing: Dust,
    is_backing_stale: bool,
}

struct Layer {
    root: Entity,
    tint: Color,
    chunks: BTreeMap<ChunkPos<2>, Patch>,
    pieces: BTreeMap<DebrisId, (Entity, Vec<Patch>)>,
}

#[derive(Component)]
struct LayerRoot;

#[derive(Resource)]
struct DustMaterial(Handle<ColorMaterial>);

pub(crate) fn plugin(app: &mut App) {
    let Some(mut materials) = app.world_mut().get_resource_mut::<Assets<ColorMaterial>>() else { return };
    let dust = materials.add(ColorMaterial { alpha_mode: AlphaMode2d::Blend, ..default() });
    keep_state::<2, Drawing>(app);
    overlay::plugin(app);
    // Bevy uploads tiles in `Update`, which would be a frame after the pixels.
    let systems = (restart, draw, arrange, draw_dust, update_tilemap_chunk_indices);
    app.init_resource::<Focus>()
        .add_systems(PostUpdate, focus::find.before(Redraw).in_set(crate::sets::LandslipSystems::Draw));
    app.insert_resource(DustMaterial(dust)).add_systems(PostUpdate, systems.chain().in_set(Redraw));
}

fn restart(mut terrains: Query<(Entity, &TerrainLook2, &mut Drawing)>, mut easel: Easel) {
    for (entity, look, mut drawing) in &mut terrains {
        let atlas = look.atlas.as_ref().filter(|atlas| easel.images.contains(&atlas.image));
        let filters = look.layers.iter().map(|layer| layer.materials);
        if drawing
            .recipe
            .as_ref()
            .is_some_and(|(old, tiles)| filters.clone().eq(old.iter().copied()) && tiles.as_ref() == atlas)
        {
            continue;
        }
        for layer in &drawing.layers {
            retire(&mut easel.commands, layer.root);
        }
        let mut layers = Vec::new();
        for layer in &look.layers {
            let root = (LayerRoot, Transform::default(), Visibility::default(), ChildOf(entity), PartOf(entity));
            let root = easel.commands.spawn(root).id();
            layers.push(Layer { root, tint: layer.tint, chunks: default(), pieces: default() });
        }
        let tileset = atlas.and_then(|atlas| tileset(atlas, &mut easel.images));
        let redraws = if tileset.is_some() { RedrawQueue::default().with_neighbors() } else { default() };
        let recipe = Some((filters.collect(), atlas.cloned()));
        let [dust, backing] = [std::mem::take(&mut drawing.dust), std::mem::take(&mut drawing.backing)];
        *drawing =
            Drawing { recipe, tileset, redraws, debris: default(), layers, dust, backing, is_backing_stale: true };
    }
}

fn tileset(atlas: &TileAtlas, images: &mut Assets<Image>) -> Option<Tileset> {
    let UVec2 { x: columns, y: rows } = atlas.grid;
    let tileset = Tileset::of(atlas, images);
    tileset.inspect_err(|error| error!("an atlas cannot be cut into {columns} by {rows} tiles: {error}")).ok()
}

fn draw(mut terrains: Query<(Entity, &Landslip2, &TerrainLook2, &mut Drawing)>, focus: Res<Focus>, mut easel: Easel) {
    for (entity, terrain, look, drawing) in &mut terrains {
        let Drawing { redraws, debris, layers, tileset, is_backing_stale, .. } = drawing.into_inner();
        let terrain: &Terrain2 = terrain;
        let tileset = tileset.as_ref();
        let rules = match &look.atlas {
            Some(atlas) if tileset.is_some() => &atlas.rules[..],
            _ => &[],
        };
        let style = |layer: &DrawLayer| (layer.materials, rules, terrain.materials());
        let paint = |chunk: ChunkPos<2>| {
            let cells = (terrain.grid(), chunk.region());
            Vec::from_iter(
                look.layers.iter().map(|it| Sheet::of(cells, style(it), |only| terrain.paint_only(cells.1, only))),
            )
        };
        for redraw in redraws.draw(terrain, focus.0.truncate(), look.budget, paint) {
            *is_backing_stale = true;
            let corner = IVec2::from(redraw.chunk.region().min).as_vec2();
            let mut sheets = redraw.drawn.into_iter().flatten();
            for layer in &mut *layers {
                let place = Place { parent: layer.root, corner, tint: layer.tint, tileset };
                match sheets.next() {
                    Some(sheet) => easel.show(layer.chunks.entry(redraw.chunk).or_default(), sheet, &place),
                    None => {
                        if let Some(patch) = layer.chunks.remove(&redraw.chunk) {
                            easel.erase(patch);
                        }
                    }
                }
            }
        }

        for change in debris.changes(terrain) {
            *is_backing_stale = true;
            let (DebrisChange::Born { id, .. } | DebrisChange::Changed { id, .. } | DebrisChange::Retired { id, .. }) =
                change
            else {
                continue;
            };
            for (layer, how) in layers.iter_mut().zip(&look.layers) {
                if let Some((view, _)) = layer.pieces.remove(&id) {
                    retire(&mut easel.commands, view);
                }
                let is_shown = |piece: &DebrisPiece<2>| {
                    piece.tally().iter().any(|(it, _)| how.materials.includes(it, terrain.materials()))
                };
                let Some(piece) = terrain.debris(id).filter(is_shown) else { continue };
                let view = PieceView { terrain: entity, id, pivot: piece.pivot_in_cells() };
                let view =
                    easel.commands.spawn((view, Transform::default(), Visibility::default(), ChildOf(layer.root))).id();
                let mut patches = Vec::new();
                for cells in boxes(piece.grid().region()) {
                    let sheet = Sheet::of((piece.grid(), cells), style(how), |only| piece.paint_only(cells, only));
                    let corner = between(piece.pivot_in_cells(), cells.min.map(f64::from)).truncate();
                    let mut patch = Patch::default();
                    easel.show(&mut patch, sheet, &Place { parent: view, corner, tint: layer.tint, tileset });
                    patches.push(patch);
                }
                layer.pieces.insert(id, (view, patches));
            }
        }
    }
}

fn boxes(region: Region<2>) -> impl Iterator<Item = Region<2>> {
    let starts = move |axis: usize| (region.min[axis]..region.max[axis]).step_by(LARGEST_SPRITE);
    let corners = starts(0).flat_map(move |x| starts(1).map(move |y| [x, y]));
    corners.map(move |min| Region::new(min, min.map(|part| part + LARGEST_SPRITE as i32)).intersection(&region))
}

/// Orders, moves and tints the layers.
fn arrange(
    mut terrains: Query<(&Landslip2, &TerrainLook2, &mut Drawing, &Transform), Without<LayerRoot>>,
    mut roots: Query<&mut Transform, With<LayerRoot>>,
    focus: Res<Focus>,
    mut easel: Easel,
) {
    for (terrain, look, mut drawing, transform) in &mut terrains {
        let scale = Vec2::splat(terrain.cell_size() as f32).extend(transform.scale.z);
        for (layer, how) in drawing.layers.iter_mut().zip(&look.layers) {
            let offset = how.offset + (focus.0.truncate() * how.parallax).extend(0.0);
            if let Ok(mut root) = roots.get_mut(layer.root) {
                root.set_if_neq(Transform::from_translation(offset / scale));
            }
            if layer.tint != how.tint {
                layer.tint = how.tint;
                let patches = layer.chunks.values().chain(layer.pieces.values().flat_map(|(_, patches)| patches));
                for patch in patches {
                    easel.tint(patch, how.tint);
                }
            }
        }
    }
}

fn draw_dust(
    mut terrains: Query<(Entity, &Landslip2, &TerrainLook2, &mut Drawing, &Transform)>,
    (time, material, mut meshes): (Res<Time<Fixed>>, Res<DustMaterial>, ResMut<Assets<Mesh>>),
    mut commands: Commands,
) {
    for (entity, terrain, look, mut drawing, transform) in &mut terrains {
        let z = (look.layers.first().map_or(0.0, |layer| layer.offset.z) + NUDGE) / transform.scale.z;
        let bundle = |mesh, z| (Mesh2d(mesh), MeshMaterial2d(material.0.clone()), Transform::from_xyz(0.0, 0.0, z));
        let share = (look.max_particles, time.overstep().as_secs_f32());
        drawing.dust.draw((entity, terrain), share, (&mut meshes, &mut commands), |mesh| bundle(mesh, z));
        if std::mem::take(&mut drawing.is_backing_stale) {
            let specks = terrain.cells_behind_pieces().into_iter().filter_map(|(cell, contents)| {
                let layer =
                    look.layers.iter().find(|it| it.materials.includes(contents.material, terrain.materials()))?;
                let (own, tint) = (terrain.cell_look(cell, contents).rgba, layer.tint.to_srgba().to_f32_array());
                let rgba = std::array::from_fn(|channel| (f32::from(own[channel]) * tint[channel]) as u8);
                Some(((IVec2::from(cell).as_vec2() + 0.5).extend(0.0), rgba))
            });
            let z = z - 2.0 * NUDGE / transform.scale.z;
            drawing.backing.show::<2, _>(entity, specks, (&mut meshes, &mut commands), |mesh| bundle(mesh, z));
        }
    }
}
