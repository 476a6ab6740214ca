//! Values, prefixes and batches behind one interface, each keeping its own expected bytes.

use glam::UVec4;
use uniform_arena::{
    Access, Arena, Batch, BatchLayout, Entry, Error, FieldPath, Handle, Result, field,
};
use wgpu::ComputePass;

use super::samples::Sample;
use super::script::Change;

pub trait Held: Reads {
    /// Makes a change, to `bytes` too if the arena accepts it.
    fn change(&self, arena: &mut Arena, how: Change, seed: u32, bytes: &mut Vec<u8>) -> Result<()>;

    fn bind(&self, arena: &Arena, pass: &mut ComputePass<'_>) -> Result<()>;
}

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
    path: FieldPath<T, UVec4>,
    row: usize,
    seed: u32,
    bytes: &mut [u8],
) -> Result<()> {
    let result = arena.set_field(handle, path, &<[UVec4; 1]>::new(seed)[0]);
    if in_range(result, row * 16 < bytes.len())? {
        bytes[row * 16..][..16].copy_from_slice(&<[UVec4; 1]>::packed(seed));
    }
    // An index is checked before the handle is.
    arena.offset(handle).map(drop)
}

pub struct Single;

impl<T: Sample> Held for With<Handle<T>, Single> {
    fn change(&self, arena: &mut Arena, how: Change, seed: u32, bytes: &mut Vec<u8>) -> Result<()> {
        let (handle, value) = (self.0, T::new(seed));
        match how {
            Change::Part(row) if T::row(0).is_some() => {
                let row = row % (T::size() / 16 + 1);
                return set_row(arena, handle, T::row(row).unwrap(), row, seed, bytes);
            }
            Change::IfChanged { same } => {
                let changed = arena.set_if_changed(handle, &value)?;
                assert_eq!(changed, *bytes != T::packed(seed));
                assert!(!same || !arena.set_if_changed(handle, &value)?);
            }
            Change::FromWorker => {
                let mut writer = arena.writer();
                writer.set(handle, &T::new(!seed))?;
                writer.set(handle, &value)?;
            }
            _ => arena.set(handle, &value)?,
        }
        *bytes = T::packed(seed);
        Ok(())
    }

    fn bind(&self, arena: &Arena, pass: &mut ComputePass<'_>) -> Result<()> {
        arena.bind(pass, 0, self.0)
    }
}

pub type Joint = [UVec4; 4];
pub const JOINTS: usize = 32;

pub fn joints(seed: u32, len: usize) -> (Vec<Joint>, Vec<u8>) {
    let seeds = (0..len as u32).map(|n| seed ^ n << 20);
    (seeds.clone().map(Joint::new).collect(), seeds.flat_map(Joint::packed).collect())
}

pub struct Prefix;

impl Held for With<Handle<[Joint; JOINTS]>, Prefix> {
    fn change(&self, arena: &mut Arena, how: Change, seed: u32, bytes: &mut Vec<u8>) -> Result<()> {
        let len = match how {
            Change::Part(row) => {
                let path = field!([Joint; JOINTS], [row / 4][row % 4]);
                return set_row(arena, self.0, path, row, seed, bytes);
            }
            Change::Resize(len) => len / 4,
            Change::Whole(_) => bytes.len() / Joint::size(),
            Change::IfChanged { .. } | Change::FromWorker => JOINTS,
        };
        let (joints, packed) = joints(seed, len);
        let whole = || <&[Joint; JOINTS]>::try_from(&joints[..]).unwrap();
        let result = match how {
            Change::IfChanged { .. } => arena.set_if_changed(self.0, whole()).map(drop),
            Change::FromWorker => arena.writer().set(self.0, whole()),
            _ => arena.set_prefix(self.0, &joints),
        };
        if in_range(result, packed.len() <= bytes.len())? {
            bytes[..packed.len()].copy_from_slice(&packed);
        }
        Ok(())
    }

    fn bind(&self, arena: &Arena, pass: &mut ComputePass<'_>) -> Result<()> {
        arena.bind(pass, 0, self.0)
    }
}

impl<T: Sample> Held for With<Batch<T>, BatchLayout<T>> {
    fn change(&self, arena: &mut Arena, how: Change, seed: u32, bytes: &mut Vec<u8>) -> Result<()> {
        let (batch, stride) = (self.0, self.1.stride() as usize);
        let value = |index: usize| T::new(seed ^ (index as u32) << 20);
        let packed = |index: usize| {
            let mut element = T::packed(seed ^ (index as u32) << 20);
            element.resize(stride, 0);
            element
        };
        let all = |len: usize| (0..len).map(packed).collect::<Vec<_>>().concat();
        let old_len = arena.batch_len(batch)?;
        assert_eq!(old_len, bytes.len() / stride);

        match how {
            Change::Whole(len) => {
                let result = arena.write_batch(batch, (0..len).map(value));
                if in_range(result, len <= batch.capacity())? {
                    *bytes = all(len);
                }
            }
            Change::Part(index) => {
                let index = index % (old_len + 2);
                if in_range(arena.set_element(batch, index, &value(index)), index < old_len)? {
                    bytes[index * stride..][..stride].copy_from_slice(&packed(index));
                }
            }
            Change::Resize(len) => {
                if in_range(arena.resize_batch(batch, len), len <= batch.capacity())? {
                    bytes.resize(len * stride, 0);
                }
            }
            Change::IfChanged { .. } => {
                arena.write_batch(batch, (0..batch.capacity()).map(value))?;
                *bytes = all(batch.capacity());
            }
            Change::FromWorker => {
                arena.batch_chunks(batch, 7)?.iter_mut().for_each(|chunk| chunk.fill_with(value));
                *bytes = all(old_len);
            }
        }
        Ok(())
    }

    fn bind(&self, arena: &Arena, pass: &mut ComputePass<'_>) -> Result<()> {
        let mut covered = 0;
        for window in arena.windows(self.0, Access::Uniform)? {
            assert_eq!(window.elements().start, covered);
            covered = window.elements().end;
            arena.bind(pass, 0, window)?;
        }
        assert_eq!(covered, arena.batch_len(self.0)?);
        match arena.windows(self.0, Access::Storage) {
            Ok(mut windows) => windows.try_for_each(|window| arena.bind(pass, 0, window)),
            Err(Error::DeviceLimit { available: 0, .. } | Error::TooLarge { .. }) => Ok(()),
            Err(error) => Err(error),
        }
    }
}
