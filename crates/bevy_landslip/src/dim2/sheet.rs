//! One layer of a box of cells: its pixels and its tiles, and the entities that show them.

use std::collections::BTreeMap;

use bevy::asset::RenderAssetUsages;
use bevy::ecs::system::SystemParam;
use bevy::image::ImageSampler;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy::sprite_render::{AlphaMode2d, TileData, TilemapChunk, TilemapChunkTileData};
use landslip::draw::{Look, Picture};
use landslip::{Grid2, MaterialFilter, Materials, Region};

use super::look::TileRule;
use super::tileset::{PAGE, Tileset};
use crate::terrain::retire;

/// The pixels and the tiles of one layer of a box of cells. Either is `None` if it would be blank.
pub(super) struct Sheet {
    size: UVec2,
    pixels: Option<Vec<u8>>,
    /// Bottom row first.
    tiles: Option<Vec<Option<Tile>>>,
}

#[derive(Clone, Copy)]
struct Tile {
    number: u16,
    damage: u16,
}

/// What shows a sheet.
#[derive(Default)]
pub(super) struct Patch {
    sprite: Option<(Entity, Handle<Image>)>,
    /// A tile map for each page of the tileset that it has tiles of.
    tiles: BTreeMap<u16, Entity>,
    /// The damage of each cell that has a tile and is not whole, by its place in the tile maps.
    damage: BTreeMap<usize, u16>,
}

/// Where a patch goes.
pub(super) struct Place<'a> {
    pub parent: Entity,
    pub corner: Vec2,
    pub tint: Color,
    pub tileset: Option<&'a Tileset>,
}

#[derive(SystemParam)]
pub(super) struct Easel<'w, 's> {
    pub commands: Commands<'w, 's>,
    pub images: ResMut<'w, Assets<Image>>,
    sprites: Query<'w, 's, &'static mut Sprite>,
    tiles: Query<'w, 's, &'static mut TilemapChunkTileData>,
}

impl Sheet {
    pub fn of(
        (grid, region): (&Grid2, Region<2>),
        (layer, rules, materials): (MaterialFilter, &[TileRule], &Materials),
        paint: impl FnOnce(MaterialFilter) -> Result<Picture, landslip::Error>,
    ) -> Self {
        let untiled = rules.iter().fold(layer, |filter, rule| filter.without(rule.material));
        let pixels = paint(untiled).ok().map(|picture| picture.rgba);
        let rules: Vec<_> = rules.iter().filter(|rule| layer.includes(rule.material, materials)).collect();
        let around = region.grown(1);
        let width = region.size()[0] as usize + 2;
        let cells = if rules.is_empty() { None } else { grid.read(around).ok() };
        let tiles = cells.map(|cells| {
            let tile = |[x, y]: [i32; 2]| {
                let at = (y - around.min[1]) as usize * width + (x - around.min[0]) as usize;
                let rule = rules.iter().rfind(|rule| rule.material == cells[at].material)?;
                let beside = [at + 1, at + width, at - 1, at - width].map(|next| cells[next]);
                let joins = beside.map(|cell| !cell.is_air() && rule.joins.includes(cell.material, materials));
                let number = rule.first.checked_add((0..4).map(|side| u16::from(joins[side]) << side).sum())?;
                Some(Tile { number, damage: cells[at].damage })
            };
            region.cells().map(tile).collect::<Vec<_>>()
        });
        Self {
            size: IVec2::from(region.size()).as_uvec2(),
            pixels: pixels.filter(|rgba| rgba.as_chunks::<4>().0.iter().any(|pixel| pixel[3] != 0)),
            tiles: tiles.filter(|tiles| tiles.iter().any(Option::is_some)),
        }
    }
}

impl Easel<'_, '_> {
    /// Makes a patch show a sheet. Pixels or tiles that have not changed are not uploaded again.
    pub fn show(&mut self, patch: &mut Patch, sheet: Sheet, place: &Place) {
        let center = place.corner + sheet.size.as_vec2() / 2.0;
        let placed = (Transform::from_translation(center.extend(0.0)), ChildOf(place.parent));
        match (sheet.pixels, &patch.sprite) {
            (None, _) => {
                if let Some((sprite, _)) = patch.sprite.take() {
                    retire(&mut self.commands, sprite);
                }
            }
            (pixels, Some((_, image))) => {
                if let Some(mut image) = self.images.get_mut(image).filter(|image| image.data != pixels) {
                    image.data = pixels;
                }
            }
            (Some(pixels), None) => {
                let image = self.images.add(image(sheet.size, pixels));
                let sprite = Sprite { image: image.clone(), color: place.tint, ..default() };
                patch.sprite = Some((self.commands.spawn((sprite, placed.clone())).id(), image));
            }
        }

        let cells = sheet.tiles.iter().flatten().enumerate();
        patch.damage = cells.filter_map(|(cell, tile)| Some((cell, tile.filter(|it| it.damage > 0)?.damage))).collect();
        let pages = sheet.tiles.zip(place.tileset).map(|(tiles, set)| by_page(&tiles, set)).unwrap_or_default();
        for (_, unused) in patch.tiles.extract_if(.., |page, _| !pages.contains_key(page)) {
            retire(&mut self.commands, unused);
        }
        let Some(tileset) = place.tileset else { return };
        for (page, tiles) in pages {
            let mut tiles = tile_data(&tiles);
            color_tiles(&mut tiles, place.tint, &patch.damage);
            if let Some(mut shown) = patch.tiles.get(&page).and_then(|&entity| self.tiles.get_mut(entity).ok()) {
                let look = |tile: &Option<TileData>| tile.map(|tile| (tile.tileset_index, tile.color));
                if !shown.iter().map(look).eq(tiles.iter().map(look)) {
                    *shown = tiles;
                }
                continue;
            }
            let tileset = tileset.pages[usize::from(page)].clone();
            let alpha_mode = AlphaMode2d::Blend;
            let chunk = TilemapChunk { chunk_size: sheet.size, tile_display_size: UVec2::ONE, tileset, alpha_mode };
            let map = (chunk, tiles, placed.clone(), Visibility::default());
            patch.tiles.insert(page, self.commands.spawn(map).id());
        }
    }

    pub fn tint(&mut self, patch: &Patch, tint: Color) {
        if let Some(mut sprite) = patch.sprite.as_ref().and_then(|(entity, _)| self.sprites.get_mut(*entity).ok()) {
            sprite.color = tint;
        }
        for &entity in patch.tiles.values() {
            if let Ok(mut tiles) = self.tiles.get_mut(entity) {
                color_tiles(&mut tiles, tint, &patch.damage);
            }
        }
    }

    pub fn erase(&mut self, patch: Patch) {
        if let Some((sprite, _)) = patch.sprite {
            retire(&mut self.commands, sprite);
        }
        for tile_map in patch.tiles.into_values() {
            retire(&mut self.commands, tile_map);
        }
    }
}

/// For each page that some tiles are on, those tiles by their numbers in it.
fn by_page(tiles: &[Option<Tile>], tileset: &Tileset) -> BTreeMap<u16, Vec<Option<u16>>> {
    let mut pages = BTreeMap::new();
    for (cell, tile) in tiles.iter().enumerate() {
        if let Some(tile) = tile.map(|tile| tile.number.min(tileset.last_tile)) {
            pages.entry(tile / PAGE).or_insert_with(|| vec![None; tiles.len()])[cell] = Some(tile % PAGE);
        }
    }
    pages
}

/// Bevy's tile maps multiply linear colors by the sRGB numbers of a tile's color. So a tile's color is
/// given the tint's linear numbers, to match a sprite with the same tint.
fn tile_color(tint: Color) -> Color {
    Srgba::from_f32_array(tint.to_linear().to_f32_array()).into()
}

/// Tints all tiles, and darkens those that are damaged.
fn color_tiles(tiles: &mut TilemapChunkTileData, tint: Color, damage: &BTreeMap<usize, u16>) {
    let whole = tile_color(tint);
    for tile in tiles.iter_mut().flatten() {
        tile.color = whole;
    }
    for (&cell, &damage) in damage {
        if let Some(Some(tile)) = tiles.get_mut(cell) {
            let tint = tint.to_srgba();
            tile.color = tile_color((tint * Look::brightness_of_damage(damage)).with_alpha(tint.alpha).into());
        }
    }
}

fn tile_data(tiles: &[Option<u16>]) -> TilemapChunkTileData {
    TilemapChunkTileData(
        tiles.iter().map(|tile| tile.map(|tileset_index| TileData { tileset_index, ..default() })).collect(),
    )
}

fn image(size: UVec2, rgba: Vec<u8>) -> Image {
    let size = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    let image =
        Image::new(size, TextureDimension::D2, rgba, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default());
    // Any blending of texels would stop at a chunk's edge, and show it.
    Image { sampler: ImageSampler::nearest(), ..image }
}
