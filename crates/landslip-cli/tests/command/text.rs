//! Text maps and edit lists on the command line.

use crate::Folder;

#[test]
fn a_text_map_is_inspected_converted_and_edited() {
    let folder =
        Folder::with_scene("ticks = 0\n[terrain]\nfile = 'map.txt'\nedits = 'edits.csv'\n[material.ore]\nletter = 'q'");
    folder.write("map.txt", "ssdg\r\nss.w\r\n");
    folder.write("edits.csv", "x;y;letter\n1;2;q\n0;3;.\n");
    assert_eq!(
        folder.json("inspect map.txt"),
        serde_json::json!({ "size": [2, 4], "solid": 7, "components": 1, "floating": 0 })
    );
    folder.run("convert map.txt map.slip");
    folder.run("convert map.slip again.txt");
    assert_eq!(folder.read("again.txt"), b"ssdg\nss.w\n");
    folder.run("run scene.toml --save edited.txt");
    assert_eq!(folder.read("edited.txt"), b"ssd\nssqw\n");

    folder.write("edits.csv", "1;2;q\n0;3;?\n");
    folder.assert_fails("run scene.toml", 1, "scene.toml:4: edits.csv: line 2: no material has the letter '?'");
}
