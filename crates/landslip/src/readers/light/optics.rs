//! What each material does to light.

use std::sync::Arc;

use super::settings::Falloff;
use crate::data::material::{ByteSet, Form, MaterialDef, Materials, Rgb};

/// What a sample does to light, out of 255.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Medium {
    /// What it takes from light that spreads into it.
    pub loss: u8,
    /// What it takes from the sun that falls through it.
    pub shade: u8,
    pub glow: Rgb,
}

/// The medium of each material.
#[derive(Clone, Default)]
pub(super) struct Optics {
    materials: Option<Arc<Materials>>,
    by_byte: Vec<Medium>,
}

impl Medium {
    /// What lies outside a bounded terrain.
    pub const OUTSIDE: Self = Self { loss: u8::MAX, shade: u8::MAX, glow: [0; 3] };

    fn of(material: &MaterialDef, falloff: Falloff) -> Self {
        // Light is paler than what gives it off. Its weaker channels would otherwise run out long before the strongest.
        let glow = material.color.map(|part| (libm::sqrtf(f32::from(part) * 255.0) * material.glow + 0.5) as u8);
        let opacity = if material.form == Form::Wall { material.opacity } else { 0.0 };
        if opacity >= 1.0 {
            return Self { loss: falloff.opaque, shade: u8::MAX, glow };
        }
        let share_of_air = |share: f32| (share * f32::from(falloff.air) + 0.5) as u8;
        Self { loss: share_of_air(opacity), shade: share_of_air(opacity * opacity), glow }
    }
}

impl Optics {
    /// Catches up, and returns the materials whose medium is different since the last call.
    pub fn update(&mut self, materials: &Arc<Materials>, falloff: Falloff) -> ByteSet {
        if self.materials.replace(materials.clone()).is_some_and(|old| Arc::ptr_eq(&old, materials)) {
            return ByteSet::EMPTY;
        }
        let old = std::mem::replace(&mut self.by_byte, vec![Medium::default(); 256]);
        for (byte, material) in materials.by_byte().filter(|&(byte, _)| byte != 0) {
            self.by_byte[usize::from(byte)] = Medium::of(material, falloff);
        }
        (0..=u8::MAX).zip(old).filter(|&(byte, old)| old != self.of(byte)).map(|(byte, _)| byte).collect()
    }

    #[inline]
    pub fn of(&self, byte: u8) -> Medium {
        self.by_byte[usize::from(byte)]
    }

    /// The medium of a sample of several cells, given as its columns.
    pub fn mean(&self, columns: impl Iterator<Item = impl Iterator<Item = u8>>) -> Medium {
        let (mut cells, mut loss, mut shade, mut glow) = (0u32, 0u32, 0u32, [0; 3]);
        for column in columns {
            let (mut height, mut own_shade, mut is_roofed) = (0, 0, false);
            for medium in column.map(|byte| self.of(byte)) {
                height += 1;
                loss += u32::from(medium.loss);
                own_shade += u32::from(medium.shade);
                is_roofed |= medium.shade == u8::MAX;
                glow = brighter(glow, medium.glow);
            }
            // A roof of one cell keeps out the sun as well as a thick one.
            shade += if is_roofed { 255 * height } else { own_shade };
            cells += height;
        }
        Medium { loss: loss.div_ceil(cells) as u8, shade: shade.div_ceil(cells) as u8, glow }
    }
}

#[inline]
pub(super) fn brighter(a: Rgb, b: Rgb) -> Rgb {
    [a[0].max(b[0]), a[1].max(b[1]), a[2].max(b[2])]
}
