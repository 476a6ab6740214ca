//! Compares a Rust type with a shader's.

use uniform_arena_layout::read::filler::{self, is_filler_word};
use uniform_arena_layout::read::{Block, Packing};
use uniform_arena_layout::restate::{Identity, identity};
use uniform_arena_layout::{Kind, Layout, Member, Rules, Scalar};

use crate::declare::wgsl_type;
use crate::error::{Difference, Found};

/// `stride` is that of the shader's array of these blocks, if it has one.
pub(super) fn differences(
    rust: &Layout,
    block: &Block,
    mut stride: Option<u64>,
) -> Vec<Difference> {
    let last = block.layout.members().last().map_or(&block.layout, |member| &member.layout);
    let open = block.is_open_ended.then(|| identity(last));
    let (rust, mut shader) =
        (Node { offset: 0, layout: rust }, Node { offset: 0, layout: &block.layout });
    let is_array = |node: Node| matches!(node.layout.kind(), Kind::Array { .. });
    if let Some((name, element, open_stride)) = block.open_array() {
        let is_namesake = |member: &Member| folded(&member.name) == folded(name);
        let has_array = is_array(rust) && !is_array(Node { layout: element, ..shader })
            || rust.layout.members().iter().any(|it| is_namesake(it) && is_array(rust.member(it)));
        if !has_array && block.layout.members().len() <= 1 {
            (shader.layout, stride) = (element, Some(open_stride));
        }
    }

    let mut comparison = Comparison {
        open,
        is_wgsl: block.packing == Packing::Wgsl,
        found: Vec::new(),
        wrappers: Vec::new(),
    };
    comparison.compare("", rust, shader, true);
    let Comparison { mut found, wrappers, .. } = comparison;
    let packed = Rules::Std140.stride(rust.layout.extent());
    if !found.is_empty() {
        found.extend(wrappers);
    } else if let Some(stride) = stride.filter(|&stride| stride != packed) {
        let [ours, theirs] = [packed, stride].map(|stride| format!(" with stride {stride}"));
        found.push(Difference::new("", rust.found(&ours), shader.found(&theirs)));
    } else if open.is_none()
        && shader.layout.size() > rust.layout.size().max(1).next_multiple_of(16)
    {
        let [rust, shader] =
            [rust, shader].map(|it| it.found(&format!(" of {} bytes", it.layout.size())));
        found.push(Difference::new("", rust, shader));
    }
    found
}

impl Difference {
    fn new(path: &str, rust: Option<Found>, shader: Option<Found>) -> Self {
        Self { path: path.into(), rust, shader, is_wrapped: false }
    }
}

/// A type and its place in the whole value.
#[derive(Clone, Copy)]
struct Node<'a> {
    offset: u64,
    layout: &'a Layout,
}

impl<'a> Node<'a> {
    fn member(self, member: &'a Member) -> Self {
        Self { offset: self.offset + member.offset, layout: &member.layout }
    }

    /// The only member of a struct, filler aside.
    fn sole_member(self) -> Option<Self> {
        let mut real = self.layout.members().iter().filter(|member| !is_filler_word(&member.name));
        real.next().filter(|_| real.next().is_none()).map(|member| self.member(member))
    }

    fn found(self, detail: &str) -> Option<Found> {
        Some(Found { offset: self.offset, type_name: wgsl_type(self.layout) + detail })
    }
}

struct Comparison {
    /// The shader's array that has no length.
    open: Option<Identity>,
    is_wgsl: bool,
    found: Vec<Difference>,
    /// The structs of one field that are in place, but may have pushed other members out of theirs.
    wrappers: Vec<Difference>,
}

impl Comparison {
    /// A value that is `alone` has its row to itself, so the shader may read more of that row.
    fn compare(&mut self, path: &str, rust: Node, shader: Node, alone: bool) {
        let mut details = [String::new(), String::new()];
        match (rust.layout.kind(), shader.layout.kind()) {
            (Kind::Struct { .. }, Kind::Struct { .. }) => return self.members(path, rust, shader),
            (
                Kind::Array { element: ours, len, stride, .. },
                Kind::Array { element: theirs, len: their_len, stride: their_stride, .. },
            ) => {
                let (ours, theirs) =
                    (Node { layout: ours, ..rust }, Node { layout: theirs, ..shader });
                self.compare(&format!("{path}[0]"), ours, theirs, true);
                if stride != their_stride && *len > 1 {
                    details = [stride, their_stride].map(|stride| format!(" with stride {stride}"));
                } else if len == their_len || self.open == Some(identity(shader.layout)) {
                    return;
                }
            }
            _ if rust.offset == shader.offset && is_split_matrix(rust.layout, shader.layout) => {
                return;
            }
            _ => match (rust.sole_member(), shader.sole_member()) {
                (_, Some(inner)) => return self.compare(path, rust, inner, alone),
                (Some(inner), _) => return self.wrapper(path, rust, inner, shader, alone),
                _ if !reads_as(rust.layout, shader.layout, alone) => {
                    details = [rust, shader].map(|side| match side.layout.kind() {
                        Kind::Matrix { stride, row_major: true, .. } => {
                            format!(" by rows, {stride} apart")
                        }
                        Kind::Matrix { rows, stride, .. } if *rows == 2 || !self.is_wgsl => {
                            format!(" with columns {stride} apart")
                        }
                        _ => String::new(),
                    });
                }
                _ if rust.offset == shader.offset => return,
                _ => {}
            },
        }
        self.found.push(Difference::new(path, rust.found(&details[0]), shader.found(&details[1])));
    }

    /// Compares the `inner` field of a Rust struct with what the shader has bare.
    fn wrapper(&mut self, path: &str, outer: Node, inner: Node, shader: Node, alone: bool) {
        let is_plain = matches!(shader.layout.kind(), Kind::Scalar(_) | Kind::Vector { .. });
        let would_shrink = !alone && is_plain && shader.layout.size() < outer.layout.size();
        if !would_shrink || !reads_as(inner.layout, shader.layout, false) {
            return self.compare(path, inner, shader, true);
        }
        let difference = Difference {
            is_wrapped: true,
            ..Difference::new(path, outer.found(""), shader.found(""))
        };
        if inner.offset == shader.offset { &mut self.wrappers } else { &mut self.found }
            .push(difference);
    }

    fn members(&mut self, path: &str, rust: Node, shader: Node) {
        let child =
            |member: &Member| format!("{path}.{}", member.name).trim_start_matches('.').to_owned();
        let mut unpaired = shader.layout.members().to_vec();
        let mut ours = rust.layout.members().to_vec();
        // A name with both marks, or one that generated code gives a gap.
        ours.retain(|Member { name, offset, .. }| {
            !(name.starts_with('_') && is_filler_word(name)
                || *name == filler::generated_name(*offset))
        });
        if rust.offset == shader.offset {
            unpaired.retain(|theirs| !take_columns(&mut ours, theirs));
        }
        for ours in &ours {
            let (path, placed) = (child(ours), rust.member(ours));
            match partner(ours, &unpaired).map(|index| unpaired.remove(index)) {
                Some(theirs) => self.compare(&path, placed, shader.member(&theirs), false),
                None => self.found.push(Difference::new(&path, placed.found(""), None)),
            }
        }
        unpaired.retain(|member| {
            let is_filler = member.name.starts_with('_') || is_filler_word(&member.name);
            !is_filler && self.open != Some(identity(&member.layout))
        });
        let missing = unpaired
            .iter()
            .map(|it| Difference::new(&child(it), None, shader.member(it).found("")));
        self.found.extend(missing);
    }
}

/// If `ours` has a field in place for each column of the matrix `theirs`, takes those out.
fn take_columns(ours: &mut Vec<Member>, theirs: &Member) -> bool {
    let Kind::Matrix { scalar, columns, rows, stride, row_major: false, .. } =
        *theirs.layout.kind()
    else {
        return false;
    };
    let is_column = |member: &Member| {
        (0..u64::from(columns)).any(|index| {
            member.offset == theirs.offset + index * stride
                && folded(&member.name) == folded(&format!("{}{index}", theirs.name))
                && member.layout == Layout::vector(scalar, rows)
        })
    };
    let has_all = ours.iter().filter(|member| is_column(member)).count() == usize::from(columns);
    ours.retain(|member| !(has_all && is_column(member)));
    has_all
}

/// Whether `rust` is the `vec4`s that a `packed` two-row matrix fills.
fn is_split_matrix(rust: &Layout, shader: &Layout) -> bool {
    let is_packed =
        matches!(shader.kind(), Kind::Matrix { scalar: Scalar::F32, rows: 2, stride: 8, .. });
    is_packed && *rust.innermost() == Layout::vector(Scalar::F32, 4) && rust.size() == shader.size()
}

/// Which of the shader's members stands for `ours`.
fn partner(ours: &Member, theirs: &[Member]) -> Option<usize> {
    let in_tuple = ours.name.strip_prefix('_').is_some_and(|rest| rest.parse::<u32>().is_ok());
    let in_its_place =
        |it: &Member| in_tuple && it.offset == ours.offset && !is_filler_word(&it.name);
    (theirs.iter().position(|it| it.name == ours.name))
        .or_else(|| theirs.iter().position(|it| folded(&it.name) == folded(&ours.name)))
        .or_else(|| theirs.iter().position(in_its_place))
}

/// Whether a shader that declares `shader` gets the numbers of `rust`, which is no aggregate.
fn reads_as(rust: &Layout, shader: &Layout, alone: bool) -> bool {
    let components = |layout: &Layout| match *layout.kind() {
        Kind::Scalar(Scalar::Bool) => Some((Scalar::U32, 1)),
        Kind::Vector { scalar: Scalar::Bool, len, .. } => Some((Scalar::U32, len)),
        Kind::Scalar(scalar) => Some((scalar, 1)),
        Kind::Vector { scalar, len, .. } => Some((scalar, len)),
        _ => None,
    };
    // A matrix's scalar, and the number, length and stride of the vectors that it is stored as.
    let stored = |layout: &Layout| match *layout.kind() {
        Kind::Matrix { scalar, columns, rows, stride, row_major, .. } => Some(if row_major {
            (scalar, rows, columns, stride)
        } else {
            (scalar, columns, rows, stride)
        }),
        _ => None,
    };
    match (rust.kind(), shader.kind()) {
        (&Kind::Matrix { scalar, columns, rows: 2, .. }, Kind::Array { element, len, .. }) => {
            *len == u64::from(columns) && components(element) == Some((scalar, 4))
        }
        (Kind::Matrix { .. }, _) => stored(rust).zip(stored(shader)).is_some_and(|(ours, theirs)| {
            ours == theirs || matches!(ours, (scalar, columns, 2, stride) if theirs == (scalar, columns, 4, stride))
        }),
        _ => components(rust)
            .zip(components(shader))
            .is_some_and(|(ours, theirs)| ours == theirs || (alone && theirs == (ours.0, 4))),
    }
}

/// `view_proj` and `viewProj` are one name.
fn folded(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}
