//! What a run came to.

use std::fmt;

use landslip::character::Footing;
use landslip::{Balance, DebrisPiece};
use landslip_net::Divergence;
use serde_json::{Map, Value, json};

/// What a run came to. It displays as a summary for people.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// How many ticks ran.
    pub ticks: u64,
    /// The state hash at the end.
    pub hash: u64,
    /// The tick from which nothing moved or changed, with all pieces asleep, or `None` if the last tick was not quiet.
    pub quiet_since: Option<u64>,
    /// The ledger, for each material that occurred. An infinite world has none.
    pub materials: Option<Vec<(String, Balance)>>,
    /// What came loose, before any fracture.
    pub islands: Vec<Fall>,
    /// Where weight broke the terrain.
    pub breaks: Vec<Break>,
    /// What landed.
    pub impacts: Vec<Landed>,
    /// The pieces that there are at the end, moving or asleep, oldest first.
    pub pieces: Vec<Loose>,
    /// Where each walker ended.
    pub walkers: Vec<Walked>,
    /// Where each mob ended.
    pub mobs: Vec<Walked>,
    /// For a replay of another release, where it first played differently.
    pub divergence: Option<Divergence>,
    /// The milliseconds that each tick took, with its events.
    pub tick_ms: Vec<f64>,
}

/// A piece that came loose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fall {
    /// The tick of the run.
    pub tick: u64,
    /// The number of cells in the piece.
    pub cells: u64,
}

/// A place that gave way under its load.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Break {
    /// The tick of the run.
    pub tick: u64,
    /// The middle of the section.
    pub position: Vec<f64>,
    /// As a share of what it could bear.
    pub stress: f64,
    /// Whether it was crushed. Otherwise it was torn or sheared.
    pub is_crushed: bool,
}

/// A piece that landed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Landed {
    /// The tick of the run.
    pub tick: u64,
    /// The number of cells in the piece.
    pub cells: u64,
    /// In cells a second.
    pub speed: f64,
}

/// A piece at the end of a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loose {
    /// The number of cells in the piece.
    pub cells: u64,
    /// The mean of its cells' centers.
    pub center: Vec<f64>,
    /// Whether it has come to rest.
    pub is_asleep: bool,
}

impl Loose {
    pub(crate) fn of<const N: usize>(piece: DebrisPiece<N>) -> Self {
        Self { cells: piece.tally().total(), center: piece.latest_pose().position.into(), is_asleep: piece.is_asleep() }
    }
}

/// A walker at the end of a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Walked {
    /// The middle of the walker's feet.
    pub position: Vec<f64>,
    /// Whether the walker was on the ground, in the air, or elsewhere.
    pub footing: Footing,
}

const COLUMNS: [&str; 6] = ["start", "added", "removed", "terrain", "debris", "particles"];

fn figures(balance: &Balance) -> [u64; 6] {
    [balance.start, balance.added, balance.removed, balance.terrain, balance.debris, balance.particles]
}

impl Report {
    /// The object that `landslip run --json` prints.
    pub fn to_json(&self) -> String {
        let line = |balance| {
            Value::Object(COLUMNS.into_iter().map(String::from).zip(figures(balance).map(Value::from)).collect())
        };
        let [mean, p99, max] = self.times();
        let mut object = json!({
            "ticks": self.ticks,
            "hash": format!("{:016x}", self.hash),
            "quiet_since": self.quiet_since,
            "materials": Map::from_iter(self.materials.iter().flatten().map(|(name, balance)| (name.clone(), line(balance)))),
            "islands": Vec::from_iter(self.islands.iter().map(|it| json!({ "tick": it.tick, "cells": it.cells }))),
            "breaks": Vec::from_iter(self.breaks.iter().map(|it| {
                json!({ "tick": it.tick, "position": it.position, "stress": it.stress, "crushed": it.is_crushed })
            })),
            "impacts": Vec::from_iter(self.impacts.iter().map(|it| json!({ "tick": it.tick, "cells": it.cells, "speed": it.speed }))),
            "pieces": Vec::from_iter(self.pieces.iter().map(|it| json!({ "cells": it.cells, "center": it.center, "asleep": it.is_asleep }))),
            "walkers": Vec::from_iter(self.walkers.iter().map(|it| {
                json!({ "position": it.position, "grounded": it.footing == Footing::Grounded, "buried": it.footing == Footing::Buried })
            })),
            "mobs": Vec::from_iter(self.mobs.iter().map(|it| json!({ "position": it.position }))),
            "tick_ms": { "mean": mean, "p99": p99, "max": max },
        });
        if let (None, Some(object)) = (&self.materials, object.as_object_mut()) {
            object.shift_remove("materials");
        }
        if let Some(divergence) = &self.divergence {
            object["differs_from"] = divergence.tick.into();
        }
        object.to_string()
    }

    /// The mean, the 99th percentile and the greatest of the ticks' times.
    fn times(&self) -> [f64; 3] {
        let mut sorted = self.tick_ms.clone();
        sorted.sort_by(f64::total_cmp);
        let Some(&max) = sorted.last() else { return [0.0; 3] };
        [sorted.iter().sum::<f64>() / sorted.len() as f64, sorted[(sorted.len() * 99).div_ceil(100) - 1], max]
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [mean, p99, max] = self.times();
        let quiet = self.quiet_since.map_or("still moving".into(), |tick| format!("quiet since tick {tick}"));
        writeln!(out, "ticks     {}, {quiet}", self.ticks)?;
        writeln!(out, "tick time {mean:.3} ms mean, {p99:.3} ms p99, {max:.3} ms max")?;
        writeln!(
            out,
            "islands   {}, of {} cells",
            self.islands.len(),
            self.islands.iter().map(|it| it.cells).sum::<u64>()
        )?;
        if let Some(first) = self.breaks.first() {
            writeln!(
                out,
                "breaks    {}, the first at {:.1?} in tick {}",
                self.breaks.len(),
                first.position,
                first.tick
            )?;
        }
        writeln!(out, "impacts   {}", self.impacts.len())?;
        let asleep = self.pieces.iter().filter(|piece| piece.is_asleep).count();
        writeln!(out, "pieces    {}, of which {asleep} asleep", self.pieces.len())?;
        let walkers = self.walkers.iter().map(|it| ("walker", it));
        for (kind, Walked { position, footing }) in walkers.chain(self.mobs.iter().map(|it| ("mob", it))) {
            writeln!(out, "{kind:<10}{position:.1?}, {}", format!("{footing:?}").to_lowercase())?;
        }
        if let Some(divergence) = &self.divergence {
            writeln!(out, "replay    recorded by another release; {divergence}")?;
        }
        write!(out, "hash      {:016x}", self.hash)?;
        let Some(materials) = &self.materials else { return Ok(()) };
        let width = materials.iter().map(|(name, _)| name.chars().count()).fold(8, usize::max);
        write!(out, "\n\n{:width$}", "material")?;
        for column in COLUMNS.iter() {
            write!(out, " {column:>10}")?;
        }
        for (name, balance) in materials {
            write!(out, "\n{name:width$}")?;
            for figure in figures(balance).iter() {
                write!(out, " {figure:>10}")?;
            }
        }
        Ok(())
    }
}
