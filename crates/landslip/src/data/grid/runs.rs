//! A grid as commands carry it: runs of equal cells, which say nothing of chunks or bytes.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Cell, Grid, Region};
use crate::base::error::{self, Result};
use crate::base::limits;
use crate::base::vector::{IVector, X};

#[derive(Serialize, Deserialize)]
struct GridAsRuns<const N: usize> {
    region: Region<N>,
    runs: Vec<EqualCells<N>>,
}

/// Equal cells side by side along x.
#[derive(Serialize, Deserialize)]
struct EqualCells<const N: usize> {
    first: IVector<N>,
    length: u8,
    contents: Cell,
}

impl<const N: usize> EqualCells<N> {
    fn cell(&self, number: u8) -> IVector<N> {
        self.first.with(X, self.first[X].saturating_add(number.into()))
    }
}

impl<const N: usize> Serialize for Grid<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut runs: Vec<EqualCells<N>> = Vec::new();
        for (cell, contents) in self.iter_packed() {
            let contents = contents.unpack();
            match runs.last_mut() {
                Some(run) if run.contents == contents && run.cell(run.length) == cell && run.length < u8::MAX => {
                    run.length += 1;
                }
                _ => runs.push(EqualCells { first: cell, length: 1, contents }),
            }
        }
        GridAsRuns { region: self.region, runs }.serialize(serializer)
    }
}

impl<'de, const N: usize> Deserialize<'de> for Grid<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        restore(GridAsRuns::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

fn restore<const N: usize>(GridAsRuns { region, runs }: GridAsRuns<N>) -> Result<Grid<N>> {
    let mut grid = Grid::new(region)?;
    for run in runs {
        for number in 0..run.length {
            grid.set(run.cell(number), run.contents)?;
        }
        error::at_most("chunks in a stored grid", grid.chunks.len() as u64, limits::EDIT_CHUNKS)?;
    }
    Ok(grid)
}
