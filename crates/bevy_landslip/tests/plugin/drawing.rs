//! The entities and assets that are made for the renderer.

use std::collections::HashSet;

use bevy::camera::primitives::Aabb;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy::sprite_render::{TilemapChunk, TilemapChunkMaterial, TilemapChunkPlugin, TilemapChunkTileData};
use bevy_landslip::prelude::*;
use bevy_landslip::{BlockAtlas, Landslip, TileAtlas};

use crate::app::*;

#[derive(Resource, Default)]
struct Uploads(usize);

fn drawing_app() -> App {
    app(|app| {
        app.add_plugins((AssetPlugin::default(), TilemapChunkPlugin)).init_asset::<Image>().init_asset::<Mesh>();
        app.init_asset::<ColorMaterial>().init_asset::<StandardMaterial>().init_asset::<TilemapChunkMaterial>();
        app.init_resource::<Uploads>().add_systems(
            Last,
            |mut events: MessageReader<AssetEvent<Image>>, mut all: ResMut<Uploads>| {
                all.0 += events
                    .read()
                    .filter(|it| matches!(it, AssetEvent::Added { .. } | AssetEvent::Modified { .. }))
                    .count();
            },
        );
    })
}

/// Entities, meshes and images.
fn counts(app: &mut App) -> [usize; 3] {
    let entities = all::<Transform>(app).len();
    [entities, app.world().resource::<Assets<Mesh>>().len(), app.world().resource::<Assets<Image>>().len()]
}

fn blank_atlas(app: &mut App) -> TileAtlas {
    let size = Extent3d { width: 32, height: 16, depth_or_array_layers: 1 };
    let image = Image::new_fill(size, TextureDimension::D2, &[255; 4], TextureFormat::Rgba8UnormSrgb, default());
    TileAtlas::new(app.world_mut().resource_mut::<Assets<Image>>().add(image), 8, 4)
}

#[test]
fn only_the_layers_of_the_chunks_that_changed_are_uploaded() {
    let mut app = drawing_app();
    let water = MaterialFilter::only([MaterialId::WATER]);
    let look = TerrainLook2::of_layers([DrawLayer::new(MaterialFilter::SOLID, 0.0), DrawLayer::new(water, 5.0)]);
    let entity = app.world_mut().spawn((floor(), look)).id();
    terrain(&mut app, entity).deposit(Shape::cuboid([0, 20], [128, 22]), MaterialId::WATER).unwrap();
    let uploads = |app: &mut App| {
        run(app, 5);
        std::mem::take(&mut app.world_mut().resource_mut::<Uploads>().0)
    };
    assert_eq!([uploads(&mut app), uploads(&mut app)], [4, 0]);
    terrain(&mut app, entity).carve(Shape::ball([30, 8], 3)).unwrap();
    assert_eq!(uploads(&mut app), 1);

    app.world_mut().spawn((Camera2d, Transform::from_xyz(100.0, 0.0, 0.0)));
    let layer = &mut app.world_mut().get_mut::<TerrainLook2>(entity).unwrap().into_inner().layers[1];
    *layer = layer.with_tint(Color::BLACK).with_parallax(vec2(0.5, 0.0));
    assert_eq!(uploads(&mut app), 0);
    let mut sprites = app.world_mut().query::<(&Sprite, &GlobalTransform)>();
    let mut sprites: Vec<_> = sprites
        .iter(app.world())
        .map(|(it, at)| (it.color == Color::BLACK, at.translation().as_ivec3().to_array()))
        .collect();
    sprites.sort_unstable();
    assert_eq!(sprites, [(false, [32, 32, 0]), (false, [96, 32, 0]), (true, [82, 32, 5]), (true, [146, 32, 5])]);
}

#[test]
fn a_tile_follows_its_neighbors_across_a_seam() {
    let mut app = drawing_app();
    let atlas = blank_atlas(&mut app).with_rule(MaterialId::STONE, 16, MaterialFilter::SOLID);
    let entity = app.world_mut().spawn((floor(), TerrainLook2::default().with_atlas(atlas))).id();
    let tile = |app: &mut App, [x, y]: [usize; 2]| {
        run(app, 2);
        let mut chunks = app.world_mut().query::<(&TilemapChunkTileData, &Transform)>();
        let (tiles, _) = chunks.iter(app.world()).find(|(_, at)| at.translation.x == 32.0).unwrap();
        tiles[y * 64 + x].map(|tile| tile.tileset_index)
    };
    assert_eq!(
        [[63, 5], [63, 19], [0, 0], [9, 20]].map(|cell| tile(&mut app, cell)),
        [Some(31), Some(29), Some(19), None]
    );
    terrain(&mut app, entity).set_cell([64, 5], Cell::AIR).unwrap();
    assert_eq!((tile(&mut app, [63, 5]), all::<Sprite>(&mut app).len()), (Some(30), 0));
}

/// A sheet of one pixel to a tile, whose red and green are the tile's number.
fn numbered_atlas(app: &mut App, columns: u32, rows: u32) -> TileAtlas {
    let pixels = (0..columns * rows).flat_map(u32::to_le_bytes).collect();
    let size = Extent3d { width: columns, height: rows, depth_or_array_layers: 1 };
    let image = Image::new(size, TextureDimension::D2, pixels, TextureFormat::Rgba8UnormSrgb, default());
    TileAtlas::new(app.world_mut().resource_mut::<Assets<Image>>().add(image), columns, rows)
}

/// The number of the tile that is drawn at a cell of the first chunk, and the numbers that the shader multiplies it by.
fn drawn_at(app: &mut App, [x, y]: [usize; 2]) -> Vec<(u32, [f32; 4])> {
    run(app, 2);
    let mut maps = app.world_mut().query::<(&TilemapChunk, &TilemapChunkTileData, &Transform)>();
    let drawn = maps.iter(app.world()).filter(|(.., at)| at.translation.x == 32.0).filter_map(|(map, tiles, _)| {
        let page = app.world().resource::<Assets<Image>>().get(&map.tileset).unwrap();
        assert!((2..=256).contains(&page.texture_descriptor.size.depth_or_array_layers));
        let (tile, pixels) = (tiles[y * 64 + x]?, page.data.as_ref()?.as_chunks().0);
        Some((u32::from_le_bytes(pixels[usize::from(tile.tileset_index)]), tile.color.to_srgba().to_f32_array()))
    });
    drawn.collect()
}

#[test]
fn a_sheet_of_any_size_fits_a_gpu_with_the_default_limits() {
    for (side, wood) in [(1, 0), (16, 255), (17, 256), (64, 4095)] {
        let mut app = drawing_app();
        let atlas = numbered_atlas(&mut app, side, side).with_rule(MaterialId::WOOD, wood, MaterialFilter::NONE);
        let look = TerrainLook2::default().with_atlas(atlas.with_rule(MaterialId::STONE, 0, MaterialFilter::NONE));
        let entity = app.world_mut().spawn((floor(), look)).id();
        for (material, tile) in [(MaterialId::WOOD, wood.into()), (MaterialId::STONE, 0)] {
            terrain(&mut app, entity).set_cell([5, 5], material).unwrap();
            let tiles = [[5, 5], [6, 5]].map(|cell| Vec::from_iter(drawn_at(&mut app, cell).iter().map(|it| it.0)));
            assert_eq!(tiles, [[tile], [0]], "{side} by {side}");
        }
        assert_eq!((all::<TilemapChunk>(&mut app).len(), all::<Sprite>(&mut app).len()), (2, 0));
    }
}

#[test]
fn a_tint_darkens_tiles_as_much_as_pixels() {
    let (mut app, gray) = (drawing_app(), Color::from(Srgba::gray(0.4)));
    let atlas = numbered_atlas(&mut app, 2, 1).with_rule(MaterialId::STONE, 0, MaterialFilter::NONE);
    let look = TerrainLook2::of_layers([DrawLayer::new(MaterialFilter::ALL, 0.0).with_tint(gray)]).with_atlas(atlas);
    let entity = app.world_mut().spawn((floor(), look)).id();
    assert_eq!(drawn_at(&mut app, [5, 5])[0].1, gray.to_linear().to_f32_array());
    let red = Color::srgba(0.8, 0.2, 0.1, 0.5);
    app.world_mut().get_mut::<TerrainLook2>(entity).unwrap().layers[0].tint = red;
    assert_eq!(drawn_at(&mut app, [5, 5])[0].1, red.to_linear().to_f32_array());
}

#[test]
fn a_falling_piece_is_drawn_exactly_once_in_every_frame() {
    let (mut app, mut model) = (drawing_app(), Landslip3::bounded([64; 3]).unwrap());
    model.configure(|settings| settings.motion = Motion::Fall).unwrap();
    model.deposit(Shape::cuboid([4, 40, 4], [8, 44, 8]), MaterialId::WOOD).unwrap();
    let entity = app.world_mut().spawn((model, Transform::from_scale(Vec3::splat(0.25)))).id();
    run_until(&mut app, |app| all::<Mesh3d>(app).len() == 1);
    terrain::<3>(&mut app, entity).extract_unanchored();
    run_until(&mut app, |app| {
        let [shown] = all::<Mesh3d>(app)[..] else { panic!("it is drawn twice, or not at all") };
        let mesh = app.world().resource::<Assets<Mesh>>().get(app.world().get::<Mesh3d>(shown).unwrap()).unwrap();
        // A chunk's mesh is blank, and has only its box to tell where it is.
        let of_chunk = app.world().get::<Aabb>(shown).map(|bounds| [bounds.center.to_array()]);
        let of_piece = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
        let corners = of_chunk.as_ref().map_or(of_piece, |center| center);
        let place = app.world().get::<GlobalTransform>(shown).unwrap();
        let center = corners.iter().map(|&it| place.transform_point(it.into())).sum::<Vec3>() / corners.len() as f32;
        assert!(center.xz().abs_diff_eq(Vec2::splat(1.5), 0.01));
        center == vec3(1.5, 0.5, 1.5) && place.rotation() == Quat::IDENTITY
    });
}

fn shell_and_travel<const N: usize>(app: &mut App, look: impl Bundle, radius: f32) {
    let before = counts(app);
    let mut world = Landslip::<N>::infinite(Archipelago::default(), 5).unwrap();
    world.configure(|settings| settings.flow = false).unwrap();
    let (entity, viewer) =
        (app.world_mut().spawn((world, look)).id(), app.world_mut().spawn(TerrainViewer::new(radius)).id());
    let (mut peaks, mut most_pieces) = ([[0; 3]; 5], [0; 5]);
    for tick in 0..5000 {
        // To and fro over the same ground, and far enough to unload it.
        let x = radius * 8.0 * ((tick % 1000) as f32 / 500.0 - 1.0).abs();
        transform(app, viewer).translation = vec3(x, 10.0, 0.0);
        let (world, above) = (terrain::<N>(app, entity), std::array::from_fn(|axis| [x, 40.0, 0.0][axis]));
        if let Some(hit) = world.surface_below(above, MaterialFilter::SOLID).unwrap().filter(|_| tick % 20 == 0) {
            world.loosen(Shape::ball(hit.point, 3)).unwrap();
            world.explode(Explosion::new(hit.point, 2)).unwrap();
        }
        app.update();
        let (now, pieces) = (counts(app), all::<Debris>(app).len());
        assert_eq!(pieces, terrain::<N>(app, entity).all_debris().len());
        peaks[tick / 1000] = [0, 1, 2].map(|kind| peaks[tick / 1000][kind].max(now[kind]));
        most_pieces[tick / 1000] = pieces.max(most_pieces[tick / 1000]);
    }
    // Sleeping pieces do add up. Each has its entity, its view and that one's part, with a mesh or an image.
    let own = [3, usize::from(N == 3), usize::from(N == 2)];
    for (peak, pieces) in peaks.iter_mut().zip(most_pieces) {
        *peak = [0, 1, 2].map(|kind| peak[kind].saturating_sub(pieces * own[kind]));
    }
    assert!(peaks[0][0] > before[0] + 10 && (0..3).all(|kind| peaks[4][kind] <= peaks[0][kind] * 3 / 2), "{peaks:?}");

    app.world_mut().despawn(viewer);
    app.world_mut().entity_mut(entity).remove::<Landslip<N>>();
    run(app, 6);
    assert_eq!(counts(app), [before[0] + 1, before[1], before[2]]);
}

#[test]
fn nothing_piles_up_in_5000_ticks_of_shelling_and_travel_in_2d() {
    let mut app = drawing_app();
    let atlas = blank_atlas(&mut app).with_rule(MaterialId::DIRT, 0, MaterialFilter::SOLID);
    shell_and_travel::<2>(&mut app, TerrainLook2::default().with_atlas(atlas), 100.0);
}

#[test]
fn nothing_piles_up_in_5000_ticks_of_shelling_and_travel_in_3d() {
    shell_and_travel::<3>(&mut drawing_app(), (), 24.0);
}

#[test]
fn water_is_drawn_behind_a_floating_piece_for_as_long_as_that_is_there() {
    let mut app = drawing_app();
    let entity = app.world_mut().spawn(floor()).id();
    terrain(&mut app, entity).deposit(Shape::cuboid([0, 20], [128, 40]), MaterialId::WATER).unwrap();
    let plank = Shape::cuboid([40, 40], [70, 46]);
    let plank = terrain::<2>(&mut app, entity).spawn_prop(plank, MaterialId::WOOD, [0, 0]).unwrap()[0];
    run(&mut app, 900);
    assert_eq!(all::<Mesh2d>(&mut app).len(), 1);
    terrain::<2>(&mut app, entity).remove_debris(plank).unwrap();
    run(&mut app, 300);
    assert_eq!(all::<Mesh2d>(&mut app).len(), 0);
}

#[test]
fn far_land_is_drawn_for_a_camera_and_bad_settings_are_reported() {
    let (mut app, mut look) = (drawing_app(), TerrainLook3::default());
    look.view.distance = 40;
    let entity = app.world_mut().spawn((Landslip3::infinite(Archipelago::V1, 1).unwrap(), look)).id();
    let camera = app.world_mut().spawn((Camera3d::default(), Transform::from_xyz(0.0, 40.0, 0.0))).id();
    let are_near = |app: &mut App, x: f32| {
        let shown = all::<Mesh3d>(app);
        // The ground is within the distance in at least three columns by three.
        let columns = HashSet::<_>::from_iter(shown.iter().map(|&it| transform(app, it).translation.xz().as_ivec2()));
        columns.len() >= 9 && shown.iter().all(|&it| (transform(app, it).translation.x - x).abs() < 130.0)
    };
    run_until(&mut app, |app| are_near(app, 0.0));
    transform(&mut app, camera).translation.x = 3200.0;
    run_until(&mut app, |app| are_near(app, 3200.0));
    assert_eq!(terrain::<3>(&mut app, entity).loaded_chunks(), []);

    app.world_mut().get_mut::<TerrainLook3>(entity).unwrap().view.distance = 5000;
    run(&mut app, 5);
    assert!(matches!(&app.world().resource::<Failures>().0[..], [failure] if failure.contains("5000")));
    assert!(are_near(&mut app, 3200.0));
}

#[test]
fn a_cave_is_drawn_only_for_a_camera_that_may_see_it() {
    let (mut app, mut block) = (drawing_app(), Landslip3::bounded([160; 3]).unwrap());
    block.deposit(Shape::cuboid([0; 3], [160; 3]), MaterialId::STONE).unwrap();
    block.carve(Shape::ball([80; 3], 8)).unwrap();
    app.world_mut().spawn(block);
    let camera = app.world_mut().spawn((Camera3d::default(), Transform::from_xyz(80.0, 200.0, 80.0))).id();
    let has_chunk =
        |app: &mut App, at: Vec3| all::<Mesh3d>(app).into_iter().any(|it| transform(app, it).translation == at);
    run_until(&mut app, |app| has_chunk(app, vec3(64.0, 128.0, 64.0)));
    run(&mut app, 30);
    assert!(!has_chunk(&mut app, Vec3::splat(64.0)));
    app.world_mut().entity_mut(camera).insert(Projection::Orthographic(OrthographicProjection::default_3d()));
    run_until(&mut app, |app| has_chunk(app, Vec3::splat(64.0)));
}

#[test]
fn a_damaged_tile_is_darker_under_any_tint() {
    let mut app = drawing_app();
    let atlas = blank_atlas(&mut app).with_rule(MaterialId::STONE, 0, MaterialFilter::SOLID);
    let entity = app.world_mut().spawn((floor(), TerrainLook2::default().with_atlas(atlas))).id();
    let darker_tiles = |app: &mut App| {
        run(app, 2);
        let mut maps = app.world_mut().query::<&TilemapChunkTileData>();
        let reds =
            Vec::from_iter(maps.iter(app.world()).flat_map(|it| it.iter().flatten()).map(|it| it.color.to_srgba().red));
        let brightest = reds.iter().copied().fold(0.0, f32::max);
        reds.iter().filter(|&&red| red < 0.7 * brightest).count()
    };
    assert_eq!(darker_tiles(&mut app), 0);
    terrain::<2>(&mut app, entity).dig(Shape::cuboid([5, 19], [7, 20]), 25).unwrap();
    assert_eq!(darker_tiles(&mut app), 2);
    app.world_mut().get_mut::<TerrainLook2>(entity).unwrap().layers[0].tint = Srgba::gray(0.5).into();
    assert_eq!(darker_tiles(&mut app), 2);
}

#[test]
fn the_2d_overlay_is_uploaded_only_when_its_light_changes_and_goes_with_the_lighting() {
    let mut app = drawing_app();
    app.world_mut().spawn((Camera2d, Transform::from_xyz(64.0, 64.0, 0.0)));
    let entity = app.world_mut().spawn(floor()).id();
    run(&mut app, 3);
    let unlit = counts(&mut app);
    app.world_mut().entity_mut(entity).insert(Lighting::default());
    run(&mut app, 3);
    assert_eq!(counts(&mut app), unlit.map(|count| count + 1));

    let before = app.world().resource::<Uploads>().0;
    app.world_mut().get_mut::<Lighting>(entity).unwrap().hour = 3.0;
    run(&mut app, 3);
    assert_eq!(app.world().resource::<Uploads>().0, before);
    app.world_mut().spawn((Lamp::new(Color::WHITE), Transform::from_xyz(60.0, 60.0, 0.0)));
    run(&mut app, 3);
    assert_eq!(app.world().resource::<Uploads>().0, before + 1);

    app.world_mut().entity_mut(entity).remove::<Lighting>();
    run(&mut app, 5);
    assert_eq!(counts(&mut app)[1..], unlit[1..]);
}

#[test]
fn a_block_atlas_that_lacks_a_tile_is_reported_and_the_terrain_is_still_drawn() {
    let mut app = drawing_app();
    let (mut land, mut look) = (Landslip3::bounded([32; 3]).unwrap(), TerrainLook3::default());
    land.deposit(Shape::cuboid([0; 3], [9; 3]), MaterialId::STONE).unwrap();
    look.atlas = Some(BlockAtlas::new(blank_atlas(&mut app).image, 2, 1).with_tile(MaterialId::STONE, 2));
    app.world_mut().spawn((land, look, Lighting::default()));
    run_until(&mut app, |app| !all::<Mesh3d>(app).is_empty());
    assert!(matches!(&app.world().resource::<Failures>().0[..], [only] if only.contains("no tile 2")));
}
