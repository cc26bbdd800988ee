//! A seeded fuzzer. Each case makes valid input, damages it, gives it to Landslip, and uses whatever is accepted.

mod case;
mod check;
mod heap;
mod make;
mod mutate;
mod targets;
mod worker;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;

use targets::TARGETS;
use worker::Worker;

/// A target is given up after this many failures, as they tend to have one cause.
const MOST_FAILURES: u32 = 10;

/// Gives Landslip damaged files, messages and commands.
#[derive(Parser)]
struct Options {
    /// Run only the targets whose names start with one of these
    targets: Vec<String>,
    /// Run each target for this long
    #[arg(long, value_name = "S", conflicts_with = "cases")]
    seconds: Option<u64>,
    /// Run this many cases of each target
    #[arg(long, value_name = "N", default_value_t = 100)]
    cases: u64,
    /// The seed of the first case; each further case has the next
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[arg(long, hide = true)]
    worker: Option<usize>,
}

fn main() -> std::io::Result<ExitCode> {
    let options = Options::parse();
    if let Some(target) = options.worker {
        return worker::serve(TARGETS[target].1).map(|()| ExitCode::SUCCESS);
    }
    let names = TARGETS.map(|(name, _)| name);
    if let Some(unknown) = options.targets.iter().find(|start| !names.iter().any(|name| name.starts_with(*start))) {
        eprintln!("error: there is no target `{unknown}` (there are: {})", names.join(", "));
        return Ok(ExitCode::FAILURE);
    }
    let mut failures = 0;
    for (target, name) in names.into_iter().enumerate() {
        if options.targets.is_empty() || options.targets.iter().any(|start| name.starts_with(start)) {
            failures += run(target, name, &options)?;
        }
    }
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Returns how many cases failed.
fn run(target: usize, name: &str, options: &Options) -> std::io::Result<u32> {
    let (start, mut worker) = (Instant::now(), Worker::start(target)?);
    let is_done =
        |cases| options.seconds.map_or(cases >= options.cases, |it| start.elapsed() >= Duration::from_secs(it));
    let (mut cases, mut given, mut accepted, mut failures) = (0, 0, 0, 0);
    while !is_done(cases) && failures < MOST_FAILURES {
        let seed = options.seed.wrapping_add(cases);
        match worker.run(seed) {
            Ok([more_given, more_accepted]) => (given, accepted) = (given + more_given, accepted + more_accepted),
            Err(log) => {
                println!("FAILED: {name} --seed {seed} --cases 1");
                // The whole log is for a case that is run by itself.
                let panic = log.iter().rposition(|line| line.contains("panicked at"));
                let first = if options.cases == 1 { 0 } else { panic.unwrap_or(log.len().saturating_sub(3)) };
                log[first..].iter().for_each(|line| println!("    {line:.500}"));
                (worker, failures) = (Worker::start(target)?, failures + 1);
            }
        }
        cases += 1;
    }
    println!("{name:<14}{cases:>7} cases {given:>8} inputs {accepted:>8} accepted {failures:>3} failed");
    Ok(failures)
}
