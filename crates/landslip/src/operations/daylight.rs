//! The light at one place, and how bright it looks at a time of day.

use crate::base::error::{self, Result};
use crate::base::math;
use crate::data::material::Rgb;

/// The light at one place. The sky's is kept apart, so that the time of day relights nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Light {
    /// The light from glowing cells and lamps.
    pub color: Rgb,
    /// How much of the sky's light arrives: 255 in the open, and 0 in a deep cave.
    pub sky: u8,
}

/// What the sky gives at one time of day. Each number multiplies a channel of an sRGB color, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Daylight {
    /// The light under the open sky.
    pub sky: [f32; 3],
    /// The light that is everywhere, so that a cave is not quite black.
    pub ambient: [f32; 3],
}

const MOONLIGHT: [f32; 3] = [0.18, 0.22, 0.36];
const AMBIENT: [f32; 3] = [0.06, 0.06, 0.08];

/// The sky's light at some hours of the morning. The evening is the morning backward.
const MORNING: [(f64, [f32; 3]); 6] = [
    (0.0, MOONLIGHT),
    (4.5, MOONLIGHT),
    (5.5, [0.46, 0.35, 0.48]),
    (6.25, [0.95, 0.66, 0.50]),
    (8.0, [1.0; 3]),
    (12.0, [1.0; 3]),
];

impl Light {
    /// No light.
    pub const DARK: Self = Self { color: [0; 3], sky: 0 };
    /// The light under the open sky, far from any lamp.
    pub const OPEN_SKY: Self = Self { color: [0; 3], sky: u8::MAX };

    /// What to multiply an sRGB color by, from 0 to 1.
    #[inline]
    pub fn under(self, daylight: Daylight) -> [f32; 3] {
        // Each kind of light takes away a share of the darkness that the others leave, so the sum never passes 1.
        math::each(|channel| {
            let sky = f32::from(self.sky) / 255.0 * daylight.sky[channel];
            let lamps = f32::from(self.color[channel]) / 255.0;
            1.0 - (1.0 - sky) * (1.0 - lamps) * (1.0 - daylight.ambient[channel])
        })
    }

    /// Red, green, blue and sky, as a texture holds them.
    #[inline]
    pub fn to_bytes(self) -> [u8; 4] {
        let [red, green, blue] = self.color;
        [red, green, blue, self.sky]
    }

    #[inline]
    pub(crate) fn from_bytes([red, green, blue, sky]: [u8; 4]) -> Self {
        Self { color: [red, green, blue], sky }
    }
}

impl Daylight {
    /// Full day, in which what is under the open sky has its own colors.
    pub const NOON: Self = Self { sky: [1.0; 3], ambient: AMBIENT };

    /// The light at an hour of the day. The sun rises at 6 and sets at 18, and the hours repeat after 24.
    pub fn at_hour(hour: impl Into<f64>) -> Result<Self> {
        let hour = hour.into();
        error::finite("the hour", hour)?;
        let from_midnight = 12.0 - (hour.rem_euclid(24.0) - 12.0).abs();
        let next = MORNING[1..MORNING.len() - 1].partition_point(|&(at, _)| at < from_midnight) + 1;
        let ((start, before), (end, after)) = (MORNING[next - 1], MORNING[next]);
        let share = ((from_midnight - start) / (end - start)) as f32;
        let sky = math::each(|channel| before[channel] + (after[channel] - before[channel]) * share);
        Ok(Self { sky, ..Self::NOON })
    }
}

impl Default for Daylight {
    fn default() -> Self {
        Self::NOON
    }
}
