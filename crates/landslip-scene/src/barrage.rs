//! The default barrage for a map. Aims are tried on copies of the terrain, and those that bring
//! the most down are kept.

use std::collections::BTreeSet;

use fastrand::Rng;
use landslip::{
    Command, Edit, Explosion, Fracture, Landing, MaterialFilter, Motion, Rubble, Shape, Terrain, TerrainEvent,
};

use crate::cue::Cue;
use crate::error::Result;

const FIRST_TICK: u64 = 20;
const LAST_TICK: u64 = 440;
const TICKS_BETWEEN_SHELLS: u64 = 6;
const TICKS_BETWEEN_SALVOS: u64 = 34;
const AIMS_TRIED: usize = 150;
const MOST_SHELLS_IN_A_SALVO: usize = 9;

type Salvo<const N: usize> = Vec<[f64; N]>;

/// Makes the terrain break and fall at a pace that suits its size, and plans the shells.
pub(crate) fn prepare<const N: usize>(terrain: &mut Terrain<N>) -> Result<Vec<Cue<N>>> {
    let extent = f64::from(terrain.grid().filled_region().size().into_iter().fold(1, i32::max));
    let radius = if N == 2 { (extent / 44.0).clamp(2.0, 160.0) } else { (extent / 24.0).clamp(1.5, 24.0) };
    for mut material in terrain.materials().iter().skip(1).map(|(_, material)| material.clone()).collect::<Vec<_>>() {
        material.fracture = Fracture::Chunks((0.7 * radius).ceil().max(3.0) as u32);
        // Rubble of single pixels would bury a drawn map in noise.
        if N == 2 {
            material.rubble = Rubble::None;
        }
        terrain.define_material(material)?;
    }
    terrain.configure(|settings| {
        settings.landing = Landing::Auto;
        settings.gravity = 16.0 * radius;
        settings.terminal_speed = 40.0 * radius;
        settings.shatter_speed = 6.5 * radius;
        settings.fracture_speed = radius;
    })?;

    let mut plan = terrain.clone();
    plan.configure(|settings| settings.motion = Motion::Vanish)?;
    let mut rng = Rng::with_seed(1);
    let mut cues = Vec::new();
    let mut tick = FIRST_TICK;
    while tick < LAST_TICK
        && let Some(salvo) = best_salvo(&plan, radius, &mut rng)?
    {
        fire(&mut plan, &salvo, radius)?;
        for center in salvo {
            cues.push(Cue { tick, command: Command::Edit(Edit::Explode(Explosion::new(center, radius))) });
            tick += TICKS_BETWEEN_SHELLS;
        }
        // Solid masses have nothing to bring down, so each salvo ends with a heavy shell at random.
        if let Some(center) = surface_over(&plan, &mut rng)? {
            let heavy = if N == 2 { 1.2 } else { 2.2 } * radius;
            fire(&mut plan, &[center], heavy)?;
            let mut shell = Explosion::new(center, heavy);
            shell.speed /= 2.0;
            cues.push(Cue { tick: tick + TICKS_BETWEEN_SALVOS / 2, command: Command::Edit(Edit::Explode(shell)) });
        }
        tick += TICKS_BETWEEN_SALVOS;
    }
    Ok(cues)
}

/// Cells that are not air, at random.
fn aims<const N: usize>(plan: &Terrain<N>, rng: &mut Rng) -> impl Iterator<Item = [i32; N]> {
    let chunks = plan.grid().filled_chunks();
    let guesses = (0..400 * AIMS_TRIED).map_while(move |_| {
        let cells = rng.choice(&chunks)?.region().intersection(&plan.region());
        Some(std::array::from_fn(|axis| rng.i32(cells.min[axis]..cells.max[axis])))
    });
    guesses.filter(|&cell| !plan.cell(cell).is_air())
}

/// Where a shell from above and in front first meets the terrain on its way to some cell.
fn surface_over<const N: usize>(plan: &Terrain<N>, rng: &mut Rng) -> Result<Option<[f64; N]>> {
    let Some(aim) = aims(plan, rng).next().map(|cell| plan.cell_center(cell)) else { return Ok(None) };
    let far = plan.region().size().into_iter().map(f64::from).sum::<f64>();
    let back: [f64; N] = std::array::from_fn(|axis| [0.2, 0.5, 0.8][axis] * far);
    let origin: [f64; N] = std::array::from_fn(|axis| aim[axis] + back[axis]);
    Ok(plan.cast_ray(origin, back.map(|part| -part), f64::INFINITY, MaterialFilter::SOLID)?.map(|hit| hit.point))
}

fn best_salvo<const N: usize>(plan: &Terrain<N>, radius: f64, rng: &mut Rng) -> Result<Option<Salvo<N>>> {
    let mut best = None;
    let mut best_score = -1.0;
    for aim in aims(plan, rng).take(AIMS_TRIED) {
        let salvo = across(plan, aim, radius);
        // Cutting a whole map off its floor would end the show at once.
        let fallen = fire(&mut plan.clone(), &salvo, radius)?;
        let worth = if fallen > plan.grid().cell_count() / 10 { 0.0 } else { fallen as f64 };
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
