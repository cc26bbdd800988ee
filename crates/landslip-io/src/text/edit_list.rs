//! Edit lists: a line of `x,y,letter` for each cell, or `x,y,z,letter` in 3D.

use std::collections::BTreeMap;

use landslip::{ChunkPos, MaterialId, Materials, Region, Terrain};

use super::alphabet::{Reading, Writing};
use super::encoding::{NOT_UTF_8, decode_text};
use crate::error::{Error, Result};

/// A cell, and the material that it is to have.
pub type CellEdit<const N: usize> = ([i32; N], MaterialId);

const AXES: [&str; 3] = ["x", "y", "z"];

/// Reads an edit list for a terrain, which gives the letters and the cells that may be named.
///
/// Fields are parted by commas, semicolons, tabs or spaces. Lines before the first edit may be a
/// title or a header, and a header that names the axes gives their order. `# ` starts a comment, and a line like
/// `# S = "steel"` says what a letter stands for.
pub fn decode_edit_list<const N: usize>(bytes: &[u8], terrain: &Terrain<N>) -> Result<Vec<CellEdit<N>>> {
    let text = decode_text(bytes)?;
    let mut reader =
        Reader { alphabet: Reading::of(&text, terrain.materials()), region: terrain.region(), columns: None };
    let mut edits = Vec::new();
    let mut first_title = None;
    for (line, text) in (1..).zip(text.lines()) {
        let fields = fields::<N>(text);
        if fields.is_empty() || reader.read_header(&fields) {
            continue;
        }
        match reader.edit(&fields).map_err(|cause| Error::Line { line, cause }) {
            Ok(edit) => edits.push(edit),
            Err(wrong) if edits.is_empty() && reader.columns.is_none() && !looks_like_an_edit::<N>(&fields) => {
                first_title.get_or_insert(wrong);
            }
            Err(wrong) => return Err(wrong),
        }
    }
    // A file that has nothing but titles is no edit list.
    if edits.is_empty()
        && reader.columns.is_none()
        && let Some(wrong) = first_title
    {
        return Err(wrong);
    }
    Ok(edits)
}

/// Writes an edit list, with no header. It starts with a line for each material in it that has no letter of its own.
pub fn encode_edit_list<const N: usize>(
    edits: impl IntoIterator<Item = CellEdit<N>>,
    materials: &Materials,
) -> Result<String> {
    let mut alphabet = Writing::of(materials);
    let line = |(cell, id): CellEdit<N>| {
        Ok(format!("{},{}\n", cell.map(|part| part.to_string()).join(","), alphabet.letter(id)?))
    };
    let text = edits.into_iter().map(line).collect::<Result<String>>()?;
    Ok(alphabet.finish(&text))
}

/// Makes edits in order, whatever was in their cells and whether or not those are loaded. If any
/// edit is wrong, none is made.
pub fn apply_edits<const N: usize>(terrain: &mut Terrain<N>, edits: &[CellEdit<N>]) -> Result<()> {
    let mut patches = BTreeMap::new();
    for &(cell, material) in edits {
        terrain.materials().get(material)?;
        let chunk = ChunkPos::of_cell(cell);
        let region = terrain.region();
        let patch = match patches.entry(chunk) {
            std::collections::btree_map::Entry::Occupied(known) => known.into_mut(),
            new => {
                let inside =
                    if region.contains(cell) { chunk.region().intersection(&region) } else { Region::of_size([0; N]) };
                new.or_insert(terrain.copy_cells(inside)?)
            }
        };
        patch.set(cell, material)?;
    }
    for patch in patches.into_values() {
        terrain.write_cells(patch)?;
    }
    Ok(())
}

struct Reader<'a, const N: usize> {
    alphabet: Reading<'a>,
    region: Region<N>,
    /// The order of the fields, which is `None` until a header gives it.
    columns: Option<Columns<N>>,
}

#[derive(Clone, Copy)]
struct Columns<const N: usize> {
    axes: [usize; N],
    letter: usize,
    count: usize,
}

impl<const N: usize> Reader<'_, N> {
    /// Takes the order of the fields from a line that names every axis, and says whether it does.
    fn read_header(&mut self, fields: &[&str]) -> bool {
        let find = |name: &&str| fields.iter().position(|field| field.eq_ignore_ascii_case(name));
        let axes: Option<Vec<usize>> = AXES[..N].iter().map(find).collect();
        let columns = axes.and_then(|axes| {
            let only_other = if fields.len() == N + 1 { (0..=N).find(|field| !axes.contains(field)) } else { None };
            let letter = only_other.or(["letter", "material"].iter().find_map(find))?;
            // A 3D list is not a 2D list with a column to spare.
            if N == 2 && find(&"z").is_some() {
                return None;
            }
            Some(Columns { axes: axes.try_into().ok()?, letter, count: fields.len() })
        });
        self.columns = columns.or(self.columns);
        columns.is_some()
    }

    fn edit(&self, fields: &[&str]) -> std::result::Result<CellEdit<N>, String> {
        let plain = Columns { axes: std::array::from_fn(|axis| axis), letter: N, count: N + 1 };
        let Columns { axes: columns, letter, count } = self.columns.unwrap_or(plain);
        if fields.len() > count || fields.len() <= columns.into_iter().fold(letter, usize::max) {
            return Err(format!("expected {},letter, but found {} fields", AXES[..N].join(","), fields.len()));
        }
        let mut cell = [0; N];
        for axis in 0..N {
            let field = fields[columns[axis]];
            let Region { min, max } = self.region;
            let whole = number(field).filter(|it| it.fract() == 0.0);
            let whole = whole.ok_or_else(|| format!("{} is `{field:.40}`, which is not a whole number", AXES[axis]))?;
            if !(f64::from(min[axis])..f64::from(max[axis])).contains(&whole) {
                return Err(format!(
                    "{} is {field:.40}, but the terrain's is from {} to {}",
                    AXES[axis],
                    min[axis],
                    max[axis] - 1
                ));
            }
            cell[axis] = whole as i32;
        }
        let field = fields[letter];
        if field.contains(char::REPLACEMENT_CHARACTER) {
            return Err(NOT_UTF_8.into());
        }
        Ok((cell, self.alphabet.material(field.parse().map_err(|_| format!("`{field:.40}` is not one letter"))?)?))
    }
}

/// The fields of a line, without quotes, a comment, or the empty ones that a spreadsheet adds at the end.
fn fields<const N: usize>(line: &str) -> Vec<&str> {
    let comment = line.split_once("# ").or(line.trim_end().strip_suffix('#').map(|before| (before, "")));
    let line = comment.filter(|(before, _)| !before.ends_with([',', ';'])).map_or(line, |it| it.0).trim();
    let parted: Vec<_> = match [';', ',', '\t'].into_iter().find(|&mark| line.contains(mark)) {
        Some(mark) => line.split(mark).collect(),
        None => line.split_whitespace().collect(),
    };
    let mut fields =
        Vec::from_iter(parted.into_iter().map(|field| field.trim_matches(|it: char| it.is_whitespace() || it == '"')));
    fields.truncate(fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1));
    // An edit that was typed by hand may mix its separators.
    let mixed = Vec::from_iter(line.split([';', ',', '\t', ' ']).filter(|field| !field.is_empty()));
    if fields.len() <= N && mixed.first().is_some_and(|first| number(first).is_some()) { mixed } else { fields }
}

fn number(field: &str) -> Option<f64> {
    field.replace('\u{2212}', "-").parse().ok().filter(|number: &f64| number.is_finite())
}

/// Tells a wrong first edit from a title.
fn looks_like_an_edit<const N: usize>(fields: &[&str]) -> bool {
    let numbers = fields.iter().filter(|field| number(field).is_some()).count();
    let ends_in_a_letter = fields.last().is_some_and(|last| last.chars().count() == 1 && number(last).is_none());
    matches!(fields, [x, y, ..] if number(x).is_some() && y.trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit()))
        || (numbers > 0 && fields.len() <= N + 1 && ends_in_a_letter)
}
