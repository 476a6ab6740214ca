//! The demo in a winit window, on the desktop or in a page.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use glam::UVec2;
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy, OwnedDisplayHandle};
use winit::keyboard::ModifiersState;
use winit::window::{Window, WindowId};

use crate::demo::Demo;
use crate::gpu::{self, Gpu};
use crate::keys::{self, Action};
use crate::options::{Options, Settings};
use crate::platform;
use crate::scene::Scene;

/// The outcome of a step that a browser can only take asynchronously.
pub enum Outcome<S: Scene> {
    Opened(Result<Box<Screen<S>>>),
    Finished(Result<()>),
}

pub struct App<S: Scene> {
    /// Until the window is asked for.
    options: Option<Options>,
    screen: Option<Box<Screen<S>>>,
    proxy: EventLoopProxy<Outcome<S>>,
    pub result: Result<()>,
}

/// A window with the demo running in it.
pub struct Screen<S: Scene> {
    demo: Demo<S>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface must be configured before its next use.
    outdated: bool,
    title: String,
    /// The settings, and whether the panel is open, as the platform was last told.
    shown: Option<(Settings, bool)>,
    /// Gathers the mouse and touches for the panel.
    pointer: egui_winit::State,
    modifiers: ModifiersState,
    instance: wgpu::Instance,
    window: Arc<Window>,
}

impl<S: Scene> App<S> {
    pub fn new(event_loop: &EventLoop<Outcome<S>>, options: Options) -> Self {
        Self {
            options: Some(options),
            screen: None,
            proxy: event_loop.create_proxy(),
            result: Ok(()),
        }
    }

    fn spawn(&self, step: impl Future<Output = Outcome<S>> + 'static) {
        let proxy = self.proxy.clone();
        // The send fails only if the loop has ended, and then nobody is waiting.
        platform::spawn(async move { drop(proxy.send_event(step.await)) });
    }

    fn stop(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        self.screen = None;
        self.result = result;
        event_loop.exit();
    }
}

impl<S: Scene> ApplicationHandler<Outcome<S>> for App<S> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(options) = self.options.take() else { return };
        let window = event_loop.create_window(platform::window_attributes());
        let display = event_loop.owned_display_handle();
        self.spawn(async {
            Outcome::Opened(match window {
                Ok(window) => Screen::open(Arc::new(window), display, options).await.map(Box::new),
                Err(error) => Err(anyhow::anyhow!("cannot open a window: {error}")),
            })
        });
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, outcome: Outcome<S>) {
        match outcome {
            Outcome::Opened(Ok(screen)) => self.screen.insert(screen).window.request_redraw(),
            Outcome::Opened(Err(error)) => self.stop(event_loop, Err(error)),
            Outcome::Finished(result) => self.stop(event_loop, result),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        if let Err(error) = screen.handle(event) {
            self.stop(event_loop, Err(error));
        } else if let Some(screen) = self.screen.take_if(|screen| screen.demo.is_over()) {
            self.spawn(async move { Outcome::Finished(screen.demo.finish().await) });
        }
    }

    #[cfg(target_arch = "wasm32")]
    fn exiting(&mut self, _: &ActiveEventLoop) {
        // In a browser, `main` returned long ago.
        match &self.result {
            Ok(()) => platform::show_end(),
            Err(error) => platform::show_error(error),
        }
    }
}

impl<S: Scene> Screen<S> {
    async fn open(
        window: Arc<Window>,
        display: OwnedDisplayHandle,
        options: Options,
    ) -> Result<Self> {
        let mut descriptor = gpu::instance_descriptor().with_display_handle(Box::new(display));
        descriptor.backends &= options.platform.backends();
        let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
        let surface = instance.create_surface(window.clone()).context(NoAdapter)?;
        let adapter = wgpu::util::initialize_adapter_from_env_or_default(&instance, Some(&surface))
            .await
            .context(NoAdapter)?;

        // A page's canvas has no size until it is laid out.
        let size = to_uvec2(window.inner_size()).max(UVec2::ONE);
        let mut config = surface.get_default_config(&adapter, size.x, size.y).context(NoAdapter)?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        config.format = (surface.get_capabilities(&adapter).formats.into_iter())
            .find(|format| matches!(format, TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm))
            .context("the window offers no plain 8-bit colour format")?;
        let gpu = Gpu::new(&adapter, config.format, options.msaa).await?;
        let demo = Demo::new(gpu, options, UVec2::ONE)?;
        let (context, viewport) = (demo.panel.context.clone(), egui::ViewportId::ROOT);
        let pointer = egui_winit::State::new(context, viewport, &window, None, None, None);
        Ok(Self {
            demo,
            surface,
            config,
            outdated: true,
            title: String::new(),
            shown: None,
            pointer,
            modifiers: ModifiersState::empty(),
            instance,
            window,
        })
    }

    fn handle(&mut self, event: WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => self.redraw()?,
            WindowEvent::Resized(_) | WindowEvent::Occluded(false) => {
                self.outdated = true;
                self.window.request_redraw();
            }
            WindowEvent::CloseRequested => self.demo.act(Action::Quit)?,
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            // Every control has a key, so the panel takes no focus and Tab stays the browser's.
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                let settings = self.demo.options.settings;
                if event.state.is_pressed()
                    && !(event.repeat || is_synthetic)
                    && let Some(action) = keys::action(&event.logical_key, self.modifiers, settings)
                {
                    self.demo.act(action)?;
                }
            }
            event => drop(self.pointer.on_window_event(&self.window, &event)),
        }
        Ok(())
    }

    fn redraw(&mut self) -> Result<()> {
        self.demo.check_device()?;
        let device = &self.demo.gpu.device;
        let largest = UVec2::splat(device.limits().max_texture_dimension_2d);
        let size = to_uvec2(self.window.inner_size()).min(largest);
        if size.min_element() == 0 {
            return Ok(()); // Minimised: the next resize starts the frames again.
        }
        if std::mem::take(&mut self.outdated) {
            (self.config.width, self.config.height) = size.into();
            self.surface.configure(device, &self.config);
            self.demo.resize(size);
        }
        self.window.request_redraw();

        // Acquired before anything is written, so a skipped frame leaves nothing half done.
        let frame = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => frame,
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.outdated = true;
                frame
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Ok(()),
            CurrentSurfaceTexture::Outdated => {
                self.outdated = true;
                return Ok(());
            }
            CurrentSurfaceTexture::Lost => {
                self.surface = self.instance.create_surface(self.window.clone())?;
                self.outdated = true;
                return Ok(());
            }
            CurrentSurfaceTexture::Validation => bail!("the window's surface is invalid"),
        };
        self.demo.panel.add_input(self.pointer.take_egui_input(&self.window));
        self.demo.frame(&frame.texture.create_view(&Default::default()), None)?;
        self.window.pre_present_notify();
        self.demo.gpu.queue.present(frame);
        self.show_state();
        Ok(())
    }

    /// Brings the title and a page's links up to date.
    fn show_state(&mut self) {
        let (settings, open) = (self.demo.options.settings, self.demo.panel.open);
        if self.shown.replace((settings, open)) != Some((settings, open)) {
            platform::show_settings(settings, open);
        }
        let paused = if self.demo.paused { ", paused" } else { "" };
        let title = format!("uniform-arena: {}{paused}", S::title(&settings));
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }
}

/// Marks the errors after which a desktop can still run without a window.
#[derive(Debug)]
pub struct NoAdapter;

impl std::fmt::Display for NoAdapter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("no graphics adapter can draw to the window")
    }
}

fn to_uvec2(size: PhysicalSize<u32>) -> UVec2 {
    UVec2::new(size.width, size.height)
}
