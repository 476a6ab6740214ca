//! encase's `ShaderType`s, stored as encase writes them.

/// One type cannot take the traits of two versions, so each version has a module.
macro_rules! encased {
    ($feature:literal, $version:literal, $encase:ident) => {
        #[doc = concat!("Types that derive `ShaderType` with encase ", $version, ".")]
        #[cfg(feature = $feature)]
        pub mod $encase {
            use ::$encase::internal::{CreateFrom, WriteInto};
            use ::$encase::{ShaderSize, StorageBuffer};
            use uniform_arena_layout::{Extent, Layout};

            use crate::error::Result;
            use crate::uniform::array::Element;
            use crate::uniform::pack::Uniform;
            use crate::uniform::raw::{opaque_extent, opaque_layout};
            use crate::uniform::unpack::{Unpack, take};

            /// Stores a `ShaderType` of a fixed size with the bytes that encase gives it, so that
            /// its shaders stay as they are.
            ///
            /// Zeros fill its padding, and the rest of its last 16 bytes. As with
            /// [`Raw`](crate::Raw), its [`layout`](Uniform::layout) is just an array of `vec4u`.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            #[repr(transparent)]
            pub struct Encased<T>(pub T);

            // `StorageBuffer` writes what `UniformBuffer` does, without the check that panics.
            // wgpu makes that check on the shader.
            #[diagnostic::do_not_recommend]
            impl<T: ShaderSize + WriteInto> Uniform for Encased<T> {
                const EXTENT: Extent = opaque_extent(T::SHADER_SIZE.get());
                const IS_OPAQUE: bool = true;

                #[inline]
                fn pack(&self, out: &mut [u8]) {
                    let out = &mut out[..Self::SIZE];
                    out.fill(0);
                    StorageBuffer::new(out).write(&self.0).expect("there is room for its size");
                }

                fn layout() -> Layout {
                    opaque_layout(Self::EXTENT)
                }
            }

            #[diagnostic::do_not_recommend]
            impl<T: ShaderSize + WriteInto + CreateFrom> Unpack for Encased<T> {
                #[inline]
                fn unpack(bytes: &[u8]) -> Result<Self> {
                    let bytes = take::<Self>(bytes, Self::EXTENT)?;
                    Ok(Self(StorageBuffer::new(bytes).create().expect("it has its size in bytes")))
                }
            }

            #[diagnostic::do_not_recommend]
            impl<T: ShaderSize + WriteInto> Element for Encased<T> {}
        }
    };
}
encased!("encase-012", "0.12", encase_012);
encased!("encase-013", "0.13", encase_013);
