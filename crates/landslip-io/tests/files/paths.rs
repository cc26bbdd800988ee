//! Files on disk.

use landslip::prelude::*;
use landslip_io::{load_png, load_vox, save_png, save_vox};

use crate::assert_fails;

#[test]
fn terrains_go_to_disk_and_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let colored = Cell::colored(MaterialId::STONE, [1, 2, 3]);
    let (mut in_2d, mut in_3d) = (Terrain2::bounded([70, 9]).unwrap(), Terrain3::bounded([9; 3]).unwrap());
    in_2d.deposit(Shape::ball([64, 3], 4), colored).unwrap();
    in_3d.deposit(Shape::ball([4, 3, 2], 6), colored).unwrap();
    save_png(folder.path().join("map.png"), &in_2d).unwrap();
    save_vox(folder.path().join("map.vox"), &in_3d).unwrap();
    assert_eq!(load_png(folder.path().join("map.png")).unwrap().grid(), in_2d.grid());
    assert!(load_vox(folder.path().join("map.vox")).unwrap().grid().iter().eq(in_3d.grid().iter()));
    assert_eq!(folder.path().read_dir().unwrap().count(), 2, "a draft was left behind");
}

#[test]
fn errors_name_the_file_and_leave_what_was_there() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("map.png");
    assert_fails(load_png(&path), "map.png: ");
    std::fs::write(&path, "old").unwrap();
    assert_fails(save_png(&path, &Terrain2::bounded([1 << 20, 1]).unwrap()), "map.png: too large");
    assert_eq!(std::fs::read(&path).unwrap(), b"old");
    let slab = landslip_io::RgbaImage { size: [2, 2], rgba: vec![255; 16] };
    std::fs::write(&path, slab.to_png().unwrap()).unwrap();
    assert_fails(load_png(&path), "map.png: the image has no air, and its top edge is mostly #ffffff");
    std::fs::File::create(&path).unwrap().set_len(landslip_io::limits::FILE_BYTES + 1).unwrap();
    assert_fails(load_png(&path), "too large: 536870913 bytes");
}
