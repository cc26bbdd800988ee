//! The whole frame, with everything going on at once, beside U.

use std::any::Any;
use std::array::from_fn;
use std::collections::HashMap;
use std::hint::black_box;

use landslip::draw::{Meshing, PackedMesh, RedrawQueue, ViewMesher};
use landslip::physics::{Mover, PhysicsLink};
use landslip::prelude::*;
use landslip::{DebrisChange, DebrisPiece, Grid};

use crate::flow::plain_loop;
use crate::harness::{Benchmark, Result, expect, sides, time, time_on};
use crate::input::Numbers;

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("siege-2d", 1.0, || sides(|| SIEGE_2D.run(), plain_loop)),
    Benchmark::timed("siege-3d", 0.33, || sides(|| SIEGE_3D.run(), plain_loop)),
];

const FRAMES: usize = 3600;
/// The frames before the timed frames, in which the air fills with pieces and streams.
const WARM_UP: usize = 240;
const PIECES: usize = 200;
const FLOWING: u64 = 50_000;
const WALKERS: usize = 50;
/// The frames for which the streams stay in one place, and the frames between two wipes of what has landed.
const POUR_FRAMES: usize = 300;
const WIPE_FRAMES: usize = 60;

/// Lengths are in cells.
struct Siege<const N: usize> {
    scale: u32,
    sight: i32,
    /// How far the viewer moves in a second.
    speed: f64,
    blast_radius: i32,
    piece_side: i32,
    /// The width of each of the two streams, and how far they fall.
    stream: [i32; 2],
    /// The rows at the top of a stream that are kept full. A stream thins as it speeds up, so one would not do.
    spout: i32,
    walker: fn() -> CharacterSettings<N>,
    renderer: fn() -> Renderer<N>,
    draw_piece: fn(DebrisPiece<N>) -> Drawing,
}

/// A picture or a mesh.
type Drawing = Box<dyn Any + Send>;

/// Draws every chunk that has changed, as seen from a point, and returns how many that was. It keeps each drawing until the
/// next takes its place.
type Renderer<const N: usize> = Box<dyn FnMut(&Terrain<N>, [f64; N]) -> Result<usize>>;

fn painter() -> Renderer<2> {
    let (mut queue, mut shown) = (RedrawQueue::default(), HashMap::new());
    Box::new(move |terrain, eye| {
        let redraws = queue.paint(terrain, eye, usize::MAX);
        let count = redraws.len();
        shown.extend(redraws.into_iter().map(|redraw| (redraw.chunk, redraw.drawn)));
        expect("chunks left to draw", queue.len(), 0).map(|()| count)
    })
}

fn mesher() -> Renderer<3> {
    let (mut view, mut shown) = (ViewMesher::new(Meshing::default()), HashMap::new());
    Box::new(move |terrain, eye| {
        let mut count = 0;
        view.draw(terrain, [eye], usize::MAX, |remesh| {
            let kept: &mut PackedMesh = shown.entry((remesh.chunk, remesh.layer)).or_default();
            kept.parts.clone_from(&remesh.mesh.parts);
            kept.looks.clone_from(&remesh.mesh.looks);
            count += 1;
        })?;
        Ok(count)
    })
}

const SIEGE_2D: Siege<2> = Siege {
    scale: 4,
    sight: 640,
    speed: 70.0,
    blast_radius: 16,
    piece_side: 8,
    stream: [128, 200],
    spout: 56,
    walker: CharacterSettings::platformer,
    renderer: painter,
    draw_piece: |piece| Box::new(piece.paint()),
};

const SIEGE_3D: Siege<3> = Siege {
    scale: 2,
    sight: 112,
    speed: 9.0,
    blast_radius: 8,
    piece_side: 4,
    stream: [24, 44],
    spout: 15,
    walker: || CharacterSettings::first_person().scaled(2.0),
    renderer: mesher,
    draw_piece: |piece| Box::new(piece.mesh(Meshing::default())),
};

struct Field<'a, const N: usize> {
    siege: &'a Siege<N>,
    islands: Archipelago,
    terrain: Terrain<N>,
    walkers: Vec<Character<N>>,
    piece: Stamp<N>,
    n: Numbers,
}

impl<const N: usize> Siege<N> {
    fn run(&self) -> Result<f64> {
        let (mut frames, _) = time_on(2, || self.frames())?;
        frames.sort_by(f64::total_cmp);
        Ok(frames[FRAMES * 99 / 100])
    }

    fn frames(&self) -> Result<Vec<f64>> {
        let mut field = Field::new(self)?;
        let mut debris = field.terrain.watch_debris();
        let mut link = PhysicsLink::<N>::default();
        let mut render = (self.renderer)();
        let mut sprites = HashMap::new();
        let mut times = Vec::new();
        let mut flowing = Vec::new();
        let [mut pieces, mut drawn, mut orders, mut grounded] = [0; 4];
        for frame in 0..WARM_UP + FRAMES {
            let ((), micros) = time(|| {
                field.play(frame)?;
                let terrain = &mut field.terrain;
                drawn += render(terrain, self.eye(frame))?;
                for change in debris.changes(terrain) {
                    match change {
                        DebrisChange::Born { id, .. } | DebrisChange::Changed { id, .. } => {
                            if let Some(piece) = terrain.debris(id) {
                                sprites.insert(id, (self.draw_piece)(piece));
                            }
                        }
                        DebrisChange::Retired { id, .. } => {
                            sprites.remove(&id);
                        }
                        _ => {}
                    }
                }
                // One body as large as the view asks for a collider of every change.
                let view = terrain
                    .cells_to_world(Region::of_cell(self.eye(frame).map(|part| part as i32)).grown(2 * self.sight));
                orders += black_box(link.update(terrain, [], [Mover::new(0, view, [0.0; N])])?).len();
                Ok(())
            })?;
            if frame >= WARM_UP {
                times.push(micros);
                pieces += field.awake();
                grounded += field.walkers.iter().filter(|walker| walker.is_grounded()).count();
                if frame % 30 == 0 {
                    flowing.push(field.count_flowing(frame)?);
                }
            }
        }
        let flowing = flowing.iter().sum::<u64>() / flowing.len() as u64;
        expect(&format!("{flowing} cells flow, which is enough"), flowing >= FLOWING, true)?;
        expect(
            &format!("{} pieces are awake, which is enough", pieces / FRAMES),
            pieces >= (PIECES - 5) * FRAMES,
            true,
        )?;
        expect("walkers walk", grounded > 10 * FRAMES, true)?;
        expect("chunks are drawn, and colliders built", drawn.min(orders) > FRAMES, true)?;
        expect("the ledger holds", field.terrain.ledger().is_balanced(), true).map(|()| times)
    }

    fn eye(&self, frame: usize) -> [f64; N] {
        from_fn(|axis| [self.speed * frame as f64 / 60.0, f64::from(20 * self.scale), 0.0][axis])
    }
}

impl<'a, const N: usize> Field<'a, N> {
    fn new(siege: &'a Siege<N>) -> Result<Self> {
        let islands = Archipelago::V1.with_relief(landslip::generate::Relief::SineHills).with_scale(siege.scale)?;
        let mut terrain = Terrain::infinite(islands, 1)?;
        terrain.configure(|settings| {
            settings.loads_per_tick = 2;
            settings.gravity = (siege.walker)().gravity;
            settings.landing = Landing::Auto;
            // If all the pieces settled, they would soon be heaped up to where they start.
            settings.shatter_speed = (2.0 * settings.gravity * f64::from(siege.sight / 10)).sqrt();
        })?;
        terrain.set_viewer(ViewerId(0), siege.eye(0), siege.sight)?;
        terrain.load_in_view();
        let piece = Stamp::new(Grid::from_fn(Region::of_size([siege.piece_side; N]), |_| MaterialId::LEAVES)?);
        let mut field = Self { siege, islands, terrain, walkers: Vec::new(), piece, n: Numbers::new() };
        field.walkers = (0..WALKERS)
            .map(|_| Ok(Character::new(field.above_ground(0, 4), (siege.walker)())?))
            .collect::<Result<_>>()?;
        Ok(field)
    }

    /// A place near the viewer, this far over the ground as it was generated.
    fn above_ground(&mut self, frame: usize, height: i32) -> [i32; N] {
        let reach = self.siege.sight / 2;
        let mut cell = self.siege.eye(frame).map(|part| part as i32 + self.n.below(2 * reach) - reach);
        cell[1] = self.islands.ground_level(1, cell) + height;
        cell
    }

    /// What a stream falls through. It stands where the viewer is halfway through its time.
    fn stream(&self, frame: usize, number: i32) -> Region<N> {
        let [width, fall] = self.siege.stream;
        let mut min = self.siege.eye(frame / POUR_FRAMES * POUR_FRAMES + POUR_FRAMES / 2).map(|part| part as i32);
        min[0] += (3 * number - 2) * width / 2;
        min[1] = self.islands.ground_level(1, min);
        Region::new(min, from_fn(|axis| min[axis] + if axis == 1 { fall } else { width }))
    }

    fn awake(&self) -> usize {
        self.terrain.all_debris().filter(|piece| !piece.is_asleep()).count()
    }

    fn count_flowing(&self, frame: usize) -> Result<u64> {
        let all = self
            .terrain
            .tally_cells(Region::of_cell(self.siege.eye(frame).map(|part| part as i32)).grown(self.siege.sight))?;
        Ok(all.count(MaterialId::SAND) + all.count(MaterialId::WATER))
    }

    fn play(&mut self, frame: usize) -> Result<()> {
        let siege = self.siege;
        self.terrain.set_viewer(ViewerId(0), siege.eye(frame), siege.sight)?;
        if frame.is_multiple_of(3) {
            let above = self.above_ground(frame, 4 * siege.blast_radius);
            let ground = self.terrain.surface_below(above, MaterialFilter::SOLID)?.ok_or("a shell found no ground")?;
            self.terrain.explode(Explosion::new(ground.point, siege.blast_radius))?;
        }
        let falling = self.awake();
        for _ in (falling..PIECES).take(if frame < WARM_UP { 4 } else { PIECES }) {
            let height = siege.sight / 20 + self.n.below(siege.sight / 3);
            let corner = self.above_ground(frame, height);
            self.terrain.spawn_debris(Shape::stamp(self.piece.clone(), corner), [0; N])?;
        }
        for (number, material) in (0..).zip([MaterialId::SAND, MaterialId::WATER]) {
            let Region { mut min, max } = self.stream(frame, number);
            if frame.is_multiple_of(WIPE_FRAMES) {
                let mut landed = Region::of_cell(min).grown(siege.sight);
                landed.max[1] = min[1] + siege.stream[1] / 8;
                let landed = landed
                    .intersection(&Region::of_cell(siege.eye(frame).map(|part| part as i32)).grown(siege.sight / 2));
                self.terrain.carve(
                    Brush::new(Shape::cuboid(landed.min, landed.max))
                        .only(MaterialFilter::only([material]))
                        .terrain_only(),
                )?;
            }
            min[1] = max[1] - siege.spout;
            self.terrain.deposit(Brush::new(Shape::cuboid(min, max)).air_only(), material)?;
        }
        self.terrain.tick();
        for number in 0..WALKERS {
            // A walker that is left behind, or buried, starts again.
            if (self.walkers[number].position()[0] - siege.eye(frame)[0]).abs() > f64::from(siege.sight) * 0.6 {
                let place = self.above_ground(frame, 4);
                self.walkers[number].set_position(place)?;
            }
            let intent = Intent::walk(from_fn::<_, N, _>(|axis| if axis == 0 { siege.speed } else { 0.0 }));
            self.walkers[number].step(&self.terrain, intent.with_jump((frame + number) % 120 < 10), 1.0 / 60.0)?;
        }
        Ok(())
    }
}
