//! The way from code that is generic over the dimension to code that is written for one.
//!
//! A bound such as `where Dim<N>: Dimension` would have to be repeated by every game that is generic over `N`. So the
//! compiler is shown that `N` is 2 or 3 by a witness of the equality, and nothing is left to fail at run time.

use std::marker::PhantomData;

use typewit::const_marker::Usize;
use typewit::{TypeCmp, TypeEq, TypeFn};

/// Work that has a body of its own in each dimension. No other crate can name the trait, so it is sealed.
pub(crate) trait PerDimension: Sized {
    type Input<const N: usize>;
    type Output<const N: usize>;

    fn in_2d(input: Self::Input<2>) -> Self::Output<2>;
    fn in_3d(input: Self::Input<3>) -> Self::Output<3>;

    /// Runs the body for `N`. Any but 2 or 3 does not compile.
    #[inline]
    fn run<const N: usize>(input: Self::Input<N>) -> Self::Output<N> {
        match const { Dimension::<N>::new() } {
            Dimension::Two(is_2) => run_as::<Self, N, 2>(is_2, input, Self::in_2d),
            Dimension::Three(is_3) => run_as::<Self, N, 3>(is_3, input, Self::in_3d),
        }
    }
}

/// Proof of what `N` is.
enum Dimension<const N: usize> {
    Two(TypeEq<Usize<N>, Usize<2>>),
    Three(TypeEq<Usize<N>, Usize<3>>),
}

impl<const N: usize> Dimension<N> {
    const fn new() -> Self {
        match (Usize::<N>.equals(Usize::<2>), Usize::<N>.equals(Usize::<3>)) {
            (TypeCmp::Eq(is_2), _) => Self::Two(is_2),
            (_, TypeCmp::Eq(is_3)) => Self::Three(is_3),
            _ => panic!("a terrain has two or three dimensions"),
        }
    }
}

#[inline]
fn run_as<W: PerDimension, const N: usize, const M: usize>(
    same: TypeEq<Usize<N>, Usize<M>>,
    input: W::Input<N>,
    body: impl FnOnce(W::Input<M>) -> W::Output<M>,
) -> W::Output<N> {
    let input = same.project::<InputOf<W>>().to_right(input);
    same.project::<OutputOf<W>>().to_left(body(input))
}

struct InputOf<W>(PhantomData<W>);

impl<W: PerDimension, const N: usize> TypeFn<Usize<N>> for InputOf<W> {
    type Output = W::Input<N>;
}

struct OutputOf<W>(PhantomData<W>);

impl<W: PerDimension, const N: usize> TypeFn<Usize<N>> for OutputOf<W> {
    type Output = W::Output<N>;
}
