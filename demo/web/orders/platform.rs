//! What differs between a page and a desktop.

use anyhow::Result;

pub use self::host::{pause, print, run};

/// WebGPU where a browser has it, and otherwise WebGL2, each with its usual limits.
pub async fn open() -> Result<(wgpu::Device, wgpu::Queue)> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
    let surface = host::surface(&instance)?;
    let adapter =
        wgpu::util::initialize_adapter_from_env_or_default(&instance, surface.as_ref()).await?;
    let required_limits = match adapter.get_info().backend {
        wgpu::Backend::Gl => wgpu::Limits::downlevel_webgl2_defaults(),
        _ => wgpu::Limits::default(),
    };
    Ok(adapter
        .request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() })
        .await?)
}

#[cfg(target_arch = "wasm32")]
mod host {
    use anyhow::{Context, Result};
    use web_sys::js_sys::Promise;
    use web_sys::wasm_bindgen::JsCast;

    pub fn run(task: impl Future<Output = Result<()>> + 'static) {
        console_error_panic_hook::set_once();
        wasm_bindgen_futures::spawn_local(async {
            task.await.expect("the orders cannot be tried")
        });
    }

    /// WebGL2 has no adapter without one.
    pub fn surface(instance: &wgpu::Instance) -> Result<Option<wgpu::Surface<'static>>> {
        let canvas =
            web_sys::window().and_then(|page| page.document()?.create_element("canvas").ok());
        let canvas = canvas.context("cannot make a canvas")?.unchecked_into();
        Ok(Some(instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?))
    }

    /// Returns to the browser's event loop, the only place where GPU work is seen to finish.
    pub async fn pause() {
        let page = web_sys::window().expect("this runs in a page");
        let timer = Promise::new(&mut |resolve, _| {
            page.set_timeout_with_callback(&resolve).expect("a page can set a timer");
        });
        wasm_bindgen_futures::JsFuture::from(timer).await.expect("a timer is never rejected");
    }

    pub fn print(line: &str) {
        web_sys::console::log_1(&line.into());
    }
}

#[cfg(not(target_arch = "wasm32"))]
mod host {
    use anyhow::Result;

    pub fn run(task: impl Future<Output = Result<()>>) {
        pollster::block_on(task).expect("the orders cannot be tried");
    }

    pub fn surface(_: &wgpu::Instance) -> Result<Option<wgpu::Surface<'static>>> {
        Ok(None)
    }

    pub async fn pause() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }

    pub fn print(line: &str) {
        println!("{line}");
    }
}
