//! Values, prefixes and batches behind one interface, each keeping its own expected bytes.

use std::ops::Range;

use uniform_arena::{
    Access, Arena, Batch, BatchLayout, Bindable, Entry, Error, FieldPath, Group, Handle, Result,
    Shape, field,
};
use wgpu::RenderPass;

use super::coverage::Mechanism;
use super::samples::{Row, Sample, element_seed, fill};
use super::script::Change;

pub trait Held: Reads {
    /// Makes a change, and names the mechanism if it went through. `bytes` follows each call that
    /// the arena accepts, so it is right even if a later one panics.
    fn change(&self, arena: &mut Arena, how: Change, seed: u32, bytes: &mut Vec<u8>) -> Changed;

    /// What a renderer binds to draw all of it. Only a batch heeds `access`.
    fn views(&self, arena: &Arena, access: Access) -> Result<Vec<View>>;
}

pub type Changed = Result<Option<Mechanism>>;

/// The calls that are the same for every kind of entry.
pub trait Reads {
    fn contained_in(&self, arena: &Arena) -> bool;
    fn offset(&self, arena: &Arena) -> Result<u32>;
    fn bytes<'a>(&self, arena: &'a Arena) -> Result<&'a [u8]>;
    fn remove(&self, arena: &mut Arena) -> Result<()>;
}

/// An entry, with what else its changes need to know.
pub struct With<E, X>(pub E, pub X);

impl<E: Entry + Copy, X> Reads for With<E, X> {
    fn contained_in(&self, arena: &Arena) -> bool {
        arena.contains(self.0)
    }

    fn offset(&self, arena: &Arena) -> Result<u32> {
        arena.offset(self.0)
    }

    fn bytes<'a>(&self, arena: &'a Arena) -> Result<&'a [u8]> {
        arena.bytes(self.0)
    }

    fn remove(&self, arena: &mut Arena) -> Result<()> {
        arena.remove(self.0)
    }
}

/// One binding of an entry.
pub struct View {
    pub value: Box<dyn AnyBindable>,
    pub shape: Shape,
    /// The bytes of the entry that it shows.
    pub bytes: Range<usize>,
    /// Whether it shows all of the entry for good, as a value in a [`Group`] must.
    pub is_lasting: bool,
}

pub trait AnyBindable {
    fn bind(&self, arena: &Arena, pass: &mut RenderPass<'_>) -> Result<()>;
    fn add_to(&self, group: Group, binding: u32) -> Group;
}

impl<B: Bindable + Copy> AnyBindable for B {
    fn bind(&self, arena: &Arena, pass: &mut RenderPass<'_>) -> Result<()> {
        arena.bind(pass, 0, *self)
    }

    fn add_to(&self, group: Group, binding: u32) -> Group {
        group.value(binding, *self)
    }
}

fn view_of<T: uniform_arena::Uniform + 'static>(handle: Handle<T>, len: usize) -> Vec<View> {
    vec![View { value: Box::new(handle), shape: Shape::of::<T>(), bytes: 0..len, is_lasting: true }]
}

/// Demands that `result` be out of range exactly when the model says that it is not `allowed`,
/// and says whether the call went through. A dead handle's error is passed on.
fn in_range(result: Result<()>, allowed: bool) -> Result<bool> {
    match result {
        Err(Error::OutOfRange { .. }) if !allowed => Ok(false),
        Ok(()) if !allowed => panic!("a write out of range was accepted"),
        result => result.map(|()| true),
    }
}

fn set_row<T>(
    arena: &mut Arena,
    handle: Handle<T>,
    path: FieldPath<T, Row>,
    row: usize,
    seed: u32,
    bytes: &mut [u8],
) -> Changed {
    let result = arena.set_field(handle, path, &<[Row; 1]>::new(seed)[0]);
    if !in_range(result, row * 16 < bytes.len())? {
        // An index is checked before the handle is.
        return arena.offset(handle).map(|_| None);
    }
    bytes[row * 16..][..16].copy_from_slice(&<[Row; 1]>::packed(seed));
    Ok(Some(if bytes.len() > 256 { Mechanism::PartOfLargeValue } else { Mechanism::Set }))
}

pub struct Single;

impl<T: Sample> Held for With<Handle<T>, Single> {
    fn change(&self, arena: &mut Arena, how: Change, seed: u32, bytes: &mut Vec<u8>) -> Changed {
        let (handle, value) = (self.0, T::new(seed));
        match how {
            Change::Part(row) if T::row(0).is_some() => {
                let row = row % (T::size() / 16 + 1);
                return set_row(arena, handle, T::row(row).unwrap(), row, seed, bytes);
            }
            Change::IfChanged => {
                assert_eq!(arena.set_if_changed(handle, &value)?, *bytes != T::packed(seed));
                *bytes = T::packed(seed);
                assert!(!arena.set_if_changed(handle, &value)?);
            }
            Change::FromWorker => {
                let mut writer = arena.writer();
                for seed in [!seed, seed] {
                    writer.set(handle, &T::new(seed))?;
                    *bytes = T::packed(seed);
                }
                return Ok(Some(Mechanism::WriterLog));
            }
            _ => {
                arena.set(handle, &value)?;
                *bytes = T::packed(seed);
            }
        }
        Ok(Some(Mechanism::Set))
    }

    fn views(&self, _: &Arena, _: Access) -> Result<Vec<View>> {
        Ok(view_of(self.0, T::size()))
    }
}

pub type Joint = [Row; 4];
pub const JOINTS: usize = 32;

pub fn joints(seed: u32, len: usize) -> (Vec<Joint>, Vec<u8>) {
    let seeds = (0..len).map(|index| element_seed(seed, index));
    (seeds.clone().map(Joint::new).collect(), seeds.map(Joint::packed).collect::<Vec<_>>().concat())
}

pub struct Prefix;

impl Held for With<Handle<[Joint; JOINTS]>, Prefix> {
    fn change(&self, arena: &mut Arena, how: Change, seed: u32, bytes: &mut Vec<u8>) -> Changed {
        let len = match how {
            Change::Part(row) => {
                let path = field!([Joint; JOINTS], [row / 4][row % 4]);
                return set_row(arena, self.0, path, row, seed, bytes);
            }
            Change::Resize(len) => len / 4,
            Change::Whole(_) => bytes.len() / Joint::size(),
            Change::IfChanged | Change::FromWorker => JOINTS,
        };
        let (joints, packed) = joints(seed, len);
        let whole = || <&[Joint; JOINTS]>::try_from(&joints[..]).unwrap();
        let result = match how {
            Change::IfChanged => arena.set_if_changed(self.0, whole()).map(drop),
            Change::FromWorker => arena.writer().set(self.0, whole()),
            _ => arena.set_prefix(self.0, &joints),
        };
        if !in_range(result, packed.len() <= bytes.len())? {
            return Ok(None);
        }
        bytes[..packed.len()].copy_from_slice(&packed);
        Ok((len > 0).then_some(Mechanism::Prefix))
    }

    fn views(&self, _: &Arena, _: Access) -> Result<Vec<View>> {
        Ok(view_of(self.0, JOINTS * Joint::size()))
    }
}

impl<T: Sample> Held for With<Batch<T>, BatchLayout<T>> {
    fn change(&self, arena: &mut Arena, how: Change, seed: u32, bytes: &mut Vec<u8>) -> Changed {
        let (batch, stride) = (self.0, self.1.stride() as usize);
        let value = |index: usize| T::new(element_seed(seed, index));
        let packed = |index: usize| {
            let mut element = T::packed(element_seed(seed, index));
            element.resize(stride, 0);
            element
        };
        let all = |len: usize| (0..len).map(packed).collect::<Vec<_>>().concat();
        let old_len = arena.batch_len(batch)?;
        assert_eq!(old_len, bytes.len() / stride);

        match how {
            Change::Whole(len) => {
                if !in_range(
                    arena.write_batch(batch, (0..len).map(value)),
                    len <= batch.capacity(),
                )? {
                    return Ok(None);
                }
                *bytes = all(len);
            }
            Change::Part(index) => {
                let index = index % (old_len + 2);
                if !in_range(arena.set_element(batch, index, &value(index)), index < old_len)? {
                    return Ok(None);
                }
                bytes[index * stride..][..stride].copy_from_slice(&packed(index));
            }
            Change::Resize(len) => {
                if !in_range(arena.resize_batch(batch, len), len <= batch.capacity())? {
                    return Ok(None);
                }
                bytes.resize(len * stride, 0);
            }
            Change::IfChanged => {
                for index in fill(arena.batch_chunks(batch, 7)?, seed) {
                    bytes[index * stride..][..stride].copy_from_slice(&packed(index));
                }
            }
            Change::FromWorker => {
                for mut chunk in arena.batch_chunks(batch, 7)? {
                    let index = chunk.indices().end - 1;
                    chunk.set(index, &value(index))?;
                    bytes[index * stride..][..stride].copy_from_slice(&packed(index));
                }
            }
        }
        Ok((!bytes.is_empty()).then_some(Mechanism::Batch))
    }

    fn views(&self, arena: &Arena, access: Access) -> Result<Vec<View>> {
        let windows = match arena.windows(self.0, access) {
            Err(Error::DeviceLimit { available: 0, .. } | Error::TooLarge { .. })
                if access == Access::Storage =>
            {
                return self.views(arena, Access::Uniform);
            }
            windows => windows?,
        };
        let (stride, mut covered) = (self.1.stride() as usize, 0);
        let views = windows.map(|window| {
            assert_eq!(window.elements().start, covered);
            let bytes = covered * stride..window.elements().end * stride;
            covered = window.elements().end;
            let is_lasting = access == Access::Storage;
            View { value: Box::new(window), shape: self.1.shape(access), bytes, is_lasting }
        });
        let views = views.collect();
        assert_eq!(covered, arena.batch_len(self.0)?);
        Ok(views)
    }
}
