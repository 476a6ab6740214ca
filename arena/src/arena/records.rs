//! Values with no Rust type, set and read by name.

use super::state::Arena;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::reflect::{AsRecord, Locator, Record, Schema, Use, Value, carry, converted};
use crate::store::{Lifetime, push_bounded};
use crate::value::Entry;

/// Values set by name. These calls need the `reflect` feature.
impl Arena {
    /// Adds a value of a type read from a shader, all zeros, which lives until it is
    /// [removed](Self::remove).
    ///
    /// ```
    /// # use {glam::Vec3, uniform_arena::{Arena, reflect::Schema}};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// let shader = "struct Lamp { color: vec3f, range: f32 }
    ///               struct Scene { lamps: array<Lamp, 4> }
    ///               @group(0) @binding(0) var<uniform> scene: Scene;";
    /// let schema = Schema::from_wgsl(shader, "scene")?;
    /// let scene = arena.insert_record(&schema)?;
    /// arena.set_named(&scene, "lamps[2].color", &Vec3::X)?;
    ///
    /// // In a hot loop, look the name up once.
    /// let red = schema.path::<f32>("lamps[2].color.r")?;
    /// assert_eq!(arena.get_named(&scene, &red)?, 1.0);
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`insert`](Self::insert). On GL, also [`Error::BadShader`](crate::Error::BadShader)
    /// for a layout that wgpu misreads there: one with a two-row matrix, or with a `@size` or
    /// `@align` that departs from std140.
    pub fn insert_record(&mut self, schema: &Schema) -> Result<Record> {
        let fits_gl = match schema.check_on_gl() {
            Err(error) if self.gpu.can.is_gl() => return Err(error),
            verdict => verdict.is_ok(),
        };
        let key =
            self.allocate("a record", schema.shape(), Lifetime::UntilRemoved, |slot| slot.fill(0))?;
        let record = Record { key, schema: schema.clone() };
        if !fits_gl {
            self.note_unfit_for_gl(record.clone());
        }
        Ok(record)
    }

    /// Replaces one member of a record, named by a string or a [`Path`](crate::reflect::Path).
    ///
    /// The empty string names the whole value. A typed [`Handle`](crate::Handle) serves too, here
    /// and wherever a record does, at the cost of making its [`Record`] for each call.
    ///
    /// # Errors
    ///
    /// Those of [`Schema::path`], or of a record that is removed, expired or foreign.
    /// [`Error::BadValue`](crate::Error::BadValue) for a [`Dynamic`](crate::reflect::Dynamic) that
    /// does not fit.
    #[inline]
    // Not `impl Entry` by value, as elsewhere: that would move a caller's `&mut Record`.
    pub fn set_named<V: Value>(
        &mut self,
        entry: &impl Entry<Handle: AsRecord>,
        path: &(impl Locator<V> + ?Sized),
        value: &V,
    ) -> Result<()> {
        let record = &*entry.as_handle().as_record();
        let place = path.place_in(&record.schema, Use::Write)?;
        value.check(&place.layout, path.text())?;
        let Some(by_columns) = record.schema.by_columns() else {
            self.check_part(record, place.bytes.end)?;
            // No code of the caller's runs here, so the value can be written in place.
            let slot = record.key.slot;
            let out = self.store.write(slot, place.bytes.clone());
            let before = self.tracker.may_be_bound(slot.offset).then(|| out.to_vec());
            value.write(&place.layout, out);
            if before.is_some_and(|before| before != out) {
                self.tracker.note_write(slot.offset);
            }
            return Ok(());
        };
        self.store.apply_logs();
        let (stored, mut bytes) = (record.schema.layout(), self.bytes(record)?.to_vec());
        let mut turned = converted(stored, &bytes, by_columns);
        value.write(&place.layout, &mut turned[place.bytes.clone()]);
        carry(by_columns, &turned, stored, &mut bytes);
        let old = self.bytes(record)?;
        let mut changed = (0..bytes.len()).filter(|&at| bytes[at] != old[at]);
        if let Some(first) = changed.next() {
            let last = changed.next_back().unwrap_or(first);
            self.write(record.key.slot, first, &bytes[first..=last]);
        }
        Ok(())
    }

    /// Reads one member of a record, as it was last set.
    ///
    /// # Errors
    ///
    /// Those of [`Schema::path`], or of a record that is removed, expired or foreign.
    #[inline]
    pub fn get_named<V: Value>(
        &self,
        entry: &impl Entry<Handle: AsRecord>,
        path: &(impl Locator<V> + ?Sized),
    ) -> Result<V> {
        let record = &*entry.as_handle().as_record();
        let place = path.place_in(&record.schema, Use::Read)?;
        let bytes = match record.schema.by_columns() {
            None => self.bytes_up_to(record, place.bytes.end)?,
            Some(by_columns) => {
                converted(record.schema.layout(), self.bytes(record)?, by_columns).into()
            }
        };
        Ok(V::read(&place.layout, &bytes[place.bytes.clone()]))
    }

    /// Adds a record of a changed schema, as after a shader's reload, with the values of an old one.
    ///
    /// A member is carried if its name and type are the same, wherever it has moved. An array keeps
    /// the elements that both have. All else is zero. The old record lives until it is
    /// [removed](Self::remove), so it can serve until the new pipeline is ready.
    ///
    /// ```
    /// # use uniform_arena::{Arena, reflect::Schema};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// let old = arena.insert_record(&Schema::from_wgsl("struct Fog { far: f32 }", "Fog")?)?;
    /// arena.set_named(&old, "far", &80.0)?;
    ///
    /// let edited = Schema::from_wgsl("struct Fog { near: f32, far: f32 }", "Fog")?;
    /// let new = arena.migrate(&old, &edited)?;
    /// arena.remove(&old)?;
    /// assert_eq!(arena.get_named(&new, "far"), Ok(80.0));
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`insert_record`](Self::insert_record), or of a record that is removed, expired or
    /// foreign.
    pub fn migrate(
        &mut self,
        entry: &impl Entry<Handle: AsRecord>,
        schema: &Schema,
    ) -> Result<Record> {
        let record = &*entry.as_handle().as_record();
        self.store.apply_logs();
        let old = record.schema.layout();
        let bytes = self.bytes_up_to(record, old.size() as usize)?.into_owned();
        let migrated = self.insert_record(schema)?;
        let out = self.store.write(migrated.key.slot, 0..schema.shape().size as usize);
        carry(old, &bytes, schema.layout(), out);
        Ok(migrated)
    }

    /// Refuses a move to GL while a record that it would misread is live.
    pub(super) fn check_records_on(&self, gpu: &Gpu) -> Result<()> {
        let live = self.unfit_for_gl.iter().find(|record| self.contains(*record));
        live.filter(|_| gpu.can.is_gl()).map_or(Ok(()), |record| record.schema.check_on_gl())
    }

    fn note_unfit_for_gl(&mut self, record: Record) {
        let mut records = std::mem::take(&mut self.unfit_for_gl);
        push_bounded(&mut records, record, |records| {
            records.retain(|record| self.contains(record))
        });
        self.unfit_for_gl = records;
    }
}
