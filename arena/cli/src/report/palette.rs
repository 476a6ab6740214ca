//! The colours of a memory map.

/// A colour for each member, as RGB and as the nearest of a terminal's 256. Neighbours differ in
/// lightness as well as hue, and black text is legible on all of them.
pub const PALETTE: [(&str, u8); 10] = [
    ("#5fafff", 75),
    ("#ffd75f", 221),
    ("#5fd7af", 79),
    ("#ff875f", 209),
    ("#d7afff", 183),
    ("#afd75f", 149),
    ("#ff87af", 211),
    ("#afffff", 159),
    ("#d7af5f", 179),
    ("#afafff", 147),
];
