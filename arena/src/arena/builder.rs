//! Options for a new arena.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};

use wgpu::{BufferUsages, Device, Queue, ShaderStages};

use super::state::{Arena, DEFAULT_CAPACITY};
use crate::cull::Scenes;
use crate::draw::{Form, ListOptions, Lists};
use crate::error::{Error, Result};
use crate::frame::{Timeline, Tracker};
use crate::gpu::{Gpu, Receipts, ValueBuffers};
use crate::plan::{Pricing, ROW};
use crate::store::Store;
use crate::upload::Uploader;
use crate::value::{Access, Owners};

/// The largest uniform binding that every device has.
const DEFAULT_LIST_WINDOW: u32 = 16 << 10;

/// Dynamic offsets are 32 bits. Staying below 2 GiB keeps their sums within that too.
const LARGEST_BUFFER: u64 = (1 << 31) - 256;

/// Options for a new [`Arena`].
///
/// ```
/// # use uniform_arena::Arena;
/// # let (device, queue) = wgpu::Device::noop(&Default::default());
/// // A capacity equal to the ceiling: the buffer never grows.
/// let arena = Arena::builder().label("scene").capacity(1 << 20).ceiling(1 << 20).build(&device, &queue)?;
/// assert_eq!(arena.buffer().size(), 1 << 20);
/// # Ok::<(), uniform_arena::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ArenaBuilder {
    label: String,
    capacity: Option<u64>,
    ceiling: Option<u64>,
    visibility: ShaderStages,
    usage: BufferUsages,
    lists: ListOptions,
    cull_on_gpu: Option<bool>,
}

impl Default for ArenaBuilder {
    fn default() -> Self {
        Self {
            label: "uniform arena".into(),
            capacity: None,
            ceiling: None,
            visibility: ShaderStages::VERTEX_FRAGMENT | ShaderStages::COMPUTE,
            usage: BufferUsages::empty(),
            lists: ListOptions { access: None, window_bytes: DEFAULT_LIST_WINDOW },
            cull_on_gpu: None,
        }
    }
}

impl Arena {
    /// An empty arena with the [builder's](ArenaBuilder) defaults.
    ///
    /// # Panics
    ///
    /// If the device cannot provide its first 64 KiB. [`ArenaBuilder::build`] returns that error.
    #[rustfmt::skip] // The compiler quotes the next line to a caller who has another wgpu.
    pub fn new(device: &Device, queue: &Queue) -> Self { // On wgpu 30? Turn on the feature `wgpu-30`.
        Self::builder().build(device, queue).unwrap_or_else(|error| panic!("{error}"))
    }

    /// Starts an arena with a label, capacity, ceiling, visibility or usage of your choice.
    pub fn builder() -> ArenaBuilder {
        ArenaBuilder::default()
    }
}

impl ArenaBuilder {
    /// Names the buffer and bind groups in captures and in wgpu's errors.
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// The first size of the buffer, rounded up to the device's offset alignment.
    /// The default is 64 KiB, or the ceiling if that is less.
    pub fn capacity(self, bytes: u64) -> Self {
        Self { capacity: Some(bytes), ..self }
    }

    /// The size past which the buffer will not grow, rounded down to the offset alignment.
    /// The default is the largest buffer that the device allows, up to 2 GiB.
    pub fn ceiling(self, bytes: u64) -> Self {
        Self { ceiling: Some(bytes), ..self }
    }

    /// The stages that see the arena's own bind groups. The default is vertex, fragment and compute.
    ///
    /// On Mesa's software Vulkan, a bind that the fragment stage can see makes its draw several
    /// times slower. A [`GroupLayout`](crate::GroupLayout) chooses its own stages.
    pub fn visibility(self, visibility: ShaderStages) -> Self {
        Self { visibility, ..self }
    }

    /// Usages beside those the arena needs, such as `COPY_SRC` to read the buffer back.
    pub fn usage(self, usage: BufferUsages) -> Self {
        Self { usage, ..self }
    }

    /// How shaders read [lists](Arena::push_list). The default is storage if every stage of the
    /// [visibility](Self::visibility) can read it, and uniform windows otherwise.
    pub fn list_access(self, access: Access) -> Self {
        Self { lists: ListOptions { access: Some(access), ..self.lists }, ..self }
    }

    /// The size of the uniform windows through which lists are read without storage. It is raised
    /// to hold one value, and lowered to the device's largest binding.
    ///
    /// The default is 16 KiB. WebGL2 compiles large arrays slowly, and may start sooner with 4 KiB.
    pub fn list_window(self, bytes: u32) -> Self {
        Self { lists: ListOptions { window_bytes: bytes, ..self.lists }, ..self }
    }

    /// Has [`push_visible`](Arena::push_visible) always cull on the GPU, or never. By default it
    /// does where the device can and the pool is large enough to gain.
    ///
    /// `true` needs Vulkan, Metal or WebGPU, lists in storage, and a device that was requested with
    /// `Features::INDIRECT_FIRST_INSTANCE`. A view from back to front is still left to the CPU.
    pub fn cull_on_gpu(self, on_gpu: bool) -> Self {
        Self { cull_on_gpu: Some(on_gpu), ..self }
    }

    /// Creates the arena.
    ///
    /// # Errors
    ///
    /// [`Error::BadOption`] for options that contradict each other or the device's limits,
    /// [`Error::DeviceLimit`] for lists in storage on a device without, and [`Error::Device`] if the
    /// device refuses the buffer.
    #[rustfmt::skip] // The compiler quotes the next line to a caller who has another wgpu.
    pub fn build(self, device: &Device, queue: &Queue) -> Result<Arena> { // On wgpu 30? Turn on the feature `wgpu-30`.
        self.build_on(Gpu::new(device, queue, self.label.clone(), self.visibility)?)
    }

    fn build_on(&self, gpu: Gpu) -> Result<Arena> {
        self.check_usage()?;
        let alignment = gpu.can.limits.min_uniform_buffer_offset_alignment.max(ROW);
        let (capacity, ceiling) = self.sizes(&gpu, alignment)?;
        let form = Form::new(&gpu.can, self.lists, alignment)?;
        let buffer = ValueBuffers::create(&gpu, capacity, self.usage)?;
        let (id, tracker) = (next_id(), Tracker::new(Timeline::default(), alignment, capacity));
        Ok(Arena {
            id,
            store: Store::new(alignment, capacity),
            receipts: Receipts::new(&gpu, &tracker)?,
            tracker,
            fates: Vec::new(),
            uploader: Uploader::new(Pricing { costs: gpu.can.costs(), forced: None }),
            buffers: ValueBuffers::new(buffer, self.usage),
            lists: Lists::new(&gpu, form, 0),
            scenes: Scenes::new(&gpu.can, form, self.cull_on_gpu)?,
            gpu,
            owners: Owners::new(id),
            #[cfg(feature = "reflect")]
            unfit_for_gl: Vec::new(),
            initial_capacity: capacity,
            ceiling,
            epoch: 0,
        })
    }

    fn check_usage(&self) -> Result<()> {
        if self.usage.intersects(BufferUsages::MAP_READ | BufferUsages::MAP_WRITE) {
            let problem = "a uniform buffer cannot be mapped; ask for COPY_SRC and map a copy";
            return Err(Error::bad_option("usage", problem));
        }
        let apart = BufferUsages::INDEX | BufferUsages::BLAS_INPUT | BufferUsages::TLAS_INPUT;
        if self.usage.intersects(apart) {
            let problem = "not every device can keep indices or ray tracing inputs \
                           in a uniform buffer; give them their own";
            return Err(Error::bad_option("usage", problem));
        }
        Ok(())
    }

    fn sizes(&self, gpu: &Gpu, alignment: u32) -> Result<(u32, u32)> {
        let alignment = u64::from(alignment);
        let largest = gpu.can.limits.max_buffer_size.min(LARGEST_BUFFER);
        let asked_ceiling = self.ceiling.unwrap_or(largest);
        if !(alignment..=largest).contains(&asked_ceiling) {
            let problem = format!(
                "{asked_ceiling} bytes; choose from one slot ({alignment}) \
                 to the largest buffer ({largest})"
            );
            return Err(Error::bad_option("ceiling", problem));
        }
        let capacity = self.capacity.unwrap_or(asked_ceiling.min(DEFAULT_CAPACITY.into()));
        if !(1..=asked_ceiling).contains(&capacity) {
            let problem =
                format!("{capacity} bytes; choose from 1 to the ceiling ({asked_ceiling})");
            return Err(Error::bad_option("capacity", problem));
        }
        let ceiling = asked_ceiling / alignment * alignment;
        Ok((capacity.next_multiple_of(alignment).min(ceiling) as u32, ceiling as u32))
    }
}

fn next_id() -> NonZeroU32 {
    static ARENAS: AtomicU32 = AtomicU32::new(0);
    NonZeroU32::MIN.saturating_add(ARENAS.fetch_add(1, Ordering::Relaxed))
}
