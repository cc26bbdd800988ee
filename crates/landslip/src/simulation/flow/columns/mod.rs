//! Liquids and powders as columns of cells, of which only the tops change. Waves and avalanches work on these.

pub(super) mod cache;
pub(super) mod cells;
pub(super) mod network;
pub(super) mod part;
pub(super) mod parts;
pub(super) mod pouring;
pub(super) mod sheet;

/// Stands for all powders together where a liquid's byte is asked for. It is that of air, which no liquid has.
pub(super) const GRAINS: u8 = 0;
