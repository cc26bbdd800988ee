//! Ways to damage input.
//!
//! The numbers that are put in are small or extreme. Those between ask for work that is within the
//! engine's limits but slow, which could not be told from a hang.

pub mod tree;

use fastrand::Rng;

use crate::case::Dice;

pub fn integer(rng: &mut Rng) -> i128 {
    let size = (1 << rng.pick(&[0, 1, 5, 6, 8, 24, 25, 30, 30, 31, 31, 32, 61, 63, 64])) - i128::from(rng.u8(..3) / 2);
    if rng.one_in(3) { -size } else { size - i128::from(rng.bool()) }
}

pub fn float(rng: &mut Rng) -> f64 {
    let edge = f64::from(landslip::limits::COORDINATE);
    let tiny = [0.0, 5e-324, f64::MIN_POSITIVE, 1e-160, 1e-9, 1e-6, 0.5, 1.0, 2.0];
    let huge =
        [1e8, 1e9, edge - 0.5, edge, 1.5 * edge, 2.0 * edge, 1e19, 1e39, 1e160, f64::MAX, f64::INFINITY, f64::NAN];
    rng.pick(&[&tiny[..], &huge].concat()) * rng.pick(&[1.0, 1.0, -1.0])
}

/// Changes a few bytes, often to a number as the formats write them.
pub fn bytes(rng: &mut Rng, bytes: &mut Vec<u8>) {
    for _ in 0..rng.pick(&[1, 1, 2, 4]) {
        // Counts and flags tend to come first.
        let within = if rng.one_in(3) { bytes.len().min(12) } else { bytes.len() };
        let start = rng.usize(..=within);
        let (length, new) = match rng.u8(..10) {
            0 => (rng.pick(&[1, 4, usize::MAX]), Vec::new()),
            1 => (0, bytes[start..].iter().copied().take(rng.usize(1..32)).collect()),
            2 => (4, (integer(rng) as u32).to_le_bytes().into()),
            3 => (8, float(rng).to_le_bytes().into()),
            4 | 5 => (1, postcard::to_allocvec(&(integer(rng) as u64)).unwrap()),
            6 => (1, vec![rng.u8(..)]),
            7 => (1, vec![rng.u8(..4)]),
            _ => (1, vec![bytes.get(start).unwrap_or(&0) ^ 1 << rng.u8(..8)]),
        };
        bytes.splice(start..start.saturating_add(length).min(bytes.len()), new);
    }
}

/// Changes a few numbers, words or lines. `words` are those that the format knows.
pub fn text(rng: &mut Rng, text: &str, words: &[&str]) -> String {
    let is_word = |letter: char| letter.is_alphanumeric() || "-._".contains(letter);
    let mut lines = Vec::from_iter(text.lines().map(String::from));
    for _ in 0..rng.pick(&[1, 1, 1, 2]) {
        // Lines with numbers have the better chance.
        let tries = [(); 3].map(|()| rng.choice(0..lines.len())).into_iter().flatten();
        let Some(at) = tries.max_by_key(|&at| lines[at].contains(char::is_numeric)) else { break };
        let line = lines[at].clone();
        let old = Vec::from_iter(line.split(|letter| !is_word(letter)).filter(|word| !word.is_empty()));
        let numbers = Vec::from_iter(old.iter().copied().filter(|word| word.parse::<f64>().is_ok()));
        let (old, new) = match rng.u8(..20) {
            0 => (Some(&line[..]), String::new()),
            1 => (Some(&line[..]), format!("{line}\n{}", rng.pick(&lines))),
            2 => {
                (rng.choice(old), rng.pick(&["", "\r", "\0", "\u{feff}", "\u{2212}", "é", "\"", "#", "[", "𝄞"]).into())
            }
            3..=7 if !numbers.is_empty() => (rng.choice(numbers), integer(rng).to_string()),
            8..=18 if !numbers.is_empty() => (rng.choice(numbers), format!("{:?}", float(rng)).to_lowercase()),
            _ => (rng.choice(old), rng.pick(words).into()),
        };
        let Some(old) = old else { continue };
        let start = old.as_ptr().addr() - line.as_ptr().addr();
        lines[at].replace_range(start..start + old.len(), &new);
        crate::case::log(&lines[at]);
    }
    lines.join("\n")
}

/// Text as some editor might save it, and at times damaged.
pub fn encoded(rng: &mut Rng, text: &str) -> Vec<u8> {
    let mut file = match rng.u8(..8) {
        0 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        1 => text.replace('\n', "\r\n").into(),
        _ => Vec::from(text),
    };
    if rng.one_in(4) {
        bytes(rng, &mut file);
    }
    file
}
