//! Finds the member order that wastes least.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use uniform_arena_layout::map::ROW_BYTES;
use uniform_arena_layout::read::filler::is_filler;
use uniform_arena_layout::read::{Block, Shader, Space};
use uniform_arena_layout::restate::{Identity, Restater, identity};
use uniform_arena_layout::{Extent, Field, Kind, Layout, Member, Rules};

use crate::check::{self, Check};

/// Past this many partial orders the greedy order stands. That one is already the best for any
/// number of std140's 32-bit members; the search is for `f16`, doubles, `@size` and `@align`.
const MAX_SEARCH_STATES: usize = 4096;

/// Which structs may be reordered.
#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Outermost,
    Nested,
}

/// A uniform with its members in the order that wastes least, if that is smaller and gives `check`
/// nothing new to find.
pub fn for_block(shader: &Shader, block: &Block) -> Option<Layout> {
    let rules = block.packing.rules().filter(|_| is_advised(block))?;
    let faults = |block: &Block| check::of_block(shader, block, &mut Restater::default());
    // Shrinking an inner struct can give its arrays a stride that a uniform may not have.
    [Depth::Nested, Depth::Outermost].into_iter().find_map(|depth| {
        let mut reordered = block.clone();
        reordered.layout = tightest(&block.layout, rules, depth)?;
        let (old, new) = (faults(block), faults(&reordered));
        let messages: HashSet<_> = old.iter().map(|(_, fault)| &fault.message).collect();
        let checks: HashSet<_> = old.iter().map(|(check, _)| check).collect();
        let is_no_worse = new.iter().all(|(check, fault)| match check {
            Check::UniformRules => messages.contains(&fault.message),
            Check::Webgl2Size if checks.contains(&Check::UniformRules) => true,
            Check::Over16k | Check::NagaGlsl => true,
            _ => checks.contains(check),
        });
        is_no_worse.then_some(reordered.layout)
    })
}

/// Offsets and filler members show that its author chose each place.
pub fn is_advised(block: &Block) -> bool {
    block.space == Space::Uniform && !block.is_placed_by_hand && !has_filler(&block.layout)
}

/// The size of a uniform if the filler members at its end only completed a row, if smaller.
pub fn without_filler(block: &Block) -> Option<u64> {
    let rules = block.packing.rules().filter(|_| block.space == Space::Uniform)?;
    let data = block.layout.members().iter().rposition(|it| !is_filler(&it.name))?;
    let Member { offset, extent, .. } = &block.layout.members()[data];
    let members = &block.layout.members()[..=data];
    let align = members.iter().map(|it| it.extent.align).fold(ROW_BYTES, u64::max);
    let size = rules.stride(Extent { size: offset + extent.size, align });
    (size < block.layout.size()).then_some(size)
}

fn has_filler(layout: &Layout) -> bool {
    layout.members().iter().any(|member| is_filler(&member.name))
}

/// The same type with its members reordered, if that makes it smaller.
fn tightest(layout: &Layout, rules: Rules, depth: Depth) -> Option<Layout> {
    let mut done = HashMap::new();
    let structs = if depth == Depth::Nested { layout.structs() } else { vec![layout.innermost()] };
    for old in structs {
        let fields = old.members().iter().map(|member| {
            let mut field = Field::new(&member.name, replace(&member.layout, rules, &done));
            // `@size` and `@align` move with their member.
            field.extent.align = member.extent.align;
            if member.extent.size != member.layout.size() {
                field.extent.size = member.extent.size;
            }
            field
        });
        let fields: Vec<_> = fields.collect();
        let name = old.name()?;
        let order = best_order(&fields);
        let reordered = Layout::structure(rules, name, order.iter().map(|&at| fields[at].clone()));
        let kept = Layout::structure(rules, name, fields);
        done.insert(
            identity(old),
            if reordered.size() < kept.size() && !has_filler(old) { reordered } else { kept },
        );
    }
    Some(replace(layout, rules, &done)).filter(|new| new.size() < layout.size())
}

/// The structs of `new` whose members are in another order than in `old`.
pub fn reordered<'a>(old: &Layout, new: &'a Layout) -> Vec<&'a Layout> {
    let mut old: HashMap<_, _> = old.structs().into_iter().map(|it| (it.name(), it)).collect();
    let mut structs = new.structs();
    // A GLSL struct is there twice if it is held both row-major and column-major.
    structs.retain(|new| {
        old.remove(&new.name()).is_some_and(|old| member_names(new) != member_names(old))
    });
    structs
}

pub fn member_names(layout: &Layout) -> Vec<&str> {
    layout.members().iter().map(|member| member.name.as_str()).collect()
}

fn replace(layout: &Layout, rules: Rules, done: &HashMap<Identity, Layout>) -> Layout {
    match layout.kind() {
        Kind::Array { element, len, .. } => {
            Layout::array(rules, replace(element, rules, done), *len)
        }
        _ => done.get(&identity(layout)).unwrap_or(layout).clone(),
    }
}

/// Members that are interchangeable: their alignment, and their size past the last whole period.
struct Class {
    extent: Extent,
    members: VecDeque<usize>,
}

/// Indices into `fields`.
fn best_order(fields: &[Field]) -> Vec<usize> {
    // Padding depends only on the offset modulo this.
    let period = fields.iter().map(|field| field.extent.align).fold(ROW_BYTES, u64::max);
    let mut order = Vec::new();
    let mut classes = BTreeMap::<_, VecDeque<_>>::new();
    for (index, field) in fields.iter().enumerate() {
        let Extent { mut size, mut align } = field.extent;
        // WGSL's uniform rules want these on rows of their own.
        if field.layout.is_aggregate() {
            (size, align) = (size.next_multiple_of(ROW_BYTES), align.max(ROW_BYTES));
        }
        match size % period {
            // At the front, it needs no padding and causes none.
            0 => order.push(index),
            size => classes.entry(Reverse((align, size))).or_default().push_back(index),
        }
    }
    // A struct that ends inside a row is safest before a member that starts a row.
    order.sort_by_key(|&index| fields[index].extent.size.is_multiple_of(ROW_BYTES));
    let mut classes: Vec<_> = classes
        .into_iter()
        .map(|(Reverse((align, size)), members)| Class { extent: Extent { size, align }, members })
        .collect();

    let end = |sequence: &Vec<usize>| {
        let end = sequence.iter().fold(0, |end, &class| end_after(end, classes[class].extent));
        end.next_multiple_of(classes.first().map_or(1, |class| class.extent.align))
    };
    let sequence = [Some(greedy(&classes)), search(&classes)].into_iter().flatten().min_by_key(end);
    order.extend(sequence.into_iter().flatten().flat_map(|at| classes[at].members.pop_front()));
    order
}

fn end_after(end: u64, member: Extent) -> u64 {
    Rules::Wgsl.begin_struct().place_from(end, member) + member.size
}

/// Always takes the class that needs the least padding, and of those the most aligned.
fn greedy(classes: &[Class]) -> Vec<usize> {
    // The classes with members left, by alignment. Classes that share one need the same padding.
    let mut left = BTreeMap::<_, VecDeque<_>>::new();
    for (at, class) in classes.iter().enumerate() {
        let repeated = std::iter::repeat_n(at, class.members.len());
        left.entry(Reverse(class.extent.align)).or_default().extend(repeated);
    }
    let mut end = 0u64;
    std::iter::from_fn(|| {
        let choices = left.iter_mut().filter(|(_, queue)| !queue.is_empty());
        let (_, queue) = choices.min_by_key(|(Reverse(align), _)| end.next_multiple_of(*align))?;
        let class = queue.pop_front()?;
        end = end_after(end, classes[class].extent);
        Some(class)
    })
    .collect()
}

/// Of two orders of the same members, the one that ends sooner is never the worse start. So it is
/// enough to know the soonest end for each count of members taken from each class.
fn search(classes: &[Class]) -> Option<Vec<usize>> {
    // A state is those counts, as the digits of one number.
    let (mut states, mut units) = (1, Vec::new());
    for class in classes {
        units.push(states);
        states = Some(states * (class.members.len() + 1)).filter(|&it| it <= MAX_SEARCH_STATES)?;
    }
    // For each state, the soonest end and the class of the last member.
    let mut best = vec![(0, 0); states];
    for state in 1..states {
        let taken = |&at: &usize| state / units[at] % (classes[at].members.len() + 1) > 0;
        let ends = (0..classes.len())
            .filter(taken)
            .map(|at| (end_after(best[state - units[at]].0, classes[at].extent), at));
        best[state] = ends.min()?;
    }
    let (mut sequence, mut state) = (Vec::new(), states - 1);
    while state > 0 {
        sequence.push(best[state].1);
        state -= units[best[state].1];
    }
    sequence.reverse();
    Some(sequence)
}

#[cfg(test)]
mod tests {
    use uniform_arena_layout::Scalar::{F16, F32, F64};

    use super::*;

    /// The size of the best of all orders, by trying each.
    fn least_size(rules: Rules, fields: &mut [Field], fixed: usize) -> u64 {
        let sizes = (fixed..fields.len()).map(|at| {
            fields.swap(fixed, at);
            let size = least_size(rules, fields, fixed + 1);
            fields.swap(fixed, at);
            size
        });
        let least = sizes.min();
        least.unwrap_or_else(|| Layout::structure(rules, "U", fields.to_vec()).size())
    }

    #[test]
    fn no_order_of_four_members_beats_the_advice() {
        for rules in [Rules::Std140, Rules::Wgsl] {
            let vectors = [(F16, 1), (F16, 3), (F32, 1), (F32, 2), (F32, 3), (F32, 4), (F64, 3)];
            let mut types = vectors.map(|(scalar, len)| Layout::vector(scalar, len)).to_vec();
            types.extend([F16, F32].map(|scalar| Layout::matrix(rules, scalar, 3, 2, false)));
            for choice in 0..types.len().pow(4) {
                let mut fields = [0, 1, 2, 3].map(|digit| {
                    Field::new("m", types[choice / types.len().pow(digit) % types.len()].clone())
                });
                let given = Layout::structure(rules, "U", fields.clone());
                let advised = tightest(&given, rules, Depth::Nested).unwrap_or(given);
                assert_eq!(advised.size(), least_size(rules, &mut fields, 0), "{fields:?}");
            }
        }
    }

    #[test]
    fn a_block_too_large_to_search_still_loses_all_its_padding() {
        let lengths = [1, 4, 2, 3].repeat(200);
        let fields = lengths.iter().map(|&len| Field::new("m", Layout::vector(F32, len)));
        let given = Layout::structure(Rules::Std140, "U", fields);
        assert_eq!(tightest(&given, Rules::Std140, Depth::Nested).unwrap().size(), 200 * 40);
    }
}
