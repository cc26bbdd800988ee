//! Terrains and commands that are valid, or nearly so, for the targets to damage.

use std::any::Any;
use std::array::from_fn;

use fastrand::Rng;
use landslip::growth::{Growth, Turf};
use landslip::physics::BodyState;
use landslip::prelude::*;
use landslip::*;

use crate::case::{Dice, log};
use crate::mutate;

/// For code that has checked `N`, which the compiler cannot follow.
pub fn cast<T: Any>(value: &dyn Any) -> &T {
    value.downcast_ref().expect("the other dimension")
}

/// A small terrain, bounded or infinite, perhaps at the edge of space, in the middle of some action.
pub fn terrain<const N: usize>(rng: &mut Rng) -> Terrain<N> {
    let size: [i32; N] = from_fn(|axis| if N == 2 { 80 } else { [36, 36, 10][axis] });
    let (edge, is_far) = (limits::COORDINATE, rng.one_in(4));
    let min: [i32; N] =
        from_fn(|axis| if is_far { rng.pick(&[-edge, edge - size[axis], 0]) } else { rng.pick(&[0, -7]) });
    let region = Region::new(min, from_fn(|axis| min[axis] + size[axis]));
    let mut terrain = match rng.one_in(3) {
        true => Terrain::infinite(Archipelago::default(), rng.u64(..4)).unwrap(),
        false => Terrain::from_grid(&Grid::new(region).unwrap(), Materials::default()).unwrap(),
    };
    log(format!("a terrain at {min:?}, with the generator {:?}", terrain.generator()));
    // Ground, a pier, its deck, and sand and water on that. Each box is in eighths of the size.
    for (eighths, material) in [
        ([[0, 0], [8, 1]], MaterialId::DIRT),
        ([[3, 1], [4, 4]], MaterialId::WOOD),
        ([[1, 4], [7, 5]], MaterialId::STONE),
        ([[2, 5], [3, 6]], MaterialId::SAND),
        ([[5, 5], [6, 6]], MaterialId::WATER),
    ] {
        let [from, to]: [[i32; N]; 2] =
            from_fn(|end| from_fn(|axis| min[axis] + size[axis] * eighths[end].get(axis).unwrap_or(&[0, 8][end]) / 8));
        terrain.fill(Shape::cuboid(from, to), material).unwrap();
    }
    let pier: [i32; N] = from_fn(|axis| min[axis] + size[axis] * [7, 5, 8][axis] / 16);
    terrain.set_viewer(ViewerId(1), pier, if N == 2 { 30 } else { 4 }).unwrap();
    terrain.load_in_view();
    terrain.apply(&Command::Configure(settings(rng, &terrain))).unwrap();
    terrain.explode(Explosion::new(pier, 7)).unwrap();
    for _ in 0..rng.u8(..12) {
        if rng.one_in(3) {
            terrain.tick();
        }
        _ = terrain.apply(&wild_command(rng, &terrain));
    }
    terrain
}

/// A command that may have had any of its parts made extreme.
pub fn wild_command<const N: usize>(rng: &mut Rng, terrain: &Terrain<N>) -> Command<N> {
    loop {
        let plain = command(rng, terrain);
        let command = if rng.bool() { mutate::tree::typed(rng, &plain) } else { Some(plain) };
        if let Some(command) = command.filter(|it| is_small(terrain, it)) {
            log(format!("{command:?}"));
            return command;
        }
    }
}

/// Whether a command is little work, or so much that it has to be refused.
pub fn is_small<const N: usize>(terrain: &Terrain<N>, command: &Command<N>) -> bool {
    let fits =
        |region: Region<N>| !(64..=limits::EDIT_CHUNKS as usize).contains(&region.chunks().take(1 << 19).count());
    let sees_little = |radius: f64, cell_size: f64| !(70.0..1e5).contains(&(radius / cell_size));
    let edit = match command.clone() {
        Command::Edit(Edit::Carve(it)) | Command::Edit(Edit::Deposit(it, _)) | Command::Edit(Edit::Stamp(it)) => {
            Edit::Carve(it)
        }
        Command::Edit(Edit::Recolor(it, _) | Edit::Dig(it, _) | Edit::Heal(it, _) | Edit::Tag(it, _))
        | Command::Edit(Edit::MarkObject(it))
        | Command::Loosen(it) => Edit::Carve(it),
        Command::Edit(Edit::Fill(it, _))
        | Command::SpawnDebris { stamp: it, .. }
        | Command::SpawnPersistent(it)
        | Command::SpawnProp { shape: it, .. } => Edit::Carve(it.into()),
        Command::Edit(Edit::WriteCells(cells)) => Edit::WriteCells(cells),
        Command::Edit(Edit::Explode(explosion)) => Edit::Explode(explosion),
        Command::QueueEdit { edit, .. } => edit,
        Command::LoadCells(region) => return terrain.generator().is_none() || fits(region),
        Command::SetViewer { viewer: Some(viewer), .. } => return sees_little(viewer.radius, terrain.cell_size()),
        Command::SetPlacement { cell_size: size, .. } => {
            return terrain.queued_edit_count() == 0 && terrain.viewers().all(|(_, it)| sees_little(it.radius, size));
        }
        _ => return true,
    };
    terrain.edit_region(&edit).map_or(true, fits)
}

pub fn command<const N: usize>(rng: &mut Rng, terrain: &Terrain<N>) -> Command<N> {
    let piece = rng.choice(terrain.all_debris());
    let id = piece.map_or(DebrisId::from_bits(rng.u64(..9)), |piece| piece.id());
    let velocity = from_fn(|_| f64::from(rng.i8(..)) * terrain.cell_size());
    let region = Region::of_cell(cell(rng, terrain)).grown(rng.i32(0..6));
    let mut anchors = Anchors::default().with_region(region);
    (anchors.floor, anchors.materials) = (rng.bool(), rng.bool());
    match rng.u8(..45) {
        0..=7 => edit(rng, terrain).into(),
        8 | 9 => Command::QueueEdit { priority: rng.i32(-1..2), edit: edit(rng, terrain) },
        10 => Command::ExtractUnanchored((terrain.generator().is_none() && rng.bool()).then_some(anchors)),
        11 | 12 => Command::Loosen(brush(rng, terrain)),
        13 | 14 => Command::SpawnDebris { stamp: stamp(rng, terrain), velocity },
        15 => Command::SpawnPersistent(stamp(rng, terrain)),
        16 => Command::PushDebris { debris: id, change: velocity },
        17 => Command::RemoveDebris(id),
        18 => Command::SetPersistent { debris: id, persistent: rng.bool() },
        19..=22 => {
            let mut state = piece.and_then(|it| it.body()).unwrap_or(BodyState::at(point(rng, terrain)));
            if rng.bool() {
                (state.position, state.velocity) = (point(rng, terrain), velocity);
                (state.rotation, state.spin) = (from_fn(|_| rng.f64() - 0.5), from_fn(|_| rng.f64()));
            }
            (state.knock, state.is_grounded) = (rng.pick(&[0.0, 0.0, 500.0]), !rng.one_in(4));
            Command::MoveBodies(vec![(id, state)])
        }
        23 | 24 => Command::Configure(settings(rng, terrain)),
        25 | 26 => Command::DefineMaterial(definition(rng, terrain)),
        27 => {
            let [between, into] = [(); 2].map(|()| [(); 2].map(|()| material(rng, terrain)));
            let mut reaction = Reaction::new(between, into, rng.pick(&[0.0, 0.3, 1.0]));
            (reaction.needs_air, reaction.blast) = (rng.one_in(3), rng.pick(&[0.0, 0.0, 0.4, 3.0]));
            Command::DefineReaction(reaction)
        }
        28 => rng.pick(&[Command::StepFlow, Command::MarkStart, Command::LoadInView]),
        29 => Command::SetAnchors(anchors),
        30 | 31 => {
            let viewer = Viewer::new(point(rng, terrain), rng.f64() * 9.0 * terrain.cell_size());
            Command::SetViewer { id: ViewerId(rng.u64(1..3)), viewer: (!rng.one_in(4)).then_some(viewer) }
        }
        32 if rng.bool() => Command::LoadCells(region.grown(9)),
        32 => Command::SetChunkData { chunk: ChunkPos::of_cell(region.min), bytes: vec![7; rng.usize(..4)] },
        33 => {
            let mut growth = Growth::standard(1).unwrap();
            growth.turfs.push(Turf::new(material(rng, terrain), material(rng, terrain), 1.0));
            (growth.speed, growth.delay) = (rng.pick(&[1.0, 1e3, 1e6]), 0.0);
            Command::SetGrowth(growth)
        }
        34 if rng.one_in(3) => Command::AddMargin(rng.u32(..9)),
        34 => Command::SetPlacement { origin: from_fn(|_| rng.f64() * 9.0), cell_size: rng.pick(&[0.7, 1.0, 3.0]) },
        35 | 36 => Command::SpawnProp { shape: shape(rng, terrain), contents: contents(rng, terrain), velocity },
        37 if rng.one_in(2) => {
            let corner = point(rng, terrain).map(|part| part as i32);
            let cells = Region::new(corner, corner.map(|part| part.saturating_add(rng.i32(0..15))));
            Command::ShowCharacter {
                id: landslip::CharacterId(rng.u64(..3)),
                cells: rng.pick(&[None, Some(cells), Some(cells)]),
            }
        }
        37 => {
            Command::PushDebrisAt { debris: id, point: point(rng, terrain), impulse: velocity.map(|part| part * 99.0) }
        }
        38 => Command::SetDebrisVelocity { debris: id, velocity, spin: from_fn(|_| f64::from(rng.i8(..))) },
        39 => Command::SetDebrisPose { debris: id, pose: Pose::at(point(rng, terrain)).with_angle(rng.i8(..)) },
        40 => {
            let path =
                Path::new().move_by(velocity, rng.f64()).turn_about(point(rng, terrain), [0, 0, 1], rng.i8(..), 0.3);
            Command::DriveDebris { debris: id, path: rng.pick(&[None, Some(path.clone().repeat()), Some(path)]) }
        }
        43 => {
            let weight = landslip::Weight::new(point(rng, terrain), rng.pick(&[0.0, 50.0, 1e6]));
            Command::SetWeight { id: WeightId(rng.u64(..3)), weight: (!rng.one_in(4)).then_some(weight) }
        }
        41 | 42 => {
            let blow = Blow::new(point(rng, terrain), velocity, rng.pick(&[1.0, 1e3, 1e6]));
            Command::Strike(blow.with_radius(rng.u8(..9)))
        }
        _ => {
            let viewer = terrain.viewers().next().map(|(_, viewer)| viewer);
            Command::Correct(terrain.correction_for(&terrain.replica(), viewer).ok().flatten().unwrap_or_default())
        }
    }
}

pub fn edit<const N: usize>(rng: &mut Rng, terrain: &Terrain<N>) -> Edit<N> {
    match rng.u8(..13) {
        0 | 1 => Edit::Carve(brush(rng, terrain)),
        2 => Edit::Deposit(brush(rng, terrain), contents(rng, terrain)),
        3 => Edit::Stamp(stamp(rng, terrain).into()),
        4 => Edit::Recolor(brush(rng, terrain), rng.pick(&[Tint::Color([9; 3]), Tint::Material, Tint::Stamp])),
        5 => Edit::Fill(shape(rng, terrain), contents(rng, terrain)),
        6 => {
            let middle = cell(rng, terrain);
            Edit::WriteCells(grid(rng, terrain, middle))
        }
        7 => Edit::Dig(brush(rng, terrain), rng.pick(&[0.5, 9.0, 1e3])),
        8 => Edit::Heal(brush(rng, terrain), rng.f64()),
        9 => Edit::Tag(brush(rng, terrain), rng.u32(..3)),
        10 => Edit::MarkObject(brush(rng, terrain)),
        _ => Edit::Explode(Explosion::new(point(rng, terrain), rng.f64() * 8.0 * terrain.cell_size())),
    }
}

/// A cell of the terrain, near something if there is anything.
pub fn cell<const N: usize>(rng: &mut Rng, terrain: &Terrain<N>) -> [i32; N] {
    let region = terrain.region();
    let piece =
        rng.choice(terrain.all_debris()).and_then(|piece| terrain.world_to_cell(piece.latest_pose().position).ok());
    let chunk = rng.choice(terrain.grid().filled_chunks()).map(|chunk| chunk.region().intersection(&region));
    let near = piece.filter(|_| rng.one_in(3)).map(|cell| Region::of_cell(cell).grown(3)).or(chunk);
    let near = near.unwrap_or(Region::of_cell(region.min).grown(9));
    from_fn(|axis| rng.i32(near.min[axis]..=near.max[axis]).clamp(region.min[axis], region.max[axis] - 1))
}

pub fn point<const N: usize>(rng: &mut Rng, terrain: &Terrain<N>) -> [f64; N] {
    terrain.cell_to_world(cell(rng, terrain)).map(|part| part + rng.pick(&[0.0, 0.5, 0.3]) * terrain.cell_size())
}

pub fn shape<const N: usize>(rng: &mut Rng, terrain: &Terrain<N>) -> Shape<N> {
    let (at, reach) = (point(rng, terrain), rng.f64() * 9.0 * terrain.cell_size());
    let mut beside = || at.map(|part| part + (rng.f64() * 2.0 - 0.3) * reach);
    let (other, corners) = (beside(), [(); 4].map(|()| beside()).map(|it| [it[0], it[1]]));
    match rng.u8(..5) {
        0 => Shape::ball(at, reach),
        1 => Shape::cuboid(at.map(|part| part - reach), other),
        2 => Shape::capsule(at, other, reach / 3.0),
        3 if N == 2 => cast::<Shape<N>>(&Shape::polygon(corners)).clone(),
        3 => cast::<Shape<N>>(&Shape::prism(corners, Axis::Z, at[N - 1] - reach, at[N - 1])).clone(),
        _ => stamp(rng, terrain),
    }
}

fn brush<const N: usize>(rng: &mut Rng, terrain: &Terrain<N>) -> Brush<N> {
    let brush = Brush::new(shape(rng, terrain));
    match rng.u8(..8) {
        0 => brush.with_power(20),
        1 => brush.only(MaterialFilter::FIRM.without(material(rng, terrain))),
        2 => brush.air_only(),
        3 => brush.terrain_only().list_cells(),
        _ => brush,
    }
}

fn stamp<const N: usize>(rng: &mut Rng, terrain: &Terrain<N>) -> Shape<N> {
    let (stamp, at) = (Stamp::new(grid(rng, terrain, [0; N])), point(rng, terrain));
    match rng.u8(..4) {
        0 => Shape::stamp_centered(stamp.flipped(Axis::X).scaled(1.5), at),
        1 if N == 2 => Shape::stamp(cast::<Stamp<N>>(&cast::<Stamp<2>>(&stamp).clone().turned(0.4)).clone(), at),
        1 => Shape::stamp(cast::<Stamp<N>>(&cast::<Stamp<3>>(&stamp).clone().turned(Axis::Y, 0.4)).clone(), at),
        _ => Shape::stamp(stamp, at),
    }
}

fn grid<const N: usize>(rng: &mut Rng, terrain: &Terrain<N>, middle: [i32; N]) -> Grid<N> {
    let space = Region::new([-limits::COORDINATE; N], [limits::COORDINATE; N]);
    let cells = [MaterialId::STONE.into(), MaterialId::STONE.into(), contents(rng, terrain)];
    Grid::from_fn(Region::of_cell(middle).grown(rng.i32(0..3)).intersection(&space), |_| rng.pick(&cells)).unwrap()
}

pub fn material<const N: usize>(rng: &mut Rng, terrain: &Terrain<N>) -> MaterialId {
    rng.pick(&Vec::from_iter(terrain.materials().iter().map(|(id, _)| id)))
}

fn contents<const N: usize>(rng: &mut Rng, terrain: &Terrain<N>) -> Cell {
    let material = material(rng, terrain);
    let mut cell = if rng.one_in(4) { Cell::colored(material, [rng.u8(..); 3]) } else { material.into() };
    if rng.one_in(4) {
        (cell.tag, cell.damage, cell.object) = (rng.u32(..3), rng.pick(&[0, 9, 255]), rng.u16(..3));
    }
    cell
}

fn definition<const N: usize>(rng: &mut Rng, terrain: &Terrain<N>) -> MaterialDef {
    let known = if rng.one_in(3) { MaterialId::STONE } else { material(rng, terrain) };
    let mut it = terrain.materials().get(known).unwrap().clone();
    if rng.one_in(3) {
        it.name = rng.pick(&["steel", "acid"]).into();
    }
    let (other, edge) = (material(rng, terrain), rng.u32(2..7));
    match rng.u8(..10) {
        0 => it.phase = rng.pick(&[Phase::Solid, Phase::Powder, Phase::Liquid, Phase::Gas]),
        1 => it.rubble = rng.pick(&[Rubble::None, Rubble::Other(other)]),
        2 => it.decay = Some(Transition::new(other, 0.1)),
        3 => it.hardening = Some(Transition::new(other, 0.1)),
        4 => (it.anchor, it.destructible, it.letter) = (rng.bool(), rng.bool(), Some(rng.lowercase())),
        5 => it.texture = Texture::new([2, 1], [[0; 3], [255; 3]]).ok(),
        6 => it.strength.tension = rng.pick(&[0.5, 9.0, 1e9]),
        7 => it.form = rng.pick(&[Form::Wall, Form::Fixture, Form::Platform, Form::Ladder]),
        _ => it.fracture = rng.pick(&[Fracture::Chunks(edge), Fracture::Shards(edge)]),
    }
    it
}

fn settings<const N: usize>(rng: &mut Rng, terrain: &Terrain<N>) -> Settings {
    let mut it = terrain.settings().clone();
    (it.load, it.standard_strength) = (rng.bool(), rng.pick(&[1.0, 0.01]));
    it.motion = if rng.one_in(8) { Motion::Vanish } else { rng.pick(&[Motion::Fall, Motion::Rigid, Motion::Tumble]) };
    (it.breaking, it.smooth_steps, it.tangible) = (!rng.one_in(4), rng.bool(), !rng.one_in(6));
    it.landing = rng.pick(&[Landing::Settle, Landing::Shatter, Landing::Auto, Landing::Rest]);
    it.floating = rng.pick(&[Floating::Stay, Floating::Fall]);
    it.debris_blockers = rng.pick(&[MaterialFilter::SOLID, MaterialFilter::FIRM, MaterialFilter::NONE]);
    it.open_sides = vec![Side::Left, Side::Right, Side::Bottom, Side::Top, Side::Back, Side::Front];
    it.open_sides.retain(|_| rng.one_in(3));
    (it.flow, it.detach) = (!rng.one_in(8), !rng.one_in(8));
    (it.gravity, it.rest_time) = (rng.pick(&[400.0, 9000.0]) * terrain.cell_size(), rng.pick(&[0.0, 0.03, 0.5]));
    (it.max_pieces, it.max_particles) = (rng.pick(&[2, 64, 64]), rng.pick(&[9, 500, 500]));
    (it.momentum, it.wind) =
        (!rng.one_in(6), [(); 2].map(|()| rng.pick(&[0.0, 0.0, -30.0, 1e9]) * terrain.cell_size()));
    it.sea_level = rng.one_in(3).then(|| point(rng, terrain)[1]);
    it.ground_thickness = rng.pick(&[12, 24, 48]);
    it.edits_per_tick = rng.pick(&[0, 1, 64]);
    it
}
