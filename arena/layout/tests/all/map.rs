use uniform_arena_layout::{Field, Layout, Rules, Scalar};

fn block<const N: usize>(rules: Rules, fields: [(&str, Layout); N]) -> Layout {
    Layout::structure(rules, "U", fields.map(|(name, layout)| Field::new(name, layout)))
}

#[test]
fn padding_shows_inside_matrices_and_long_arrays_fold() {
    let rules = Rules::Std140;
    let lamp = block(rules, [("power", Layout::scalar(Scalar::F32))]);
    let turn = Layout::matrix(rules, Scalar::F32, 2, 3, false);
    let map = block(rules, [("turn", turn), ("lamps", Layout::array(rules, lamp, 100))]);
    let expected = "\
offset  +0   +4   +8   +12
     0  AAAA AAAA AAAA ....  turn
    16  AAAA AAAA AAAA ....  turn
    32  BBBB .... .... ....  lamps[0].power
    48  BBBB .... .... ....  lamps[1].power
     :  1552 more bytes of lamps[]
  1616  BBBB .... .... ....  lamps[99].power

  A turn  B lamps[].power  . padding
";
    assert_eq!(map.memory_map().to_string(), expected);
}

#[test]
fn halves_share_a_cell() {
    let half = || Layout::scalar(Scalar::F16);
    let map = block(Rules::Wgsl, [("a", half()), ("b", half()), ("c", half())]).memory_map();
    assert!(map.to_string().contains("     0  AABB CC              a, b, c\n"), "{map}");
}

#[test]
fn a_huge_type_has_a_small_map_that_accounts_for_every_byte() {
    let mut layout = Layout::vector(Scalar::F32, 3);
    for _ in 0..20 {
        layout = Layout::array(Rules::Std140, layout, 3);
    }
    let rows = layout.memory_map().rows;
    assert!(rows.len() < 5000);
    let folded: u64 = rows.iter().flat_map(|row| &row.fold).map(|fold| fold.size).sum();
    assert_eq!(rows.len() as u64 * 16 + folded, 16 * 3u64.pow(20));
}
