//! Binary glTF, for looking at a terrain in other programs.

use landslip::draw::Meshing;
use landslip::{Grid3, Materials, Terrain3};
use serde_json::{Value, json};

use crate::error::{Result, at_most};
use crate::limits;

const PARTS: [&str; 4] = ["opaque", "glow", "water", "glass"];
/// glTF's numbers for types of components, and for the uses of a buffer.
const SHORT: u32 = 5123;
const INTEGER: u32 = 5125;
const FLOAT: u32 = 5126;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

/// One primitive's buffers: positions, normals, colors and indices.
#[derive(Default)]
struct Part {
    buffers: [Vec<u8>; 4],
    vertices: u32,
    bounds: Option<[[f32; 3]; 2]>,
    is_translucent: bool,
}

/// Writes a grid as a .glb of one mesh, with a unit for each cell. The mesh is closed, so its volume
/// is the number of cells. What is opaque, what glows, water and glass are a primitive each.
pub fn encode_glb(grid: &Grid3, materials: &Materials) -> Result<Vec<u8>> {
    let terrain = Terrain3::from_grid(grid, materials.clone())?;
    let first = grid.filled_region().min.map(f64::from);
    let mut meshing = Meshing::default();
    let mut parts = <[Part; 4]>::default();
    meshing.occlusion = false;
    meshing.closed = true;
    for chunk in grid.filled_chunks() {
        let mesh = terrain.mesh(chunk, meshing);
        let offset = std::array::from_fn(|axis| (mesh.origin[axis] - first[axis]) as f32);
        for (part, triangles) in parts.iter_mut().zip(mesh.parts()) {
            part.add(triangles, offset);
        }
        at_most("quads", parts.iter().map(|part| u64::from(part.vertices / 4)).sum(), limits::GLB_QUADS)?;
    }

    let mut binary = Vec::new();
    let [mut views, mut accessors, mut primitives, mut looks] = <[Vec<Value>; 4]>::default();
    for (name, part) in PARTS.iter().zip(parts) {
        let Some([min, max]) = part.bounds else { continue };
        let at = accessors.len();
        let count = part.vertices;
        accessors.extend([
            json!({ "bufferView": at, "componentType": FLOAT, "type": "VEC3", "count": count, "min": min, "max": max }),
            json!({ "bufferView": at + 1, "componentType": FLOAT, "type": "VEC3", "count": count }),
            json!({ "bufferView": at + 2, "componentType": SHORT, "type": "VEC4", "count": count, "normalized": true }),
            json!({ "bufferView": at + 3, "componentType": INTEGER, "type": "SCALAR", "count": count / 4 * 6 }),
        ]);
        for (buffer, target) in part.buffers.into_iter().zip([VERTICES, VERTICES, VERTICES, INDICES]) {
            views
                .push(json!({ "buffer": 0, "byteOffset": binary.len(), "byteLength": buffer.len(), "target": target }));
            binary.extend(buffer);
        }
        let attributes = json!({ "POSITION": at, "NORMAL": at + 1, "COLOR_0": at + 2 });
        primitives.push(json!({ "attributes": attributes, "indices": at + 3, "material": looks.len() }));
        looks.push(json!({
            "name": name,
            "pbrMetallicRoughness": { "metallicFactor": 0 },
            "alphaMode": if part.is_translucent { "BLEND" } else { "OPAQUE" },
            // Unlit is the nearest that glTF has to glowing in the colors of the vertices.
            "extensions": if *name == "glow" { json!({ "KHR_materials_unlit": {} }) } else { json!({}) },
        }));
    }

    let mut document = json!({ "asset": { "version": "2.0", "generator": "Landslip" }, "scene": 0, "scenes": [{ "nodes": [0] }], "nodes": [{}] });
    if !primitives.is_empty() {
        document["nodes"][0] = json!({ "mesh": 0, "translation": first });
        document["meshes"] = json!([{ "primitives": primitives }]);
        document["buffers"] = json!([{ "byteLength": binary.len() }]);
        document["extensionsUsed"] = json!(["KHR_materials_unlit"]);
        document["bufferViews"] = views.into();
        document["accessors"] = accessors.into();
        document["materials"] = looks.into();
    }
    Ok(container(document.to_string().into_bytes(), binary))
}

fn container(mut json: Vec<u8>, binary: Vec<u8>) -> Vec<u8> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let mut file = [*b"glTF", 2u32.to_le_bytes(), [0; 4]].concat();
    for (kind, bytes) in [(b"JSON", json), (b"BIN\0", binary)].into_iter().filter(|(_, bytes)| !bytes.is_empty()) {
        file.extend((bytes.len() as u32).to_le_bytes().into_iter().chain(*kind).chain(bytes));
    }
    let length = file.len() as u32;
    file[8..12].copy_from_slice(&length.to_le_bytes());
    file
}

impl Part {
    fn add(&mut self, triangles: &landslip::draw::Triangles, offset: [f32; 3]) {
        let [positions, normals, colors, indices] = &mut self.buffers;
        for position in &triangles.positions {
            let position: [f32; 3] = std::array::from_fn(|axis| position[axis] + offset[axis]);
            let [min, max] = self.bounds.get_or_insert([position; 2]);
            for axis in 0..3 {
                min[axis] = min[axis].min(position[axis]);
                max[axis] = max[axis].max(position[axis]);
            }
            positions.extend(position.into_iter().flat_map(f32::to_le_bytes));
        }
        normals.extend(triangles.normals.as_flattened().iter().flat_map(|part| part.to_le_bytes()));
        for &[red, green, blue, alpha] in triangles.colors.iter().step_by(4) {
            let color = [linear(red), linear(green), linear(blue), u16::from(alpha) * 257];
            colors.extend([color; 4].as_flattened().iter().flat_map(|part| part.to_le_bytes()));
            self.is_translucent |= alpha < 255;
        }
        indices.extend(triangles.indices.iter().flat_map(|index| (self.vertices + index).to_le_bytes()));
        self.vertices += triangles.positions.len() as u32;
    }
}

/// glTF's colors are linear.
fn linear(srgb: u8) -> u16 {
    let share = f64::from(srgb) / 255.0;
    let linear = if share <= 0.04045 { share / 12.92 } else { ((share + 0.055) / 1.055).powf(2.4) };
    (linear * 65535.0).round() as u16
}
