//! A block of a shader, whichever language it is in.

use super::diagnostic::{Diagnostic, Place};
use crate::layout::{Field, Kind, Layout};
use crate::rules::Rules;
use crate::walk::{Elements, Leaf};

/// Past this many members, the first element of a storage block's array stands for them all.
const MAX_LISTED_STORAGE_LEAVES: u64 = 10_000;

/// Where a block's bytes come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Uniform,
    Storage,
    /// Push constants, as Vulkan calls them.
    Immediate,
}

impl Space {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Storage => "storage block",
            Self::Immediate => "immediate",
        }
    }

    /// The elements that must be few enough to walk.
    pub(super) fn elements(self) -> Elements {
        if self == Self::Storage { Elements::First } else { Elements::All }
    }
}

/// The rules that a block was laid out by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    Std140,
    Std430,
    Scalar,
    Wgsl,
    /// SPIR-V's own offsets, where they follow none of the others.
    Explicit,
}

impl Packing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Std140 => "std140",
            Self::Std430 => "std430",
            Self::Scalar => "scalar",
            Self::Wgsl => "wgsl",
            Self::Explicit => "explicit",
        }
    }

    pub fn rules(self) -> Option<Rules> {
        match self {
            Self::Std140 => Some(Rules::Std140),
            Self::Std430 | Self::Wgsl => Some(Rules::Wgsl),
            Self::Scalar => Some(Rules::Scalar),
            Self::Explicit => None,
        }
    }
}

/// A uniform, storage or immediate block, or a struct seen as a uniform.
#[derive(Clone, Debug)]
pub struct Block {
    /// The name of the GLSL block or the struct; failing those, of the WGSL variable.
    pub name: String,
    pub variable: Option<String>,
    pub place: Place,
    pub group: Option<u32>,
    pub binding: Option<u32>,
    pub space: Space,
    pub packing: Packing,
    /// An array that has no length has one element here, as in the smallest binding.
    pub layout: Layout,
    /// Whether it is, or its last member is, an array that has no length.
    pub is_open_ended: bool,
    /// Whether `offset` or `align` qualifiers fix its order.
    pub is_placed_by_hand: bool,
    /// Whether only WGSL that WebGL2 cannot run uses it: that of compute, or with storage.
    pub is_beyond_webgl2: bool,
    /// The undefined macros that could change it.
    pub notes: Vec<Diagnostic>,
    /// Why GLSL does not promise this layout.
    pub(super) packing_fault: Option<Diagnostic>,
    /// The rules that naga lays it out by, if it is GLSL.
    pub(super) naga_packing: Option<Packing>,
}

impl Block {
    pub fn new(name: &str, place: Place, packing: Packing, layout: Layout) -> Self {
        Self {
            name: name.into(),
            variable: None,
            place,
            group: None,
            binding: None,
            space: Space::Uniform,
            packing,
            layout,
            is_open_ended: false,
            is_placed_by_hand: false,
            is_beyond_webgl2: false,
            notes: Vec::new(),
            packing_fault: None,
            naga_packing: None,
        }
    }

    /// Whether it has a group and a binding, as WGSL's buffers do, but one of them is unknown.
    pub fn lacks_number(&self) -> bool {
        let is_bound = self.packing == Packing::Wgsl && self.space != Space::Immediate;
        is_bound && self.variable.is_some() && self.group.and(self.binding).is_none()
    }

    /// The rules by which wgpu's GL backend places its bare members, if it is WGSL.
    pub fn gl_rules(&self) -> Rules {
        if self.space == Space::Uniform { Rules::Std140 } else { Rules::Wgsl }
    }

    /// Which elements of its arrays are listed.
    pub fn elements(&self) -> Elements {
        let is_long = self.layout.leaf_count(Elements::All) > MAX_LISTED_STORAGE_LEAVES;
        if is_long { self.space.elements() } else { Elements::All }
    }

    /// Its listed parts. Where it is not a struct, their paths start with its name.
    pub fn parts(&self, wanted: fn(&Layout) -> bool) -> impl Iterator<Item = Leaf<'_>> {
        self.parts_of(self.elements(), wanted)
    }

    /// The same, within those elements of its arrays.
    pub fn parts_of(
        &self,
        elements: Elements,
        wanted: fn(&Layout) -> bool,
    ) -> impl Iterator<Item = Leaf<'_>> {
        self.layout.walk(elements, wanted).map(|mut part| {
            if self.layout.name().is_none() {
                part.path.insert_str(0, &self.name);
            }
            part
        })
    }

    /// The path, element and stride of the array that has no length.
    pub fn open_array(&self) -> Option<(&str, &Layout, u64)> {
        let last = self.layout.members().last().map(|member| (&member.name, &member.layout));
        let (name, array) = last.unwrap_or((&self.name, &self.layout));
        match array.kind() {
            Kind::Array { element, stride, .. } if self.is_open_ended => {
                Some((name, element, *stride))
            }
            _ => None,
        }
    }

    /// Its layout or, for a variable that is not a struct, that of a struct of it alone.
    pub fn as_struct(&self) -> Layout {
        if self.layout.name().is_some() {
            return self.layout.clone();
        }
        let mut only = Field::new(&self.name, self.layout.clone());
        // A lone `vec3` has no tail padding.
        only.extent.align = 1;
        Layout::structure(Rules::Wgsl, &self.name, [only])
    }
}
