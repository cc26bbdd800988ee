//! Rolls the dice for the cells of one piece after another.

use std::cell::OnceCell;

use smallvec::SmallVec;

use super::{Place, Winner};
use crate::base::vector::{IVector, Vector, X};
use crate::data::grid::{ChunkPos, Frame, Grid, Layout, Region, beside};
use crate::data::material::{ByteSet, MaterialFilter, MaterialId, Phase};
use crate::simulation::debris::Debris;
use crate::simulation::flow::chemistry::HeldCells;
use crate::simulation::flow::dice::{Dice, Roll};
use crate::simulation::flow::rules::{Rules, Trigger};
use crate::simulation::piece::Piece;

/// How far from a cell's center the terrain is read. The cell just outside may be one that the piece covers too.
const REACHES: [f64; 2] = [1.0, 1.5];

pub(super) struct Search<'a, const N: usize> {
    debris: &'a Debris<N>,
    grid: &'a Grid<N>,
    rules: &'a Rules,
    dice: Dice,
    /// The regions of the pieces that are awake.
    regions: OnceCell<Vec<Region<N>>>,
    winners: Vec<Winner<N>>,
    clinging: HeldCells<N>,
}

/// A piece, with where it is and what lies near it.
struct Subject<'a, const N: usize> {
    piece: &'a Piece<N>,
    frame: Frame<N>,
    others: SmallVec<[(&'a Piece<N>, Frame<N>, Region<N>); 4]>,
}

impl<'a, const N: usize> Search<'a, N> {
    pub fn new(debris: &'a Debris<N>, grid: &'a Grid<N>, rules: &'a Rules, dice: Dice) -> Self {
        Self {
            debris,
            grid,
            rules,
            dice,
            regions: OnceCell::new(),
            winners: Vec::new(),
            clinging: HeldCells::default(),
        }
    }

    /// The winners, and the gas that stays on its fuel.
    pub fn finish(self) -> (Vec<Winner<N>>, HeldCells<N>) {
        (self.winners, self.clinging)
    }

    /// Says whether any of a piece's cells had a chance.
    pub fn look_at(&mut self, piece: &'a Piece<N>) -> bool {
        let frame = piece.movement.filled_frame();
        let candidates = self.candidates(piece, &frame);
        if candidates.is_empty() || !self.grid.has_loaded(&piece.region()) {
            return false;
        }
        let (subject, first) = (Subject { piece, frame, others: self.pieces_near(piece) }, self.winners.len());
        let mut had_chance = false;
        for home in candidates {
            had_chance |= self.roll_for(&subject, home);
        }
        self.winners[first..].sort_by_key(|winner| winner.conversion);
        had_chance
    }

    /// A piece's cells that can change with no help, and those near a cell of the terrain that reacts with the piece.
    fn candidates(&self, piece: &Piece<N>, frame: &Frame<N>) -> Vec<IVector<N>> {
        let (cells, mut homes) = (&piece.cells, Vec::new());
        let run = |first: IVector<N>, length| (0..length).map(move |x| first + Vector::along(X, x));
        let only = |set: ByteSet| MaterialFilter::only(set.iter().filter(|&it| it != 0).map(MaterialId::from_byte));
        if self.rules.lively_solids.meets(cells.materials) {
            let lively = only(self.rules.lively_solids);
            cells.grid.each_run(&cells.grid.region(), &lively, |first, length| homes.extend(run(first, length)));
        }
        let reactants = only(self.rules.reactants_of(cells.materials));
        for region in cells.footprint.regions() {
            self.grid.each_run(&frame.outer_region(&region).grown(1), &reactants, |first, length| {
                for cell in run(first, length).filter(|&cell| region.grown(2).contains(frame.inner_cell(cell))) {
                    let around = beside(frame.inner_cell(cell)).chain(beside(cell).map(|next| frame.inner_cell(next)));
                    homes.extend(around.filter(|&home| cells.grid.phase_at(home).is_some()));
                }
            });
        }
        homes.sort_unstable();
        homes.dedup();
        homes
    }

    fn pieces_near(&self, piece: &Piece<N>) -> SmallVec<[(&'a Piece<N>, Frame<N>, Region<N>); 4]> {
        let (debris, near) = (self.debris, piece.region().grown(1));
        let regions = self.regions.get_or_init(|| debris.pieces.iter().map(Piece::region).collect());
        let awake = debris.pieces.iter().zip(regions).filter(|(_, region)| region.meets(&near));
        let asleep = debris.sleepers.near(&near).into_iter().map(|it| (&it.piece, &it.region));
        let others = awake.chain(asleep).filter(|(other, _)| other.id != piece.id);
        others.map(|(other, region)| (other, other.movement.filled_frame(), *region)).collect()
    }

    /// What a cell of a piece meets on one side, with that one's material.
    fn neighbor(&self, subject: &Subject<N>, home: IVector<N>, next: IVector<N>) -> Option<(Place<N>, u8)> {
        let Subject { piece, frame, others } = subject;
        let in_piece = |piece: &Piece<N>, cell| {
            Some((Place { piece: Some(piece.id), cell }, piece.cells.grid.packed(cell).byte)).filter(|it| it.1 != 0)
        };
        in_piece(piece, next).or_else(|| {
            REACHES.into_iter().find_map(|reach| {
                let point = frame.outer(home.center() + (next - home).as_f64() * reach);
                let (cell, mut others) = (point.floor(), others.iter().filter(|it| it.2.contains(point.floor())));
                others.find_map(|(other, frame, _)| in_piece(other, frame.inner(point).floor())).or_else(|| {
                    let byte = self.grid.packed(cell).byte;
                    let is_air = || self.grid.is_open(cell) && in_piece(piece, frame.inner_cell(cell)).is_none();
                    (byte != 0 || is_air()).then_some((Place { piece: None, cell }, byte))
                })
            })
        })
    }

    /// Says whether the cell had a chance.
    fn roll_for(&mut self, subject: &Subject<'a, N>, home: IVector<N>) -> bool {
        let (rules, byte) = (self.rules, subject.piece.cells.grid.packed(home).byte);
        let own = Place { piece: Some(subject.piece.id), cell: home };
        let neighbors: SmallVec<[_; 6]> = beside(home).map(|next| self.neighbor(subject, home, next)).collect();
        let is_airy = |byte: u8| matches!(rules.phase(byte), None | Some(Phase::Gas));
        let mut chances = SmallVec::<[_; 8]>::new();
        for (side, &(other, other_byte)) in
            neighbors.iter().enumerate().filter_map(|(side, it)| Some((side, it.as_ref()?)))
        {
            let Some(number) = rules.reaction_between(byte, other_byte) else { continue };
            let conversion = &rules.conversions[number];
            let Trigger::Touch { needs_air, .. } = conversion.trigger else { continue };
            let is_first = conversion.from == byte;
            // Of two cells of pieces, the first of the reaction rolls for both.
            if !is_first && other.piece.is_some() {
                continue;
            }
            let [own_needs_air, other_needs_air] = if is_first { needs_air } else { [needs_air[1], needs_air[0]] };
            if (own_needs_air && !neighbors.iter().flatten().any(|&(_, byte)| is_airy(byte)))
                || (other_needs_air && !self.touches_air(subject, other))
            {
                continue;
            }
            if conversion.clings {
                self.clinging.entry(ChunkPos::of_cell(other.cell)).or_default().add_cell(Layout::index(other.cell));
            }
            chances.push((number, side, if is_first { [own, other] } else { [other, own] }));
        }
        chances.extend(rules.decay_of(byte).map(|number| (number, 0, [own; 2])));
        for &(conversion, side, places) in &chances {
            let mut random = self
                .dice
                .stream(Roll::Converting(rules.conversions[conversion].dice, side))
                .with(subject.piece.id.to_bits())
                .at(home);
            if random.next() >> 32 < rules.conversions[conversion].chance {
                self.winners.push(Winner { conversion, places });
            }
        }
        !chances.is_empty()
    }

    fn touches_air(&self, subject: &Subject<'a, N>, Place { piece, cell }: Place<N>) -> bool {
        let is_airy = |byte: u8| matches!(self.rules.phase(byte), None | Some(Phase::Gas));
        let Some(piece) = piece.and_then(|id| self.debris.get(id)) else {
            return beside(cell).any(|next| self.grid.is_open(next) && is_airy(self.grid.packed(next).byte));
        };
        let other = Subject { piece, frame: piece.movement.filled_frame(), others: SmallVec::new() };
        let subject = if piece.id == subject.piece.id { subject } else { &other };
        beside(cell).filter_map(|next| self.neighbor(subject, cell, next)).any(|(_, byte)| is_airy(byte))
    }
}
