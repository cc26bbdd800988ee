//! What two peers must have in common.

use landslip::Materials;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use crate::game::Game;
use crate::protocol::{decode, encode};

/// A peer's versions and materials. A [`Server`](crate::Server) checks its clients' identities by itself. Peers
/// that are to start a rollback session exchange identities first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// The engine's version stays the first field in every release, so that any release can say why it refuses another.
    engine: String,
    game: String,
    dimensions: usize,
    /// The name and the hash of each material, and last the hash of the reactions, under an empty name.
    materials: Option<Vec<(String, u64)>>,
}

impl Identity {
    /// This program's identity. With no materials, it agrees to any peer's materials.
    pub fn of<const N: usize, G: Game<N>>(materials: Option<&Materials>) -> Self {
        let materials = materials.map(|all| {
            let each = all.iter().map(|(id, material)| (material.name.clone(), xxh3_64(&encode(&(id, material)))));
            each.chain([(String::new(), xxh3_64(&encode(&all.reactions())))]).collect()
        });
        Self { engine: landslip::VERSION.into(), game: G::VERSION.into(), dimensions: N, materials }
    }

    /// The bytes to send to a peer.
    pub fn to_bytes(&self) -> Vec<u8> {
        encode(self)
    }

    /// Checks a peer's bytes. The error says what differs.
    pub fn check(&self, bytes: &[u8]) -> Result<()> {
        let differ = |what: &str, own: &str, theirs: &str| {
            let theirs: String = theirs.chars().take(60).collect();
            Err(Error::Mismatch(format!("{what} differ: one side has {own:?}, and the other {theirs:?}")))
        };
        if let Some((engine, _)) = postcard::take_from_bytes::<&str>(bytes).ok().filter(|(it, _)| *it != self.engine) {
            return differ("the versions of Landslip", &self.engine, engine);
        }
        let other: Self = decode(bytes, "a peer's greeting")?;
        if other.game != self.game {
            return differ("the games", &self.game, &other.game);
        }
        if other.dimensions != self.dimensions {
            return differ("the dimensions", &format!("{}D", self.dimensions), &format!("{}D", other.dimensions));
        }
        let Some((own, theirs)) = self.materials.as_ref().zip(other.materials.as_ref()) else { return Ok(()) };
        let odd = own.iter().find(|it| !theirs.contains(it)).or_else(|| theirs.iter().find(|it| !own.contains(it)));
        let is_in_both = |name| [own, theirs].iter().all(|all| all.iter().any(|(other, _)| other == name));
        Err(Error::Mismatch(match odd {
            None => return Ok(()),
            Some((name, _)) if name.is_empty() => "the reactions between materials differ".into(),
            Some((name, _)) if is_in_both(name) => format!("the material `{name}` is not the same on both sides"),
            Some((name, _)) => format!("only one side has the material `{name:.60}`"),
        }))
    }
}
