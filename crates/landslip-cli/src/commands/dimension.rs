//! Saving and drawing, in either dimension.

use landslip::{Grid, Grid2, Grid3, Materials, Terrain};
use landslip_io::{encode_glb, encode_png, encode_text_map, encode_vox};
use landslip_scene::Scene;

use crate::picture::{Camera, Format, ModelView, SideView};

type Encoded = Result<Vec<u8>, landslip_io::Error>;

/// What differs between saving and drawing a terrain of two dimensions and one of three.
pub(super) trait Dimension<const N: usize> {
    /// The formats that hold cells and nothing else.
    const EXTENSIONS: &[&str];

    fn encode(extension: &str, grid: &Grid<N>, materials: &Materials) -> Encoded;

    fn camera(scene: &Scene<N>, format: Format) -> Box<dyn Camera<N>>;
}

impl Dimension<2> for Terrain<2> {
    const EXTENSIONS: &[&str] = &["png", "txt"];

    fn encode(extension: &str, grid: &Grid2, materials: &Materials) -> Encoded {
        if extension == "png" { encode_png(grid, materials) } else { encode_text_map(grid, materials).map(Vec::from) }
    }

    fn camera(scene: &Scene<2>, format: Format) -> Box<dyn Camera<2>> {
        Box::new(SideView::new(scene, format))
    }
}

impl Dimension<3> for Terrain<3> {
    const EXTENSIONS: &[&str] = &["vox", "glb"];

    fn encode(extension: &str, grid: &Grid3, materials: &Materials) -> Encoded {
        if extension == "glb" {
            return encode_glb(grid, materials);
        }
        let encoded = encode_vox(grid, materials)?;
        if !encoded.exact_colors {
            eprintln!("note: a .vox has 255 colors, so the rarer ones were brought to the nearest of those");
        }
        Ok(encoded.bytes)
    }

    fn camera(scene: &Scene<3>, format: Format) -> Box<dyn Camera<3>> {
        Box::new(ModelView::new(scene, format))
    }
}
