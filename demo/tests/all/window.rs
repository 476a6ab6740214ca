//! The demo in a real window, on an X server of the test's own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::run::{Picture, Run, demo, without_adapter};

const PATIENCE: Duration = Duration::from_secs(120);

/// A process that ends with the test, even one that fails.
struct Process(Option<Child>);

impl Process {
    fn start(command: &mut Command) -> Self {
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        Self(Some(child.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"))))
    }

    fn finish(mut self) -> Run {
        wait_for("the process to end", || self.0.as_mut()?.try_wait().unwrap());
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
    }
}

struct Display {
    name: String,
    _server: Process,
}

impl Display {
    fn start() -> Self {
        let flags = "-displayfd 1 -screen 0 1600x1000x24 -noreset -nolisten tcp";
        let mut server = Process::start(Command::new("Xvfb").args(flags.split(' ')));
        let mut output =
            BufReader::new(server.0.as_mut().unwrap().stdout.as_mut().unwrap()).lines();
        Self { name: format!(":{}", output.next().expect("Xvfb ended").unwrap()), _server: server }
    }

    fn run(&self, command: &mut Command) -> Process {
        Process::start(command.env("DISPLAY", &self.name))
    }

    /// Runs `script` on the demo's window, once that is there and its title has `words`.
    fn xdotool(&self, words: &str, script: &str) {
        let mut command = Command::new("xdotool");
        command.args(["search", "--sync", "--name", words]).args(script.split_whitespace());
        let run = self.run(&mut command).finish();
        assert_eq!(run.code, Some(0), "xdotool {script}: {}", run.stderr);
    }
}

fn wait_for<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        sleep(Duration::from_millis(20));
    }
}

#[test]
#[ignore = "needs a graphics adapter, Xvfb and xdotool"]
fn the_window_survives_resizing_and_hiding_and_follows_the_keys() {
    let (display, folder) = (Display::start(), tempfile::tempdir().unwrap());
    let path = folder.path().join("shot.png");
    let process = display.run(demo("--objects 1000 --verify --json --screenshot").arg(&path));

    // The title follows the frames that were drawn, so each step waits for the one before it.
    display.xdotool("1000 objects.*dynamic", "windowsize --sync 1 1 windowfocus --sync key m");
    display.xdotool(
        "batched",
        "windowunmap --sync windowsize 700 900 windowmap --sync windowfocus --sync key m",
    );
    display.xdotool("per-object", "key Down key space key h key m key m");
    display.xdotool(
        "100 objects.*dynamic",
        "windowsize --sync 900 500 key space key h key Up key Right key m",
    );
    display.xdotool("1000 objects, 30% changing, batched", "key q");

    let report = process.finish().report();
    let outcome = ["objects", "dirty", "mode", "size", "verified"].map(|key| &report[key]);
    assert_eq!(json!(outcome), json!([1000, 0.3, "batched", [900, 500], true]));
    assert!(Picture::read(&path).colors() > 1000, "the island is missing");
}

#[test]
#[ignore = "needs a graphics adapter, Xvfb and xdotool"]
fn the_panel_follows_the_mouse() {
    let display = Display::start();
    let process = display.run(&mut demo("--objects 100 --verify --json"));
    // A click that is sent to a window, rather than made with the pointer, is ignored.
    let click = |x: u32, y: u32| format!("mousemove --window %1 {x} {y} click --window 0 1");

    display.xdotool("100 objects.*dynamic", &click(100, 140));
    display.xdotool("batched", &click(242, 262));
    display.xdotool("100% changing", &click(215, 40));
    display.xdotool("paused", "windowfocus --sync key ctrl+m key q");

    let report = process.finish().report();
    let outcome = ["dirty", "mode", "verified"].map(|key| &report[key]);
    assert_eq!(json!(outcome), json!([1.0, "batched", true]));
}

#[test]
#[ignore = "needs Xvfb"]
fn with_a_display_but_no_adapter_it_runs_without_the_window() {
    let run =
        Display::start().run(&mut without_adapter("--objects 100 --frames 2 --json")).finish();
    assert_eq!(run.report()["backend"], "noop");
    assert!(run.stderr.contains("without a window") && run.stderr.contains("nothing is drawn"));
}
