//! The values that every contender is given, and each library's way of packing them.

use bytemuck::{Pod, Zeroable};
use crevice::std140::AsStd140;
use encase::ShaderType;
use encase::internal::WriteInto;
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use uniform_arena::Uniform;

pub trait Object: Uniform + ShaderType + WriteInto + Copy + 'static {
    /// The same value, padded by hand. Every contender's bytes are checked against it.
    type Padded: Pod;

    /// A value in which every field differs from the others, and from those of other seeds.
    fn new(seed: f32) -> Self;

    fn padded(&self) -> Self::Padded;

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

    #[inline]
    fn padded(&self) -> PaddedSprite {
        PaddedSprite { color: self.color.into(), place: self.place.into(), padding: [0.0; 2] }
    }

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

impl From<Model> for PaddedModel {
    fn from(model: Model) -> Self {
        model.padded()
    }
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

    #[inline]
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

/// 1,024 bytes.
#[derive(Clone, Copy, Uniform, ShaderType)]
pub struct Rig {
    parts: [Model; 8],
}

impl Object for Rig {
    type Padded = [PaddedModel; 8];

    fn new(seed: f32) -> Self {
        Self { parts: std::array::from_fn(|part| Model::new(seed + 32.0 * part as f32)) }
    }

    #[inline]
    fn padded(&self) -> Self::Padded {
        std::array::from_fn(|part| self.parts[part].padded())
    }

    /// crevice has no arrays.
    #[inline]
    fn pack_with_crevice(&self, out: &mut [u8]) {
        for (part, out) in self.parts.iter().zip(out.chunks_exact_mut(Model::SIZE)) {
            part.pack_with_crevice(out);
        }
    }
}
