//! Binary glTF, read back by the `gltf` crate.

use landslip::Materials;
use landslip::prelude::*;
use landslip_io::encode_glb;

#[test]
fn the_mesh_has_the_volume_and_the_colors_of_its_cells() {
    use MaterialId as M;
    let mut rng = fastrand::Rng::with_seed(1);
    let kinds = [
        M::AIR.into(),
        M::STONE.into(),
        M::WATER.into(),
        M::OIL.into(),
        M::LAVA.into(),
        M::CRYSTAL.into(),
        Cell::colored(M::WOOD, [255, 0, 188]),
    ];
    let grid = Grid3::from_fn(Region::new([-9, 28, 5_000_000], [5, 40, 5_000_009]), |_| kinds[rng.usize(..7)]).unwrap();
    let file = gltf::Gltf::from_slice(&encode_glb(&grid, &Materials::default()).unwrap()).unwrap();

    let node = file.default_scene().unwrap().nodes().next().unwrap();
    let (mut volume, mut colors) = (0.0, Vec::new());
    for primitive in node.mesh().unwrap().primitives() {
        let reader = primitive.reader(|_| file.blob.as_deref());
        let positions = Vec::from_iter(reader.read_positions().unwrap());
        for triangle in Vec::from_iter(reader.read_indices().unwrap().into_u32()).as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| positions[index as usize].map(f64::from));
            volume +=
                (0..3).map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3])).sum::<f64>();
        }
        colors.extend(reader.read_colors(0).unwrap().into_rgba_u8());
    }
    assert_eq!((volume / 6.0, node.transform().decomposed().0), (grid.cell_count() as f64, [-9.0, 28.0, 5e6]));
    assert!(colors.contains(&[255, 0, 128, 255]));

    let empty = encode_glb(&Grid3::new(grid.region()).unwrap(), &Materials::default()).unwrap();
    assert_eq!(gltf::Gltf::from_slice(&empty).unwrap().meshes().len(), 0);
}
