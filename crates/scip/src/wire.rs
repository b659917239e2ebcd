//! Characters on the wire: six bits each, offset by 0x30.

use crate::Error;

const OFFSET: u8 = 0x30;

/// The character that follows `line` to prove it whole.
pub fn checksum(line: &[u8]) -> u8 {
    (line.iter().fold(0, |sum: u8, &byte| sum.wrapping_add(byte)) & 0x3F) + OFFSET
}

/// `line` without its last character, if that is its checksum.
pub fn verify(line: &[u8]) -> Result<&[u8], Error> {
    line.split_last().filter(|&(&sum, body)| sum == checksum(body)).map(|(_, body)| body).ok_or(Error::Checksum)
}

/// The low bits of `value` as `width` characters (5 at most), most significant first.
pub fn encode(value: u32, width: usize) -> impl Iterator<Item = u8> {
    (0..width).rev().map(move |place| (value >> (6 * place) & 0x3F) as u8 + OFFSET)
}

/// The number that `characters` spell.
pub fn decode(characters: &[u8]) -> Result<u32, Error> {
    characters.iter().try_fold(0, |value, &character| match character.wrapping_sub(OFFSET) {
        bits @ ..=0x3F => Ok(value << 6 | u32::from(bits)),
        _ => Err(Error::Malformed("a character is outside the code")),
    })
}
