//! What the tests of Landslip's crates share.

use std::env;

/// Makes a test in each dimension of each generic function.
#[macro_export]
macro_rules! in_both_dimensions {
    ($($test:ident),* $(,)?) => {
        mod in_2d { $(#[test] fn $test() { super::$test::<2>(); })* }
        mod in_3d { $(#[test] fn $test() { super::$test::<3>(); })* }
    };
}

/// The seeds that a test runs, of the `count` that it has: every fifth, or all with `LANDSLIP_SEEDS=all`.
pub fn seeds(count: u64) -> impl Iterator<Item = u64> {
    (0..count).step_by(stride())
}

/// The part of `total` that is due from the seeds that run, for a test that counts what all its seeds have exercised.
pub fn share_of(total: usize) -> usize {
    total / stride()
}

/// Five has no factor in common with the 2, 3 or 4 by which tests divide a seed to choose a case, so each case comes up.
fn stride() -> usize {
    match env::var_os("LANDSLIP_SEEDS") {
        None => 5,
        Some(value) if value == "all" => 1,
        Some(value) => panic!("LANDSLIP_SEEDS is {value:?}; set it to `all`, or leave it unset"),
    }
}
