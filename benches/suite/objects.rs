//! The values that every contender is given, and each library's way of packing them.

use bytemuck::{Pod, Zeroable};
use crevice::std140::AsStd140;
use encase::ShaderType;
use encase::internal::WriteInto;
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use uniform_arena::Uniform;

pub trait Object: Uniform + Copy + 'static {
    /// The same value, padded by hand. Every contender's bytes are checked against it.
    type Padded: Pod;

    /// A value in which every field differs from the others, and from those of other seeds.
    fn new(seed: f32) -> Self;

    fn take_first_field(&mut self, other: &Self);

    fn padded(&self) -> Self::Padded;
}

/// An object that encase and crevice can pack too. Neither can skip a field.
pub trait Unskipped: Object + ShaderType + WriteInto {
    fn pack_with_crevice(&self, out: &mut [u8]);
}

/// Panics unless `bytes` holds each of `objects` at its offset.
pub fn check<O: Object>(bytes: &[u8], offsets: impl IntoIterator<Item = usize>, objects: &[O]) {
    let mut offsets = offsets.into_iter();
    for (index, object) in objects.iter().enumerate() {
        let found = &bytes[offsets.next().expect("an offset for each object")..][..O::SIZE];
        assert_eq!(found, bytemuck::bytes_of(&object.padded()), "object {index} is wrong");
    }
}

fn counting_from<const N: usize>(first: f32) -> [f32; N] {
    std::array::from_fn(|index| first + index as f32)
}

/// 32 bytes.
#[derive(Clone, Copy, Uniform, ShaderType)]
pub struct Sprite {
    color: Vec4,
    place: Vec2,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PaddedSprite {
    color: [f32; 4],
    place: [f32; 2],
    padding: [f32; 2],
}

#[derive(AsStd140)]
struct CreviceSprite {
    color: mint::Vector4<f32>,
    place: mint::Vector2<f32>,
}

impl Object for Sprite {
    type Padded = PaddedSprite;

    fn new(seed: f32) -> Self {
        Self { color: counting_from(seed).into(), place: counting_from(seed + 4.0).into() }
    }

    fn take_first_field(&mut self, other: &Self) {
        self.color = other.color;
    }

    #[inline]
    fn padded(&self) -> PaddedSprite {
        PaddedSprite { color: self.color.into(), place: self.place.into(), padding: [0.0; 2] }
    }
}

impl Unskipped for Sprite {
    #[inline]
    fn pack_with_crevice(&self, out: &mut [u8]) {
        let sprite = CreviceSprite { color: self.color.into(), place: self.place.into() };
        out[..Self::SIZE].copy_from_slice(sprite.as_std140().as_bytes());
    }
}

/// 128 bytes.
#[derive(Clone, Copy, Uniform, ShaderType)]
pub struct Model {
    pub model: Mat4,
    pub normal: Mat3,
    pub color: Vec3,
    pub roughness: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PaddedModel {
    model: [f32; 16],
    normal: [[f32; 4]; 3],
    color: [f32; 3],
    roughness: f32,
}

#[derive(AsStd140)]
struct CreviceModel {
    model: mint::ColumnMatrix4<f32>,
    normal: mint::ColumnMatrix3<f32>,
    color: mint::Vector3<f32>,
    roughness: f32,
}

impl Object for Model {
    type Padded = PaddedModel;

    fn new(seed: f32) -> Self {
        Self {
            model: Mat4::from_cols_array(&counting_from(seed)),
            normal: Mat3::from_cols_array(&counting_from(seed + 16.0)),
            color: counting_from(seed + 25.0).into(),
            roughness: seed + 28.0,
        }
    }

    fn take_first_field(&mut self, other: &Self) {
        self.model = other.model;
    }

    #[inline(always)]
    fn padded(&self) -> PaddedModel {
        let Mat3 { x_axis, y_axis, z_axis } = self.normal;
        PaddedModel {
            model: self.model.to_cols_array(),
            normal: [
                x_axis.extend(0.0).into(),
                y_axis.extend(0.0).into(),
                z_axis.extend(0.0).into(),
            ],
            color: self.color.into(),
            roughness: self.roughness,
        }
    }
}

impl Unskipped for Model {
    #[inline]
    fn pack_with_crevice(&self, out: &mut [u8]) {
        let model = CreviceModel {
            model: self.model.into(),
            normal: self.normal.into(),
            color: self.color.into(),
            roughness: self.roughness,
        };
        out[..Self::SIZE].copy_from_slice(model.as_std140().as_bytes());
    }
}

/// An object as an engine holds it: a [`Model`]'s 128 bytes, among fields that stay on the CPU.
/// It goes through every call of the arena, so no call's packing is inlined for being the only one.
#[derive(Clone, Copy, Uniform)]
#[allow(dead_code, reason = "the skipped fields only take room")]
pub struct Entity {
    pub model: Mat4,
    #[uniform(skip)]
    bounds: Vec4,
    pub normal: Mat3,
    pub color: Vec3,
    #[uniform(skip)]
    mesh: u32,
    pub roughness: f32,
}

impl Object for Entity {
    type Padded = PaddedModel;

    fn new(seed: f32) -> Self {
        let Model { model, normal, color, roughness } = Model::new(seed);
        Self { model, bounds: Vec4::W, normal, color, mesh: 0, roughness }
    }

    fn take_first_field(&mut self, other: &Self) {
        self.model = other.model;
    }

    #[inline(always)]
    fn padded(&self) -> PaddedModel {
        let Self { model, normal, color, roughness, .. } = *self;
        Model { model, normal, color, roughness }.padded()
    }
}

/// 1,024 bytes.
#[derive(Clone, Copy, Uniform, ShaderType)]
pub struct Rig {
    pub parts: [Model; 8],
}

impl Object for Rig {
    type Padded = [PaddedModel; 8];

    fn new(seed: f32) -> Self {
        Self { parts: std::array::from_fn(|part| Model::new(seed + 32.0 * part as f32)) }
    }

    fn take_first_field(&mut self, other: &Self) {
        self.parts = other.parts;
    }

    #[inline]
    fn padded(&self) -> Self::Padded {
        std::array::from_fn(|part| self.parts[part].padded())
    }
}

impl Unskipped for Rig {
    /// crevice has no arrays.
    #[inline]
    fn pack_with_crevice(&self, out: &mut [u8]) {
        for (part, out) in self.parts.iter().zip(out.chunks_exact_mut(Model::SIZE)) {
            part.pack_with_crevice(out);
        }
    }
}
