//! Quarter turns, mirrors and whole steps: all that a .vox can do to a model.

use std::array::from_fn;

#[derive(Clone, Copy)]
pub(super) struct Placement {
    /// Where each of the model's axes points.
    pub axes: [[i64; 3]; 3],
    pub position: [i64; 3],
}

impl Placement {
    pub const IDENTITY: Self = Self { axes: [[1, 0, 0], [0, 1, 0], [0, 0, 1]], position: [0; 3] };
    /// From MagicaVoxel's axes to ours, and back.
    pub const Y_UP: Self = Self { axes: [[1, 0, 0], [0, 0, -1], [0, 1, 0]], position: [0; 3] };
    pub const Z_UP: Self = Self { axes: [[1, 0, 0], [0, 0, 1], [0, -1, 0]], position: [0; 3] };

    pub fn step(position: [i64; 3]) -> Self {
        Self { position, ..Self::IDENTITY }
    }

    /// A packed rotation has the column of the one in each of the first two rows, then three signs.
    pub fn rotation(packed: u8) -> Option<Self> {
        let (first, second) = (usize::from(packed & 3), usize::from(packed >> 2 & 3));
        let columns = (first != second && first.max(second) < 3).then(|| [first, second, 3 - first - second])?;
        let sign = |row: usize| if packed >> (4 + row) & 1 == 0 { 1 } else { -1 };
        Some(Self {
            axes: from_fn(|axis| from_fn(|row| i64::from(columns[row] == axis) * sign(row))),
            position: [0; 3],
        })
    }

    /// `inner` first, and then this.
    pub fn after(self, inner: Self) -> Self {
        let turn = Self { position: [0; 3], ..self };
        Self { axes: inner.axes.map(|axis| turn.point(axis)), position: self.point(inner.position) }
    }

    #[inline]
    pub fn point(&self, [x, y, z]: [i64; 3]) -> [i64; 3] {
        from_fn(|row| self.position[row] + self.axes[0][row] * x + self.axes[1][row] * y + self.axes[2][row] * z)
    }

    /// Where a cell lands. Along a mirrored axis its least corner becomes its greatest.
    #[inline]
    pub fn cell(&self, cell: [i64; 3]) -> [i64; 3] {
        let corner = self.point(cell);
        from_fn(|row| corner[row] + (self.axes[0][row] + self.axes[1][row] + self.axes[2][row]).min(0))
    }
}
