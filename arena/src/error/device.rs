//! What is said of the device.

use std::error::Error;
use std::fmt::{self, Formatter};
use std::ops::Deref;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// Why a device did not do what an arena asked of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceFault {
    /// It has no memory for it now.
    OutOfMemory,
    /// It is lost or destroyed, for good.
    Lost,
    /// It is alive, and has refused a buffer or a submit.
    Refused,
}

/// An error of wgpu's, in a form that can be cloned and compared. It is never changed, so no panic
/// can leave it broken.
pub struct Cause(AssertUnwindSafe<Arc<dyn Error + Send + Sync>>);

impl Cause {
    pub(crate) fn new(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self(AssertUnwindSafe(error.into().into()))
    }
}

impl Deref for Cause {
    type Target = dyn Error + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &**self.0
    }
}

impl Clone for Cause {
    fn clone(&self) -> Self {
        Self(AssertUnwindSafe(Arc::clone(&self.0)))
    }
}

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl Eq for Cause {}

pub(super) fn limit(
    limit: &str,
    available: &u64,
    needed: &u64,
    cure: &str,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    write!(f, "this device has `{limit}` {available}, but the arena needs {needed}; {cure}")
}

pub(super) fn fault(
    bytes: &u64,
    fault: &DeviceFault,
    _: &Option<Cause>,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    match fault {
        DeviceFault::OutOfMemory => write!(
            f,
            "the device has no memory for {bytes} bytes; free GPU memory, \
             as `shrink_to_fit` does, and call again"
        ),
        DeviceFault::Lost if *bytes == 0 => {
            f.write_str("the device is lost; call `rebuild` with a new one")
        }
        DeviceFault::Lost => write!(
            f,
            "the device is lost, and could not provide {bytes} bytes; call `rebuild` with a new one"
        ),
        DeviceFault::Refused => write!(
            f,
            "the device refused the arena's work on {bytes} bytes; see this error's source or \
             wgpu's error handler, and destroy none of the arena's buffers"
        ),
    }
}
