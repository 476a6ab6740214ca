//! What a device can do, and holding values and buffers against that before wgpu does.

use wgpu::{Backend, Device, Features, Limits, ShaderStages};

use super::scopes::attempt;
use crate::error::{Error, Result};
use crate::plan::Costs;
use crate::value::{Access, Shape};

/// Offsets into pools and lists are 32 bits, and their sums must be too.
const LARGEST_ARRAY: u64 = 1 << 30;

const USE_WINDOWS: &str = "draw the batch with `Access::Uniform`";
const SPLIT_THE_VALUE: &str =
    "raise the limit, or split it: the elements of a large array can each be a value of a pool";

#[derive(Clone, Debug)]
pub(crate) struct Capabilities {
    pub limits: Limits,
    pub backend: Backend,
    is_software: bool,
    /// The stages that see the arena's own bind groups.
    pub visibility: ShaderStages,
    /// OpenGL without storage in the vertex stage reports the fragment stage's limit.
    has_storage_in_every_stage: bool,
    /// What an indirect draw of a list needs, and the device lacks.
    pub lack_for_indirect_draws: Option<&'static str>,
}

impl Capabilities {
    pub fn new(device: &Device, visibility: ShaderStages) -> Result<Self> {
        check_visibility(visibility, device.features())?;
        let (limits, info) = (device.limits(), device.adapter_info());
        let probed = limits.max_storage_buffers_per_shader_stage.min(2);
        let entry = |binding| Shape::storage(4).fixed_layout_entry(binding, visibility);
        let entries = &(0..probed).map(entry).collect::<Vec<_>>();
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some("probe"), entries };
        let probe = attempt(device, info.backend, || device.create_bind_group_layout(&descriptor));
        Ok(Self {
            limits,
            backend: info.backend,
            is_software: info.device_type == wgpu::DeviceType::Cpu,
            visibility,
            has_storage_in_every_stage: probe.is_ok(),
            lack_for_indirect_draws: lack_for_indirect_draws(device, info.backend),
        })
    }

    pub fn is_webgpu(&self) -> bool {
        self.backend == Backend::BrowserWebGpu
    }

    pub fn is_gl(&self) -> bool {
        self.backend == Backend::Gl
    }

    /// WebGL2 has none. wgpu does not check, and the call panics.
    pub fn has_base_vertex(&self) -> bool {
        !(self.is_gl() && cfg!(target_family = "wasm"))
    }

    pub fn costs(&self) -> Costs {
        if self.is_software { Costs::SOFTWARE } else { Costs::HARDWARE }
    }

    /// Whether a buffer may have the usage, for any stage at all.
    pub fn has_storage(&self) -> bool {
        self.limits.max_storage_buffers_per_shader_stage > 0
    }

    /// Refuses unless every stage of the visibility can read `needed` storage buffers.
    pub fn check_storage(&self, needed: u32, cure: &'static str) -> Result<()> {
        let (limit, available) = match self.limits.max_storage_buffers_per_shader_stage {
            few if few < needed => ("max_storage_buffers_per_shader_stage", few),
            _ if self.has_storage_in_every_stage => return Ok(()),
            _ => ("max_storage_buffers_in_vertex_stage", 0),
        };
        Err(Error::DeviceLimit { limit, available: available.into(), needed: needed.into(), cure })
    }

    pub fn check_fits_binding(&self, what: &'static str, shape: Shape) -> Result<()> {
        self.check_fits_binding_or(what, shape, SPLIT_THE_VALUE)
    }

    pub fn check_fits_binding_or(
        &self,
        what: &'static str,
        shape: Shape,
        cure: &'static str,
    ) -> Result<()> {
        let limit = match shape.storage_element {
            None => self.limits.max_uniform_buffer_binding_size,
            Some(_) => self.largest_storage_window()?,
        };
        if shape.size > limit {
            return Err(Error::TooLarge { what, size: shape.size, limit, cure });
        }
        Ok(())
    }

    pub fn check_storage_at(&self, what: &'static str, shape: Shape, offset: u32) -> Result<()> {
        self.check_fits_binding(what, shape)?;
        // Only a batch that `rebuild` brought over from another device can be misaligned.
        let available = u64::from(self.limits.min_storage_buffer_offset_alignment);
        let needed = 1 << offset.trailing_zeros();
        if available > needed {
            let limit = "min_storage_buffer_offset_alignment";
            return Err(Error::DeviceLimit { limit, available, needed, cure: USE_WINDOWS });
        }
        Ok(())
    }

    /// The most that one buffer of a pool or of lists may hold.
    pub fn ceiling(&self, access: Access) -> Ceiling {
        let Limits { max_buffer_size, max_storage_buffer_binding_size: binding, .. } = self.limits;
        let (bytes, limit) = if access == Access::Storage && binding <= max_buffer_size {
            (binding, "max_storage_buffer_binding_size")
        } else {
            (max_buffer_size, "max_buffer_size")
        };
        let limit = (bytes <= LARGEST_ARRAY).then_some(limit);
        Ceiling { bytes: bytes.min(LARGEST_ARRAY) & !15, limit }
    }

    fn largest_storage_window(&self) -> Result<u64> {
        self.check_storage(1, USE_WINDOWS)?;
        if self.limits.max_dynamic_storage_buffers_per_pipeline_layout == 0 {
            let limit = "max_dynamic_storage_buffers_per_pipeline_layout";
            return Err(Error::DeviceLimit { limit, available: 0, needed: 1, cure: USE_WINDOWS });
        }
        Ok(self.limits.max_storage_buffer_binding_size)
    }
}

/// The size past which a buffer cannot grow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ceiling {
    pub bytes: u64,
    /// The device's limit that sets it, unless the arena's own is lower.
    limit: Option<&'static str>,
}

impl Ceiling {
    /// `cure` is what helps beside a higher limit.
    pub fn check(self, needed: u64, cure: &'static str) -> Result<()> {
        match self.limit {
            _ if needed <= self.bytes => Ok(()),
            Some(limit) => Err(Error::DeviceLimit { limit, available: self.bytes, needed, cure }),
            None => Err(Error::OutOfRange {
                what: "bytes of a pool or a list",
                requested: needed,
                start: 0,
                end: self.bytes + 1,
                problem: format!(
                    "on any device a pool or a list holds at most {} bytes, got {needed}",
                    self.bytes
                )
                .into(),
                cure,
            }),
        }
    }

    /// The size of a buffer for `needed` bytes. Doubling keeps all that growth ever copies within
    /// the final size.
    pub fn size_for(self, needed: u64) -> u64 {
        needed.next_power_of_two().min(self.bytes)
    }
}

fn lack_for_indirect_draws(device: &Device, backend: Backend) -> Option<&'static str> {
    // On Direct3D 12 a shader sees the first instance only under a flag that a device does not
    // reveal. GL orders only the next use of a buffer after a shader's writes.
    if matches!(backend, Backend::Dx12 | Backend::Gl) {
        return Some("Vulkan, Metal or WebGPU");
    }
    if !device.features().contains(Features::INDIRECT_FIRST_INSTANCE) {
        return Some("a device that was requested with `Features::INDIRECT_FIRST_INSTANCE`");
    }
    let usage = wgpu::BufferUsages::INDIRECT;
    let probe =
        wgpu::BufferDescriptor { label: Some("probe"), size: 16, usage, mapped_at_creation: false };
    attempt(device, backend, || device.create_buffer(&probe)).err().map(|_| "indirect draws")
}

fn check_visibility(visibility: ShaderStages, features: Features) -> Result<()> {
    let mut offered = ShaderStages::VERTEX_FRAGMENT | ShaderStages::COMPUTE;
    if features.contains(Features::EXPERIMENTAL_MESH_SHADER) {
        offered |= ShaderStages::TASK | ShaderStages::MESH;
    }
    if visibility.is_empty() || !offered.contains(visibility) {
        let names: Vec<_> = offered.iter_names().map(|(name, _)| name).collect();
        let problem = format!(
            "name at least one stage, and on this device only {}; \
             other stages need a bind group of your own",
            names.join(", ")
        );
        return Err(Error::bad_option("visibility", problem));
    }
    Ok(())
}
