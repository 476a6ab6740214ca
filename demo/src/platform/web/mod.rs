//! The browser: flags come from the address, and output goes to the console.

mod address;
mod links;

use anyhow::{Result, anyhow};
use web_sys::{console, js_sys};
use winit::event_loop::EventLoop;
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::WindowAttributes;

use self::address::Address;
pub use self::links::show_settings;
use crate::demo::{Demo, TooManyObjects};
use crate::options::Options;
use crate::scene::Scene;
use crate::window::{App, NoAdapter};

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

pub fn options() -> Result<Options> {
    console_error_panic_hook::set_once();
    let query =
        page().location().search().and_then(|query| web_sys::UrlSearchParams::new_with_str(&query));
    let query = query.map_err(|error| anyhow!("cannot read the address: {error:?}"))?;
    let keys = query.keys().into_iter().flatten().filter_map(|key| key.as_string());
    let values = query.values().into_iter().flatten().filter_map(|value| value.as_string());
    let address = Address::read(keys.zip(values));
    links::carry(&address.accepted);
    if !address.ignored.is_empty() {
        let text = address.ignored.join("\n");
        console::warn_1(&text.as_str().into());
        if let Some(warning) = element("warning") {
            warning.set_text_content(Some(&text));
        }
    }
    address.options()
}

pub fn run<S: Scene>(options: Options) -> Result<()> {
    let event_loop = EventLoop::with_user_event().build()?;
    let app = App::<S>::new(&event_loop, options);
    event_loop.spawn_app(app);
    Ok(())
}

pub fn window_attributes() -> WindowAttributes {
    // Tab, F5 and the like go on working. The page keeps touches from scrolling it.
    WindowAttributes::default()
        .with_title("uniform-arena")
        .with_append(true)
        .with_prevent_default(false)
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
    Err(help.into())
}

pub fn show_error(error: &anyhow::Error) {
    if let Some(help) = error.downcast_ref::<clap::Error>() {
        return announce(
            "help",
            &format!("In the address, --objects 500 is ?objects=500.\n\n{help}"),
        );
    }
    let details = format!("{error:#}");
    console::error_1(&details.as_str().into());
    if error.is::<TooManyObjects>() {
        links::leave_out("objects");
    }
    if error.is::<NoAdapter>() {
        let lack = if links::carries("webgl") {
            "The address asks for WebGL2, and this browser does not offer it."
        } else {
            "The demo needs WebGPU or WebGL2, and this browser offers neither."
        };
        let cure = "Turn on hardware acceleration in its settings, or try another browser.";
        announce("failed", &format!("{lack} {cure}"));
    } else {
        announce("failed", &format!("The demo cannot go on: {details}"));
    }
}

pub fn show_end() {
    announce("ended", "The demo has stopped.");
}

/// Fills in the notice of `index.html`, whose styles know each `state`.
fn announce(state: &str, text: &str) {
    if let Some(element) = element("message") {
        element.set_text_content(Some(text));
        element.set_class_name(state);
    }
}

fn element(id: &str) -> Option<web_sys::Element> {
    page().document()?.get_element_by_id(id)
}

fn page() -> web_sys::Window {
    web_sys::window().expect("the demo runs in a page, not a worker")
}
