//! Loose pieces.

use landslip::{DebrisId, DebrisPiece, Materials, Path, Pose, Terrain};
use serde::Deserialize;
use wasm_bindgen::JsValue;

use crate::Result;
use crate::arguments::{Call, Color, Point, contents};
use crate::dimension::Particulars;
use crate::output::{ToJs, object};
use crate::shapes::ShapeOptions;

const ABOUT_Z: [f64; 3] = [0.0, 0.0, 1.0];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SpawnOptions {
    velocity: Option<Point>,
    color: Option<Color>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PoseOptions {
    position: Point,
    angle: Option<f64>,
    axis: Option<[f64; 3]>,
}

/// A move, a turn or a pause.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Leg {
    seconds: f64,
    by: Option<Point>,
    hinge: Option<Point>,
    angle: Option<f64>,
    axis: Option<[f64; 3]>,
}

impl<const N: usize> ToJs for DebrisPiece<'_, N> {
    fn to_js(&self, materials: &Materials) -> JsValue {
        let Pose { position, angle, axis, .. } = self.pose();
        object!(materials;
            id: self.id(), position: position, angle: angle, axis: axis, velocity: self.velocity(), spin: self.spin(),
            mass: self.mass(), bounds: self.bounds(), cells: *self.tally(), isAsleep: self.is_asleep(),
            isDriven: self.is_driven(),
        )
    }
}

pub fn call<const N: usize>(terrain: &mut Terrain<N>, call: &Call) -> Result
where
    Terrain<N>: Particulars<N>,
{
    let only_id = || call.read::<(DebrisId,)>().map(|(id,)| id);
    let outcome: &dyn ToJs = match call.method {
        "piece" => return Ok(terrain.debris(only_id()?).to_js(terrain.materials())),
        "pieces" => return Ok(terrain.all_debris().collect::<Vec<_>>().to_js(terrain.materials())),
        "spawn" => {
            let (shape, material, options): (ShapeOptions, Option<String>, SpawnOptions) = call.read()?;
            let (shape, velocity) = (shape.get::<N>()?, options.velocity.map_or(Ok([0.0; N]), |it| it.get())?);
            &match material {
                Some(name) => {
                    terrain.spawn_prop(shape, contents(terrain.materials(), &name, options.color)?, velocity)?
                }
                None => terrain.spawn_debris(shape, velocity)?,
            }
        }
        "pushPiece" => {
            let (id, impulse, point): (DebrisId, Point, Point) = call.read()?;
            &terrain.push_debris_at(id, point.get::<N>()?, impulse.get::<N>()?)?
        }
        "setPieceVelocity" => {
            let (id, velocity, spin): (DebrisId, Point, Point) = call.read()?;
            &terrain.set_debris_velocity(id, velocity.get::<N>()?, spin.get::<3>()?)?
        }
        "setPiecePose" => {
            let (id, PoseOptions { position, angle, axis }) = call.read()?;
            let pose = Pose::at(position.get::<N>()?).with_angle(angle.unwrap_or(0.0));
            &terrain.set_debris_pose(id, pose.with_axis(axis.unwrap_or(ABOUT_Z)))?
        }
        "drivePiece" => {
            let (id, legs, repeats): (DebrisId, Vec<Leg>, bool) = call.read()?;
            let path = legs.into_iter().try_fold(Path::new(), add_leg)?;
            &terrain.drive_debris(id, if repeats { path.repeat() } else { path })?
        }
        "releasePiece" => &terrain.release_debris(only_id()?)?,
        "removePiece" => &terrain.remove_debris(only_id()?)?,
        _ => return call.unknown(),
    };
    Ok(outcome.to_js(terrain.materials()))
}

fn add_leg<const N: usize>(path: Path<N>, Leg { seconds, by, hinge, angle, axis }: Leg) -> Result<Path<N>> {
    match (by, hinge, angle) {
        (Some(by), None, None) => Ok(path.move_by(by.get::<N>()?, seconds)),
        (None, Some(hinge), Some(angle)) => {
            Ok(path.turn_about(hinge.get::<N>()?, axis.unwrap_or(ABOUT_Z), angle, seconds))
        }
        (None, None, None) => Ok(path.wait(seconds)),
        _ => Err("a leg of a path has `by`, or `hinge` and `angle`, or none of those".into()),
    }
}
