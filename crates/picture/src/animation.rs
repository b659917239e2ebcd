//! GIF files that stay small: one palette, and each frame holds only what changed.

use std::cmp::Reverse;
use std::io::{self, Write};

use gif::{AnyExtension, Encoder, Extension, Frame, Repeat};
use rustc_hash::FxHashMap;

use crate::{Drawing, SIGNATURE};

/// Hundredths of a second that a frame shows, and that the last one does.
const DELAY: u16 = 8;
const LAST_DELAY: u16 = 150;
/// With the index that stands for no change, this makes a palette of 128.
const MOST_COLORS: usize = 127;
/// A colour this near to a commoner one is left out of the palette.
const ALIKE: u32 = 18;

type Rgb = [u8; 3];

/// Writes a GIF that shows `draw(0)` to `draw(last)`, over and over. All must be of one size.
pub fn write_gif(last: usize, draw: impl Fn(usize) -> Drawing, out: &mut impl Write) -> io::Result<()> {
    let samples = [0, 1, 2, 3].map(|third| draw(third * last / 3));
    let palette = palette(samples.iter().flat_map(Drawing::pixels));
    let (width, height, unchanged) = (samples[0].size.x as u16, samples[0].size.y as u16, palette.len() as u8);
    let mut encoder = Encoder::new(out, width, height, [palette.as_flattened(), &[0; 3]].concat().as_slice())
        .map_err(io::Error::other)?;
    encoder.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
    encoder
        .write_raw_extension(AnyExtension::from(Extension::Comment), &[SIGNATURE.as_bytes()])
        .map_err(io::Error::other)?;

    let mut indices = FxHashMap::default();
    let mut shown = vec![unchanged; usize::from(width) * usize::from(height)];
    for frame in 0..=last {
        let nearest = |color: &Rgb| (0..unchanged).min_by_key(|&index| distance(palette[usize::from(index)], *color));
        let changes = draw(frame).pixels().into_iter().zip(&mut shown).map(|(color, shown)| {
            let index = indices.entry(color).or_insert_with_key(nearest).unwrap_or(unchanged);
            if std::mem::replace(shown, index) == index { unchanged } else { index }
        });
        let delay = if frame == last { LAST_DELAY } else { DELAY };
        let frame =
            Frame { width, height, delay, transparent: Some(unchanged), buffer: changes.collect(), ..Frame::default() };
        encoder.write_frame(&frame).map_err(io::Error::other)?;
    }
    encoder.into_inner().map(drop).map_err(io::Error::other)
}

/// The commonest colours. Flat areas keep theirs exactly, which a general quantiser does not promise.
fn palette(pixels: impl Iterator<Item = Rgb>) -> Vec<Rgb> {
    let mut counts = FxHashMap::<Rgb, usize>::default();
    pixels.for_each(|color| *counts.entry(color).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(color, count)| (Reverse(count), color));
    let mut palette = Vec::new();
    for (color, _) in counts {
        if palette.len() < MOST_COLORS && palette.iter().all(|&kept| distance(kept, color) > ALIKE * ALIKE) {
            palette.push(color);
        }
    }
    palette
}

/// Squared.
fn distance(a: Rgb, b: Rgb) -> u32 {
    a.into_iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
}
