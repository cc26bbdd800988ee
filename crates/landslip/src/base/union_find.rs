//! Union-find.

/// Disjoint sets of the numbers from zero. The root of a set is its least member.
#[derive(Default)]
pub(crate) struct UnionFind(Vec<u32>);

impl UnionFind {
    pub fn new(len: usize) -> Self {
        Self((0..len as u32).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds a new member in a set of its own, and returns the member.
    pub fn push(&mut self) -> usize {
        self.0.push(self.0.len() as u32);
        self.0.len() - 1
    }

    #[inline]
    pub fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    /// The root of every member. A parent comes before its children, so one pass finds them all.
    pub fn roots(&mut self) -> &[u32] {
        for member in 0..self.0.len() {
            self.0[member] = self.0[self.0[member] as usize];
        }
        &self.0
    }

    /// Joins each of many pairs. It is quick where the pairs are of two rows, as most then have the same two parents.
    #[inline]
    pub fn join_all(&mut self, pairs: impl Iterator<Item = [u32; 2]>) {
        let mut joined = [u32::MAX; 2];
        // The pairs may come from a `flat_map`, which `for_each` drives faster than `for` does.
        pairs.for_each(|[a, b]| {
            let parents = [a, b].map(|member| self.0[member as usize]);
            if parents[1] == b && parents[0] < b {
                self.0[b as usize] = parents[0];
            } else if std::mem::replace(&mut joined, parents) != parents {
                self.join(a as usize, b as usize);
            }
        });
    }

    /// Joins two sets. If they were apart, returns the root that stays and the root that goes.
    #[inline]
    pub fn join(&mut self, a: usize, b: usize) -> Option<(usize, usize)> {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
        (a != b).then_some((a.min(b), a.max(b)))
    }
}
