//! A scene as one grid, or as a grid for each model.

use std::array::from_fn;

use dot_vox::{Model, Voxel};
use landslip::{Cell, ChunkPos, Grid3, Materials, Region};
use rustc_hash::{FxHashMap, FxHashSet};

use super::check::{self, Parsed};
use super::graph::{self, Instance};
use super::palette;
use super::placement::Placement;
use crate::error::{self, Error, Result};
use crate::limits;
use crate::swatch::Swatch;
use crate::table::MaterialTable;

/// One placed model of a MagicaVoxel scene: a door, a wheel, a tower.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VoxNode {
    /// The node's name, or else the name of the nearest named group around it.
    pub name: Option<String>,
    /// The model, unturned, with y up and its tight box at the origin.
    pub grid: Grid3,
    /// Where the grid's x, y and z point in the scene. They may be mirrored.
    pub axes: [[i32; 3]; 3],
    /// Where the grid's origin is in the scene, in the cells of [`decode_vox`].
    pub position: [i32; 3],
}

impl VoxNode {
    /// The cell of the scene that a cell of the node's grid fills.
    pub fn cell_in_scene(&self, cell: [i32; 3]) -> [i32; 3] {
        let placement = Placement { axes: self.axes.map(wide), position: wide(self.position) };
        narrow(placement.cell(wide(cell)))
    }
}

/// Reads the first frame of a MagicaVoxel scene, without its hidden nodes and layers, with y up and
/// its tight box at the origin. A file with no scene graph is its first model.
///
/// Glass and emissive entries of the palette that the table does not name become materials, which
/// are added to `materials`: copies of the table's own, named like `glass_40` and `glow_150` for
/// their opacity and glow in percent.
pub fn decode_vox(bytes: &[u8], table: &MaterialTable, materials: &mut Materials) -> Result<Grid3> {
    let parsed = check::parse(bytes)?;
    let scene = Scene::new(&parsed)?;
    let placed = || scene.instances.iter().map(|instance| (scene.model(instance), scene.placement(instance)));
    check_chunks(placed().map(|(model, placement)| (0, model, placement)))?;
    let cells = scene.cells(table, materials)?;
    let mut grid = Grid3::new(scene.region)?;
    for (model, placement) in placed() {
        fill(&mut grid, model, placement, &cells)?;
    }
    Ok(grid)
}

/// Reads what [`decode_vox`] does as its separate models, in the scene's order.
pub fn decode_vox_nodes(bytes: &[u8], table: &MaterialTable, materials: &mut Materials) -> Result<Vec<VoxNode>> {
    let parsed = check::parse(bytes)?;
    let scene = Scene::new(&parsed)?;
    check_chunks(scene.boxes.iter().map(|(&model, &bounds)| (model, &parsed.data.models[model], upright(bounds).0)))?;
    let cells = scene.cells(table, materials)?;
    let mut grids = FxHashMap::default();
    for (&model, &bounds) in &scene.boxes {
        let (placement, region) = upright(bounds);
        fill(grids.entry(model).or_insert(Grid3::new(region)?), &parsed.data.models[model], placement, &cells)?;
    }
    let nodes = scene.instances.iter().map(|instance| {
        let step_back = Placement::step(upright(scene.boxes[&instance.model]).0.position.map(|part| -part));
        let Placement { axes, position } = scene.placement(instance).after(Placement::Z_UP).after(step_back);
        let name = instance.name.map(String::from);
        let grid = grids[&instance.model].clone();
        VoxNode { name, grid, axes: axes.map(narrow), position: narrow(position) }
    });
    Ok(nodes.collect())
}

/// The palette entries that the visible voxels use.
pub(crate) fn swatches(bytes: &[u8]) -> Result<Vec<Swatch>> {
    let parsed = check::parse(bytes)?;
    let scene = Scene::new(&parsed)?;
    let mut counts = [0; 256];
    for voxel in scene.instances.iter().flat_map(|instance| &scene.model(instance).voxels) {
        counts[usize::from(voxel.i)] += 1;
    }
    let used = (1..=u8::MAX).zip(&parsed.data.palette).zip(counts).filter(|&(_, count)| count > 0);
    let swatches = used.map(|((index, color), count)| Swatch {
        color: [color.r, color.g, color.b],
        index: Some(palette::shown_index(&parsed.data, index)),
        count,
    });
    Ok(swatches.collect())
}

/// The least and the greatest corner of a box.
type Corners = [[i64; 3]; 2];

struct Scene<'a> {
    parsed: &'a Parsed,
    /// The placed models that have voxels.
    instances: Vec<Instance<'a>>,
    /// The tight box of each model that is placed.
    boxes: FxHashMap<usize, Corners>,
    /// What brings the scene's tight box to the origin.
    to_origin: Placement,
    region: Region<3>,
}

impl<'a> Scene<'a> {
    fn new(parsed: &'a Parsed) -> Result<Self> {
        let models = &parsed.data.models;
        let mut instances = graph::instances(parsed)?;
        instances.retain(|instance| !models[instance.model].voxels.is_empty());
        if instances.is_empty() {
            return Err(Error::Empty("the scene has no visible voxels".into()));
        }
        let voxels = instances.iter().map(|instance| models[instance.model].voxels.len() as u64).sum();
        error::at_most("placed voxels", voxels, limits::VOXELS)?;
        let mut boxes = FxHashMap::default();
        for instance in &instances {
            boxes.entry(instance.model).or_insert_with(|| {
                let [min, max] = around(models[instance.model].voxels.iter().map(place_of));
                [min, max.map(|part| part + 1)]
            });
        }
        let mut scene =
            Self { parsed, instances, boxes, to_origin: Placement::IDENTITY, region: Region::of_size([0; 3]) };
        let corners =
            |instance: &Instance| scene.boxes[&instance.model].map(|corner| scene.placement(instance).point(corner));
        let [min, max] = around(scene.instances.iter().flat_map(corners));
        let size: [i64; 3] = from_fn(|axis| max[axis] - min[axis]);
        for &side in size.iter() {
            error::at_most("cells along one side", side as u64, limits::VOX_SIDE)?;
        }
        scene.to_origin = Placement::step(min.map(|part| -part));
        scene.region = Region::of_size(narrow(size));
        Ok(scene)
    }

    fn model(&self, instance: &Instance) -> &'a Model {
        &self.parsed.data.models[instance.model]
    }

    /// From a model's voxels to the scene's cells.
    fn placement(&self, instance: &Instance) -> Placement {
        let size = self.model(instance).size;
        let to_center = Placement::step([size.x, size.y, size.z].map(|side| -i64::from(side / 2)));
        self.to_origin.after(Placement::Y_UP).after(instance.placement).after(to_center)
    }

    fn cells(&self, table: &MaterialTable, materials: &mut Materials) -> Result<[Cell; 256]> {
        let mut used = [false; 256];
        for voxel in self.boxes.keys().flat_map(|&model| &self.parsed.data.models[model].voxels) {
            used[usize::from(voxel.i)] = true;
        }
        palette::cells(&self.parsed.data, &used, table, materials)
    }
}

/// What stands a model's tight box upright at the origin, and the cells that it fills there.
fn upright(bounds: Corners) -> (Placement, Region<3>) {
    let [min, max] = around(bounds.map(|corner| Placement::Y_UP.point(corner)));
    let placement = Placement::step(min.map(|part| -part)).after(Placement::Y_UP);
    (placement, Region::of_size(narrow(from_fn(|axis| max[axis] - min[axis]))))
}

fn fill(grid: &mut Grid3, model: &Model, placement: Placement, cells: &[Cell; 256]) -> Result<()> {
    for voxel in &model.voxels {
        grid.set(narrow(placement.cell(place_of(voxel))), cells[usize::from(voxel.i)])?;
    }
    Ok(())
}

/// Memory goes by chunks, of which a few scattered voxels can fill many. Each model comes with the
/// number of the grid that it goes into.
fn check_chunks<'a>(models: impl Iterator<Item = (usize, &'a Model, Placement)>) -> Result<()> {
    let mut chunks = FxHashSet::default();
    let mut last = None;
    for (grid, model, placement) in models {
        for voxel in &model.voxels {
            let chunk = (grid, ChunkPos::of_cell(narrow(placement.cell(place_of(voxel)))));
            if last.replace(chunk) != Some(chunk) {
                chunks.insert(chunk);
            }
        }
        error::at_most("or more chunks of 32 cells a side", chunks.len() as u64, limits::VOX_CHUNKS)?;
    }
    Ok(())
}

fn around(points: impl IntoIterator<Item = [i64; 3]>) -> Corners {
    points.into_iter().fold([[i64::MAX; 3], [i64::MIN; 3]], |[min, max], point| {
        [from_fn(|axis| min[axis].min(point[axis])), from_fn(|axis| max[axis].max(point[axis]))]
    })
}

#[inline]
fn place_of(voxel: &Voxel) -> [i64; 3] {
    [voxel.x.into(), voxel.y.into(), voxel.z.into()]
}

fn wide(cell: [i32; 3]) -> [i64; 3] {
    cell.map(i64::from)
}

#[inline]
fn narrow([x, y, z]: [i64; 3]) -> [i32; 3] {
    [x as i32, y as i32, z as i32]
}
