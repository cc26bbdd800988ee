//! Explosions.

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use super::{Edit, Purpose, Terrain};
use crate::base::error::{self, Result};
use crate::base::math;
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::material::Phase;
use crate::data::shape::{Placed, Shape};
use crate::operations::edit::{self, Brush, Edited};
use crate::operations::paint::Painter;
use crate::simulation::debris::Piece;
use crate::simulation::dust::ParticleState;

/// A blast that carves a ball, scorches its rim, throws dust and pushes loose pieces.
///
/// ```
/// # use landslip::prelude::*;
/// # let mut terrain = Terrain2::bounded([128, 128])?;
/// # terrain.deposit(Shape::cuboid([0, 0], [128, 64]), MaterialId::STONE)?;
/// let shell = Explosion::new([64, 64], 12).with_power(60);
/// let blasted = terrain.explode(shell)?;
/// assert_eq!(blasted.removed.count(MaterialId::STONE), 224);
/// assert_eq!(shell.push_at([76, 64]), [60.0, 0.0]);
/// assert_eq!(shell.push_at([64, 64]), [0.0, 120.0]);
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explosion<const N: usize> {
    /// Where it is, in the world.
    #[serde(with = "BigArray")]
    pub center: [f64; N],
    /// The radius of the ball that it carves.
    pub radius: f64,
    /// It removes the materials whose hardness is no more than this. The default, 100, breaks
    /// every standard one but bedrock.
    pub power: f64,
    /// How far past the radius cells are darkened. The default is a fifth of the radius.
    pub scorch: f64,
    /// The share of the carved solid cells that are thrown as dust, from 0 to 1. The rest are
    /// counted as removed. The default is a quarter. All powder and liquid is thrown.
    pub dust: f64,
    /// The speed that it gives to dust, and to a small loose piece at its center. The push is less
    /// for a piece heavier than the ball full of water, and fades out at twice the radius. The pushes of
    /// several explosions add up. The default is ten radii a second.
    pub speed: f64,
}

impl<const N: usize> Explosion<N> {
    /// An explosion with the defaults for its radius.
    pub fn new<T: Into<f64>>(center: impl Into<[T; N]>, radius: impl Into<f64>) -> Self {
        let radius = radius.into();
        Self {
            center: math::point(center),
            radius,
            power: 100.0,
            scorch: radius / 5.0,
            dust: 0.25,
            speed: 10.0 * radius,
        }
    }

    /// The same with another [`power`](Self::power).
    #[must_use]
    pub fn with_power(self, power: impl Into<f64>) -> Self {
        Self { power: power.into(), ..self }
    }

    /// The same with another [`scorch`](Self::scorch).
    #[must_use]
    pub fn with_scorch(self, scorch: impl Into<f64>) -> Self {
        Self { scorch: scorch.into(), ..self }
    }

    /// The same with another [`dust`](Self::dust).
    #[must_use]
    pub fn with_dust(self, dust: impl Into<f64>) -> Self {
        Self { dust: dust.into(), ..self }
    }

    /// The same with another [`speed`](Self::speed).
    #[must_use]
    pub fn with_speed(self, speed: impl Into<f64>) -> Self {
        Self { speed: speed.into(), ..self }
    }

    /// The velocity that it adds to something small at a point, as it does to a loose piece: for knock-back. At the very
    /// center it is straight up.
    pub fn push_at<T: Into<f64>>(&self, point: impl Into<[T; N]>) -> [f64; N] {
        let away = Vector::of(point) - Vector(self.center);
        let speed = self.speed * strength(away.length(), self.radius);
        if speed > 0.0 { (outward(away) * speed).0 } else { [0.0; N] }
    }
}

fn outward<const N: usize>(away: Vector<N>) -> Vector<N> {
    away.normalized().unwrap_or(Vector::UP)
}

/// The share of its push that reaches this far. It is not above zero past twice the radius.
fn strength(distance: f64, radius: f64) -> f64 {
    1.0 - distance / (2.0 * radius)
}

type Crater<const N: usize> = (Vector<N>, f64, f64);

/// The push of an explosion, in cells and ticks.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Blast<const N: usize> {
    center: Vector<N>,
    radius: f64,
    speed: f64,
}

impl<const N: usize> Blast<N> {
    /// Whether it could have been saved so.
    pub fn is_sane(&self) -> bool {
        math::are_moderate(&[&self.center[..], &[self.radius, self.speed]].concat()) && self.radius.is_sign_positive()
    }

    fn push(&self, piece: &mut Piece<N>, weight: f64) {
        let region = piece.region();
        let nearest: Vector<N> =
            Vector::from_fn(|axis| self.center[axis].clamp(region.min[axis].into(), region.max[axis].into()));
        let strength = strength((nearest - self.center).length(), self.radius);
        if strength > 0.0 {
            let outward = outward(piece.center() - self.center);
            let ball =
                std::f64::consts::PI * self.radius * self.radius * if N == 2 { 1.0 } else { 4.0 / 3.0 * self.radius };
            piece.velocity = piece.velocity + outward * (self.speed * strength * (ball / weight).min(1.0));
            piece.stir();
        }
    }

    /// Dust goes outward and, as the ground is in its way otherwise, mostly up.
    fn throw(&self, cell: IVector<N>, random: &mut Random) -> Vector<N> {
        let outward = (cell.center() - self.center) * (1.0 / self.radius.max(1.0));
        let mut velocity = outward.map(|part| part + 0.3 * random.signed());
        velocity[Y] = 0.5 * velocity[Y].abs() + 0.4 + 0.3 * random.signed();
        velocity * (self.speed * (0.7 + 0.3 * random.signed()))
    }
}

impl<const N: usize> Terrain<N> {
    /// Sets off an explosion, and returns the cells that it took from the terrain and from debris,
    /// whether they were thrown or not. What it cuts loose gets its push in the next tick.
    pub fn explode(&mut self, explosion: Explosion<N>) -> Result<Edited<N>> {
        self.apply_edit(Edit::Explode(explosion))
    }

    /// Checks an explosion, and returns its center, radius and rim in cells, and all that it reaches.
    pub(super) fn place_explosion(&self, explosion: &Explosion<N>) -> Result<(Crater<N>, Placed<N>)> {
        let center = self.space.point("an explosion's center", Vector(explosion.center))?;
        let radius = self.space.length("an explosion's radius", explosion.radius)?;
        let rim = self.space.length("an explosion's scorch", explosion.scorch)?;
        error::fraction("an explosion's dust", explosion.dust)?;
        error::not_negative("an explosion's speed", explosion.speed)?;
        // Dust and scorching handle each cell by itself.
        let reach = Placed::ball(center, radius + rim, &self.region());
        error::at_most(
            "cells within an explosion's reach",
            reach.region.cell_count(),
            crate::base::limits::EXPLOSION_CELLS,
        )?;
        error::not_negative("power", explosion.power)?;
        Ok(((center, radius, rim), reach))
    }

    pub(super) fn run_explode(&mut self, explosion: &Explosion<N>) -> Result<Edited<N>> {
        let (crater, reach) = self.place_explosion(explosion)?;
        self.reaching(reach.chunks(), |terrain| terrain.blow_up(explosion, crater))?
    }

    fn blow_up(&mut self, explosion: &Explosion<N>, (center, radius, rim): Crater<N>) -> Result<Edited<N>> {
        let brush =
            Brush::new(Shape::ball(explosion.center, explosion.radius)).with_power(explosion.power).list_cells();
        let (rule, ball) = (brush.rule()?, self.place(&brush.shape)?);

        let mut edited = self.store.transfer(rule, |editor| editor.carve(&ball));
        edited.merge(self.cut_debris(&brush.shape, &ball.region, rule));
        if rim > 0.0 {
            let painter = Painter { materials: &self.store.materials, seed: self.settings.seed };
            edit::scorch(&mut self.store.grid, painter.materials, (center, radius, rim), |cell, old| {
                painter.color(cell, old)
            });
        }

        let blast = Blast { center, radius, speed: self.flight().speed(explosion.speed) };
        let mut random = self.random(Purpose::Explosion).at(center.map(math::floor));
        let mut grains = Vec::new();
        for (cell, contents) in std::mem::take(&mut edited.removed_cells) {
            let contents = contents.pack()?;
            let splashes = matches!(self.materials().of(contents.byte).phase, Phase::Powder | Phase::Liquid);
            if splashes || random.signed() < 2.0 * explosion.dust - 1.0 {
                grains.push(ParticleState::new(
                    Vector(cell).center(),
                    blast.throw(Vector(cell), &mut random),
                    Vector(cell),
                    contents,
                ));
            } else {
                self.store.removed.add(contents.byte, 1u32);
            }
        }
        self.throw(grains.iter().copied(), grains.len() as u64);
        self.push_pieces(&[blast], 0);
        self.blasts.push(blast);
        Ok(edited)
    }

    /// Pushes the pieces whose ids are `first_id` or later.
    pub(super) fn push_pieces(&mut self, blasts: &[Blast<N>], first_id: u64) {
        for piece in self.debris.pieces.iter_mut().rev().take_while(|piece| piece.id.to_bits() >= first_id) {
            let weight = piece.body.weight(&self.store.materials);
            blasts.iter().for_each(|blast| blast.push(piece, weight));
        }
    }
}
