//! The scales that a terrain may be set up for.

use landslip::generate::Generator;
use landslip::prelude::*;
use landslip::replica::Logged;
use landslip::save::Opener;
use landslip::{Command, Settings};

use crate::scenes::*;
use crate::worlds::Boxes;

in_both_dimensions!(
    a_new_terrain_has_the_preset_of_its_generator_or_its_dimension,
    a_preset_is_the_same_before_and_after_a_change_of_cell_size,
    a_preset_is_a_command_that_leaves_other_settings_alone,
    a_character_and_a_piece_fall_alike,
    a_saved_world_keeps_its_settings,
);

const PRESETS: [Preset; 3] = [Preset::Pixels, Preset::Voxels, Preset::Blocks];

fn figures(settings: &Settings) -> ([f64; 4], bool) {
    (
        [settings.gravity, settings.terminal_speed, settings.shatter_speed, settings.fracture_speed],
        settings.smooth_steps,
    )
}

fn a_new_terrain_has_the_preset_of_its_generator_or_its_dimension<const N: usize>() {
    let usual = match N {
        2 => (Preset::Pixels, ([400.0, 900.0, 150.0, 12.0], true)),
        _ => (Preset::Voxels, ([98.1, 550.0, 85.0, 7.0], true)),
    };
    let blocks = (Preset::Blocks, ([26.0, 55.0, 14.0, 1.0], false));
    let scale_of = |terrain: Terrain<N>| (terrain.default_preset(), figures(terrain.settings()));
    assert_eq!(scale_of(stage(8, 8)), usual);
    assert_eq!(scale_of(Terrain::infinite(Boxes(Vec::new(), 1), 0).unwrap()), usual);
    for (scale, expected) in [(1, blocks), (2, blocks), (3, usual), (16, usual)] {
        let islands = Archipelago::V1.with_scale(scale).unwrap();
        assert_eq!(scale_of(Terrain::infinite(islands, 0).unwrap()), expected);
        assert_eq!(scale_of(Terrain::infinite(islands.with_pass("ruins", 1, |_, _| {}), 0).unwrap()), expected);
    }
}

fn a_preset_is_the_same_before_and_after_a_change_of_cell_size<const N: usize>() {
    for preset in PRESETS {
        let before = stage::<N>(8, 8).with_preset(preset).unwrap().with_cell_size(0.1).unwrap();
        let after = stage::<N>(8, 8).with_cell_size(0.1).unwrap().with_preset(preset).unwrap();
        assert_eq!(before.settings(), after.settings());
        assert_eq!(after.settings().gravity, preset.gravity() * 0.1);
    }
    let metres = stage::<N>(8, 8).with_cell_size(0.1).unwrap().with_preset(Preset::Voxels).unwrap();
    let person = CharacterSettings::for_terrain(&metres, Preset::Voxels);
    assert!((person.gravity - 9.81).abs() < 1e-12 && (person.size[1] - 1.8).abs() < 1e-12);
}

fn a_preset_is_a_command_that_leaves_other_settings_alone<const N: usize>() {
    let mut terrain = stage::<N>(8, 8);
    terrain.configure(|settings| (settings.motion, settings.max_pieces) = (Motion::Vanish, 5)).unwrap();
    terrain.keep_log(true);
    terrain.set_preset(Preset::Blocks).unwrap();
    let [(_, Logged::Command(Command::Configure(logged)))] = &terrain.take_log()[..] else { panic!("not logged") };
    assert_eq!((logged.gravity, logged.motion, logged.max_pieces), (26.0, Motion::Vanish, 5));
}

fn a_character_and_a_piece_fall_alike<const N: usize>() {
    for preset in PRESETS {
        let mut terrain = Terrain::<N>::bounded(at(64, 400, 32)).unwrap().with_preset(preset).unwrap();
        let piece = throw(&mut terrain, [4, 300, 8, 304], [0.0, 0.0]);
        let mut person = Character::new(at(40, 300, 16), CharacterSettings::for_terrain(&terrain, preset)).unwrap();
        for _ in 0..60 {
            terrain.tick();
            person.step(&terrain, Intent::STILL, 1.0 / 60.0).unwrap();
        }
        for speed in [terrain.debris(piece).unwrap().velocity()[1], person.velocity()[1]] {
            assert!((speed / preset.gravity() + 1.0).abs() < 0.02, "{preset:?}: {speed}");
        }
    }
}

fn a_saved_world_keeps_its_settings<const N: usize>() {
    let terrain = Terrain::<N>::infinite(Archipelago::V1, 0).unwrap().with_preset(Preset::Pixels).unwrap();
    let opened = Opener::<N>::new().open(&terrain.to_bytes()).unwrap().terrain;
    assert_eq!(opened.settings(), terrain.settings());
}
