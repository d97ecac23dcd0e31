//! The colours of values and of policies, which stay apart for readers who are colour-blind.

use crate::organism::MAX_GENOMES;

pub(super) type Colour = [u8; 3];

/// Five points of the scale viridis.
const SCALE: [Colour; 5] = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];

/// Okabe and Ito's, with grey for black.
const POLICIES: [Colour; MAX_GENOMES] = [
    [86, 180, 233],
    [230, 159, 0],
    [0, 158, 115],
    [204, 121, 167],
    [240, 228, 66],
    [0, 114, 178],
    [153, 153, 153],
    [213, 94, 0],
];

pub(super) const WOUND: Colour = [224, 16, 48];

pub(super) fn of_value(value: u8) -> Colour {
    let (step, part) = (usize::from(value.min(99) / 25), i32::from(value.min(99) % 25));
    let mix = |low: u8, high: u8| (i32::from(low) + (i32::from(high) - i32::from(low)) * part / 25) as u8;
    std::array::from_fn(|channel| mix(SCALE[step][channel], SCALE[step + 1][channel]))
}

/// For text on the colour of a value.
pub(super) fn ink(value: u8) -> Colour {
    if value < 55 { [255; 3] } else { [0; 3] }
}

pub(super) fn of_policy(label: char) -> Colour {
    POLICIES[(label as usize - 'A' as usize) % MAX_GENOMES]
}
