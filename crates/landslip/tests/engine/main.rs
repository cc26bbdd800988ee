//! The engine through its public API, beside a plain twin. Every random test is seeded.

#[macro_use]
extern crate landslip_testing;

mod bad_input;
mod breaking;
mod changes;
mod colliders;
mod debris;
mod dust;
mod edge;
mod edits;
mod flight;
mod flow;
mod forged;
mod fracture;
mod generation;
mod grid;
mod ground;
mod growth;
mod materials;
mod mechanics;
mod meshes;
mod mobs;
mod outlines;
mod plain;
mod presets;
mod queues;
mod rays;
mod reactions;
mod rigid;
mod saves;
mod scenes;
mod shapes;
mod shelling;
mod sleep;
mod snags;
mod snapshots;
mod sprites;
mod stamps;
mod state;
mod streaming;
mod support;
mod sweeps;
mod walking;
mod worlds;
mod yard;
