//! Light, against a plain flood from nothing.

use std::array::from_fn;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use fastrand::Rng;
use landslip::draw::Meshing;
use landslip::light::{Daylight, LampId, Light, LightMap, LightSettings};
use landslip::prelude::*;
use landslip::{ChunkPos, Error, Form, Rgb};
use landslip_testing::{seeds, share_of};

use crate::scenes::*;

in_both_dimensions!(
    light_equals_a_plain_flood_through_edits_flow_and_lamps,
    light_equals_a_plain_flood_as_a_world_streams,
    a_sleeping_piece_casts_shade_until_it_is_gone,
    a_deep_cave_is_dark_though_the_ground_over_it_is_not_loaded,
    a_torch_lights_a_cave_and_a_platform_lets_the_sun_in,
    bad_input_is_refused_and_changes_nothing,
);

/// A light map, and all that it has been told.
struct Lit<const N: usize> {
    map: LightMap<N>,
    lamps: BTreeMap<u64, ([i32; N], Rgb)>,
    /// The plain flood at the last check.
    seen: HashMap<[i32; N], [u8; 4]>,
}

impl<const N: usize> Lit<N> {
    fn new(rng: &mut Rng) -> Self {
        let mut map = LightMap::default();
        map.settings.reach = Some(rng.u8(4..40).into());
        map.settings.depth = Some([0.0, 3.0, 9.0][rng.usize(..3)]);
        Self { map, lamps: BTreeMap::new(), seen: HashMap::new() }
    }

    fn move_a_lamp(&mut self, rng: &mut Rng, region: Region<N>) {
        let id = rng.u64(..4);
        if rng.u8(..4) == 0 {
            self.lamps.remove(&id);
            self.map.remove_lamp(LampId(id));
        } else {
            let (cell, color) = (random_point(rng, region).map(|part| part as i32), from_fn(|_| rng.u8(..)));
            self.lamps.insert(id, (cell, color));
            self.map.set_lamp(LampId(id), cell, color);
        }
    }

    /// `within` has all that is loaded. It returns how many samples are neither dark nor open sky.
    fn check(&mut self, terrain: &Terrain<N>, within: Region<N>, context: impl std::fmt::Debug) -> usize {
        let changed = BTreeSet::from_iter(self.map.update(terrain).unwrap());
        let plain = self.flood(terrain, within);
        for (&cell, &light) in &plain {
            assert_eq!(self.map.at(cell).to_bytes(), light, "at {cell:?}, {context:?}");
            let is_reported = self.seen.get(&cell) == Some(&light) || changed.contains(&ChunkPos::of_cell(cell));
            assert!(is_reported, "the change at {cell:?} is not reported, {context:?}");
        }
        assert_eq!(self.map.update(terrain).unwrap(), [], "{context:?}");
        self.seen = plain;
        self.seen.values().filter(|light| !matches!(light, [0, 0, 0, 0 | 255])).count()
    }

    /// The light of each sample, by its first cell in the terrain. Light only ever rises here, from a queue.
    fn flood(&self, terrain: &Terrain<N>, within: Region<N>) -> HashMap<[i32; N], [u8; 4]> {
        let size = if N == 2 && terrain.settings().smooth_steps { 4 } else { 1 };
        let per_sample = |cells: Option<f64>| (255.0 * f64::from(size) / cells.unwrap()).round().min(255.0) as u8;
        let (air, opaque) = (per_sample(self.map.settings.reach), per_sample(self.map.settings.depth));
        let lattice =
            Region::new(within.min.map(|it| it.div_euclid(size)), within.max.map(|it| (it - 1).div_euclid(size) + 1));
        let cells_of = |sample: [i32; N]| {
            Region::new(sample.map(|it| it * size), sample.map(|it| (it + 1) * size)).intersection(&within)
        };
        let number = |sample: [i32; N]| {
            (0..N).fold(0, |all, axis| all * lattice.size()[axis] + sample[axis] - lattice.min[axis]) as usize
        };
        let sleepers = Vec::from_iter(terrain.all_debris().filter(|piece| piece.is_asleep()));
        let islands = terrain.generator().and_then(Archipelago::from_id).zip(terrain.world_seed());

        let count = lattice.cell_count() as usize;
        let (mut losses, mut suns, mut light) = (vec![None; count], vec![0u8; count], vec![[0u8; 4]; count]);
        let mut samples = Vec::from_iter(lattice.cells().filter(|&it| terrain.is_loaded(cells_of(it))));
        samples.reverse();
        for &sample in &samples {
            let cells = cells_of(sample);
            let (mut loss, mut glow, mut shades) = (0, [0; 3], vec![Vec::new(); size as usize]);
            for cell in cells.cells() {
                let material = material_at(terrain, &sleepers, cell);
                let opacity = if material.form == Form::Wall { material.opacity } else { 0.0 };
                let of_air = |share: f32| (share * f32::from(air)).round() as u32;
                loss += if opacity == 1.0 { opaque.into() } else { of_air(opacity) };
                shades[(cell[0] - cells.min[0]) as usize].push(if opacity == 1.0 {
                    255
                } else {
                    of_air(opacity * opacity)
                });
                let own = material.color.map(|it| ((f32::from(it) * 255.0).sqrt() * material.glow).round() as u8);
                let lamps = self.lamps.values().filter(|lamp| lamp.0 == cell).map(|lamp| lamp.1);
                glow = lamps.chain([own]).fold(glow, |all, color| from_fn(|at| color[at].max(all[at])));
            }
            let column = |it: &Vec<u32>| if it.contains(&255) { 255 * it.len() as u32 } else { it.iter().sum() };
            let mean = |sum: u32| sum.div_ceil(cells.cell_count() as u32) as u8;
            let above: [i32; N] = from_fn(|axis| sample[axis] + i32::from(axis == 1));
            let entering = if lattice.contains(above) && losses[number(above)].is_some() {
                suns[number(above)]
            } else {
                let cell = above.map(|it| it * size);
                255 * u8::from(islands.is_none_or(|(land, seed)| cell[1] >= land.ground_level(seed, cell).max(0)))
            };
            let at = number(sample);
            suns[at] = entering.saturating_sub(mean(shades.iter().map(column).sum()));
            (losses[at], light[at]) = (Some(mean(loss)), [glow[0], glow[1], glow[2], suns[at]]);
        }

        let steps = Region::of_cell([0; N]).grown(1).cells().filter_map(|step| {
            match step.iter().filter(|it| **it != 0).count() {
                1 => Some((step, air)),
                2 if N == 2 => Some((step, (f64::from(air) * 181.0 / 128.0).ceil() as u8)),
                _ => None,
            }
        });
        let steps: Vec<_> = steps.collect();
        let mut queue =
            std::collections::VecDeque::from_iter(samples.iter().copied().filter(|&it| light[number(it)] != [0; 4]));
        while let Some(from) = queue.pop_front() {
            let own = light[number(from)];
            for &(step, way) in &steps {
                let to = from_fn(|axis| from[axis] + step[axis]);
                let Some(loss) = lattice.contains(to).then(|| losses[number(to)]).flatten() else { continue };
                let old = light[number(to)];
                let new = from_fn(|at| old[at].max(own[at].saturating_sub(way).saturating_sub(loss)));
                if new != old {
                    light[number(to)] = new;
                    queue.push_back(to);
                }
            }
        }
        samples.into_iter().map(|sample| (cells_of(sample).min, light[number(sample)])).collect()
    }
}

/// The material of a cell, or else of the first sleeping piece that holds its center.
fn material_at<'a, const N: usize>(
    terrain: &'a Terrain<N>,
    sleepers: &[landslip::DebrisPiece<N>],
    cell: [i32; N],
) -> &'a MaterialDef {
    let material = |contents: Cell| terrain.materials().get(contents.material).unwrap();
    let center = cell.map(|part| f64::from(part) + 0.5);
    let of_pieces = sleepers.iter().filter(|piece| piece.bounds().contains(center)).map(|piece| {
        let pose = piece.latest_pose();
        let [x, y, z, w] = pose.quaternion();
        let cross = |[a, b, c]: [f64; 3]| [z * b - y * c, x * c - z * a, y * a - x * b];
        let arm = from_fn(|axis| if axis < N { center[axis] - pose.position[axis] } else { 0.0 });
        let (once, twice) = (cross(arm), cross(cross(arm)));
        let own = |axis: usize| piece.pivot_in_cells()[axis] + arm[axis] + 2.0 * (w * once[axis] + twice[axis]);
        material(piece.grid().get(from_fn::<_, N, _>(|axis| own(axis).floor() as i32)))
    });
    let own = material(terrain.grid().get(cell));
    std::iter::once(own).chain(of_pieces).find(|it| it.phase == Phase::Solid).unwrap_or(own)
}

fn stir<const N: usize>(terrain: &mut Terrain<N>, rng: &mut Rng, within: Region<N>) {
    let shape = random_solid(rng, within, if N == 2 { 14 } else { 5 }).shape();
    let special = [MaterialId::LAVA, MaterialId::TORCH, MaterialId::GLASS, MaterialId::PLATFORM][rng.usize(..4)];
    match rng.u8(..6) {
        0 => drop(terrain.deposit(shape, special).unwrap()),
        1 => drop(terrain.deposit(shape, random_cell(rng)).unwrap()),
        2 => drop(terrain.explode(Explosion::new(random_point(rng, within), 4)).unwrap()),
        3 => drop(terrain.carve(shape).unwrap()),
        _ => (0..rng.u8(1..60)).for_each(|_| terrain.tick()),
    }
}

fn light_equals_a_plain_flood_through_edits_flow_and_lamps<const N: usize>() {
    let (mut shaded, mut with_sleepers) = (0, 0);
    for seed in seeds(30) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = jumble::<N>(&mut rng);
        terrain.configure(|settings| settings.smooth_steps = seed % 2 == 0).unwrap();
        terrain.extract_unanchored();
        let (mut lit, start) = (Lit::new(&mut rng), terrain.snapshot());
        for step in 0..24 {
            let region = terrain.region();
            stir(&mut terrain, &mut rng, region);
            match rng.u8(..24) {
                0..8 => lit.move_a_lamp(&mut rng, region),
                8 => change_material(&mut terrain, STONE, |it| (it.opacity, it.glow) = (0.5, 0.3)),
                9 if lit.seen.contains_key(&region.min) && step > 16 => terrain = jumble(&mut rng),
                10 if step <= 16 => terrain.restore(&start),
                11 => lit.map.settings.reach = Some(rng.u8(4..40).into()),
                12 => continue,
                _ => {}
            }
            shaded += lit.check(&terrain, terrain.region(), (seed, step));
            with_sleepers += usize::from(terrain.all_debris().any(|piece| piece.is_asleep()));
        }
    }
    assert!(shaded > share_of(100_000) && with_sleepers > share_of(30), "{shaded}, {with_sleepers}");
}

fn light_equals_a_plain_flood_as_a_world_streams<const N: usize>() {
    for seed in seeds(10) {
        let mut rng = Rng::with_seed(seed);
        let islands = Archipelago::V1.with_scale(if N == 2 && seed % 2 == 0 { 4 } else { 1 }).unwrap();
        let mut terrain = Terrain::<N>::infinite(islands, seed).unwrap();
        let (mut lit, mut start) = (Lit::new(&mut rng), None);
        let (near, radius) =
            if N == 2 { (Region::of_size([0; N]).grown(96), 70) } else { (Region::of_size([0; N]).grown(24), 14) };
        let within = Region::of_size([0; N]).grown(if N == 2 { 320 } else { 96 });
        for step in 0..if N == 2 { 20 } else { 8 } {
            let center = random_point(&mut rng, near);
            terrain.set_viewer(ViewerId(0), center, radius).unwrap();
            terrain.tick();
            let around = Region::of_cell(center.map(|part| part as i32)).grown(radius / 2);
            stir(&mut terrain, &mut rng, around);
            lit.move_a_lamp(&mut rng, around);
            let start = start.get_or_insert_with(|| terrain.snapshot());
            if step == 6 {
                terrain.restore(start);
            }
            lit.check(&terrain, within, (seed, step));
            let loaded = within.chunks().filter(|chunk| terrain.is_loaded(chunk.region()));
            assert_eq!(BTreeSet::from_iter(lit.map.chunks()), loaded.collect());
        }
    }
}

/// Stone with a room in it, in a world of blocks.
fn cave<const N: usize>() -> Terrain<N> {
    let mut terrain = Terrain::bounded(at(64, 64, 32)).unwrap();
    terrain.set_preset(Preset::Blocks).unwrap();
    terrain.fill(Shape::cuboid([0; N], at(64, 40, 32)), STONE).unwrap();
    terrain.fill(Shape::cuboid(at(10, 10, 4), at(54, 20, 28)), Cell::AIR).unwrap();
    terrain.mark_start();
    terrain
}

fn lit<const N: usize>(terrain: &Terrain<N>) -> LightMap<N> {
    let mut light = LightMap::default();
    light.update(terrain).unwrap();
    light
}

fn a_sleeping_piece_casts_shade_until_it_is_gone<const N: usize>() {
    let mut terrain = cave::<N>();
    terrain.carve(Shape::cuboid(at(30, 20, 15), at(32, 40, 17))).unwrap();
    let (mut light, floor) = (lit(&terrain), at(30, 10, 15));
    assert_eq!(light.at(floor), Light::OPEN_SKY);

    terrain.deposit(Shape::cuboid(at(24, 41, 9), at(38, 47, 23)), MaterialId::WOOD).unwrap();
    terrain.extract_unanchored();
    settle(&mut terrain);
    assert!(terrain.all_debris().map(|piece| piece.is_asleep()).eq([true]));
    light.update(&terrain).unwrap();
    assert_eq!(light.at(floor), Light::DARK);

    terrain.carve(Shape::cuboid(at(20, 40, 5), at(42, 50, 27))).unwrap();
    light.update(&terrain).unwrap();
    assert_eq!(light.at(floor), Light::OPEN_SKY);
}

fn a_deep_cave_is_dark_though_the_ground_over_it_is_not_loaded<const N: usize>() {
    let mut terrain = Terrain::<N>::infinite(Archipelago::V1.with_scale(4).unwrap(), 1).unwrap();
    let (deep, high) = (ChunkPos::of_cell(at(0, -100, 0)).region(), ChunkPos::of_cell(at(0, 900, 0)).region());
    for region in [deep, high] {
        terrain.load_cells(region).unwrap();
        terrain.fill(Shape::cuboid(region.min, region.max), Cell::AIR).unwrap();
    }
    let light = lit(&terrain);
    assert!(deep.cells().all(|cell| light.at(cell).sky == 0));
    assert!(high.cells().all(|cell| light.at(cell) == Light::OPEN_SKY));
    assert_eq!([light.at(at(500, -300, 0)), light.at(at(500, 900, 0))], [Light::DARK, Light::OPEN_SKY]);
}

fn a_torch_lights_a_cave_and_a_platform_lets_the_sun_in<const N: usize>() {
    let mut terrain = cave::<N>();
    terrain.set_cell(at(20, 10, 16), MaterialId::TORCH).unwrap();
    let light = lit(&terrain);
    let [red, green, blue] = light.at(at(26, 10, 16)).color;
    assert!(red > green && green > blue && blue > 40 && light.at(at(26, 10, 16)).sky == 0);
    assert_eq!(light.at(at(45, 10, 16)), Light::DARK);
    let chunk = ChunkPos::of_cell(at(20, 10, 16));
    let by_cell = chunk.region().cells().map(|cell| light.at(cell));
    assert!(by_cell.eq(light.samples(chunk)) && light.uniform_light(chunk).is_none());

    terrain.fill(Shape::cuboid(at(45, 20, 16), at(46, 40, 17)), MaterialId::PLATFORM).unwrap();
    assert_eq!(lit(&terrain).at(at(45, 10, 16)), Light::OPEN_SKY);
}

fn bad_input_is_refused_and_changes_nothing<const N: usize>() {
    let terrain = cave::<N>();
    let mut light = lit(&terrain);
    for (reach, depth) in [(f64::NAN, 0.0), (0.0, 0.0), (1e9, 0.0), (9.0, -1.0), (9.0, f64::INFINITY)] {
        (light.settings.reach, light.settings.depth) = (Some(reach), Some(depth));
        assert!(matches!(light.update(&terrain), Err(Error::OutOfRange { .. })));
    }
    light.settings = LightSettings::default();
    assert!(matches!(light.update(&Terrain::bounded([1 << 20; N]).unwrap()), Err(Error::TooLarge { .. })));
    for far in [i32::MIN, i32::MAX] {
        light.set_lamp(LampId(far as u64), [far; N], [255; 3]);
        assert_eq!(light.at([far; N]), Light::OPEN_SKY);
        assert!(light.samples(ChunkPos([far; N])).iter().all(|&sample| sample == Light::OPEN_SKY));
    }
    for odd in [f64::NAN, f64::INFINITY, -1e300] {
        assert_eq!(light.smooth_at([odd; N]).color, [0; 3]);
    }
    assert_eq!(light.update(&terrain).unwrap(), []);
    assert!(Daylight::at_hour(f64::NAN).is_err());
}

#[test]
fn the_day_is_white_at_noon_red_at_dusk_and_blue_at_night() {
    let seen = |hour| Light::OPEN_SKY.under(Daylight::at_hour(hour).unwrap());
    assert_eq!((seen(12.0), seen(-1.0)), ([1.0; 3], seen(23.0)));
    assert!(seen(17.75)[0] > 1.5 * seen(17.75)[2] && seen(0.0)[2] > 1.5 * seen(0.0)[0] && seen(0.0)[2] < 0.5);
    assert_eq!(Light::DARK.under(Daylight::NOON), Light::DARK.under(Daylight::at_hour(0).unwrap()));
}

#[test]
fn a_lit_picture_keeps_its_colors_in_the_sun_and_is_dark_in_the_ground() {
    let mut terrain = cave::<2>();
    terrain.set_cell([5, 50], MaterialId::PLATFORM).unwrap();
    let (light, plain) = (lit(&terrain), terrain.paint_cells(terrain.region()).unwrap());
    let mut picture = plain.clone();
    light.illuminate(&mut picture, Daylight::NOON).unwrap();
    let pixel = |rgba: &[u8], x: usize, y: usize| rgba.as_chunks::<4>().0[(63 - y) * 64 + x];
    assert_eq!(pixel(&picture.rgba, 5, 50), pixel(&plain.rgba, 5, 50));
    let [surface, below, deep] = [39, 37, 28].map(|y| pixel(&picture.rgba, 30, y));
    assert!(surface[0] > below[0] && below[0] > deep[0] && deep[0] < 12 && deep[3] == 255);
    assert_eq!(pixel(&light.paint(terrain.region(), Daylight::NOON).unwrap().rgba, 30, 50), [255; 4]);
    picture.rgba.pop();
    assert!(light.illuminate(&mut picture, Daylight::NOON).is_err());
}

#[test]
fn a_lit_mesh_has_the_same_faces_and_is_split_only_where_light_varies() {
    let mut terrain = cave::<3>();
    terrain.set_cell([20, 10, 16], MaterialId::TORCH).unwrap();
    let (light, meshing) = (lit(&terrain), Meshing::default());
    let area = |positions: &[[f32; 3]]| -> f32 {
        let of = |quad: &[[f32; 3]]| (0..3).map(|axis| (quad[3][axis] - quad[0][axis]).max(1.0)).product::<f32>();
        positions.chunks(4).map(of).sum()
    };
    let [cave, meadow] = [ChunkPos([0; 3]), ChunkPos([0, 1, 0])];
    let (plain, split) = (terrain.mesh(cave, meshing).opaque, light.mesh(&terrain, cave, meshing).opaque);
    assert!(area(&plain.positions) == area(&split.positions) && split.positions.len() > 4 * plain.positions.len());
    let floor = (0..split.light.len()).filter(|&it| split.normals[it][1] == 1.0 && split.positions[it][1] == 10.0);
    assert!(floor.clone().count() > 400);
    for vertex in floor {
        let [x, y, z] = split.positions[vertex].map(f64::from);
        assert_eq!(split.light[vertex], light.smooth_at([x.clamp(10.0, 32.0), y + 0.5, z.min(28.0 - 1e-9)]));
    }
    let open = light.mesh(&terrain, meadow, meshing).opaque;
    assert_eq!(open.positions, terrain.mesh(meadow, meshing).opaque.positions);
    assert!(open.light.len() == open.positions.len() && open.light.iter().all(|&it| it == Light::OPEN_SKY));
}

#[test]
fn blended_light_does_not_leak_between_blocks_that_meet_at_an_edge() {
    let mut terrain = cave::<3>();
    terrain.fill(Shape::cuboid([9, 20, 10], [10, 40, 11]), Cell::AIR).unwrap();
    let light = lit(&terrain);
    assert_eq!(light.smooth_at([9.99, 20.01, 10.5]), Light::OPEN_SKY);
    assert_eq!(light.smooth_at([10.01, 19.99, 10.5]), Light::DARK);
}
