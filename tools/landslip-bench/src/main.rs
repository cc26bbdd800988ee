//! Landslip's benchmarks. Each times the engine and a peer by turns, and checks both results.

mod dim2;
mod dim3;
mod floating;
mod flow;
mod generate;
mod geometry;
mod harness;
mod heap;
mod input;
mod journey;
mod light;
mod load;
mod paths;
mod scaling;
mod server;
mod siege;
mod snapshot;
mod spikes;
mod tumbling;
mod walking;

use std::process::ExitCode;

use clap::Parser;
use harness::{Benchmark, Measured};

#[derive(Parser)]
#[command(about)]
struct Arguments {
    /// The benchmarks to run; all by default
    names: Vec<String>,
    /// Print a JSON list instead of a table
    #[arg(long)]
    json: bool,
    /// Run each side once, only to check its result
    #[arg(long, conflicts_with_all = ["json", "repeats"])]
    check: bool,
    /// How many times to run each side; the median is reported. After two minutes, five is enough
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let all: Vec<Benchmark> = [
        dim2::BENCHMARKS,
        dim3::BENCHMARKS,
        flow::BENCHMARKS,
        floating::BENCHMARKS,
        load::BENCHMARKS,
        generate::BENCHMARKS,
        journey::BENCHMARKS,
        walking::BENCHMARKS,
        paths::BENCHMARKS,
        geometry::BENCHMARKS,
        light::BENCHMARKS,
        snapshot::BENCHMARKS,
        scaling::BENCHMARKS,
        tumbling::BENCHMARKS,
        spikes::BENCHMARKS,
        server::BENCHMARKS,
        siege::BENCHMARKS,
    ]
    .concat();
    if let Some(unknown) = arguments.names.iter().find(|name| all.iter().all(|known| known.name != *name)) {
        let names: Vec<_> = all.iter().map(|known| known.name).collect();
        eprintln!("error: there is no benchmark `{unknown}`; there are {}", names.join(", "));
        return ExitCode::from(2);
    }
    let chosen =
        all.iter().filter(|it| arguments.names.is_empty() || arguments.names.iter().any(|name| name == it.name));
    if !arguments.json && !arguments.check {
        println!("{}", Measured::HEADER);
    }
    let mut rows = Vec::new();
    for benchmark in chosen {
        match benchmark.measure(if arguments.check { 1 } else { arguments.repeats }) {
            Ok(measured) if arguments.json => rows.push(measured.json()),
            Ok(_) if arguments.check => println!("{}: right", benchmark.name),
            Ok(measured) => println!("{measured}"),
            Err(error) => {
                eprintln!("error: {}: {error}", benchmark.name);
                return ExitCode::FAILURE;
            }
        }
    }
    if arguments.json {
        println!("{:#}", serde_json::Value::Array(rows));
    }
    ExitCode::SUCCESS
}
