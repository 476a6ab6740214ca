//! The desktop: flags, files, and what to do when there is no display or no adapter.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use glam::UVec2;
use winit::dpi::LogicalSize;
use winit::event_loop::EventLoop;
use winit::window::WindowAttributes;

use crate::demo::Demo;
use crate::gpu::{self, Gpu};
use crate::options::{Options, Settings};
use crate::scene::Scene;
use crate::window::{App, NoAdapter};

const SIZE: UVec2 = UVec2::new(1280, 720);
const HEADLESS_FRAMES: u64 = 60;
/// Without a window, time passes in equal steps, so the same flags give the same picture.
const HEADLESS_STEP: f64 = 1.0 / 60.0;
const FALLBACK_SCREENSHOT: &str = "uniform-arena-demo.png";

#[derive(Clone, clap::Args)]
pub struct Flags {
    /// Draw without a window
    #[arg(long)]
    headless: bool,
    /// Save the last frame as a PNG
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
}

impl Flags {
    pub fn backends(&self) -> wgpu::Backends {
        wgpu::Backends::all()
    }
}

pub fn options() -> Result<Options> {
    let options = Options::read(std::env::args_os())?;
    options.platform.screenshot.as_deref().map(check_writable).transpose()?;
    Ok(options)
}

pub fn run<S: Scene>(mut options: Options) -> Result<()> {
    let gpu = if options.platform.headless {
        headless_gpu(options.msaa)?
    } else {
        let reason = match EventLoop::with_user_event().build() {
            Err(_) => "there is no display".to_owned(),
            Ok(event_loop) => {
                let mut app = App::<S>::new(&event_loop, options.clone());
                event_loop.run_app(&mut app)?;
                match app.result {
                    Err(error) if error.is::<NoAdapter>() => error.to_string(),
                    result => return result,
                }
            }
        };
        eprintln!("Running without a window: {reason}.");
        let gpu = headless_gpu(options.msaa)?;
        if gpu.draws() {
            options.platform.screenshot.get_or_insert(FALLBACK_SCREENSHOT.into());
        }
        gpu
    };

    options.frames.get_or_insert(HEADLESS_FRAMES);
    let mut demo = Demo::<S>::new(gpu, options, SIZE)?;
    let target = demo.offscreen_target();
    while !demo.is_over() {
        demo.frame(&target, Some(HEADLESS_STEP))?;
        // There is no swapchain to keep frames from piling up.
        wait_until_idle(&demo.gpu.device)?;
    }
    pollster::block_on(demo.finish())
}

/// On GL, even an indefinite wait times out after two seconds, and a frame can take longer.
fn wait_until_idle(device: &wgpu::Device) -> Result<(), wgpu::PollError> {
    for _ in 0..100 {
        match device.poll(wgpu::PollType::wait_indefinitely()) {
            Err(wgpu::PollError::Timeout) => {}
            result => return result.map(drop),
        }
    }
    Err(wgpu::PollError::Timeout)
}

/// A real device if there is one, or else wgpu's noop backend, which uploads but cannot draw.
pub fn headless_gpu(msaa: Option<bool>) -> Result<Gpu> {
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let instance = wgpu::Instance::new(gpu::instance_descriptor());
    match pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None)) {
        Ok(adapter) => pollster::block_on(Gpu::new(&adapter, format, msaa)),
        Err(_) => {
            eprintln!(
                "No graphics adapter was found, so nothing is drawn; the arena runs on wgpu's noop \
                 backend. Install your GPU's driver, or Mesa's software one (on Debian and Ubuntu: \
                 apt install mesa-vulkan-drivers libvulkan1)."
            );
            Ok(Gpu::noop())
        }
    }
}

pub fn window_attributes() -> WindowAttributes {
    WindowAttributes::default()
        .with_title("uniform-arena")
        .with_inner_size(LogicalSize::new(SIZE.x, SIZE.y))
}

pub async fn save_screenshot<S: Scene>(demo: &mut Demo<S>) -> Result<()> {
    let Some(path) = demo.options.platform.screenshot.clone() else { return Ok(()) };
    let (size, pixels) = demo.screenshot().await?;
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, size.x, size.y);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(pixels.as_flattened())?;
    fs::write(&path, png).with_context(|| cannot_write(&path))?;
    eprintln!("Saved {}", std::path::absolute(path)?.display());
    Ok(())
}

/// Fails before the run rather than after it, and leaves the path as it was.
fn check_writable(path: &Path) -> Result<()> {
    let probe = match File::create_new(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            File::options().append(true).open(path).map(drop)
        }
        created => created.map(drop).and_then(|()| fs::remove_file(path)),
    };
    probe.with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write the screenshot to {path:?}")
}

pub fn spawn(task: impl Future<Output = ()>) {
    pollster::block_on(task);
}

/// Gives the GPU a moment.
pub async fn pause() {
    std::thread::sleep(Duration::from_millis(1));
}

pub fn print(text: &str) -> Result<()> {
    writeln!(io::stdout(), "{text}").context("cannot print the figures")
}

/// A desktop has no links to keep up.
pub fn show_settings(_: Settings, _panel_is_open: bool) {}

pub fn show_help(help: clap::Error) -> Result<Options> {
    help.exit()
}

pub fn show_error(error: &anyhow::Error) {
    eprintln!("error: {error:#}");
}
