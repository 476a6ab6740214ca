//! The browser: flags come from the address, and output goes to the console.

use anyhow::{Result, anyhow, bail};
use web_sys::{console, js_sys};
use winit::event_loop::EventLoop;
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::WindowAttributes;

use crate::demo::Demo;
use crate::options::Options;
use crate::scene::Scene;
use crate::window::App;

#[derive(Clone, clap::Args)]
pub struct Flags {
    /// Use WebGL2 even if the browser has WebGPU
    #[arg(long)]
    webgl: bool,
}

impl Flags {
    pub fn backends(&self) -> wgpu::Backends {
        if self.webgl { wgpu::Backends::GL } else { wgpu::Backends::all() }
    }
}

/// Reads `?objects=100&verify` as `--objects=100 --verify`.
pub fn options() -> Result<Options> {
    console_error_panic_hook::set_once();
    let query =
        page().location().search().and_then(|query| web_sys::UrlSearchParams::new_with_str(&query));
    let query = query.map_err(|error| anyhow!("cannot read the address: {error:?}"))?;
    let flags =
        query.keys().into_iter().flatten().filter_map(|key| key.as_string()).map(|key| match query
            .get(&key)
            .filter(|value| !value.is_empty())
        {
            Some(value) => format!("--{key}={value}"),
            None => format!("--{key}"),
        });
    Options::read([env!("CARGO_PKG_NAME").to_owned()].into_iter().chain(flags))
}

pub fn run<S: Scene>(options: Options) -> Result<()> {
    let event_loop = EventLoop::with_user_event().build()?;
    let app = App::<S>::new(&event_loop, options);
    event_loop.spawn_app(app);
    Ok(())
}

pub fn window_attributes() -> WindowAttributes {
    WindowAttributes::default().with_title("uniform-arena").with_append(true)
}

/// A browser takes its own screenshots.
pub async fn save_screenshot<S: Scene>(_: &mut Demo<S>) -> Result<()> {
    Ok(())
}

pub fn spawn(task: impl Future<Output = ()> + 'static) {
    wasm_bindgen_futures::spawn_local(task);
}

/// Returns to the browser's event loop, the only place where GPU work is seen to finish.
pub async fn pause() {
    let timer = js_sys::Promise::new(&mut |resolve, _| {
        page().set_timeout_with_callback(&resolve).expect("a page can set a timer");
    });
    wasm_bindgen_futures::JsFuture::from(timer).await.expect("a timer is never rejected");
}

pub fn print(text: &str) -> Result<()> {
    console::log_1(&text.into());
    Ok(())
}

pub fn show_help(help: clap::Error) -> Result<Options> {
    bail!("{help}")
}

pub fn show_error(error: &anyhow::Error) {
    let message = format!("{error:#}");
    console::error_1(&message.as_str().into());
    if let Some(element) = page().document().and_then(|page| page.get_element_by_id("message")) {
        element.set_text_content(Some(&message));
    }
}

fn page() -> web_sys::Window {
    web_sys::window().expect("the demo runs in a page, not a worker")
}
