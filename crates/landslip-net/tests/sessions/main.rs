//! Sessions and replays through the public API.

#[macro_use]
extern crate landslip_testing;

#[cfg(feature = "renet")]
mod bad_lines;
mod guards;
mod habits;
#[cfg(feature = "renet")]
mod nearness;
mod processes;
mod quarry;
mod replays;
#[cfg(feature = "ggrs")]
mod rollback;
mod sessions;
mod table;
