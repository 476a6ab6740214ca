//! Members that are there only to take up room.

const WORDS: [&str; 6] = ["pad", "padding", "filler", "unused", "reserved", "dummy"];

/// `pad`, `_pad0`, `padding_b` and so on.
pub fn is_filler_word(name: &str) -> bool {
    let name = name.replace('_', "").to_lowercase();
    let mut suffixes = WORDS.iter().filter_map(|word| name.strip_prefix(word));
    suffixes.any(|suffix| suffix.chars().filter(|c| !c.is_ascii_digit()).count() <= 1)
}

/// Those, and names such as `_webgl2_padding_8b`.
pub fn is_filler(name: &str) -> bool {
    is_filler_word(name) || name.starts_with('_') && name.split('_').any(is_filler_word)
}

/// What generated Rust calls the filler at `offset`.
pub fn generated_name(offset: u64) -> String {
    format!("filler_{offset}")
}
