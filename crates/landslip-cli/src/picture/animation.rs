//! GIFs. One palette serves the whole run, so nothing flickers, and a frame holds only what changed.

use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use landslip::Region;
use landslip_io::RgbaImage;
use rayon::prelude::*;

const TRANSPARENT: u8 = 255;
const PALETTE_SAMPLES: usize = 200_000;
/// How long the last frame stays, in hundredths of a second.
const REST: u16 = 120;
/// A fixed pattern hides the bands of a gradient, and stands still from frame to frame.
const DITHER: [[i8; 2]; 2] = [[-2, 1], [2, -1]];

/// The box of a frame that differs from the frame before. Unchanged pixels in it have no alpha.
struct Patch {
    region: Region<2>,
    pixels: Vec<[u8; 4]>,
}

pub(super) struct Animation {
    ticks_a_frame: u64,
    patches: Vec<Patch>,
    last: RgbaImage,
}

impl Animation {
    pub fn new(ticks_a_frame: u64) -> Self {
        Self { ticks_a_frame, patches: Vec::new(), last: RgbaImage { size: [0; 2], rgba: Vec::new() } }
    }

    pub fn push(&mut self, image: RgbaImage) {
        let (new, old) = (image.rgba.as_chunks::<4>().0, self.last.rgba.as_chunks::<4>().0);
        let changed = |[x, y]: [i32; 2]| {
            let at = (y * image.size[0] + x) as usize;
            (old.get(at) != Some(&new[at])).then_some(new[at])
        };
        let cells = Region::of_size(image.size).cells().filter(|&cell| changed(cell).is_some());
        let region = cells.map(Region::of_cell).reduce(|all, cell| all.union(&cell)).unwrap_or(Region::of_size([1, 1]));
        self.patches
            .push(Patch { region, pixels: region.cells().map(|cell| changed(cell).unwrap_or_default()).collect() });
        self.last = image;
    }

    pub fn encode(&self) -> Result<Vec<u8>, EncodingError> {
        let palette = self.palette();
        // The nearest entry for each color, at six bits a channel.
        let nearest: Vec<u8> = (0..1u32 << 18)
            .into_par_iter()
            .map(|key| palette.index_of(&[key >> 12, key >> 6, key, 63].map(|part| (part as u8) << 2 | 2)) as u8)
            .collect();
        let frames: Vec<_> =
            self.patches.par_iter().enumerate().map(|(number, patch)| self.frame(number, patch, &nearest)).collect();
        let [width, height] = self.last.size.map(|side| side as u16);
        let mut encoder = Encoder::new(Vec::new(), width, height, &palette.color_map_rgb())?;
        encoder.set_repeat(Repeat::Infinite)?;
        for frame in frames.iter() {
            encoder.write_lzw_pre_encoded_frame(frame)?;
        }
        encoder.into_inner()
    }

    /// A palette that is learnt from the first frame, the last, and what changed between them, in equal shares.
    fn palette(&self) -> NeuQuant {
        let changes = self.patches[1..].iter().flat_map(|patch| &patch.pixels).filter(|pixel| pixel[3] != 0);
        let stride = changes.clone().count() / PALETTE_SAMPLES + 1;
        let stills = [&self.patches[0].pixels, self.last.rgba.as_chunks().0].into_iter();
        let stills = stills.flat_map(|pixels| pixels.iter().step_by(pixels.len() / PALETTE_SAMPLES + 1));
        let samples: Vec<u8> = stills.chain(changes.step_by(stride)).flatten().copied().collect();
        NeuQuant::new(2, TRANSPARENT.into(), &samples)
    }

    fn frame(&self, number: usize, patch: &Patch, nearest: &[u8]) -> Frame<'static> {
        let indices = patch.region.cells().zip(&patch.pixels).map(|([x, y], pixel)| {
            let level = |channel: usize| {
                usize::from(pixel[channel].saturating_add_signed(DITHER[y as usize % 2][x as usize % 2]) >> 2)
            };
            if pixel[3] == 0 { TRANSPARENT } else { nearest[level(0) << 12 | level(1) << 6 | level(2)] }
        });
        // A long run plays faster than life, at ten frames a second.
        let hundredths = |frames: usize| frames as u64 * self.ticks_a_frame.min(6) * 100 / 60;
        let is_last = number + 1 == self.patches.len();
        let [[left, top], [width, height]] =
            [patch.region.min, patch.region.size()].map(|pair| pair.map(|part| part as u16));
        let mut frame = Frame {
            delay: if is_last { REST } else { (hundredths(number + 1) - hundredths(number)) as u16 },
            dispose: DisposalMethod::Keep,
            transparent: Some(TRANSPARENT),
            left,
            top,
            width,
            height,
            buffer: indices.collect(),
            ..Frame::default()
        };
        frame.make_lzw_pre_encoded();
        frame
    }
}
