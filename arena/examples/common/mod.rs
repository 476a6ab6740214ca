//! The wgpu plumbing that the examples share. None of it knows of the arena.

#[allow(dead_code, reason = "not every example uses all of it")]
mod canvas;

pub use canvas::Canvas;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Opens the best adapter, or the one that `WGPU_BACKEND` asks for.
pub fn open() -> Outcome<(wgpu::Device, wgpu::Queue)> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let required_limits = wgpu::Limits::downlevel_defaults();
    // With it, the GPU can cull a pool.
    let required_features = adapter.features() & wgpu::Features::INDIRECT_FIRST_INSTANCE;
    let descriptor =
        wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    Ok(pollster::block_on(adapter.request_device(&descriptor))?)
}
