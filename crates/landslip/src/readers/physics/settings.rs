//! What gets colliders, and what they are like.

use crate::base::error::{self, Result};
use crate::data::material::{MaterialDef, MaterialFilter, MaterialId, Materials};

/// What gets colliders, and when.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PhysicsSettings {
    /// The materials that bodies collide with. The default is every solid and powder. A grain that falls, floats or
    /// rides on a moving piece has no collider.
    pub materials: MaterialFilter,
    /// In 2D, whether steps of one cell become ramps, so that a slope of pixels is smooth. No point
    /// moves by more than half a cell. The default is true; a world of blocks wants false.
    pub smooth_steps: bool,
    /// Whether the floor and the sides of a bounded terrain get colliders, unless they are
    /// [open](crate::Settings::open_sides). The top never does. The default is true.
    pub walls: bool,
    /// The most seconds that the engine runs between two updates. The default is 1/30.
    pub horizon: f64,
    /// The number of tiles that one update builds ahead of need. Tiles that a body can get to within the
    /// horizon are always built, and count against this number. The default is 8.
    pub budget: u32,
    /// Whether a body that has been buried is moved to the nearest room. Colliders are hollow, so it
    /// would otherwise fall through the rock. The default is true.
    pub lift_buried: bool,
    /// Whether a game's dynamic body [strikes](crate::Terrain::strike) the terrain or a piece that it hits hard, while
    /// the terrain has [`breaking`](crate::Settings::breaking) on. The default is true.
    pub strikes: bool,
    /// Whether liquids [lift bodies and hold them back](crate::Terrain::buoyancy): a game's own, and rigid pieces. The
    /// default is true.
    pub buoyancy: bool,
    /// The share of its spin that a new piece's body loses in a second, so that round pieces stop. The default is 0.3.
    pub spin_damping: f64,
    /// The layers of the terrain's colliders.
    pub ground_layers: Layers,
    /// The layers of debris.
    pub debris_layers: Layers,
    /// Layers for some materials, in place of `ground_layers` in the terrain and of `debris_layers` in debris.
    pub material_layers: Vec<(MaterialId, Layers)>,
}

impl Default for PhysicsSettings {
    fn default() -> Self {
        Self {
            materials: MaterialFilter::FIRM,
            smooth_steps: true,
            walls: true,
            horizon: 1.0 / 30.0,
            budget: 8,
            lift_buried: true,
            strikes: true,
            buoyancy: true,
            spin_damping: 0.3,
            ground_layers: Layers::default(),
            debris_layers: Layers::default(),
            material_layers: Vec::new(),
        }
    }
}

/// Collision groups, as bits. Two colliders meet if each is a member of a group that the other meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layers {
    /// The groups that the collider is in. The default is the first.
    pub member_of: u32,
    /// The groups that the collider collides with. The default is all.
    pub meets: u32,
}

impl Default for Layers {
    fn default() -> Self {
        Self { member_of: 1, meets: u32::MAX }
    }
}

impl Layers {
    pub(super) fn collide_with(self, other: Self) -> bool {
        self.meets & other.member_of != 0 && other.meets & self.member_of != 0
    }
}

/// What a collider is like to touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// The [friction](MaterialDef::friction) of the collider's material.
    pub friction: f64,
    /// The [restitution](MaterialDef::restitution) of the collider's material.
    pub restitution: f64,
    /// The collider's collision groups.
    pub layers: Layers,
}

impl PhysicsSettings {
    pub(super) fn validate(&self) -> Result<()> {
        error::not_negative("spin_damping", self.spin_damping)?;
        error::not_negative("horizon", self.horizon)
    }

    /// No fixture stops a body, whatever the settings say.
    pub(super) fn ground_materials(&self, materials: &Materials) -> MaterialFilter {
        self.materials.without_any(materials.forms().fixtures)
    }

    /// The materials that get colliders in the terrain, with their surfaces.
    pub(super) fn ground(&self, materials: &Materials) -> impl Iterator<Item = (MaterialId, Surface)> {
        let admitted =
            materials.iter().skip(1).filter(|(id, _)| self.ground_materials(materials).includes(*id, materials));
        admitted.map(|(id, material)| (id, self.surface(id, material, self.ground_layers)))
    }

    pub(super) fn surface(&self, id: MaterialId, material: &MaterialDef, usual: Layers) -> Surface {
        let layers = self.material_layers.iter().rfind(|(own, _)| *own == id).map_or(usual, |&(_, layers)| layers);
        Surface { friction: material.friction, restitution: material.restitution, layers }
    }
}
