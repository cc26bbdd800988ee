//! `[[fill]]`, `[[prop]]` and `[[event]]`.

use landslip::{Brush, Cell, Command, Edit, Explosion, Grid, MaterialFilter, Shape, Terrain, Tint, Viewer, ViewerId};

use super::MAX_TICKS;
use super::shapes::{KINDS, Shapes};
use super::values::{Table, Value};
use super::view::View;
use crate::cue::Cue;
use crate::error::Result;

/// Each tick of a glide is a cue in memory.
const MOST_GLIDE: u64 = MAX_TICKS / 10;

#[derive(Clone, Copy)]
enum Action {
    Carve,
    Deposit,
    Recolor,
    Explode,
    Loosen,
    View,
}

const ACTIONS: &[(&str, Action)] = &[
    ("carve", Action::Carve),
    ("deposit", Action::Deposit),
    ("recolor", Action::Recolor),
    ("explode", Action::Explode),
    ("loosen", Action::Loosen),
    ("view", Action::View),
];

pub(super) struct Reader<const N: usize> {
    shapes: Shapes<N>,
    /// A terrain of air like the scene's. The engine's own checks are run on it, at little cost.
    probe: Terrain<N>,
    pub views: Vec<View<N>>,
    /// The ticks of all the views' glides.
    glided: u64,
}

impl<const N: usize> Reader<N> {
    pub fn new(terrain: &Terrain<N>) -> Result<Self> {
        let probe = Terrain::from_grid(&Grid::new(terrain.region())?, terrain.materials().clone())?;
        Ok(Self { shapes: Shapes::new(terrain.region()), probe, views: Vec::new(), glided: 0 })
    }

    pub fn fill(&mut self, fill: Table) -> Result<Command<N>> {
        let shape = self.shape(&fill, &["material", "color"])?;
        Ok(Command::Edit(Edit::Fill(shape, self.contents(&fill)?)))
    }

    pub fn prop(&mut self, prop: Table) -> Result<Command<N>> {
        let shape = self.shape(&prop, &["material", "color", "velocity"])?;
        let velocity = prop.optional("velocity", Value::point)?.unwrap_or([0.0; N]);
        Ok(Command::SpawnProp { shape, contents: self.contents(&prop)?, velocity })
    }

    /// Reads an event. A view gives no cue here, as its glide ends where the next view begins.
    pub fn event(&mut self, event: Table) -> Result<Option<Cue<N>>> {
        let Some(action) = event.get("do") else { return Err(missing(&event, "do")) };
        let command = match action.choice(ACTIONS)? {
            Action::Carve => Command::Edit(Edit::Carve(self.brush(&event, &[])?)),
            Action::Deposit => {
                Command::Edit(Edit::Deposit(self.brush(&event, &["material", "color"])?, self.contents(&event)?))
            }
            Action::Recolor => {
                let brush = self.brush(&event, &["color"])?;
                let is_decal = event.get("file").is_some() && event.get("color").is_none();
                Command::Edit(Edit::Recolor(
                    brush,
                    if is_decal { Tint::Stamp } else { event.need("color")?.color()?.into() },
                ))
            }
            Action::Explode => Command::Edit(Edit::Explode(self.explosion(&event)?)),
            Action::Loosen => Command::Loosen(self.brush(&event, &[])?),
            Action::View => {
                self.view(&event)?;
                return Ok(None);
            }
        };
        Ok(Some(Cue { tick: tick(&event)?, command }))
    }

    /// The shape of a table that has no keys but the shape's and `others`.
    fn shape(&mut self, table: &Table, others: &[&str]) -> Result<Shape<N>> {
        let Some(kind) = table.get("shape") else { return Err(missing(table, "shape")) };
        let kind = kind.choice(KINDS)?;
        let shape = self.shapes.read(kind, &table.with_keys(&[others, &["shape"], kind.keys(N)].concat())?)?;
        self.probe.carve(shape.clone()).map_err(|cause| table.error(cause))?;
        Ok(shape)
    }

    fn brush(&mut self, event: &Table, others: &[&str]) -> Result<Brush<N>> {
        let mut brush = Brush::new(self.shape(event, &[&["tick", "do", "power", "only"], others].concat())?);
        if let Some(power) = event.get("power") {
            brush = brush.with_power(power.not_negative()?);
        }
        if let Some(only) = event.get("only") {
            brush = brush.only(MaterialFilter::only(only.list(|name| name.material(self.probe.materials()))?));
        }
        Ok(brush)
    }

    fn contents(&self, table: &Table) -> Result<Cell> {
        let mut contents = Cell::from(table.need("material")?.material(self.probe.materials())?);
        contents.color = table.optional("color", Value::color)?;
        Ok(contents)
    }

    fn view(&mut self, event: &Table) -> Result<()> {
        event.with_keys(&["tick", "do", "center", "radius", "glide"])?;
        let viewer = Viewer::new(event.need("center")?.point::<N>()?, event.need("radius")?.not_negative()?);
        self.probe.set_viewer(ViewerId(0), viewer.center, viewer.radius).map_err(|cause| event.error(cause))?;
        let glide = event.optional("glide", |ticks| ticks.whole(0..=MOST_GLIDE))?.unwrap_or(0);
        self.glided += glide;
        if self.glided > MOST_GLIDE {
            return Err(event.error(format!("the views glide for more than {MOST_GLIDE} ticks in all")));
        }
        self.views.push(View { tick: tick(event)?, viewer, glide });
        Ok(())
    }

    fn explosion(&mut self, event: &Table) -> Result<Explosion<N>> {
        event.with_keys(&["tick", "do", "shape", "center", "radius", "power", "scorch", "dust", "speed"])?;
        event.optional("shape", |shape| shape.choice(&KINDS[..1]))?;
        let mut explosion = Explosion::new(event.need("center")?.point::<N>()?, event.need("radius")?.not_negative()?);
        let Explosion { power, scorch, dust, speed, .. } = &mut explosion;
        for (key, number) in [("power", power), ("scorch", scorch), ("dust", dust), ("speed", speed)] {
            *number = event.optional(key, Value::not_negative)?.unwrap_or(*number);
        }
        self.probe.explode(explosion).map_err(|cause| event.error(cause))?;
        Ok(explosion)
    }
}

fn tick(event: &Table) -> Result<u64> {
    event.need("tick")?.whole(0..=u64::MAX)
}

/// The error for a missing key that decides which other keys are allowed. The key may just be misspelled.
fn missing(table: &Table, key: &str) -> crate::Error {
    // `to` is a capsule's key, and no misspelling of `do`.
    match table
        .values()
        .find(|value| value.key != "to" && strsim::osa_distance(&value.key.to_lowercase(), key) <= key.len() / 2)
    {
        Some(near) => near.error(format!("unknown key `{}`; did you mean `{key}`?", near.key)),
        None => table.error(format!("this needs `{key}`")),
    }
}
