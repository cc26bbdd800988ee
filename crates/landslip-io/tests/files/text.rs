//! Text maps and edit lists.

use landslip::Materials;
use landslip::prelude::*;
use landslip_io::{apply_edits, decode_edit_list, decode_text_map, encode_edit_list, encode_text_map};

use crate::assert_fails;
use MaterialId as M;

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// The same text as editors save it.
fn as_saved(text: &str) -> [Vec<u8>; 7] {
    let plain = [
        text.into(),
        text.trim_end().into(),
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        format!("{text}\n \n\n"),
        text.replace('\n', " \t\n"),
    ];
    let mut all = plain.map(String::into_bytes).into_iter().chain([utf16(text)]);
    std::array::from_fn(|_| all.next().unwrap())
}

#[test]
fn a_map_has_a_line_for_each_column_from_the_bottom_up() {
    let (text, materials) = ("ssdg\n.\ns.w\n.\n", Materials::default());
    for bytes in as_saved(text).into_iter().chain([text.replacen(".\n", "\n", 1).into()]) {
        let grid = decode_text_map(&bytes, &materials).unwrap();
        assert_eq!((grid.region().size(), grid.cell_count()), ([4, 4], 6));
        assert_eq!(
            [[0, 0], [0, 2], [0, 3], [2, 2]].map(|cell| grid.get(cell).material),
            [M::STONE, M::DIRT, M::GRASS, M::WOOD]
        );
        assert_eq!(encode_text_map(&grid, &materials).unwrap(), text);
    }
    let wrong = |text: &str| decode_text_map(text.as_bytes(), &materials).unwrap_err().to_string();
    assert!(wrong("ss\r\n\r\nsd?\r\n").starts_with("line 3: at character 3, no material has the letter '?'"));
    assert_eq!([wrong(" \n"), wrong("s\0")], ["the file is empty", "it is not text in UTF-8"]);
}

#[test]
fn every_material_has_a_letter_of_its_own() {
    let mut materials = Materials::default();
    let mut ore = MaterialDef::new("ore", [0; 3]);
    ore.letter = Some('S');
    let [steel, ore] = [MaterialDef::new("steel", [0; 3]), ore].map(|it| materials.define(it).unwrap());
    assert!(materials.letters().ends_with(&[(steel, 'T'), (ore, 'S')]));
    (0..222).for_each(|number| _ = materials.define(MaterialDef::new(format!("{number}"), [0; 3])).unwrap());

    let ids = Vec::from_iter(materials.iter().map(|(id, _)| id));
    let grid = Grid2::from_cells(Region::of_size([1, ids.len() as i32]), &ids).unwrap();
    assert_eq!(decode_text_map(encode_text_map(&grid, &materials).unwrap().as_bytes(), &materials).unwrap(), grid);
}

#[test]
fn an_edit_list_reads_the_same_however_it_is_saved() {
    let mut terrain = Terrain2::infinite(Archipelago::V1, 1).unwrap();
    let (text, edits) =
        ("3,-40,w\n-9000,500,s\n3,-40,.\n", [([3, -40], M::WOOD), ([-9000, 500], M::STONE), ([3, -40], M::AIR)]);
    assert_eq!(encode_edit_list(edits, terrain.materials()).unwrap(), text);
    let parted = [" ", ", ", ";", "\t", " ; ", "   ", ",\t"].map(|mark| text.replace(',', mark));
    let titles = [
        "x,y,letter",
        "X;Y;Material",
        "Level 3 edits",
        "My edits, v2\n\n\"x\",\"y\",\"letter\"",
        "# 1,2,s",
        "sep=,",
        "col row block",
        "2026",
    ];
    let others = [
        "3,-40 w\n#\n-9000;500,s\n3,-40,.;\n".into(),
        format!("x,y,letter,note\n{}", text.replacen('\n', ",a door\n", 1)),
        text.replace('\n', ",,\n,,\n"),
        "letter,y,x\nw,-40,3\ns,+500.0,\u{2212}9000\n.,-40,3 # again".into(),
    ];
    for text in parted.into_iter().chain(titles.map(|title| format!("{title}\n{text}"))).chain(others) {
        for bytes in as_saved(&text) {
            assert_eq!(decode_edit_list(&bytes, &terrain).unwrap_or_else(|error| panic!("{text}: {error}")), edits);
        }
    }
    apply_edits(&mut terrain, &edits).unwrap();
    terrain.load_cells(Region::new([-9000, -40], [4, 501])).unwrap();
    assert_eq!([[3, -40], [-9000, 500]].map(|cell| terrain.cell(cell).material), [M::AIR, M::STONE]);
    assert_eq!(decode_edit_list(b"1 2 3 d", &Terrain3::bounded([9; 3]).unwrap()).unwrap(), [([1, 2, 3], M::DIRT)]);
}

#[test]
fn a_wrong_edit_is_named_even_on_the_first_line() {
    let mut terrain = Terrain2::bounded([9, 9]).unwrap();
    for (text, cause) in [
        ("1,2,s\n1,2\n", "line 2: expected x,y,letter, but found 2 fields"),
        ("1,2\n1,2,s", "line 1: expected x,y,letter"),
        ("x,y,letter\n\n1,two,s", "line 3: y is `two`, which is not a whole number"),
        ("one,2,s\n1,2,s", "line 1: x is `one`"),
        ("1,2,s\nthe end", "line 2: expected"),
        ("1,2,s\n#VALUE!,2,s", "line 2: x is `#VALUE!`"),
        ("1,2s\n1,2,s", "line 1: expected"),
        ("1.5,2,s", "line 1: x is `1.5`"),
        ("1,9,s", "line 1: y is 9, but the terrain's is from 0 to 8"),
        ("1,2,stone", "line 1: `stone` is not one letter"),
        ("1,2,#", "line 1: no material has the letter '#'"),
        ("ssdg\nssd", "line 1: expected"),
    ] {
        let error = decode_edit_list(text.as_bytes(), &terrain).unwrap_err().to_string();
        assert!(error.starts_with(cause), "{text}: {error}");
    }
    assert!(
        apply_edits(&mut terrain, &[([1, 1], M::STONE), ([1, 9], M::STONE)]).is_err()
            && terrain.grid().cell_count() == 0
    );
}

fn with_names(names: &[&str]) -> Terrain2 {
    let mut terrain = Terrain2::bounded([9, 9]).unwrap();
    for &name in names {
        terrain.define_material(MaterialDef::new(name, [0; 3])).unwrap();
    }
    terrain
}

#[test]
fn a_file_keeps_its_materials_when_others_are_added() {
    let names = ["steel", "slate", "a \"name\"\nsss"];
    let writer = with_names(&names);
    let ids = |terrain: &Terrain2| names.map(|name| terrain.materials().id(name).unwrap());
    let edits = |terrain: &Terrain2| [0, 1, 2].map(|y| ([0, y], ids(terrain)[y as usize]));
    let grid = |terrain: &Terrain2| Grid2::from_cells(Region::of_size([1, 3]), &ids(terrain)).unwrap();
    let map = encode_text_map(&grid(&writer), writer.materials()).unwrap();
    let list = encode_edit_list(edits(&writer), writer.materials()).unwrap();
    assert!(map.starts_with("# S = \"steel\"\n# L = \"slate\"\n") && map.ends_with("\nSLA\n"), "{map}");

    let mut reader = with_names(&["lead", "ash", names[2], "slate", "silver", "steel"]);
    let mut ore = MaterialDef::new("ore", [0; 3]);
    ore.letter = Some('S');
    reader.define_material(ore).unwrap();
    for (map, list) in as_saved(&map).iter().zip(as_saved(&list)) {
        assert_eq!(decode_text_map(map, reader.materials()).unwrap(), grid(&reader));
        assert_eq!(decode_edit_list(&list, &reader).unwrap(), edits(&reader));
    }
    let without_slate = with_names(&["steel", "lead"]);
    assert_fails(decode_text_map(map.as_bytes(), without_slate.materials()), "line 4: at character 2, the letter 'L'");
}

#[test]
fn a_borrowed_letter_needs_no_legend_unless_it_is_ambiguous() {
    let read = |text: &str, names| decode_text_map(text.as_bytes(), with_names(names).materials());
    assert_eq!(read("SG", &["steel", "gold"]).unwrap().cell_count(), 2);
    assert_eq!(read("G", &["slate", "steel", "gold"]).unwrap().cell_count(), 1);
    assert_fails(read("S", &["slate", "steel"]), "Say what it stands for in a line like # S = \"slate\"");
    assert_fails(read("L", &["steel", "lead", "slate"]), "the letter 'L' is ambiguous, as `slate`");
}

#[test]
fn a_legend_may_be_typed_loosely_but_may_not_contradict_itself() {
    let terrain = with_names(&["steel", "slate"]);
    let read = |legend: &str| decode_edit_list(format!("{legend}\n1,1,s").as_bytes(), &terrain);
    for legend in ["# s = steel", "#s='steel'", "# s = \"steel\",,"] {
        assert_eq!(read(legend).unwrap(), [([1, 1], terrain.materials().id("steel").unwrap())], "{legend}");
    }
    assert_eq!(read("# s = south").unwrap(), [([1, 1], M::STONE)]);
    assert_fails(
        read("# s = steel\n# s = slate"),
        "line 3: the letter 's' is said to stand for `slate` and for `steel`",
    );
}

#[test]
fn another_encoding_is_harmless_in_a_title_and_named_in_a_letter() {
    let terrain = with_names(&["\u{e9}tain"]);
    assert_eq!(decode_edit_list(b"Ch\xe2teau\n1,2,s # \xe9\n", &terrain).unwrap(), [([1, 2], M::STONE)]);
    assert_fails(decode_edit_list(b"1,2,s\n1,2,\xc9\n", &terrain), "line 2: a letter cannot be decoded");
    assert_fails(decode_text_map(b"ss\ns\xc9\n", terrain.materials()), "line 2: at character 2, a letter cannot be");
}

#[test]
fn a_standard_material_whose_letter_is_taken_changes_no_other_letter() {
    let (mut materials, mut own) = (Materials::default(), MaterialDef::new("steel", [0; 3]));
    own.letter = Some('e');
    let [steel, slate] = [own, MaterialDef::new("slate", [0; 3])].map(|it| materials.define(it).unwrap());
    let column = [steel, slate, MaterialId::BRICK, MaterialId::STEEL];
    let grid = Grid2::from_cells(Region::of_size([1, 4]), &column).unwrap();
    let text = encode_text_map(&grid, &materials).unwrap();
    assert_eq!(text, "# T = \"standard steel\"\n# S = \"slate\"\neSrT\n");
    assert_eq!(decode_text_map(text.as_bytes(), &materials).unwrap(), grid);
    assert_eq!(decode_text_map(b"eS", &materials).unwrap(), grid.copy(Region::of_size([1, 2])).unwrap());
}
