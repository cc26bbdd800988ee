//! Text maps: a line for each column, and a letter for each cell from the bottom up.

use landslip::{Grid2, MaterialId, Materials, Region};

use super::alphabet::{Reading, Writing, legend};
use super::encoding::decode_text;
use crate::error::{Error, Result, at_most};
use crate::limits;

/// Reads a text map. `ssdg` is a column of stone, stone, dirt and grass, and `.` is air. The map is
/// as high as its longest line. A blank line is an empty column, unless it is at the end. A line like
/// `# S = "steel"` is no column, and says what a letter stands for.
pub fn decode_text_map(bytes: &[u8], materials: &Materials) -> Result<Grid2> {
    let text = decode_text(bytes)?;
    let alphabet = Reading::of(&text, materials);
    let lines =
        || (1..).zip(text.trim_end().lines().map(str::trim_end)).filter(|(_, line)| legend(line, materials).is_none());
    let size = lines().fold([0, 0], |[width, height], (_, line)| [width + 1, height.max(line.chars().count() as u64)]);
    if size[0] == 0 {
        return Err(Error::Empty("the file is empty".into()));
    }
    at_most("cells", size[0] * size[1], limits::TEXT_CELLS)?;

    let mut cells = vec![MaterialId::AIR; (size[0] * size[1]) as usize];
    for (x, (number, line)) in lines().enumerate() {
        for (y, letter) in line.chars().enumerate() {
            let wrong = |cause| Error::Line { line: number, cause: format!("at character {}, {cause}", y + 1) };
            cells[y * size[0] as usize + x] = alphabet.material(letter).map_err(wrong)?;
        }
    }
    Ok(Grid2::from_cells(Region::of_size(size.map(|side| side as i32)), &cells)?)
}

/// Writes a grid's region as a text map. Colors are left out, and so is the air above each column. It
/// starts with a line for each material in it that has no letter of its own.
pub fn encode_text_map(grid: &Grid2, materials: &Materials) -> Result<String> {
    let region = grid.region();
    let mut alphabet = Writing::of(materials);
    at_most("cells", region.cell_count(), limits::TEXT_CELLS)?;
    let mut text = String::new();
    for x in region.min[0]..region.max[0] {
        let column = grid.read(Region::new([x, region.min[1]], [x + 1, region.max[1]]))?;
        // An empty column has one cell of air, because blank lines at the end are not read.
        let height = column.iter().rposition(|cell| !cell.is_air()).unwrap_or(0) + 1;
        for cell in column.iter().take(height) {
            text.push(alphabet.letter(cell.material)?);
        }
        text.push('\n');
    }
    Ok(alphabet.finish(&text))
}
