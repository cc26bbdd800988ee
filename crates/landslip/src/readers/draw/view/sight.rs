//! Which chunks an eye may see.
//!
//! A line of sight never turns back along an axis, and crosses a chunk only between two sides that its air joins. A
//! flood from the eye's chunk that keeps to both rules reaches every chunk that such a line does.

use rustc_hash::FxHashMap;

use super::eyes::Outlook;
use crate::data::grid::{ChunkPos, sides};
use crate::operations::mesh::{ALL_OPEN, Openings};

#[derive(Debug, Default)]
pub(super) struct Sight {
    /// For each eye, the chunks that are reached, with a bit for each side that the flood has come in by.
    entered: Vec<FxHashMap<ChunkPos<3>, u8>>,
    /// The chunks that the flood has yet to go on from, each with its eye.
    pending: Vec<(usize, ChunkPos<3>)>,
}

impl Sight {
    pub fn restart(&mut self, outlook: &Outlook) {
        self.pending.clear();
        self.entered.resize_with(outlook.eyes.len(), FxHashMap::default);
        for (number, (eye, entered)) in outlook.eyes.iter().zip(&mut self.entered).enumerate() {
            entered.clear();
            let Some(room) = outlook.room else { continue };
            // From outside, every line of sight comes in through the air around the cells.
            let start =
                ChunkPos(std::array::from_fn(|axis| eye.chunk.0[axis].clamp(room.min[axis], room.max[axis] - 1)));
            entered.insert(start, u8::MAX);
            self.pending.push((number, start));
        }
    }

    pub fn reaches(&self, chunk: ChunkPos<3>) -> bool {
        self.entered.iter().any(|entered| entered.contains_key(&chunk))
    }

    /// Goes on from a chunk whose openings have become known.
    pub fn resume_at(&mut self, chunk: ChunkPos<3>) {
        let eyes = (0..).zip(&self.entered).filter(|(_, entered)| entered.contains_key(&chunk));
        self.pending.extend(eyes.map(|(number, _)| (number, chunk)));
    }

    /// Floods as far as `openings` are known, and asks for those of each chunk that it reaches. An eye that is buried
    /// sees through all within `clear` cells.
    pub fn spread(&mut self, outlook: &Outlook, clear: f64, mut openings: impl FnMut(ChunkPos<3>) -> Option<Openings>) {
        let Some(room) = outlook.room else { return };
        while let Some((number, chunk)) = self.pending.pop() {
            let (eye, entered) = (outlook.eyes[number], &mut self.entered[number]);
            let Some(mut openings) = openings(chunk) else { continue };
            if chunk == eye.chunk || (eye.is_buried && eye.range(chunk) < clear) {
                openings = ALL_OPEN;
            }
            let ways_in = entered[&chunk];
            let ways_out = (0..6).filter(|side| ways_in >> side & 1 == 1).fold(0, |all, side| all | openings[side]);
            for (side, (axis, step)) in sides::<3>().enumerate().filter(|(side, _)| ways_out >> side & 1 == 1) {
                let next = chunk.step(axis, step);
                // Within a chunk of the eye it may turn back, so what the eye will see from the next chunk is ready.
                let turns_back = (chunk.0[axis] - eye.chunk.0[axis]) * step < -1;
                if turns_back || !room.contains(next.0) || eye.range(next) > outlook.horizon() {
                    continue;
                }
                let (known, way_in) = (entered.entry(next).or_default(), 1 << (side ^ 1));
                if *known & way_in == 0 {
                    *known |= way_in;
                    self.pending.push((number, next));
                }
            }
        }
    }
}
