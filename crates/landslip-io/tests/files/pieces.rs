//! A saved map has the cells of pieces too.

use landslip::Pose;
use landslip::prelude::*;
use landslip_io::{load_png, load_vox, save_glb, save_png, save_vox};

fn with_a_turned_crate<const N: usize>() -> Terrain<N> {
    let mut terrain = Terrain::bounded([40; N]).unwrap();
    let id = terrain.spawn_prop(Shape::cuboid([0; N], [12; N]), MaterialId::WOOD, [0; N]).unwrap()[0];
    terrain.set_debris_pose(id, Pose::at([20; N]).with_angle(0.7)).unwrap();
    terrain
}

#[test]
fn each_format_has_a_piece_where_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let (in_2d, in_3d) = (with_a_turned_crate::<2>(), with_a_turned_crate::<3>());
    save_png(path("map.png"), &in_2d).unwrap();
    let read = load_png(path("map.png")).unwrap();
    assert!(read.grid().cell_count() >= 144 && !read.cell([20, 26]).is_air() && read.cell([25, 25]).is_air());

    save_vox(path("map.vox"), &in_3d).unwrap();
    assert_eq!(load_vox(path("map.vox")).unwrap().grid().cell_count(), 12 * read.grid().cell_count());

    save_glb(path("map.glb"), &in_3d).unwrap();
    let file = std::fs::read(path("map.glb")).unwrap();
    assert!(String::from_utf8_lossy(&file).contains("POSITION"));
}
