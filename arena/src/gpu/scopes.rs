//! Creating things on a device without reaching the panic of its error handler.

use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use wgpu::{Backend, Device, ErrorFilter};

/// Creates something, and returns the error that wgpu would have sent to its handler.
///
/// A browser answers too late for that, so there the error is left to the handler.
pub(crate) fn attempt<T>(
    device: &Device,
    backend: Backend,
    create: impl FnOnce() -> T,
) -> Result<T, wgpu::Error> {
    if backend == Backend::BrowserWebGpu {
        return Ok(create());
    }
    let scopes = [ErrorFilter::Validation, ErrorFilter::OutOfMemory, ErrorFilter::Internal]
        .map(|filter| device.push_error_scope(filter));
    let mut result = Ok(create());
    for scope in scopes.into_iter().rev() {
        if let Poll::Ready(Some(error)) = poll(pin!(scope.pop())) {
            result = Err(error);
        }
    }
    result
}

trait Answer: Future<Output = Option<wgpu::Error>> + wgpu::WasmNotSend {}

impl<F: Future<Output = Option<wgpu::Error>> + wgpu::WasmNotSend> Answer for F {}

/// Whether something was valid, which a browser says only in a later task.
pub(super) struct Verdict(Pin<Box<dyn Answer>>);

impl Verdict {
    pub fn on<T>(device: &Device, create: impl FnOnce() -> T) -> (T, Self) {
        let scope = device.push_error_scope(ErrorFilter::Validation);
        (create(), Self(Box::pin(scope.pop())))
    }

    /// It must not be asked again once it is ready.
    pub fn poll(&mut self) -> Poll<Option<wgpu::Error>> {
        poll(self.0.as_mut())
    }
}

impl std::fmt::Debug for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Verdict")
    }
}

fn poll<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}
