//! References and smart pointers, which are packed as what they point to.

use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use uniform_arena_layout::{Extent, Layout, Scalar};

use super::array::Element;
use super::form::{AsItself, Behind, Indexed, PackAs, UnpackAs};
use super::pack::Uniform;
use super::scalar::Component;
use super::structure::Struct;
use super::unpack::Unpack;
use crate::error::Result;

macro_rules! pointers {
    ($($pointer:ty),+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Uniform> Uniform for $pointer {
            const EXTENT: Extent = T::EXTENT;
            const IS_OPAQUE: bool = T::IS_OPAQUE;

            #[inline]
            fn pack(&self, out: &mut [u8]) {
                T::pack(self, out);
            }

            fn layout() -> Layout {
                T::layout()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Element> Element for $pointer {}

        #[diagnostic::do_not_recommend]
        impl<T: Component> Component for $pointer {
            const SCALAR: Scalar = T::SCALAR;
        }

        #[diagnostic::do_not_recommend]
        impl<T: Struct> Struct for $pointer {
            type Members = T::Members;
            const EXTENTS: &'static [Extent] = T::EXTENTS;
            const MEMBERS: T::Members = T::MEMBERS;
        }

        #[diagnostic::do_not_recommend]
        impl<T: Indexed<AsItself>> Indexed<AsItself> for $pointer {
            type Item = T::Item;
            type ItemForm = T::ItemForm;
            const LEN: usize = T::LEN;
            const STRIDE: usize = T::STRIDE;
        }
    )+};
}
pointers!(&T, &mut T, Box<T>, Rc<T>, Arc<T>);

macro_rules! owners {
    ($($owner:ident),+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Unpack> Unpack for $owner<T> {
            #[inline]
            fn unpack(bytes: &[u8]) -> Result<Self> {
                T::unpack(bytes).map(Self::new)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: UnpackAs<Form>, Form> UnpackAs<Behind<Form>> for $owner<T> {
            #[inline]
            fn unpack(bytes: &[u8]) -> Result<Self> {
                T::unpack(bytes).map(Self::new)
            }
        }
    )+};
}
owners!(Box, Rc, Arc);

#[diagnostic::do_not_recommend]
impl<P: Deref<Target: PackAs<Form>>, Form> PackAs<Behind<Form>> for P {
    const EXTENT: Extent = P::Target::EXTENT;

    #[inline]
    fn pack(&self, out: &mut [u8]) {
        P::Target::pack(self, out);
    }

    fn layout() -> Layout {
        P::Target::layout()
    }
}

#[diagnostic::do_not_recommend]
impl<P: Deref<Target = T>, T: Indexed<Form>, Form> Indexed<Behind<Form>> for P {
    type Item = T::Item;
    type ItemForm = T::ItemForm;
    const LEN: usize = T::LEN;
    const STRIDE: usize = T::STRIDE;
}
