//! Several surfaces as one. Of floors at the same height, the floor of the first surface wins.

use std::ops::Range;

use super::{Column, GroundHit, GroundSurface, nearest};
use crate::terrain::Terrain;

/// Implements the trait for a type, given how to list its members.
macro_rules! union {
    ($([$($generics:tt)*] $union:ty, |$this:ident| $members:expr;)*) => {$(
        impl<const N: usize, $($generics)*> GroundSurface<N> for $union {
            fn sample(&self, column: Column, at_y: Option<f64>) -> Option<GroundHit<N>> {
                let $this = self;
                nearest(answers($members, |member| member.sample(column, at_y)), at_y)
            }

            fn sample_band(&self, column: Column, band: Range<f64>) -> Option<GroundHit<N>> {
                let $this = self;
                nearest(answers($members, |member| member.sample_band(column, band.clone())), None)
            }

            fn surface_count(&self) -> u32 {
                let $this = self;
                $members.map(|member| member.surface_count()).sum()
            }

            fn surface_terrain(&self, surface: u32) -> Option<&Terrain<N>> {
                let $this = self;
                let (first, member) = numbered($members).take_while(|(first, _)| *first <= surface).last()?;
                member.surface_terrain(surface - first)
            }
        }
    )*};
}

union! {
    [S: GroundSurface<N> + ?Sized] &S, |union| std::iter::once(&**union);
    [S: GroundSurface<N> + ?Sized] Box<S>, |union| std::iter::once(&**union);
    [S: GroundSurface<N>] [S], |union| union.iter();
    [S: GroundSurface<N>] Vec<S>, |union| union.iter();
    [S: GroundSurface<N>, const COUNT: usize] [S; COUNT], |union| union.iter();
    [A: GroundSurface<N>, B: GroundSurface<N>] (A, B), |pair| [&pair.0 as &dyn GroundSurface<N>, &pair.1].into_iter();
    [A: GroundSurface<N>, B: GroundSurface<N>, C: GroundSurface<N>] (A, B, C),
        |union| [&union.0 as &dyn GroundSurface<N>, &union.1, &union.2].into_iter();
}

/// Each member, with the number of its first surface.
fn numbered<'a, const N: usize, S: GroundSurface<N> + ?Sized + 'a>(
    members: impl Iterator<Item = &'a S>,
) -> impl Iterator<Item = (u32, &'a S)> {
    members.scan(0, |next, member| Some((std::mem::replace(next, *next + member.surface_count()), member)))
}

fn answers<'a, const N: usize, S: GroundSurface<N> + ?Sized + 'a>(
    members: impl Iterator<Item = &'a S>,
    ask: impl Fn(&S) -> Option<GroundHit<N>>,
) -> impl Iterator<Item = GroundHit<N>> {
    numbered(members)
        .filter_map(move |(first, member)| ask(member).map(|hit| GroundHit { surface: first + hit.surface, ..hit }))
}
