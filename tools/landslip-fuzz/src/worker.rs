//! Cases run in a child process, so that an abort or a hang is traced to its seed as a panic is.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use crate::case::Case;

/// A case that is silent for this long has hung.
const PATIENCE: Duration = Duration::from_secs(30);
/// Starts the line that ends a case. All other lines are its log.
const PASSED: &str = "passed ";

pub struct Worker {
    child: Child,
    lines: Receiver<String>,
}

impl Worker {
    pub fn start(target: usize) -> std::io::Result<Self> {
        let (output, input) = std::io::pipe()?;
        let mut command = Command::new(std::env::current_exe()?);
        let child = command.args(["--worker", &target.to_string()]).stdin(Stdio::piped()).stderr(input).spawn()?;
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Ok(Self { child, lines })
    }

    /// How many inputs the case gave and how many were accepted, or its log if it failed.
    pub fn run(&mut self, seed: u64) -> Result<[u64; 2], Vec<String>> {
        // If the child is gone, its silence says so.
        _ = self.child.stdin.as_mut().map(|seeds| writeln!(seeds, "{seed}"));
        let mut log = Vec::new();
        loop {
            match self.lines.recv_timeout(PATIENCE) {
                Ok(line) => match line.strip_prefix(PASSED).and_then(|counts| counts.split_once(' ')) {
                    Some((given, accepted)) => return Ok([given, accepted].map(|it| it.parse().unwrap_or(0))),
                    None => log.push(line),
                },
                Err(cause) => {
                    log.extend((cause == RecvTimeoutError::Timeout).then(|| format!("it hung for {PATIENCE:?}")));
                    return Err(log);
                }
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The child's side: runs a case for each seed that it is sent.
pub fn serve(target: fn(&mut Case)) -> std::io::Result<()> {
    for line in std::io::stdin().lines() {
        let mut case = Case::new(line?.parse().map_err(std::io::Error::other)?);
        target(&mut case);
        eprintln!("{PASSED}{} {}", case.given, case.accepted);
    }
    Ok(())
}
