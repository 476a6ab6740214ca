//! The library's integration tests, in one binary so that wgpu is linked once.
