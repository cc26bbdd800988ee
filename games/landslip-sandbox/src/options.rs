//! The command line, and the modes that it can start in.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use bevy::prelude::*;
use clap::{Parser, ValueEnum};

/// Four small games to play with Landslip. With nothing more, it opens its menu.
#[derive(Parser, Resource)]
#[command(version)]
pub struct Options {
    /// A map (an image, .txt, .vox), a scene (.toml) or a save (.slip) to play in; it is not written to
    pub file: Option<PathBuf>,
    /// Start in this game; a file chooses its own
    #[arg(long, conflicts_with = "file")]
    pub mode: Option<Mode>,
    /// Host a game of Artillery. A bare port is on loopback; to let other machines join, give an address such as 0.0.0.0:7777
    #[arg(long, value_name = "ADDRESS", value_parser = address, conflicts_with = "mode")]
    pub host: Option<SocketAddr>,
    /// Join a game of Artillery
    #[arg(long, value_name = "ADDRESS", value_parser = address, conflicts_with_all = ["mode", "host", "file"])]
    pub join: Option<SocketAddr>,
    /// Where Survival saves, and resumes from; the default is landslip-survival.slip, or nowhere if a file is opened
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// The hour of the day at which Survival starts, or resumes
    #[arg(long, value_parser = clap::value_parser!(u8).range(..24))]
    pub hour: Option<u8>,
    /// Exit after this many ticks
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// Write the window's picture before exiting
    #[arg(long, value_name = "OUT.png", requires = "ticks")]
    pub screenshot: Option<PathBuf>,
}

/// The menu, or the game that is being played.
#[derive(States, ValueEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Menu,
    Artillery,
    Survival,
    Demolition,
    Bridge,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let named = || text.to_socket_addrs().ok()?.min();
    text.parse()
        .ok()
        .map(|port: u16| (Ipv4Addr::LOCALHOST, port).into())
        .or_else(named)
        .ok_or("it is not a port, or a host and a port".into())
}
