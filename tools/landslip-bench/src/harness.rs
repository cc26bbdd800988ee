//! Running the two sides by turns, and reporting them.

use std::fmt::{self, Debug, Display};
use std::time::{Duration, Instant};

use serde_json::json;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Sets up, does the work once, checks the result, and returns microseconds or bytes.
pub type Side = Box<dyn FnMut() -> Result<f64>>;

const LEAST_REPEATS: u32 = 5;
/// A benchmark that has taken longer than this stops at the least repeats.
const PATIENCE: Duration = Duration::from_secs(120);

pub const NO_TARGET: f64 = 0.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Microseconds,
    Bytes,
}

#[derive(Clone, Copy)]
pub struct Benchmark {
    pub name: &'static str,
    /// The least that the peer's figure over ours should be.
    pub target: f64,
    pub unit: Unit,
    /// Makes our side and the peer's.
    pub sides: fn() -> Result<[Side; 2]>,
}

impl Benchmark {
    pub const fn timed(name: &'static str, target: f64, sides: fn() -> Result<[Side; 2]>) -> Self {
        Self { name, target, unit: Unit::Microseconds, sides }
    }

    pub fn measure(&self, repeats: u32) -> Result<Measured> {
        let mut sides = (self.sides)()?;
        let mut samples = [Vec::new(), Vec::new()];
        let start = Instant::now();
        for repeat in 0..repeats {
            if repeat >= LEAST_REPEATS && start.elapsed() > PATIENCE {
                break;
            }
            for (side, samples) in sides.iter_mut().zip(&mut samples) {
                samples.push(side()?);
            }
        }
        let [ours, peer] = samples.map(|mut samples| {
            samples.sort_by(f64::total_cmp);
            samples[samples.len() / 2]
        });
        Ok(Measured { benchmark: *self, ours, peer })
    }
}

pub fn sides(
    ours: impl FnMut() -> Result<f64> + 'static,
    peer: impl FnMut() -> Result<f64> + 'static,
) -> Result<[Side; 2]> {
    Ok([Box::new(ours), Box::new(peer)])
}

/// The result of some work, and the microseconds that it took.
pub fn time<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    let result = std::hint::black_box(work()?);
    Ok((result, start.elapsed().as_secs_f64() * 1e6))
}

/// Like [`time`], on a pool of some threads.
pub fn time_on<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<(T, f64)> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| time(work))
}

pub fn expect<T: PartialEq + Debug>(what: &str, found: T, expected: T) -> Result<()> {
    if found == expected { Ok(()) } else { Err(format!("{what}: found {found:?}, expected {expected:?}").into()) }
}

/// Like [`expect`], for a peer that rounds in its own way. `tolerance` is a share of what is expected.
pub fn expect_near(what: &str, found: f64, expected: f64, tolerance: f64) -> Result<()> {
    if (found - expected).abs() <= tolerance * expected { Ok(()) } else { expect(what, found, expected) }
}

pub struct Measured {
    benchmark: Benchmark,
    ours: f64,
    peer: f64,
}

impl Measured {
    pub const HEADER: &str = "name                    ours         peer      ratio   target";

    fn ratio(&self) -> f64 {
        self.peer / self.ours
    }

    pub fn json(&self) -> serde_json::Value {
        let [ours, peer] =
            if self.benchmark.unit == Unit::Bytes { ["ours_bytes", "peer_bytes"] } else { ["ours_us", "peer_us"] };
        json!({ "name": self.benchmark.name, ours: self.ours, peer: self.peer, "ratio": self.ratio() })
    }
}

impl Display for Measured {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Benchmark { name, target, unit, .. } = self.benchmark;
        let [ours, peer] = [self.ours, self.peer].map(|figure| match unit {
            Unit::Bytes => format!("{:.2} MB", figure / 1e6),
            Unit::Microseconds if figure >= 1000.0 => format!("{:.2} ms", figure / 1000.0),
            Unit::Microseconds => format!("{figure:.2} µs"),
        });
        let verdict = if self.ratio() >= target { "" } else { "  missed" };
        let target = if target > 0.0 { format!("{target:.2}") } else { "none".into() };
        write!(formatter, "{name:<15} {ours:>12} {peer:>12} {:>10.2} {target:>8}{verdict}", self.ratio())
    }
}
