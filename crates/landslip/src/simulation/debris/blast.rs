//! What an explosion does: it carves, scorches, throws dust and pushes pieces.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use super::Context;
use crate::base::error::{Error, Result};
use crate::base::math;
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::Region;
use crate::data::material::{MaterialFilter, Phase, Tally};
use crate::data::shape::{Placed, Shape, Stamp};
use crate::operations::edit::{self, Brush, Crater, Edited, Explosion, Store};
use crate::operations::ledger::Removal;
use crate::operations::paint::Painter;
use crate::operations::shield::Shield;
use crate::simulation::dust::ParticleState;
use crate::simulation::piece::Piece;
use crate::simulation::setup::Purpose;

/// How far from a tumbling piece's center of mass a push acts, as a share of the way to the middle of the pressure. At
/// the whole way, the tip of a plank would leave four times as fast as a pebble beside it.
const LEVERAGE: f64 = 0.5;
/// By what share of its radius that point is off by chance, so that even a round piece turns.
const UNEVENNESS: f64 = 0.1;

/// The push of an explosion, in cells and ticks.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Blast<const N: usize> {
    center: Vector<N>,
    radius: f64,
    speed: f64,
    /// What withstands this shields what is behind. With none, nothing does.
    #[serde(default)]
    power: Option<f64>,
}

impl<const N: usize> Blast<N> {
    /// Whether a blast that was read is one that an explosion could have left.
    pub(super) fn is_possible(&self) -> bool {
        math::are_moderate(&self.center[..])
            && math::are_moderate(&[self.radius, self.speed])
            && self.radius.is_sign_positive()
    }

    fn shield(&self, store: &Store<N>) -> Option<Shield<N>> {
        let reach = Placed::ball(self.center, 2.0 * self.radius + 1.0, &Region::ALL).region;
        Shield::of(&store.grid, &store.materials, self.center, self.power?, &reach)
    }

    fn push(&self, piece: &mut Piece<N>, weight: f64, is_hidden: impl Fn(Vector<N>) -> bool) {
        let region = piece.region();
        let nearest = Vector::from_fn(|axis| self.center[axis].clamp(region.min[axis].into(), region.max[axis].into()));
        let strength = edit::falloff(nearest.distance(self.center), self.radius);
        if strength > 0.0 && !is_hidden(nearest.lerp(piece.center(), 0.5)) {
            piece.movement.push(edit::outward(piece.center() - self.center) * self.speed_of(weight, strength));
        }
    }

    /// A piece that is heavier than the ball full of water gets less of the speed.
    fn speed_of(&self, weight: f64, strength: f64) -> f64 {
        let ball = PI * self.radius * self.radius * if N == 2 { 1.0 } else { 4.0 / 3.0 * self.radius };
        self.speed * strength * (ball / weight).min(1.0)
    }

    /// The middle of the pressure on a piece, and its strength at the nearest cell. It is `None` out of reach, or in shelter.
    fn pressure_on(&self, piece: &Piece<N>, is_hidden: impl Fn(Vector<N>) -> bool) -> Option<(Vector<N>, f64)> {
        let frame = piece.movement.frame();
        let center = frame.inner(self.center);
        let reached = Placed::ball(center, 2.0 * self.radius, &piece.cells.grid.region()).region;
        let (mut sum, mut total, mut strongest) = (Vector::ZERO, 0.0, 0.0_f64);
        piece.cells.grid.each_run(&reached, &MaterialFilter::SOLID, |first, length| {
            for away in (0..length).map(|x| (first + Vector::along(X, x)).center() - center) {
                let strength = edit::falloff(away.length(), self.radius).max(0.0);
                if strength == 0.0 || is_hidden(frame.outer(center + away)) {
                    continue;
                }
                sum += away * strength;
                total += strength;
                strongest = strongest.max(strength);
            }
        });
        (total > 0.0 && self.speed > 0.0).then(|| (frame.outer(center + sum / total), strongest))
    }

    /// A particle goes outward and, as the ground is in its way otherwise, mostly up.
    fn particle_velocity(&self, cell: IVector<N>, random: &mut Random) -> Vector<N> {
        let outward = (cell.center() - self.center) * (1.0 / self.radius.max(1.0));
        let mut direction = outward.map(|part| part + 0.3 * random.signed());
        direction[Y] = 0.5 * direction[Y].abs() + 0.4 + 0.3 * random.signed();
        direction * (self.speed * (0.7 + 0.3 * random.signed()))
    }
}

impl<const N: usize> Context<'_, N> {
    /// Sets off an explosion, and returns the cells that it took from the terrain and from pieces.
    pub fn explode(&mut self, explosion: &Explosion<N>, crater: &Crater<N>) -> Result<Edited<N>> {
        let brush =
            Brush::new(Shape::ball(explosion.center, explosion.radius)).with_power(explosion.power).list_cells();
        let rule = brush.rule()?;
        let mut ball = brush.shape.place(&self.setup.space, &self.flight.terrain)?;
        ball.region.validate_edit()?;

        let (speed, power) = (self.flight.speed(explosion.speed), explosion.shielding.then_some(explosion.power));
        let blast = Blast { center: crater.center, radius: crater.radius, speed, power };
        let mut shape = brush.shape.clone();
        // The shield's cells do not change, so a copy of the grid answers for them while the grid itself is edited.
        let shelter = blast
            .shield(self.store)
            .map(|shield| {
                Ok::<_, Error>((shield, self.store.grid.copy(crater.pushed_region().intersection(&Region::ALL))?))
            })
            .transpose()?;
        if let Some((shield, grid)) = &shelter
            && let reach = Placed::ball(crater.center, crater.radius, &self.with_pieces_near(ball.region))
            && !reach.region.is_empty()
        {
            let exposed = shield.exposed(grid, &reach);
            let corner = self.setup.space.world(Vector(exposed.region().min).as_f64());
            shape = Shape::stamp(Stamp::new(exposed), corner);
            ball = shape.place(&self.setup.space, &self.flight.terrain)?;
        }
        let is_hidden = |point| shelter.as_ref().is_some_and(|(shield, grid)| shield.hides(grid, point, 0.0));

        let mut edited = self.store.transfer(rule, |editor| editor.carve(&ball));
        edited.merge(self.take_from_pieces(&shape, &ball.region, rule, None));
        if crater.rim > 0.0 {
            let painter = Painter { materials: &self.store.materials, seed: self.setup.settings.seed };
            let is_shaded = |cell| shelter.as_ref().is_some_and(|(shield, grid)| shield.shades(grid, cell, crater.rim));
            edit::scorch(&mut self.store.grid, painter.materials, crater, |cell, old| {
                (!is_shaded(cell)).then(|| painter.color(cell, old))
            });
            self.scorch_pieces(crater, is_hidden);
        }

        let mut random = self.random(Purpose::Explosion).at(crater.center.floor());
        let (mut particles, mut destroyed) = (Vec::new(), Tally::default());
        edited.tagged.clear();
        for (cell, contents) in std::mem::take(&mut edited.removed_cells) {
            let (cell, contents) = (Vector(cell), contents.pack()?);
            let splashes = matches!(self.store.materials.of(contents.byte).phase, Phase::Powder | Phase::Liquid);
            // A chest gives up its contents where it stood, and no part of a door lands elsewhere.
            let is_plain = contents.tag() == 0 && contents.object() == 0;
            if splashes || (random.signed() < 2.0 * explosion.dust - 1.0 && is_plain) {
                // A piece may be over the top, which dust cannot be.
                let (start, velocity) =
                    (self.flight.nearest_with_room(cell), blast.particle_velocity(cell, &mut random));
                particles.push(ParticleState::new(start, velocity, cell, contents));
            } else {
                destroyed.add(contents.byte, 1u32);
                edited.tagged.extend((!is_plain).then_some((cell, contents)));
            }
        }
        self.store.accounts.remove(Removal::Edit, &destroyed, &std::mem::take(&mut edited.tagged));
        self.throw(&particles);
        let sleepers = self.debris.sleepers.near(&crater.pushed_region()).into_iter().map(|sleeper| &sleeper.piece);
        let reached =
            sleepers.filter(|piece| !piece.movement.is_driven() && blast.pressure_on(piece, is_hidden).is_some());
        self.wake(reached.map(|piece| piece.id).collect::<Vec<_>>());
        self.push_pieces(&[blast], 0);
        self.debris.blasts.push(blast);
        Ok(edited)
    }

    /// A box around a part of the terrain and the pieces that an edit of it can cut, which may stick out of the terrain.
    fn with_pieces_near(&self, region: Region<N>) -> Region<N> {
        let near = region.grown(2);
        let sleepers = self.debris.sleepers.near(&near).into_iter().map(|sleeper| sleeper.region);
        let pieces = self.debris.pieces.iter().map(|piece| piece.region()).chain(sleepers);
        let all = pieces.filter(|piece| piece.meets(&near)).fold(region, |all, piece| all.union(&piece.grown(1)));
        all.intersection(&Region::ALL)
    }

    /// Lets the explosions since the last tick push what they have cut loose: the pieces from `first_id` on.
    pub fn spend_blasts(&mut self, first_id: u64) {
        let blasts = std::mem::take(&mut self.debris.blasts);
        self.push_pieces(&blasts, first_id);
    }

    fn push_pieces(&mut self, blasts: &[Blast<N>], first_id: u64) {
        let first = self.debris.pieces.partition_point(|piece| piece.id.to_bits() < first_id);
        let count = self.debris.pieces.len();
        for blast in blasts.iter().filter(|_| first < count) {
            let shield = blast.shield(self.store);
            for index in first..self.debris.pieces.len() {
                let piece = &mut self.debris.pieces[index];
                if piece.movement.as_tumbling().is_none() {
                    let is_hidden = |point| shield.as_ref().is_some_and(|it| it.hides(&self.store.grid, point, 0.0));
                    blast.push(piece, piece.cells.weight(&self.store.materials), is_hidden);
                } else if !piece.movement.is_driven() {
                    self.push_and_turn(index, blast, shield.as_ref());
                }
            }
        }
    }

    /// Pushes a tumbling piece off its center, toward where the pressure is, so that a plank flips.
    fn push_and_turn(&mut self, index: usize, blast: &Blast<N>, shield: Option<&Shield<N>>) {
        let piece = &self.debris.pieces[index];
        let is_hidden = |point| shield.is_some_and(|shield| shield.hides(&self.store.grid, point, 0.0));
        let Some((pressed, strength)) = blast.pressure_on(piece, is_hidden) else { return };
        let mass = piece.cells.mass(&self.store.materials);
        let mut random = self.random(Purpose::Explosion).at(blast.center.floor()).with(piece.id.to_bits());
        let unevenness = UNEVENNESS * piece.cells.radius_about(mass.center).min(blast.radius);
        let middle = piece.movement.frame().outer(mass.center);
        let point = middle.lerp(pressed, LEVERAGE) + Vector::from_fn(|_| random.signed()) * unevenness;
        let impulse = edit::outward(pressed - blast.center) * (blast.speed_of(mass.mass, strength) * mass.mass);
        self.give_impulse(piece.id, point, impulse).expect("the piece is among those that are awake");
    }
}
