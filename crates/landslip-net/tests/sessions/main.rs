//! Sessions and replays through the public API.

/// Makes a test in each dimension of each generic function.
macro_rules! in_both_dimensions {
    ($($test:ident),* $(,)?) => {
        mod in_2d { $(#[test] fn $test() { super::$test::<2>(); })* }
        mod in_3d { $(#[test] fn $test() { super::$test::<3>(); })* }
    };
}

mod guards;
mod habits;
#[cfg(feature = "renet")]
mod processes;
mod quarry;
mod replays;
#[cfg(feature = "ggrs")]
mod rollback;
mod sessions;
mod table;
