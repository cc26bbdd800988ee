//! A structure as nodes and bonds. A node is a group of joined cells within a block, and a bond is the faces that two share.
//!
//! It is the same in both dimensions: a flat model is one cell deep. Places are counted in cells from its own origin.

use super::area::{Area, Limits, Wrench};
use super::block::{Block, EDGE};
use crate::base::vector::{Vector, Y};

/// The node that stands for any powder or liquid that bears a solid.
pub(super) const BED: usize = 0;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    /// The search for the structure has not come to it.
    #[default]
    Unreached,
    /// It is solved for.
    Free,
    /// It does not move.
    Held,
    /// It is crust that settles as the crust beside it does. So it only keeps that from moving toward it or away.
    Guide,
}

/// What a cell is made of, or the mean of some cells.
#[derive(Clone, Copy, Default)]
pub(super) struct Matter {
    pub density: f64,
    pub limits: Limits,
}

#[derive(Clone, Default)]
pub(super) struct Node {
    /// The first cell of its block.
    pub corner: [i32; 3],
    /// Its cells, sliced across each axis.
    pub slices: [[u64; EDGE]; 3],
    pub role: Role,
    /// It lies on the ground, or on other such nodes.
    pub is_footing: bool,
    /// It is held because it floats on purpose.
    pub is_floating: bool,
    pub matter: Matter,
    /// The matter of each slice, if it has several materials.
    pub mixture: Option<Box<[[Matter; EDGE]; 3]>>,
}

impl Node {
    #[inline]
    pub fn cells(&self) -> Block {
        Block(self.slices[Y])
    }

    #[inline]
    pub fn matter_of(&self, axis: usize, slice: usize) -> Matter {
        self.mixture.as_ref().map_or(self.matter, |mixture| mixture[axis][slice])
    }

    /// Young's modulus, in no unit. Strong materials are stiff too, so a leaf takes no load off a beam.
    pub fn modulus(&self) -> f64 {
        self.matter.limits.compression.clamp(1e2, 1e6)
    }

    /// The slice that is just under a plane, or for side 1 just over it.
    #[inline]
    pub fn slice_beside(&self, axis: usize, plane: i32, side: usize) -> usize {
        (plane - self.corner[axis] + side as i32 - 1) as usize
    }

    /// Whether it has cells on both sides of a plane, or on its own side of one that bounds its block.
    pub fn is_cut_by(&self, axis: usize, plane: i32) -> bool {
        (0..2).all(|side| self.slices[axis].get(self.slice_beside(axis, plane, side)) != Some(&0))
    }

    /// Each slice that has cells, with its place and its area.
    pub fn areas(&self, axis: usize) -> impl Iterator<Item = (usize, Area)> {
        let mut last = (0, Area::default());
        self.slices[axis].iter().enumerate().filter(|&(_, &cells)| cells != 0).map(move |(slice, &cells)| {
            if cells != last.0 {
                last = (cells, Area::of(cells, axis, self.corner));
            }
            (slice, last.1)
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bond {
    /// The one on the lower side of the plane, and the one on the upper.
    pub nodes: [usize; 2],
    pub axis: usize,
    pub plane: i32,
    pub faces: u64,
    pub area: Area,
    /// For a bond with liquid, the most weight that it can bear. It is zero for any other.
    pub buoyancy: f64,
}

impl Bond {
    pub fn center(&self) -> Vector<3> {
        self.area.center(self.axis, self.plane.into())
    }
}

/// A weight on a node that is not its own.
#[derive(Clone, Copy)]
pub(super) struct Burden {
    pub node: usize,
    pub point: Vector<3>,
    pub weight: f64,
}

impl Burden {
    pub fn wrench(&self) -> Wrench {
        Wrench::at(self.point, Vector::vertical(-self.weight))
    }
}

pub(super) struct Model {
    pub dimensions: usize,
    pub nodes: Vec<Node>,
    /// In the order in which they were reached.
    pub free: Vec<usize>,
    pub bonds: Vec<Bond>,
    pub burdens: Vec<Burden>,
}

impl Model {
    #[inline]
    pub fn is_free(&self, node: usize) -> bool {
        self.nodes[node].role == Role::Free
    }

    /// Whether a bond is with a [`Role::Guide`].
    #[inline]
    pub fn is_guide(&self, bond: &Bond) -> bool {
        bond.nodes.iter().any(|&node| self.nodes[node].role == Role::Guide)
    }

    /// The free nodes that no chain of bonds joins to one that is held.
    pub fn adrift(&self) -> Vec<usize> {
        let mut groups = crate::base::union_find::UnionFind::new(self.nodes.len());
        for bond in self.bonds.iter().filter(|bond| !self.is_guide(bond)) {
            let [a, b] = bond.nodes.map(|node| if self.is_free(node) { node } else { BED });
            groups.join(a, b);
        }
        self.free.iter().copied().filter(|&node| groups.root(node) != BED).collect()
    }

    /// If liquid has been found to bear more than it can, it gives only its buoyancy instead. Returns whether that is so.
    pub fn sink(&mut self, wrenches: &[Wrench]) -> bool {
        let afloat = self.bonds.iter().zip(wrenches).filter(|(bond, _)| bond.buoyancy > 0.0);
        let sinks = afloat.map(|(bond, wrench)| -wrench.force[Y] - bond.buoyancy).sum::<f64>() > 0.0;
        for bond in self.bonds.extract_if(.., |bond| sinks && bond.buoyancy > 0.0) {
            let point = bond.center() + Vector::vertical(0.5);
            self.burdens.push(Burden { node: bond.nodes[1], point, weight: -bond.buoyancy });
        }
        sinks
    }

    /// Holds some free nodes, and forgets what is left that they alone had.
    pub fn hold(&mut self, held: &[usize]) {
        for &node in held {
            self.nodes[node].role = Role::Held;
        }
        let is_free = |node: usize| self.nodes[node].role == Role::Free;
        self.free.retain(|&node| is_free(node));
        self.bonds.retain(|bond| bond.nodes.into_iter().any(is_free));
        self.burdens.retain(|burden| is_free(burden.node));
    }
}
