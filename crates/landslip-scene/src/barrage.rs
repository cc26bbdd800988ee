//! The default barrage for a map: salvos that cut things down, and a cannonball after each. Aims are tried on copies of
//! the terrain, and those that bring down the most are kept.

use std::array::from_fn;
use std::collections::BTreeSet;

use fastrand::Rng;
use landslip::{Command, Edit, Explosion, MaterialFilter, MaterialId, Motion, Rubble, Shape, Terrain, TerrainEvent};

use crate::cue::Cue;
use crate::error::Result;

const FIRST_TICK: u64 = 20;
const LAST_TICK: u64 = 440;
const TICKS_BETWEEN_SHELLS: u64 = 6;
const TICKS_BETWEEN_SALVOS: u64 = 34;
const AIMS_TRIED: usize = 150;
const MOST_SHELLS_IN_A_SALVO: usize = 9;

type Salvo<const N: usize> = Vec<[f64; N]>;

/// Gives the terrain a pace and a strength that suit its size, and plans the shots.
pub(crate) fn prepare<const N: usize>(terrain: &mut Terrain<N>) -> Result<Vec<Cue<N>>> {
    let size = terrain.grid().filled_region().size();
    let extent = f64::from(size.into_iter().fold(1, i32::max));
    let radius = if N == 2 { (extent / 44.0).clamp(2.0, 160.0) } else { (extent / 24.0).clamp(1.5, 24.0) };
    // A fall through the same share of the map then does the same harm, whatever the map's size.
    let scale = radius / if N == 2 { 24.0 } else { 6.0 };
    for mut material in terrain.materials().iter().skip(1).map(|(_, material)| material.clone()).collect::<Vec<_>>() {
        material.strength.tension *= scale;
        material.strength.compression *= scale;
        // Rubble of single pixels would bury a drawn map in noise.
        if N == 2 {
            material.rubble = Rubble::None;
        }
        terrain.define_material(material)?;
    }
    terrain.configure(|settings| {
        settings.gravity = 16.0 * radius;
        settings.terminal_speed = 60.0 * radius;
    })?;
    // A model is its own tight box, which leaves nothing room to fall over.
    if N == 3 {
        terrain.add_margin((4.0 * radius) as u32)?;
    }

    let mut plan = terrain.clone();
    plan.configure(|settings| settings.motion = Motion::Vanish)?;
    let mut rng = Rng::with_seed(1);
    let mut cues = Vec::new();
    let mut tick = FIRST_TICK;
    while tick < LAST_TICK
        && let Some(salvo) = best_salvo(&plan, radius, &mut rng)?
    {
        // Solid masses have nothing to bring down, so there is a cannonball too. It is aimed before the salvo has
        // left pieces where it would start.
        let ball = cannonball(&plan, radius, &mut rng)?;
        fire(&mut plan, &salvo, radius)?;
        for center in salvo {
            cues.push(Cue {
                tick,
                command: Command::Edit(Edit::Explode(Explosion::new(center, radius).with_speed(6.0 * radius))),
            });
            tick += TICKS_BETWEEN_SHELLS;
        }
        cues.extend(ball.map(|command| Cue { tick: tick + TICKS_BETWEEN_SALVOS / 2, command }));
        tick += TICKS_BETWEEN_SALVOS;
    }
    terrain.configure(|settings| settings.load = true)?;
    Ok(cues)
}

/// Cells that are not air, at random.
fn aims<const N: usize>(plan: &Terrain<N>, rng: &mut Rng) -> impl Iterator<Item = [i32; N]> {
    let chunks = plan.grid().filled_chunks();
    let guesses = (0..400 * AIMS_TRIED).map_while(move |_| {
        let cells = rng.choice(&chunks)?.region().intersection(&plan.region());
        Some(from_fn(|axis| rng.i32(cells.min[axis]..cells.max[axis])))
    });
    guesses.filter(|&cell| !plan.cell(cell).is_air())
}

/// A ball of steel that comes down from one side on some cell, if there is room for it to start.
fn cannonball<const N: usize>(plan: &Terrain<N>, shell_radius: f64, rng: &mut Rng) -> Result<Option<Command<N>>> {
    let (radius, speed) = ((shell_radius * if N == 2 { 0.7 } else { 1.0 }).max(1.5), 50.0 * shell_radius);
    let back: [f64; N] = from_fn(|axis| if N == 2 { [0.8, 0.6][axis] } else { [0.64, 0.48, 0.6][axis] });
    let room = plan.cells_to_world(plan.region().grown(-(radius.ceil() as i32)));
    let far = plan.region().size().into_iter().map(f64::from).sum::<f64>();
    for aim in aims(plan, rng).take(AIMS_TRIED).map(|cell| plan.cell_center(cell)) {
        let behind = |distance: f64| -> [f64; N] { from_fn(|axis| aim[axis] + back[axis] * distance) };
        let Some(hit) = plan.sweep_ball(behind(far), radius, back.map(|part| -part * far), MaterialFilter::SOLID)?
        else {
            continue;
        };
        let mut starts = (3..16).rev().map(|radii| behind(far - hit.distance + f64::from(radii) * radius));
        if let Some(start) = starts.find(|&start| room.contains(start)) {
            let (shape, velocity) = (Shape::ball(start, radius), back.map(|part| -part * speed));
            return Ok(Some(Command::SpawnProp { shape, contents: MaterialId::STEEL.into(), velocity }));
        }
    }
    Ok(None)
}

fn best_salvo<const N: usize>(plan: &Terrain<N>, radius: f64, rng: &mut Rng) -> Result<Option<Salvo<N>>> {
    let mut best = None;
    let mut best_score = -1.0;
    for aim in aims(plan, rng).take(AIMS_TRIED) {
        let salvo = across(plan, aim, radius);
        // Cutting a whole map off its floor would end the show at once.
        let fallen = fire(&mut plan.clone(), &salvo, radius)?;
        let worth = if fallen > plan.grid().cell_count() / 4 { 0.0 } else { fallen as f64 };
        let score = worth / (salvo.len() + 4) as f64;
        if score > best_score {
            best = Some(salvo);
            best_score = score;
        }
    }
    Ok(best)
}

/// Shells that cut right through the level cross-section that `aim` is in, or a single shell if that is too wide.
fn across<const N: usize>(plan: &Terrain<N>, aim: [i32; N], radius: f64) -> Salvo<N> {
    let mut salvo = vec![plan.cell_center(aim)];
    let mut seen = BTreeSet::from([aim]);
    let mut pending = std::collections::VecDeque::from([aim]);
    while let Some(cell) = pending.pop_front() {
        let center = plan.cell_center(cell);
        let reaches =
            |shell: &[f64; N]| (0..N).map(|axis| (shell[axis] - center[axis]).powi(2)).sum::<f64>() <= radius * radius;
        if !salvo.iter().any(reaches) {
            salvo.push(center);
        }
        if salvo.len() > MOST_SHELLS_IN_A_SALVO {
            return salvo[..1].to_vec();
        }
        for (axis, step) in (0..N).step_by(2).flat_map(|axis| [(axis, -1), (axis, 1)]) {
            let mut next = cell;
            next[axis] += step;
            if !plan.cell(next).is_air() && seen.insert(next) {
                pending.push_back(next);
            }
        }
    }
    salvo
}

/// Carves a salvo, and counts the cells that it cuts loose.
fn fire<const N: usize>(plan: &mut Terrain<N>, salvo: &[[f64; N]], radius: f64) -> Result<u64> {
    for &center in salvo {
        plan.carve(Shape::ball(center, radius))?;
    }
    plan.tick();
    Ok(plan
        .events()
        .iter()
        .map(|event| if let TerrainEvent::Detached(island) = event { island.cell_count() } else { 0 })
        .sum())
}
