//! Values with no Rust type, set and read by name.

use super::Arena;
use crate::Result;
use crate::reflect::{Locator, Record, Schema, Value};
use crate::store::Lifetime;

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
        self.add_record(schema, Lifetime::UntilRemoved)
    }

    /// Like [`insert_record`](Self::insert_record), for one frame.
    ///
    /// # Errors
    ///
    /// Those of `insert_record`.
    pub fn push_record(&mut self, schema: &Schema) -> Result<Record> {
        self.add_record(schema, Lifetime::Frame)
    }

    /// Replaces one member of a record, named by a string or a [`Path`](crate::reflect::Path).
    ///
    /// The empty string names the whole value, for a uniform that is no struct.
    ///
    /// # Errors
    ///
    /// Those of [`Schema::path`], or of a record that is removed, expired or foreign.
    #[inline]
    pub fn set_named<V: Value>(
        &mut self,
        record: &Record,
        path: &(impl Locator<V> + ?Sized),
        value: &V,
    ) -> Result<()> {
        let offset = path.offset_in(&record.schema)?;
        value.write(self.write_part(record.key, offset..offset + V::EXTENT.size as usize)?);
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
        record: &Record,
        path: &(impl Locator<V> + ?Sized),
    ) -> Result<V> {
        let offset = path.offset_in(&record.schema)?;
        Ok(V::read(&self.bytes(record)?[offset..]))
    }

    fn add_record(&mut self, schema: &Schema, lifetime: Lifetime) -> Result<Record> {
        if self.uploader.gpu.info.backend == wgpu::Backend::Gl {
            schema.check_on_gl()?;
        }
        let key = self.allocate("this schema", schema.shape(), lifetime)?;
        self.shadow.write(key.slot.block, key.slot.index).fill(0);
        Ok(Record { key, schema: schema.clone() })
    }
}
