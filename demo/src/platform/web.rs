//! The browser: flags come from the address, and output goes to the console.

use anyhow::{Result, anyhow};
use clap::CommandFactory;
use web_sys::{console, js_sys};
use winit::event_loop::EventLoop;
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::WindowAttributes;

use crate::demo::Demo;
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

/// Reads `?objects=100&verify` as `--objects=100 --verify`.
pub fn options() -> Result<Options> {
    console_error_panic_hook::set_once();
    let query =
        page().location().search().and_then(|query| web_sys::UrlSearchParams::new_with_str(&query));
    let query = query.map_err(|error| anyhow!("cannot read the address: {error:?}"))?;
    let mut command = Options::command();
    command.build();
    let mut arguments = vec![command.get_name().to_owned()];
    for key in query.keys().into_iter().flatten().filter_map(|key| key.as_string()) {
        let Some(flag) = command.get_arguments().find(|flag| flag.get_long() == Some(&key)) else {
            // Links gather keys of their own as they are passed around.
            console::warn_1(&format!("\"{key}\" is no option of the demo's; see ?help").into());
            continue;
        };
        let value = query.get(&key).unwrap_or_default();
        let argument = match (flag.get_action().takes_values(), &*value.to_lowercase()) {
            (false, "0" | "false" | "no" | "off") => continue,
            (false, "1" | "true" | "yes" | "on") | (_, "") => format!("--{key}"),
            _ => format!("--{key}={value}"),
        };
        if !arguments.contains(&argument) {
            arguments.push(argument);
        }
    }
    Options::read(arguments)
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
    if error.is::<NoAdapter>() {
        let cure = "The demo needs WebGPU or WebGL2, and this browser offers neither. Turn on \
                    hardware acceleration in its settings, or try another browser.";
        announce("failed", cure);
    } else {
        announce("failed", &format!("The demo cannot go on: {details}"));
    }
}

pub fn show_end() {
    announce("ended", "The demo has stopped.");
}

/// Fills in the notice of `index.html`, whose styles know each `state`.
fn announce(state: &str, text: &str) {
    if let Some(element) = page().document().and_then(|page| page.get_element_by_id("message")) {
        element.set_text_content(Some(text));
        element.set_class_name(state);
    }
}

fn page() -> web_sys::Window {
    web_sys::window().expect("the demo runs in a page, not a worker")
}
