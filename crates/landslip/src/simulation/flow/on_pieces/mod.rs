//! The cells of pieces react and decay by the same rules and chances as the terrain's.
//!
//! Each piece is [searched](search) in its own grid, where a face that has none of its own cells meets whatever is just
//! outside: a cell of the terrain, or of another piece. The winners are then [converted](convert).

mod convert;
mod search;

use super::chemistry::HeldCells;
use super::dice::Dice;
use super::reacting::Reactions;
use super::rules::Rules;
use crate::base::vector::IVector;
use crate::data::grid::{Bookmark, Chunk, Grid};
use crate::data::id::DebrisId;
use crate::data::material::ByteSet;
use crate::simulation::debris::{Context, Debris};
use crate::simulation::piece::Piece;
use search::Search;

/// A cell of a piece's grid, or with no piece of the terrain.
#[derive(Clone, Copy)]
struct Place<const N: usize> {
    piece: Option<DebrisId>,
    cell: IVector<N>,
}

/// A conversion that has won its chance, with the cell that it converts and that cell's partner.
struct Winner<const N: usize> {
    conversion: usize,
    places: [Place<N>; 2],
}

/// Which sleepers have to be looked at. It only spares looking where nothing can happen.
#[derive(Clone, Default)]
pub(super) struct Watch {
    /// Those that had a chance in the last step.
    restless: Vec<DebrisId>,
    /// Those that could react with a piece that comes to lie against them.
    expectant: Vec<DebrisId>,
    checked: Bookmark,
}

/// What the reactions of pieces leave for the rest of a step.
#[derive(Default)]
pub(crate) struct Prelude<const N: usize> {
    /// The terrain's cells that have just been made, and the gas that stays on its fuel.
    pub(super) held: HeldCells<N>,
    pub(super) reactions: Reactions<N>,
}

impl Watch {
    pub fn run<const N: usize>(&mut self, context: &mut Context<N>, rules: &Rules, dice: Dice) -> Prelude<N> {
        let (debris, grid) = (&*context.debris, &context.store.grid);
        let mut search = Search::new(debris, grid, rules, dice);
        let suspects = self.suspects(debris, grid, rules);
        self.checked = grid.journal().bookmark();
        self.restless.clear();
        self.expectant.retain(|&id| debris.get(id).is_some());
        for piece in suspects {
            if search.look_at(piece) {
                self.restless.push(piece.id);
            }
            if rules.lively_solids.meets(piece.cells.materials) {
                self.expectant.push(piece.id);
            }
        }
        self.expectant.sort_unstable();
        self.expectant.dedup();
        let (winners, held) = search.finish();
        convert::run(context, rules, &winners, held)
    }

    /// Whether any cell of a piece has a chance to change in the next step.
    pub fn is_awake<const N: usize>(&self, debris: &Debris<N>, grid: &Grid<N>, rules: &Rules) -> bool {
        let mut search = Search::new(debris, grid, rules, Dice::new(0, 0));
        self.suspects(debris, grid, rules).into_iter().any(|piece| search.look_at(piece))
    }

    /// At least the pieces in which something can happen, in the order of their ids.
    fn suspects<'a, const N: usize>(&self, debris: &'a Debris<N>, grid: &Grid<N>, rules: &Rules) -> Vec<&'a Piece<N>> {
        let may_react = |near: ByteSet| {
            let reactants = rules.reactants_of(near).union(rules.lively_solids);
            move |piece: &&Piece<N>| reactants.meets(piece.cells.materials)
        };
        let mut suspects: Vec<_> = self.restless.iter().filter_map(|&id| debris.get(id)).collect();
        if !debris.pieces.is_empty() {
            let mut near = ByteSet::EMPTY;
            debris.each_chunk_near_awake(grid, 2, |_, chunk| near = near.union(chunk.materials()));
            suspects.extend(debris.pieces.iter().filter(may_react(near)));
            suspects.extend(self.expectant.iter().filter_map(|&id| debris.get(id)));
        }
        if !debris.sleepers.is_empty() {
            for position in grid.suspects(&mut { self.checked }, || debris.sleepers.chunks().collect()) {
                let sleepers = debris.sleepers.in_chunk(position).iter().map(|sleeper| &sleeper.piece);
                let near = grid.chunk(position).map_or(ByteSet::EMPTY, Chunk::materials);
                suspects.extend(sleepers.filter(may_react(near)));
            }
        }
        suspects.sort_unstable_by_key(|piece| piece.id);
        suspects.dedup_by_key(|piece| piece.id);
        suspects
    }
}
