//! A terrain as a component, and its ticks.

use bevy::prelude::*;
use landslip::generate::Generator;
use landslip::{Error, Terrain, TerrainEvent};

use crate::error::report;
use crate::sets::LandslipSystems;

/// A terrain, with all of [its calls](Terrain). They take and give the coordinates of the Bevy world.
///
/// Its entity's `Transform` places it: the translation is the corner of cell zero, and the scale is the
/// size of a cell. A terrain that comes with an origin or a cell size of its own keeps it, unless the
/// `Transform` has one. After that it is moved by the `Transform` alone, which overrules `set_placement`. It
/// cannot be rotated.
#[derive(Component, Clone, Debug, Deref, DerefMut)]
#[require(Transform)]
pub struct Landslip<const N: usize>(pub Terrain<N>);

/// A terrain of pixels or blocks.
pub type Landslip2 = Landslip<2>;
/// A terrain of voxels.
pub type Landslip3 = Landslip<3>;

impl<const N: usize> Landslip<N> {
    /// An [empty terrain](Terrain::bounded) of this many cells.
    pub fn bounded(size: impl Into<[i32; N]>) -> Result<Self, Error> {
        Terrain::bounded(size).map(Self)
    }

    /// A [world with no edge](Terrain::infinite), which loads around each [`TerrainViewer`](crate::TerrainViewer).
    pub fn infinite(generator: impl Generator<N>, seed: u64) -> Result<Self, Error> {
        Terrain::infinite(generator, seed).map(Self)
    }
}

impl<const N: usize> From<Terrain<N>> for Landslip<N> {
    fn from(terrain: Terrain<N>) -> Self {
        Self(terrain)
    }
}

/// Marks a terrain as scenery, such as the walls behind a cave. Walkers, bodies and the pointer pass through it.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Backdrop;

/// Marks a terrain that the plugin neither ticks nor gives viewers, as when a network session drives it.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct TickedByGame;

/// Marks a terrain whose `Transform` is rotated or unevenly scaled, which stops its ticks.
#[derive(Component)]
pub(crate) struct Misplaced;

/// Something that happened in a terrain's tick.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct TerrainMessage<const N: usize> {
    /// The terrain.
    pub terrain: Entity,
    /// What happened.
    pub event: TerrainEvent<N>,
}

/// From a [`Landslip2`].
pub type TerrainMessage2 = TerrainMessage<2>;
/// From a [`Landslip3`].
pub type TerrainMessage3 = TerrainMessage<3>;

/// An entity that the plugin has made for a terrain, and that goes with it.
#[derive(Component)]
#[relationship(relationship_target = Parts)]
pub(crate) struct PartOf(pub Entity);

#[derive(Component)]
#[relationship_target(relationship = PartOf, linked_spawn)]
pub(crate) struct Parts(Vec<Entity>);

/// Gives each entity a `State` for as long as the entity has a terrain.
pub(crate) fn keep_state<const N: usize, State: Component + Default>(app: &mut App) {
    let add = |mut commands: Commands, new: Query<Entity, (With<Landslip<N>>, Without<State>)>| {
        for terrain in new.iter() {
            commands.entity(terrain).try_insert(State::default());
        }
    };
    // The observer misses terrains that were spawned before the plugin was finished.
    app.add_systems(PreStartup, add);
    app.add_observer(|added: On<Add, Landslip<N>>, mut commands: Commands| {
        commands.entity(added.entity).try_insert_if_new(State::default());
    });
    app.add_observer(|removed: On<Remove, Landslip<N>>, mut commands: Commands| {
        commands.entity(removed.entity).try_remove::<State>();
    });
}

pub(crate) fn plugin<const N: usize>(app: &mut App) {
    app.add_message::<TerrainMessage<N>>().add_systems(FixedUpdate, tick::<N>.in_set(LandslipSystems::Tick));
    app.add_observer(|removed: On<Remove, Landslip<N>>, mut commands: Commands| {
        commands.entity(removed.entity).queue_silenced(|mut terrain: EntityWorldMut| {
            terrain.despawn_related::<Parts>();
        });
    });
}

fn tick<const N: usize>(
    time: Res<Time>,
    mut terrains: Query<(Entity, &mut Landslip<N>), (Without<TickedByGame>, Without<Misplaced>)>,
    mut messages: MessageWriter<TerrainMessage<N>>,
    mut commands: Commands,
) -> Result {
    for (entity, mut terrain) in &mut terrains {
        terrain.advance(time.delta_secs_f64())?;
        messages.write_batch(terrain.events().iter().map(|it| TerrainMessage { terrain: entity, event: it.clone() }));
        for event in terrain.events() {
            if let TerrainEvent::BadChunk { error, .. } = event {
                report(&mut commands, entity, error.clone());
            }
        }
    }
    Ok(())
}

/// Despawns an entity that the game may have despawned already.
pub(crate) fn retire(commands: &mut Commands, entity: Entity) {
    if let Ok(mut entity) = commands.get_entity(entity) {
        entity.try_despawn();
    }
}
