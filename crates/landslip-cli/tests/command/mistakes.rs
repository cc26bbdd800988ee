//! Wrong scenes and wrong command lines.

use crate::{Folder, SLAB};

#[test]
fn a_wrong_scene_gives_the_file_the_line_and_the_cause() {
    let replaced = [
        ("ticks = 100", "tiks = 100", ":2: unknown key `tiks` in the scene; did you mean `ticks`?"),
        ("ticks = 100", "ticks = -1", ":2: `ticks` must be a whole number from 0 to 10000000, but is -1"),
        ("ticks = 100", "ticks = ", ":2: this is not valid TOML"),
        ("size = [64, 96]", "size = [64]", ":4: `size` must be two numbers, or three for 3D"),
        ("size = [64, 96]", "size = [0, 96]", ":4: `size` must be a whole number from 1"),
        ("size = [64, 96]", "size = [900000, 900000]", ":4: `size` [900000, 900000] is too large"),
        ("size = [64, 96]", "size = [64, 96]\nfile = 'a.png'", ":5: `file` does not go with `size`"),
        ("size = [64, 96]", "file = 'lost.png'", ":4: lost.png: "),
        ("size = [64, 96]", "generator = 'iland'", ":4: `generator` cannot be \"iland\"; did you mean `islands`?"),
        (
            "size = [64, 96]",
            "generator = 'islands'\ndimensions = 4",
            ":5: `dimensions` must be a whole number from 2 to 3",
        ),
        ("size = [64, 96]", "size = [64, 96]\ndimensions = 2", ":5: `dimensions` does not go with `size`"),
        ("size = [64, 96]", "file = 'a.txt'\nmaterial = 'dirt'", ":5: `material` does not go with a .txt"),
        ("size = [64, 96]", "", ":3: [terrain] needs one of"),
        ("\"wood\"", "\"wodo\"", ":11: unknown material `wodo`; the nearest is `wood`"),
        ("\"carve\"", "\"carv\"", ":17: `do` cannot be \"carv\"; did you mean `carve`?"),
        ("do = ", "Do = ", ":17: unknown key `Do`; did you mean `do`?"),
        ("tick = 10\n", "", ":15: [event] needs `tick`"),
        ("[[event]]", "[event]", ":15: `event` is a list, so write [[event]]"),
        ("max = [64, 50]", "max = [64, 50, 4]", ":20: `max` must be a list of 2 numbers"),
        ("max = [64, 50]", "max = [64, nan]", ":20: `max` must be a finite number, but is nan"),
        ("max = [64, 50]", "max = [64, -5]", ":15: a box's max is -5.0"),
        ("max = [64, 50]", "max = [64, 50]\nradius = 3", ":21: unknown key `radius` in [event]"),
    ];
    let view = "[[event]]\ntick = 0\ndo = 'view'\ncenter = [0, 0]\nradius = 9\nglide = 600000\n";
    let views = view.repeat(2);
    let added = [
        (&*views, ":27: the views glide for more than 1000000 ticks in all"),
        ("[debris]\ngravity = -4", ":22: gravity is -4.0, but must be finite and not negative"),
        ("[debris]\nmode = 'ridged'", ":22: `mode` cannot be \"ridged\""),
        ("[[reaction]]\nbetween = ['sand']", ":22: `between` must be two materials"),
        ("[material.ore]\nhardening = { into = 'stone', seconds = 1 }", ":22: material `ore` cannot harden"),
        ("[material.ore]\nletter = 's'", ":22: material `ore` has the letter of another"),
        ("[[event]]\ntick = 0\ndo = 'view'\ncenter = [0, 0]\nradius = 1e6", ":21: chunks around a viewer"),
        ("[[walker]]", ":21: [walker] needs `position`"),
        ("[[walker]]\nposition = [1, 1]\nsize = [0, 1]", ":21: a character's size is 0"),
        ("[material.ore]\ncolor = 'red'", ":22: `color` must be a color such as"),
        ("[material.ore]\nopacity = 7", ":22: opacity is 7.0, but must be from 0 to 1"),
        ("[material.ore]\nfracture = { chunk = 3 }", ":22: unknown key `chunk` in [fracture]; did you mean `chunks`?"),
        ("[material.ore]\nfracture = { chunks = 0 }", ":22: the edge of chunks is 0"),
        ("[[event]]\ntick = 9999\ndo = 'explode'\ncenter = [0, 0]\nradius = -2", ":25: `radius` must be zero or more"),
    ];
    let whole = [
        ("", ": the scene is empty"),
        ("ticks = 1", ": the scene needs a [terrain]"),
        ("\0\u{1}", ": this is not a scene"),
    ];
    let scenes = (replaced.map(|(right, wrong, cause)| (SLAB.replace(right, wrong), cause)).into_iter())
        .chain(added.map(|(wrong, cause)| (format!("{SLAB}{wrong}"), cause)))
        .chain(whole.map(|(scene, cause)| (scene.into(), cause)));
    for (scene, cause) in scenes {
        Folder::with_scene(scene).assert_fails("run scene.toml --json", 1, &format!("scene.toml{cause}"));
    }
}

#[test]
fn a_wrong_command_line_exits_with_2() {
    let folder = Folder::with_scene(SLAB);
    folder.assert_fails("inspcet scene.toml", 2, "'inspect'");
    folder.assert_fails("run scene.toml --threads 0", 2, "--threads");
    folder.assert_fails("run scene.toml --region 0,0,4,4", 2, "--save");
    folder.assert_fails("run scene.toml --save a.png --region 0,0,4", 2, "it has 3 numbers");
    folder.assert_fails("run scene.toml --save a.png --region 4,0,4,4", 2, "must be greater");
}

#[test]
fn a_wrong_file_or_output_exits_with_1_and_writes_nothing() {
    let folder = Folder::with_scene(SLAB);
    folder.write("empty.png", "");
    folder.assert_fails("inspect empty.png", 1, "empty.png: the file is empty");
    folder.assert_fails("inspect scene.toml", 1, ".toml is not supported here; a map is an image (.png, .bmp,");
    folder.assert_fails("run lost.vox", 1, "lost.vox: ");
    folder.assert_fails("run scene.toml --save a.vox --picture a.png", 1, "a saved 2D terrain is a .png");
    folder.assert_fails("run scene.toml --save a.png --picture a.jpg", 1, "a picture is a .png or a .gif");
    folder.assert_fails("run scene.toml --save a.png --picture none/a.png", 1, "there is no folder none");
    folder.assert_fails("run scene.toml --save a.png --region 0,0,0,4,4,4", 1, "--region needs 4 numbers");
    folder.assert_fails("run scene.toml --save a.png --region 0,0,900000,900000", 1, "a.png: too large");
    assert_eq!(folder.path("").read_dir().unwrap().count(), 2);
}
