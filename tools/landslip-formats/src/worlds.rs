//! Terrains that between them have every part of a save.

use landslip::generate::{Draft, Generator, Relief, Site};
use landslip::growth::{Growth, Plant, Sprouting, Turf};
use landslip::physics::BodyState;
use landslip::prelude::*;
use landslip::{ChunkPos, Command, Edit, Floating, Form, Grid, Rubble, Settings, Side, Texture, Transition, Viewer};

use crate::edits::{STEEL, block};
use crate::{Result, at};

/// It is defined after steel.
const GLASS: MaterialId = MaterialId::from_bits(257);
const MUD: MaterialId = MaterialId::from_bits(258);

pub const LORRY: WeightId = WeightId(7);

/// It is 4 world units deep in 3D.
fn cuboid<const N: usize>([left, bottom, right, top]: [i32; 4]) -> Shape<N> {
    Shape::cuboid(at(left, bottom, 6), at(right, top, 10))
}

/// No number in it is the default, so that a field which is lost shows.
pub fn glass() -> Result<MaterialDef> {
    let mut glass = MaterialDef::new("glass \"é\"", [180, 220, 255]);
    glass.letter = Some('Z');
    glass.texture = Some(Texture::new([2, 1], [[1, 2, 3], [250, 251, 252]])?);
    (glass.noise, glass.opacity, glass.glow) = (0.375, 0.5, 0.25);
    (glass.density, glass.hardness, glass.friction, glass.restitution) = (2.25, 7.5, 0.125, 0.3);
    (glass.fracture, glass.rubble) = (Fracture::Shards(5), Rubble::Other(MaterialId::SAND));
    Ok(glass)
}

fn define_materials<const N: usize>(terrain: &mut Terrain<N>) -> Result<()> {
    let mut mud = MaterialDef::new("mud", [90, 60, 30]);
    (mud.phase, mud.viscosity) = (Phase::Liquid, 3.5);
    mud.decay = Some(Transition::new(MaterialId::WATER, 9000.0));
    mud.hardening = Some(Transition::new(MaterialId::DIRT, 700.0));
    let mut rivet = MaterialDef::new("rivet", [5, 5, 5]);
    (rivet.destructible, rivet.anchor) = (false, true);
    (rivet.fracture, rivet.rubble) = (Fracture::Chunks(7), Rubble::None);
    for material in [glass()?, mud, rivet] {
        terrain.define_material(material)?;
    }
    terrain.change_material(MaterialId::WOOD, |wood| wood.hardness = 11.5)?;
    Ok(terrain.define_reaction(Reaction::new([MUD, MaterialId::LAVA], [GLASS, MaterialId::STEAM], 0.75))?)
}

/// Here too no field is the default.
pub fn odd_settings<const N: usize>() -> Settings {
    let mut settings = Settings::default();
    (settings.tick_length, settings.max_catch_up, settings.seed) = (0.02, 3, u64::MAX - 5);
    settings.open_sides = [Side::Left, Side::Right, Side::Bottom, Side::Top, Side::Back, Side::Front][..2 * N].into();
    (settings.flow, settings.detach) = (false, false);
    (settings.floating, settings.motion, settings.landing) = (Floating::Fall, Motion::Rigid, Landing::Auto);
    settings.debris_blockers = MaterialFilter::FIRM.with(MUD).without(MaterialId::LEAVES);
    (settings.gravity, settings.terminal_speed, settings.max_spin) = (123.5, 456.0, 2.5);
    (settings.shatter_speed, settings.fracture_speed, settings.rest_time) = (78.0, 9.5, 1.25);
    (settings.max_pieces, settings.max_particles) = (99, 999);
    (settings.loads_per_tick, settings.edits_per_tick, settings.outline_tolerance) = (5, 77, 0.3);
    settings
}

pub fn odd_anchors<const N: usize>() -> Anchors<N> {
    Anchors::NONE.with_region(Region::new(at(0, 0, 0), at(128, 1, 48)))
}

pub fn odd_growth<const N: usize>() -> Result<Growth<N>> {
    let stalk = |height| Grid::from_fn(Region::of_size(at(1, height, 1)), |_| MaterialId::CACTUS);
    let mut cactus = Plant::new(MaterialId::SAPLING, MaterialId::CACTUS, vec![stalk(2)?, stalk(4)?], 31.0);
    let unsown = cactus.clone();
    cactus.sprouting = Some(Sprouting::new(MaterialId::SAND, 4000.0, 6));
    let mut moss = Turf::new(MaterialId::LEAVES, MaterialId::CRYSTAL, 12.5);
    moss.depth = 3;
    let mut growth = Growth::default();
    (growth.turfs, growth.plants) = (vec![moss], vec![cactus, unsown]);
    (growth.see_through, growth.delay, growth.speed) = (MaterialFilter::only([GLASS]), 600.0, 1.5);
    Ok(growth)
}

/// Makes a terrain's pieces fall square to the grid and settle, at the gravity of pixels.
fn falling<const N: usize>(mut terrain: Terrain<N>) -> Result<Terrain<N>> {
    terrain.set_preset(Preset::Pixels)?;
    terrain.configure(|settings| (settings.motion, settings.landing) = (Motion::Fall, Landing::Settle))?;
    Ok(terrain)
}

/// A slab of stone with its top at 7 world units, and cells of half a unit.
pub fn yard<const N: usize>() -> Result<Terrain<N>> {
    let mut terrain = falling(Terrain::bounded(at(128, 96, 48))?)?.with_cell_size(0.5)?.with_origin(at(-2, -1, -3))?;
    terrain.define_material(MaterialDef::new("steel", [120, 130, 140]))?;
    terrain.deposit(Shape::cuboid(at(-2, -1, -3), at(62, 7, 21)), MaterialId::STONE)?;
    Ok(terrain)
}

/// Saved with sand in the air, and an edit that flow has yet to see.
pub fn stirring<const N: usize>() -> Result<Terrain<N>> {
    let mut terrain = yard()?;
    terrain.deposit(cuboid([3, 30, 4, 31]), MaterialId::SAND)?;
    terrain.tick();
    terrain.deposit(cuboid([50, 30, 51, 31]), MaterialId::WATER)?;
    Ok(terrain)
}

/// Saved in the middle of everything: pieces and dust in flight, edits in the queue, and a cut that no tick has seen.
pub fn bounded<const N: usize>(edits: &[Edit<N>]) -> Result<Terrain<N>> {
    let mut terrain = yard()?;
    define_materials(&mut terrain)?;
    terrain.add_margin(3)?;
    terrain.set_anchors(odd_anchors())?;
    terrain.set_growth(odd_growth()?)?;
    terrain.deposit(cuboid([55, 7, 57, 17]), STEEL)?;
    terrain.mark_start();
    terrain.set_viewer(ViewerId(u64::MAX), at(1.5, 2.5, 3.5), 20.25)?;
    terrain.set_chunk_data(ChunkPos([0; N]), b"a chest")?;
    terrain.set_chunk_data(ChunkPos::of_cell(at(70, 90, 0)), b"in a chunk of air")?;
    let fluids = [MaterialId::SAND, MaterialId::WATER, MaterialId::SMOKE, MUD];
    for (x, material) in (0..).step_by(3).zip(fluids) {
        terrain.deposit(cuboid([x, 30, x + 1, 31]), Cell::colored(material, [x as u8, 99, 255]))?;
    }
    add_pieces(&mut terrain)?;
    add_dust(&mut terrain)?;

    // The next tick has to see the cut, so `detach` is on.
    terrain.configure(|settings| {
        *settings = odd_settings::<N>();
        settings.detach = true;
    })?;
    terrain.carve(cuboid([55, 9, 57, 10]))?;
    terrain.carve(cuboid([59, -1, 60, 0]))?;
    terrain.explode(Explosion::new(at(50, 40, 8), 1))?;
    for (place, edit) in edits.iter().enumerate() {
        terrain.queue_edit(2 - place as i32 / 3, edit.clone())?;
    }
    Ok(terrain)
}

pub fn turned_body<const N: usize>(position: [f64; N]) -> BodyState<N> {
    let mut body = BodyState::at(position).with_angle(0.75);
    if N == 3 {
        body.rotation = [0.5, -0.5, 0.5, 0.5];
    }
    (body.velocity, body.spin) = (at(1.5, -2.5, 0.25), [0.125, 0.25, -1.5]);
    (body.knock, body.is_grounded) = (3.0, true);
    body
}

/// One that falls and spans chunks, one that is rigid, and a persistent one that lies still.
fn add_pieces<const N: usize>(terrain: &mut Terrain<N>) -> Result<()> {
    let stamp = Stamp::new(block()?);
    terrain.deposit(cuboid([28, 29, 33, 33]), GLASS)?;
    terrain.loosen(cuboid([28, 29, 33, 33]))?;
    terrain.spawn_debris(Shape::stamp(stamp.clone(), at(20, 40, 8)), at(13.0, 4.0, -7.0))?;
    let rigid = terrain.spawn_debris(Shape::stamp(stamp.clone(), at(14, 20, 8)), [0; N])?[0];
    let persistent = terrain.spawn_persistent(Shape::stamp(stamp, at(20, 20, 8)))?[0];
    for step in 1..4 {
        let mut moving = turned_body(at(15.0, 21.0 - f64::from(step), 8.5));
        moving.velocity[1] *= f64::from(step);
        terrain.move_bodies([(rigid, moving), (persistent, BodyState::at(at(21.0, 20.75, 8.5)))])?;
        terrain.tick();
    }
    Ok(())
}

fn add_dust<const N: usize>(terrain: &mut Terrain<N>) -> Result<()> {
    terrain.set_cell(at(90, 60, 20), Cell::colored(STEEL, [4, 5, 6]))?;
    terrain.set_cell(at(91, 60, 20), MaterialId::WATER)?;
    terrain.explode(Explosion::new(at(43.5, 29.0, 7.0), 2).with_dust(1))?;
    terrain.tick();
    Ok(())
}

/// A game's generator, with settings and data of its own: a beam from bedrock, and one that floats.
pub struct Beams;

fn beam_cells<const N: usize>([left, bottom, right, top]: [i32; 4]) -> Region<N> {
    Region::new(at(left, bottom, 6), at(right, top, 10))
}

impl<const N: usize> Generator<N> for Beams {
    fn name(&self) -> &str {
        "beams"
    }

    fn version(&self) -> u32 {
        3
    }

    fn settings(&self) -> Vec<u8> {
        vec![7, 0, 255]
    }

    fn generate(&self, site: &Site<N>, draft: &mut Draft<N>) {
        draft.fill(beam_cells([2, 9, 4, 12]), MaterialId::BEDROCK);
        draft.fill(beam_cells([4, 10, 150, 11]), MaterialId::STONE);
        draft.fill(beam_cells([-40, 20, 100, 22]), MaterialId::WOOD);
        draft.fill(beam_cells([126, 11, 130, 15]), MaterialId::DIRT);
        if site.chunk() == ChunkPos([0; N]) {
            draft.set_data(b"generated");
        }
    }
}

pub fn frontier_area<const N: usize>() -> Region<N> {
    Region::new(at(-64, 0, 0), at(192, 32, 32))
}

/// It loads only what it is told to.
pub fn beams<const N: usize>() -> Result<Terrain<N>> {
    let mut terrain = falling(Terrain::infinite(Beams, u64::MAX - 1)?)?;
    terrain.configure(|settings| (settings.loads_per_tick, settings.motion) = (0, Motion::Vanish))?;
    Ok(terrain)
}

/// Its cuts wait for chunks: one that had an anchor, one that had none, and one where nothing is loaded.
pub fn frontier<const N: usize>() -> Result<Terrain<N>> {
    let mut terrain = beams()?;
    terrain.load_cells(beam_cells([0, 0, 20, 20]))?;
    for cut in [[9, 10, 10, 11], [9, 20, 10, 22], [126, 11, 130, 12]] {
        terrain.carve(cuboid(cut))?;
    }
    terrain.tick();
    terrain.configure(|settings| (settings.flow, settings.landing) = (false, Landing::Shatter))?;
    Ok(terrain)
}

/// A client's part of a world.
pub fn follower<const N: usize>() -> Result<Terrain<N>> {
    let mut leader = beams::<N>()?;
    leader.deposit(cuboid([2, 12, 4, 14]), MaterialId::CRYSTAL)?;
    leader.load_cells(frontier_area())?;
    let mut follower = leader.replica();
    follower.apply(&correction(&follower, &leader)?)?;
    follower.configure(|settings| settings.detach = false)?;
    Ok(follower)
}

pub fn correction<const N: usize>(follower: &Terrain<N>, leader: &Terrain<N>) -> Result<Command<N>> {
    let correction = leader.correction_for(follower, Some(Viewer::new(at(16, 16, 16), 4)))?;
    Ok(Command::Correct(correction.ok_or("no correction would do")?))
}

pub fn islands_area<const N: usize>() -> Region<N> {
    Region::new(at(-320, -32, -32), at(0, 32, 0))
}

/// Two moments of a world of the built-in generator. At the second, nothing flows, one changed chunk is put away,
/// and one is as it was generated again.
pub fn islands<const N: usize>() -> Result<[Terrain<N>; 2]> {
    let generator = Archipelago::V1.with_scale(2)?.with_relief(Relief::SineHills);
    let mut terrain = falling(Terrain::infinite(generator, 42)?)?;
    terrain.set_viewer(ViewerId(1), at(-300, 0, -16), 8)?;
    terrain.load_in_view();
    terrain.fill(Shape::ball(at(-300, -16, -16), 5), Cell::colored(MaterialId::CRYSTAL, [255, 0, 255]))?;
    terrain.set_chunk_data(ChunkPos::of_cell(at(-300, 1, -16)), b"left behind")?;
    let undone = terrain.copy_cells(Region::new(at(-150, -20, -20), at(-140, -10, -10)))?;
    terrain.fill(Shape::ball(at(-145, -15, -15), 3), MaterialId::BEDROCK)?;
    terrain.tick();
    let earlier = terrain.clone();

    terrain.write_cells(undone)?;
    terrain.set_viewer(ViewerId(1), at(-16, 0, -16), 8)?;
    terrain.load_in_view();
    terrain.fill(Shape::ball(at(-16, -16, -16), 4), MaterialId::WOOD)?;
    for _ in 0..5 {
        terrain.tick();
    }
    Ok([earlier, terrain])
}

pub fn tumbling_area<const N: usize>() -> Region<N> {
    Region::new(at(0, 2048, 0), at(256, 2112, 32))
}

/// High over an infinite world: a stack that is stored with its chunks, one that sleeps, a lift with its load, and a
/// ball that rolls.
pub fn tumbling<const N: usize>() -> Result<Terrain<N>> {
    let mut terrain = Terrain::infinite(Archipelago::V1, 3)?.with_preset(Preset::Voxels)?;
    let raised = |[left, bottom, right, top]: [i32; 4]| cuboid([left, 2060 + bottom, right, 2060 + top]);
    terrain.change_material(MaterialId::WOOD, |wood| (wood.strength.tension, wood.restitution) = (777.5, 0.125))?;
    terrain.set_viewer(ViewerId(0), at(30, 2070, 8), 24)?;
    terrain.set_viewer(ViewerId(1), at(230, 2070, 8), 16)?;
    terrain.load_in_view();
    terrain.fill(Shape::cuboid(at(0, 2056, 0), at(256, 2060, 16)), MaterialId::BEDROCK)?;
    for shape in [[10, 0, 16, 4], [11, 4, 15, 8], [228, 0, 234, 4], [229, 4, 233, 8]].map(raised) {
        terrain.spawn_prop(shape, MaterialId::BRICK, [0; N])?;
    }
    let run = |terrain: &mut Terrain<N>, ticks: u32| {
        for _ in 0..ticks {
            terrain.tick();
        }
    };
    run(&mut terrain, 60);
    terrain.remove_viewer(ViewerId(1));
    let lift = terrain.spawn_prop(raised([20, 0, 30, 2]), MaterialId::STEEL, [0; N])?[0];
    terrain.spawn_prop(raised([23, 2, 27, 6]), MaterialId::WOOD, [0; N])?;
    terrain.spawn_prop(Shape::ball(at(38, 2063, 8), 3), MaterialId::WOOD, at(9, 0, 0))?;
    let path = landslip::Path::new().move_by(at(0, 5, 0), 1).turn_about(at(25, 2065, 8), [0, 0, 1], 0.25, 2);
    terrain.drive_debris(lift, path.repeat())?;
    run(&mut terrain, 20);
    Ok(terrain)
}

pub fn rushing_area<const N: usize>() -> Region<N> {
    Region::of_size(at(96, 64, 3))
}

/// A tank that spurts, a sea that comes in, sand that falls, and a fire in the wind.
pub fn rushing<const N: usize>() -> Result<Terrain<N>> {
    let mut terrain = Terrain::bounded(rushing_area::<N>().max)?.with_preset(Preset::Pixels)?;
    terrain.configure(|settings| {
        settings.open_sides = vec![Side::Right];
        (settings.wind, settings.sea_level) = ([7.5, -2.25], Some(5.0));
    })?;
    let charge = Reaction::new([MaterialId::ACID, MaterialId::ICE], [MaterialId::FIRE; 2], 0.125);
    terrain.define_reaction(charge.needing_air().with_blast(2.5))?;
    let across = |[left, bottom, right, top]: [i32; 4]| Shape::cuboid(at::<N, _>(left, bottom, 0), at(right, top, 3));
    for (corners, material) in [
        ([0, 0, 22, 50], MaterialId::STONE),
        ([0, 16, 18, 50], MaterialId::WATER),
        ([18, 20, 22, 22], MaterialId::WATER),
        ([0, 50, 18, 52], MaterialId::OIL),
        ([18, 50, 22, 56], MaterialId::EMBER),
        ([60, 58, 64, 62], MaterialId::SAND),
    ] {
        terrain.fill(across(corners), material)?;
    }
    for _ in 0..24 {
        terrain.tick();
    }
    Ok(terrain)
}

/// A raft that sleeps afloat, water that a piece has squeezed out of a shut tank, a character's box, and a post whose
/// sand has just been dug away. It has the area of [`rushing`].
pub fn wading<const N: usize>() -> Result<Terrain<N>> {
    let mut terrain = Terrain::bounded(rushing_area::<N>().max)?.with_preset(Preset::Pixels)?;
    let across = |[left, bottom, right, top]: [i32; 4]| Shape::cuboid(at::<N, _>(left, bottom, 0), at(right, top, 3));
    for (corners, material) in [
        ([0, 0, 96, 20], MaterialId::STONE),
        ([2, 2, 40, 20], MaterialId::AIR),
        ([2, 2, 40, 14], MaterialId::WATER),
        ([44, 2, 60, 12], MaterialId::WATER),
        ([70, 10, 90, 20], MaterialId::SAND),
        ([78, 20, 82, 30], MaterialId::WOOD),
    ] {
        terrain.fill(across(corners), material)?;
    }
    terrain.spawn_prop(across([12, 14, 28, 18]), MaterialId::WOOD, [0; N])?;
    terrain.spawn_prop(across([50, 2, 52, 4]), MaterialId::STEEL, [0; N])?;
    for _ in 0..600 {
        terrain.tick();
    }
    terrain.show_character(
        landslip::CharacterId(7),
        landslip::Bounds { min: at(16.5, 17.0, 0.5), max: at(19.5, 24.0, 2.5) },
    )?;
    terrain.carve(across([76, 18, 84, 20]))?;
    Ok(terrain)
}

pub fn straining_area<const N: usize>() -> Region<N> {
    Region::of_size(at(128, 64, 96))
}

/// Load has broken a ledge, and a slab has a weight on it. In 3D the slab is still being judged, and a cut waits for its turn.
pub fn straining<const N: usize>() -> Result<Terrain<N>> {
    let size = straining_area::<N>().max;
    let mut terrain = Terrain::bounded(size)?;
    let across = |[left, bottom, right, top]: [i32; 4]| Shape::cuboid(at::<N, _>(left, bottom, 0), at(right, top, 96));
    terrain.fill(across([0, 0, 4, size[1]]), MaterialId::BEDROCK)?;
    terrain.fill(across([4, 24, 100, 44]), MaterialId::STEEL)?;
    terrain.fill(across([100, 24, size[0], size[1]]), MaterialId::LEAVES)?;
    terrain.configure(|it| {
        (it.load, it.standard_strength, it.ground_thickness) = (true, 0.75, 36);
        it.motion = Motion::Vanish;
    })?;
    terrain.fill(cuboid([4, 4, 60, 6]), MaterialId::BRICK)?;
    while !terrain.is_quiet() {
        terrain.tick();
    }
    terrain.set_weight(LORRY, at(40.5, 44.0, 8.0), 12.5)?;
    while !terrain.tick_count().is_multiple_of(8) {
        terrain.tick();
    }
    for x in [20, 100] {
        terrain.carve(cuboid([x, 24, x + 2, 26]))?;
        terrain.tick();
    }
    Ok(terrain)
}

/// Cells with tags, damage and objects in the terrain, in a piece and in dust, and a material of each form.
pub fn marked<const N: usize>() -> Result<Terrain<N>> {
    let mut terrain = yard::<N>()?;
    for (x, form) in [(4, Form::Fixture), (8, Form::Platform), (12, Form::Ladder)] {
        let mut material = MaterialDef::new(format!("{form:?}"), [200, 100, 50]);
        material.form = form;
        let (material, shape) = (terrain.define_material(material)?, Shape::cuboid(at(x, 7, 6), at(x + 3, 12, 9)));
        terrain.deposit(shape.clone(), Cell::tagged(material, x as u32))?;
        terrain.mark_object(shape.clone())?;
        terrain.dig(shape, 2.5)?;
    }
    let mut grid = terrain.copy_cells(Region::new(at(4, 7, 6), at(7, 12, 9)))?;
    grid.set(at(4, 7, 6), Cell::tagged(MaterialId::SAND, 99))?;
    terrain.spawn_debris(Shape::stamp(Stamp::new(grid), at(20, 20, 6)), at(5, 0, 0))?;
    Ok(terrain)
}
