//! Terrains from files.

use bevy::prelude::*;
use bevy_landslip::prelude::*;
use bevy_landslip::{Landslip, LoadRules};
use landslip_io::{Background, RgbaImage};

use crate::app::*;

#[test]
fn each_kind_of_file_loads_and_a_wrong_one_says_why() {
    let (folder, mut model) = (tempfile::tempdir().unwrap(), Terrain3::bounded([4, 5, 6]).unwrap());
    model.deposit(Shape::cuboid([0; 3], [4, 5, 6]), MaterialId::STONE).unwrap();
    let path = |name: &str| folder.path().join(name);
    landslip_io::save_png(path("map.PNG"), &floor()).unwrap();
    landslip_io::save_vox(path("model.vox"), &model).unwrap();
    landslip_io::save_world(path("2d.slip"), &floor(), b"").unwrap();
    landslip_io::save_world(path("3d.slip"), &model, b"").unwrap();
    std::fs::write(path("map.txt"), "..s\r\nsss\r\n").unwrap();
    std::fs::write(path("broken.slip"), "redb and no more").unwrap();

    let mut app =
        app(|app| _ = app.add_plugins(AssetPlugin { file_path: path("").display().to_string(), ..default() }));
    let server = app.world().resource::<AssetServer>().clone();
    let in_2d =
        ["map.PNG", "2d.slip", "map.txt"].map(|name| app.world_mut().spawn(LoadTerrain2::new(server.load(name))).id());
    let in_3d = ["model.vox", "3d.slip"].map(|name| app.world_mut().spawn(LoadTerrain3::new(server.load(name))).id());
    run_until(&mut app, |app| all::<Landslip<2>>(app).len() == 3 && all::<Landslip<3>>(app).len() == 2);
    assert_eq!(in_2d.map(|entity| terrain::<2>(&mut app, entity).grid().cell_count()), [2560, 2560, 4]);
    assert_eq!(in_3d.map(|entity| terrain::<3>(&mut app, entity).grid().cell_count()), [120; 2]);

    let wrong = [
        ("model.vox", "LoadTerrain3"),
        ("3d.slip", "the save is 3D"),
        ("broken.slip", "broken.slip"),
        ("no.png", "no.png"),
    ];
    for (number, (name, cause)) in wrong.into_iter().enumerate() {
        app.world_mut().spawn(LoadTerrain2::new(server.load(name)));
        run_until(&mut app, |app| app.world().resource::<Failures>().0.len() > number);
        let message = &app.world().resource::<Failures>().0[number];
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_terrain_can_be_asked_for_while_the_app_is_built() {
    let (folder, mut app) = (tempfile::tempdir().unwrap(), App::new());
    std::fs::write(folder.path().join("map.txt"), "sss").unwrap();
    let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..default() };
    app.add_plugins((MinimalPlugins, assets, LandslipPlugin::default()));
    let map = app.world().resource::<AssetServer>().load("map.txt");
    app.world_mut().spawn(LoadTerrain2::new(map));
    app.finish();
    run_until(&mut app, |app| all::<Landslip<2>>(app).len() == 1);
}

#[test]
fn an_opaque_image_is_a_backdrop_or_needs_its_background_named() {
    let folder = tempfile::tempdir().unwrap();
    let map = RgbaImage { size: [1, 2], rgba: vec![255, 0, 255, 255, 9, 9, 9, 255] };
    std::fs::write(folder.path().join("map.png"), map.to_png().unwrap()).unwrap();
    for (background, cells) in [(Background::Transparent, None), (Background::Color([255, 0, 255]), Some(1))] {
        let mut rules = LoadRules::<2>::default();
        rules.table = rules.table.with_background(background);
        let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..default() };
        let mut app = app(|app| _ = app.add_plugins(assets).insert_resource(rules));
        let load = LoadTerrain2::new(app.world().resource::<AssetServer>().load("map.png"));
        let (level, walls) = (app.world_mut().spawn(load.clone()).id(), app.world_mut().spawn((load, Backdrop)).id());
        run_until(&mut app, |app| !all::<Landslip<2>>(app).is_empty());
        let count = |entity| app.world().get::<Landslip<2>>(entity).map(|it| it.grid().cell_count());
        assert_eq!([count(level), count(walls)], [cells, cells.or(Some(2))]);
        let failures = &app.world().resource::<Failures>().0;
        assert_eq!(
            failures.iter().any(|it| it.contains("mostly #ff00ff") && it.contains("LoadRules")),
            cells.is_none()
        );
    }
}
