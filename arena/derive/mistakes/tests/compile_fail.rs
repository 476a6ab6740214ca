//! Each mistake must fail to build, with the message stored beside it.
//!
//! After a change, `TRYBUILD=overwrite` rewrites the messages. Review them as documentation.
//! Keep out cases whose message quotes `std` or a dependency, which differs between machines.

#[test]
#[ignore = "checks wgpu again in a second target folder, and the wording follows Rust 1.95"]
fn mistakes_get_errors_that_teach() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail/*.rs");
}
