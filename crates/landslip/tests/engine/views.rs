//! A view's meshes, beside rays through the real cells.

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::{DVec3, IVec3};
use landslip::draw::{MeshJob, Meshing, PackedMesh, Quad, Remesh, ViewMesher, ViewSettings};
use landslip::prelude::*;
use landslip::{ChunkPos, Side};
use landslip_testing::seeds;

use crate::meshes::ALONG;
use crate::scenes::*;

/// A view, and the meshes that it has given.
struct Screen {
    view: ViewMesher,
    meshes: BTreeMap<(ChunkPos<3>, usize), PackedMesh>,
    remeshed: Vec<(ChunkPos<3>, usize)>,
}

fn settings(distance: u32, detail: u32, culling: bool) -> ViewSettings {
    let mut settings = ViewSettings::to_distance(distance);
    (settings.detail, settings.culling) = (detail, culling);
    settings
}

impl Screen {
    fn new(settings: ViewSettings) -> Self {
        let mut view = ViewMesher::new(Meshing::default());
        view.configure(settings).unwrap();
        Self { view, meshes: BTreeMap::new(), remeshed: Vec::new() }
    }

    fn finish(&mut self, jobs: Vec<MeshJob>) {
        self.view.finish(jobs, |Remesh { chunk, layer, mesh, .. }| {
            self.remeshed.push((chunk, layer));
            if mesh.is_empty() {
                assert!(self.meshes.remove(&(chunk, layer)).is_some());
            } else {
                self.meshes.insert((chunk, layer), mesh.clone());
            }
        });
    }

    fn jobs(&mut self, terrain: &Terrain3, eyes: &[DVec3], budget: usize) -> Vec<MeshJob> {
        self.view.look(terrain, eyes.iter().copied()).unwrap();
        let mut jobs = self.view.loaded_jobs(terrain, budget);
        jobs.append(&mut self.view.far_jobs(terrain, budget));
        jobs
    }

    fn draw_all(&mut self, terrain: &Terrain3, eyes: &[DVec3]) {
        for _ in 0..200 {
            let jobs = self.jobs(terrain, eyes, 100);
            self.finish(jobs);
            if self.view.is_idle() {
                return;
            }
        }
        panic!("the view is never done");
    }

    fn quad_count(&self) -> usize {
        self.meshes.values().map(|mesh| mesh.quads().count()).sum()
    }

    /// The nearest quad that a ray meets from the front, among those that `counts`, and how far off that is.
    fn hit(&self, from: DVec3, way: DVec3, counts: impl Fn(&Quad) -> bool) -> Option<(f64, Quad)> {
        let is_near = |chunk: ChunkPos<3>| {
            (IVec3::from(chunk.region().min).as_dvec3() + 16.0 - from).reject_from(way).length() < 28.0
        };
        let quads = self.meshes.iter().filter(|((chunk, _), _)| is_near(*chunk));
        let hits = quads.flat_map(|(&(chunk, _), mesh)| mesh.quads().map(move |quad| (chunk, quad))).filter_map(
            |(chunk, quad)| {
                let (axis, is_positive) = (quad.side as usize / 2, quad.side as usize % 2 == 1);
                let first = (IVec3::from(chunk.region().min) + IVec3::from(quad.cell.map(i32::from))).as_dvec3();
                let far = (first[axis] + f64::from(u8::from(is_positive)) - from[axis]) / way[axis];
                let is_within = |number: usize| {
                    (0.0..=f64::from(quad.size[number]))
                        .contains(&(from + way * far - first).dot(ALONG[axis][number].as_dvec3()))
                };
                ((way[axis] < 0.0) == is_positive && far > 0.0 && is_within(0) && is_within(1) && counts(&quad))
                    .then_some((far, quad))
            },
        );
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Each ray that meets a real opaque cell within `reach` meets a quad no further off, and at that cell if it is `exact`.
    fn assert_whole(&self, truth: &Terrain3, eye: DVec3, [exact, reach]: [f64; 2], rng: &mut Rng) {
        let opaque = truth.materials().iter().filter(|(id, it)| it.opacity >= 1.0 && *id != MaterialId::AIR);
        let opaque = MaterialFilter::only(opaque.map(|(id, _)| id));
        let mut met = 0;
        for _ in 0..50_000 {
            let way = (DVec3::from_array([(); 3].map(|()| rng.f64() - 0.5)) * DVec3::new(1.0, 0.6, 1.0)).normalize();
            let Some(real) = truth.cast_ray(eye, way, reach, opaque).unwrap().filter(|hit| hit.distance > 0.0) else {
                continue;
            };
            let drawn = self.hit(eye, way, |quad| opaque.includes(quad.contents.material, truth.materials()));
            let (far, quad) = drawn.unwrap_or_else(|| panic!("a hole at {:?} from {eye}", real.cell));
            assert!(far <= real.distance + 1e-6, "a crack at {:?} from {eye}", real.cell);
            if real.distance < exact {
                assert!(far >= real.distance - 1e-6 && quad.contents == truth.cell(real.cell), "{quad:?} for {real:?}");
            }
            met += 1;
            if met == 300 {
                return;
            }
        }
        panic!("only {met} rays met anything");
    }
}

fn islands(seed: u64) -> Terrain3 {
    let mut terrain = Terrain3::infinite(Archipelago::V1, seed).unwrap();
    terrain.set_growth(Default::default()).unwrap();
    terrain
}

/// A copy with all around an eye loaded.
fn truth(terrain: &Terrain3, eye: DVec3, radius: i32) -> Terrain3 {
    let mut truth = terrain.clone();
    truth.load_cells(Region::of_cell(eye.floor().as_ivec3()).grown(radius)).unwrap();
    truth
}

#[test]
fn a_view_has_no_crack_or_hole_as_it_moves_and_the_world_is_dug_and_rolled_back() {
    for seed in seeds(10) {
        let (mut rng, mut terrain) = (Rng::with_seed(seed), islands(seed));
        let mut screen = Screen::new(settings(100, 20, true));
        let (mut eye, mut late, mut earlier) =
            (DVec3::new(400.0 * seed as f64, 0.0, 0.3), Vec::new(), terrain.snapshot());
        for round in 0..4 {
            for _ in 0..6 {
                eye += DVec3::new(9.1, 0.0, 20.0 * rng.f64() - 10.0);
                let ground = Archipelago::V1.ground_level(seed, eye.floor().as_ivec3().into());
                eye.y = f64::from(ground) + if round == 2 { -30.4 } else { 6.4 };
                terrain.set_viewer(ViewerId(0), eye, 24).unwrap();
                terrain.load_in_view();
                let aside = DVec3::new(160.0 * rng.f64() - 80.0, -10.0, 160.0 * rng.f64() - 80.0);
                terrain.carve(Shape::ball(eye + aside, 14)).unwrap();
                terrain.carve(Shape::capsule(eye, eye + aside, 5)).unwrap();
                terrain.deposit(Shape::ball(eye - aside, 4), MaterialId::SAND).unwrap();
                // Some jobs are finished long after those that follow them.
                let jobs = screen.jobs(&terrain, &[eye], 30);
                let (held, done): (Vec<_>, _) = jobs.into_iter().partition(|_| rng.u8(..8) == 0);
                late.extend(held);
                screen.finish(done);
            }
            match round {
                0 => earlier = terrain.snapshot(),
                3 => terrain.restore(&earlier),
                _ => {}
            }
            terrain.carve(Shape::ball(eye, 3)).unwrap();
            let jobs = screen.jobs(&terrain, &[eye], 1000);
            screen.finish(jobs);
            screen.finish(std::mem::take(&mut late));
            screen.draw_all(&terrain, &[eye]);
            screen.assert_whole(&truth(&terrain, eye, 100), eye, [30.0, 100.0], &mut rng);
        }
    }
}

#[test]
fn no_column_loses_its_ground_while_levels_swap_and_chunks_come_and_go() {
    let mut terrain = islands(1);
    let mut screen = Screen::new(settings(96, 20, true));
    screen.draw_all(&terrain, &[DVec3::new(0.5, 40.5, 0.5)]);
    for frame in 0..60 {
        let eye = DVec3::new(0.5 + f64::from(frame), 40.5, 0.5);
        terrain.set_viewer(ViewerId(0), eye, 20).unwrap();
        terrain.tick();
        let jobs = screen.jobs(&terrain, &[eye], 3);
        screen.finish(jobs);
        for [x, z] in Region::new([-1, -3], [5, 3]).cells().map(|column| column.map(|part| 16 * part)) {
            let hit = screen.hit(
                DVec3::new(f64::from(x) + 0.5, 90.0, f64::from(z) + 0.5),
                DVec3::new(1e-9, -1.0, 1e-9),
                |_| true,
            );
            let ground = f64::from(Archipelago::V1.ground_level(1, [x, 0, z]));
            assert!(hit.is_some_and(|(far, _)| 90.0 - far > ground - 1e-3), "{x}, {z} in frame {frame}");
        }
    }
    assert!(screen.remeshed.len() > screen.meshes.len() + 50);
}

#[test]
fn in_full_detail_and_with_no_culling_a_view_is_the_meshes_of_its_chunks() {
    let mut rng = Rng::with_seed(4);
    let (mut terrain, mut screen) = (jumble::<3>(&mut rng), Screen::new(settings(0, u32::MAX, false)));
    for _ in 0..30 {
        terrain.loosen(random_solid(&mut rng, terrain.region(), 5).shape()).unwrap();
        terrain.tick();
        screen.draw_all(&terrain, &[DVec3::splat(900.0)]);
        for (chunk, layer) in terrain.region().chunks().flat_map(|chunk| [(chunk, 0), (chunk, 1)]) {
            let shown = screen.meshes.get(&(chunk, layer)).into_iter().flat_map(PackedMesh::quads);
            let meshing = Meshing::only([MaterialFilter::SOLID, MaterialFilter::FLOWING][layer]);
            assert_eq!(Vec::from_iter(shown), terrain.quads(chunk, meshing));
        }
    }
}

/// A block of stone with a room deep inside.
fn vault() -> Terrain3 {
    let mut terrain = Terrain3::bounded([160, 200, 160]).unwrap();
    terrain.deposit(Shape::cuboid([0; 3], [160, 150, 160]), STONE).unwrap();
    terrain.carve(Shape::cuboid([70; 3], [90; 3])).unwrap();
    terrain
}

#[test]
fn a_cave_is_meshed_when_an_eye_could_see_into_it() {
    let (room, above, inside) = ((ChunkPos([2; 3]), 0), DVec3::new(80.5, 170.5, 80.5), DVec3::splat(80.5));
    let meshed_for = |terrain: &Terrain3, eyes: &[DVec3], culling| {
        let mut screen = Screen::new(settings(0, 256, culling));
        screen.draw_all(terrain, eyes);
        [room, (ChunkPos([2, 4, 2]), 0)].map(|key| screen.meshes.contains_key(&key))
    };
    let mut terrain = vault();
    assert_eq!(meshed_for(&terrain, &[above], true), [false, true]);
    assert_eq!(meshed_for(&terrain, &[inside], true), [true, false]);
    assert_eq!(meshed_for(&terrain, &[above, inside], true), [true, true]);
    assert!(meshed_for(&terrain, &[inside, above + DVec3::Y * 900.0], true)[1], "from past the horizon");
    assert_eq!(meshed_for(&terrain, &[above], false), [true, true]);
    assert_eq!(meshed_for(&terrain, &[DVec3::new(20.0, 100.0, 20.0)], true), [true, true], "from inside the stone");

    // The shaft and what it shows come in one batch.
    let mut screen = Screen::new(ViewSettings::default());
    screen.draw_all(&terrain, &[above]);
    terrain.carve(Shape::cuboid([80, 85, 80], [81, 150, 81])).unwrap();
    let jobs = screen.jobs(&terrain, &[above], 64);
    screen.finish(jobs);
    assert_eq!(screen.hit(above, DVec3::new(1e-9, -1.0, 1e-9), |_| true).map(|(far, _)| far), Some(100.5));
    for eye in [DVec3::new(-200.3, 260.1, 50.2), DVec3::new(250.3, -60.1, 240.2)] {
        screen.draw_all(&terrain, &[eye]);
        screen.assert_whole(&terrain, eye, [200.0, 600.0], &mut Rng::with_seed(1));
    }
}

#[test]
fn an_edit_meshes_only_the_chunk_and_the_layer_that_it_touches() {
    let (mut terrain, mut screen, eye) =
        (vault(), Screen::new(ViewSettings::default()), [DVec3::new(80.0, 170.0, 80.0)]);
    screen.draw_all(&terrain, &eye);
    for (material, layers) in [(STONE, vec![0]), (MaterialId::SAND, vec![1]), (MaterialId::AIR, vec![1])] {
        screen.remeshed.clear();
        terrain.set_cell([80, 150, if material == STONE { 70 } else { 80 }], material).unwrap();
        screen.draw_all(&terrain, &eye);
        assert_eq!(screen.remeshed, Vec::from_iter(layers.into_iter().map(|layer| (ChunkPos([2, 4, 2]), layer))));
    }
}

#[test]
fn far_land_has_fewer_quads_the_look_of_its_top_and_its_water_at_the_real_level() {
    let mut terrain = Terrain3::bounded([64; 3]).unwrap();
    let height = |x: i32, z: i32| 8 + (x + z) / 4;
    let hill = |[x, y, z]: [i32; 3]| match height(x, z) - y {
        2.. => MaterialId::DIRT,
        1 => MaterialId::GRASS,
        _ if y < 21 => MaterialId::WATER,
        _ => MaterialId::AIR,
    };
    terrain.write_cells(Grid3::from_fn(terrain.region(), hill).unwrap()).unwrap();
    let mut quads = usize::MAX;
    for away in [0.0, 200.0, 330.0, 900.0] {
        let mut screen = Screen::new(settings(0, 100, false));
        screen.draw_all(&terrain, &[DVec3::new(-away, 40.0, 0.0)]);
        assert!(screen.quad_count() < quads);
        quads = screen.quad_count();
        let tops: Vec<_> =
            screen.meshes.values().flat_map(PackedMesh::quads).filter(|quad| quad.side == Side::Top).collect();
        let tops_of = |material| tops.iter().filter(move |quad| quad.contents.material == material);
        assert!(tops_of(MaterialId::WATER).all(|quad| quad.cell[1] == 20) && tops_of(MaterialId::WATER).count() > 0);
        assert!(tops_of(MaterialId::GRASS).count() > 0 && (away > 0.0 || tops_of(MaterialId::DIRT).count() == 0));
        let seen = screen.hit(DVec3::new(50.5, 60.0, 50.5), DVec3::new(1e-9, -1.0, 1e-9), |_| true);
        assert_eq!(seen.map(|(_, quad)| quad.contents.material), Some(MaterialId::GRASS));
    }
}

#[test]
fn what_is_left_behind_goes_and_bad_input_is_refused() {
    let (mut terrain, mut screen) = (islands(1), Screen::new(settings(40, 256, true)));
    terrain.set_viewer(ViewerId(0), [0, 20, 0], 20).unwrap();
    terrain.load_in_view();
    screen.draw_all(&terrain, &[DVec3::new(0.0, 20.0, 0.0)]);
    terrain.remove_viewer(ViewerId(0));
    terrain.load_in_view();
    screen.draw_all(&terrain, &[DVec3::new(1e6, 20.0, 0.0)]);
    assert!(!screen.meshes.is_empty() && screen.meshes.keys().all(|(chunk, _)| chunk.0[0] > 30_000));
    screen.view.configure(ViewSettings::default()).unwrap();
    screen.draw_all(&terrain, &[DVec3::new(1e6, 20.0, 0.0)]);
    assert!(screen.meshes.is_empty());

    assert!(screen.view.look(&terrain, [[f64::NAN; 3]]).unwrap_err().to_string().contains("an eye"));
    assert!(screen.view.configure(ViewSettings::to_distance(1025)).unwrap_err().to_string().contains("1025"));
    assert!(screen.view.configure(settings(0, 0, true)).is_err());
    let edge = f64::from(landslip::limits::COORDINATE);
    screen.view.configure(ViewSettings::to_distance(20)).unwrap();
    screen.draw_all(&terrain, &[DVec3::new(edge, 20.0, -edge), DVec3::splat(-edge)]);
    assert!(!screen.meshes.is_empty());
}
