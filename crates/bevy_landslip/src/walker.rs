//! Characters and mobs as components.

use bevy::ecs::lifecycle::Discard;
use bevy::prelude::*;
use landslip::character::{Behavior, Character, CharacterSettings, Intent, Mob, Stepped};
use landslip::{CharacterId, Error, Terrain};

use crate::error::report;
use crate::sets::LandslipSystems;
use crate::smoothing::Smoothed;
use crate::terrain::{Backdrop, Landslip};
use crate::vectors::{point, vec3};

/// A [`Character`] that the game steers. It walks on every terrain but a [`Backdrop`], and waits while there is none.
/// It rides and pushes their pieces, which are [shown](Terrain::show_character) its box by its entity's index.
///
/// Its entity, which has no parent, is at the center of its box. Setting the `Transform`'s translation
/// puts it somewhere else. Rotation, scale and, in 2D, z are left to the game.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_landslip::prelude::*;
/// fn spawn(mut commands: Commands) -> Result {
///     let mut walker = Walker2::new(CharacterSettings::platformer())?;
///     walker.intent = Intent::walk([70, 0]);
///     commands.spawn((walker, Transform::from_xyz(40.0, 200.0, 0.0)));
///     Ok(())
/// }
/// ```
#[derive(Component, Clone, Debug)]
#[require(Transform, Smoothed)]
#[non_exhaustive]
pub struct Walker<const N: usize> {
    /// The walker's body.
    pub character: Character<N>,
    /// What the walker does in each step, until the game sets another intent.
    pub intent: Intent<N>,
}

/// A [`Mob`], which steers itself, and is otherwise like a [`Walker`]. What it digs is carved.
#[derive(Component, Clone, Debug)]
#[require(Transform, Smoothed)]
#[non_exhaustive]
pub struct Roamer<const N: usize> {
    /// The roamer's body, and the state that steers it.
    pub mob: Mob<N>,
    /// What the roamer is trying to do.
    pub behavior: Behavior<N>,
}

/// On a [`Landslip2`](crate::Landslip2).
pub type Walker2 = Walker<2>;
/// On a [`Landslip3`](crate::Landslip3).
pub type Walker3 = Walker<3>;
/// On a [`Landslip2`](crate::Landslip2).
pub type Roamer2 = Roamer<2>;
/// On a [`Landslip3`](crate::Landslip3).
pub type Roamer3 = Roamer<3>;

/// A step of a [`Walker`] or a [`Roamer`] in which anything happened.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct WalkerMessage<const N: usize> {
    /// The entity that took the step.
    pub walker: Entity,
    /// What happened.
    pub stepped: Stepped<N>,
}

impl<const N: usize> Walker<N> {
    /// A walker that stands still, where its `Transform` is.
    pub fn new(settings: CharacterSettings<N>) -> Result<Self, Error> {
        Ok(Self { character: Character::new([0; N], settings)?, intent: Intent::STILL })
    }
}

impl<const N: usize> Roamer<N> {
    /// A roamer that wanders from where its `Transform` is, in a way that the seed decides.
    pub fn new(settings: CharacterSettings<N>, seed: u64) -> Result<Self, Error> {
        Ok(Self { mob: Mob::new(Character::new([0; N], settings)?, seed), behavior: Behavior::Wander })
    }
}

/// A [`WalkerMessage`] of a 2D walker or roamer.
pub type WalkerMessage2 = WalkerMessage<2>;
/// A [`WalkerMessage`] of a 3D walker or roamer.
pub type WalkerMessage3 = WalkerMessage<3>;

pub(crate) fn plugin<const N: usize>(app: &mut App) {
    app.add_message::<WalkerMessage<N>>().add_systems(FixedUpdate, walk::<N>.in_set(LandslipSystems::Walk));
    // A new character starts where its entity is, and an entity that loses its character stays where it is.
    app.add_observer(|old: On<Discard, (Walker<N>, Roamer<N>)>, mut smoothed: Query<&mut Smoothed>| {
        if let Ok(mut smoothed) = smoothed.get_mut(old.entity) {
            smoothed.places = None;
        }
    });
}

fn walk<const N: usize>(
    time: Res<Time>,
    mut terrains: Query<&mut Landslip<N>, Without<Backdrop>>,
    mut walkers: Query<(Entity, AnyOf<(&mut Walker<N>, &mut Roamer<N>)>, &Transform, &mut Smoothed)>,
    mut messages: MessageWriter<WalkerMessage<N>>,
    mut commands: Commands,
) {
    let ground: Vec<&Terrain<N>> = terrains.iter().map(|it| &it.0).collect();
    let has_pieces = ground.iter().any(|terrain| terrain.all_debris().next().is_some());
    let seconds = time.delta_secs_f64();
    let (mut holes, mut acts) = (Vec::new(), Vec::new());
    for (entity, kind, transform, mut smoothed) in &mut walkers {
        if ground.is_empty() {
            smoothed.places = None;
            continue;
        }
        let step = || match kind {
            (Some(mut walker), _) => {
                let Walker { character, intent } = &mut *walker;
                take_place(character, transform, &mut smoothed)?;
                let stepped = character.step(&ground, *intent, seconds)?;
                give_place(character, &mut smoothed);
                if has_pieces {
                    acts.push((entity, character.clone(), stepped.clone()));
                }
                Ok::<_, Error>(stepped)
            }
            (_, Some(mut roamer)) => {
                let Roamer { mob, behavior } = &mut *roamer;
                take_place(&mut mob.character, transform, &mut smoothed)?;
                let step = mob.step(&ground, *behavior, seconds)?;
                give_place(&mob.character, &mut smoothed);
                if has_pieces {
                    acts.push((entity, mob.character.clone(), step.stepped.clone()));
                }
                if let Some(hole) = step.dig {
                    holes.push(hole);
                }
                Ok(step.stepped)
            }
            _ => Ok(Stepped::default()),
        };
        match step() {
            Ok(stepped) if stepped == Stepped::default() => {}
            Ok(stepped) => {
                messages.write(WalkerMessage { walker: entity, stepped });
            }
            Err(error) => report(&mut commands, entity, error),
        }
    }
    for (entity, character, stepped) in acts {
        for (surface, mut terrain) in (0..).zip(&mut terrains) {
            let id = CharacterId(entity.index_u32().into());
            if let Err(error) = character.act_on(&mut terrain, surface, id, &stepped) {
                report(&mut commands, entity, error);
            }
        }
    }
    for hole in holes {
        for mut terrain in &mut terrains {
            // A terrain that refuses the hole stays whole, and the other terrains are still dug.
            let _ = terrain.carve(hole.clone());
        }
    }
}

/// Puts a character where the game has put its entity, if the game has moved the entity.
fn take_place<const N: usize>(
    character: &mut Character<N>,
    at: &Transform,
    smoothed: &mut Smoothed,
) -> Result<(), Error> {
    let mut feet = point::<N>(at.translation);
    if smoothed.places.is_none() || feet != point(smoothed.written) {
        feet[1] -= character.bounds().center()[1] - character.position()[1];
        character.set_position(feet)?;
        smoothed.places = Some([at.translation; 2]);
    }
    smoothed.written = at.translation;
    Ok(())
}

fn give_place<const N: usize>(character: &Character<N>, smoothed: &mut Smoothed) {
    let center = vec3(character.bounds().center());
    smoothed.step_to(if N == 2 { center.with_z(smoothed.written.z) } else { center });
}
