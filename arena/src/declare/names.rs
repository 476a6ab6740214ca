//! The names that a shader cannot use.
//!
//! Sources: WGSL "Keyword Summary" and "Reserved Words"; GLSL 4.60 §3.6 and GLSL ES 3.00 §3.8.

use unicode_ident::{is_xid_continue, is_xid_start};

use super::syntax::Language;

const WGSL_RESERVED: &str = "\
    NULL Self abstract active alias alignas alignof as asm asm_fragment async attribute auto \
    await become break case cast catch class co_await co_return co_yield coherent column_major \
    common compile compile_fragment concept const const_assert const_cast consteval constexpr \
    constinit continue continuing crate debugger decltype default delete demote demote_to_helper \
    diagnostic discard do dynamic_cast else enable enum explicit export extends extern external \
    fallthrough false filter final finally fn for friend from fxgroup get goto groupshared highp \
    if impl implements import inline instanceof interface layout let loop lowp macro macro_rules \
    match mediump meta mod module move mut mutable namespace new nil noexcept noinline \
    nointerpolation non_coherent noncoherent noperspective null nullptr of operator override \
    package packoffset partition pass patch pixelfragment precise precision premerge priv \
    protected pub public readonly ref regardless register reinterpret_cast require requires \
    resource restrict return self set shared sizeof smooth snorm static static_assert \
    static_cast std struct subroutine super switch target template this thread_local throw trait \
    true try type typedef typeid typename typeof union unless unorm unsafe unsized use using var \
    varying virtual volatile wgsl where while with writeonly yield";

/// These are not reserved, but a module that redefines one breaks the declarations that use it.
const WGSL_PREDECLARED: &str = "array arrayLength bool f16 f32 i32 read storage u32 uniform";

const GLSL_RESERVED: &str = "\
    active asm atomic_uint attribute bool break buffer case cast centroid class coherent common \
    const continue default discard do double else enum extern external false filter fixed flat \
    float float16_t for goto half highp if in inline inout input int interface invariant layout \
    long lowp mediump namespace noinline noperspective out output partition patch precise \
    precision public readonly resource restrict return sample sampler samplerShadow shared short \
    sizeof smooth static struct subroutine superp switch template this true typedef uint uniform \
    union unsigned using varying void volatile while writeonly";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Module,
    Member,
}

/// Why `name` cannot be declared, if it cannot.
pub(super) fn problem(name: &str, scope: Scope, language: Language) -> Option<&'static str> {
    let mut chars = name.chars();
    let starts_well = chars.next().is_some_and(|first| first == '_' || is_xid_start(first));
    if !starts_well || !chars.all(is_xid_continue) {
        return Some("the name is not an identifier");
    }
    let reserved = match language {
        Language::Wgsl => reserved_in_wgsl(name, scope),
        _ if !name.is_ascii() => return Some("names must be ASCII"),
        _ => reserved_in_glsl(name, scope),
    };
    reserved.then_some("the name is reserved")
}

fn reserved_in_wgsl(name: &str, scope: Scope) -> bool {
    let predeclared = || {
        listed(WGSL_PREDECLARED, name)
            || is_shape(name.strip_suffix(['f', 'h', 'i', 'u']).unwrap_or(name))
    };
    name == "_"
        || name.starts_with("__")
        || listed(WGSL_RESERVED, name)
        || (scope == Scope::Module && predeclared())
}

fn reserved_in_glsl(name: &str, scope: Scope) -> bool {
    let without = |prefixes| after_any(prefixes, name);
    name.contains("__")
        || without("gl_|GL_|webgl_|_webgl_").next().is_some()
        || listed(GLSL_RESERVED, name)
        || without("|d|f16").any(is_shape)
        || without("b|f|h|i|u").any(|rest| rest.starts_with("vec") && is_shape(rest))
        || without("|i|u").any(is_opaque_type)
        || (scope == Scope::Module && name == "main")
}

/// `vec3`, `mat4`, `mat2x3` and so on.
fn is_shape(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        [b'v', b'e', b'c', b'2'..=b'4']
            | [b'm', b'a', b't', b'2'..=b'4']
            | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4']
    )
}

/// `sampler2DArrayShadow`, `imageCube` and so on.
fn is_opaque_type(name: &str) -> bool {
    after_any("sampler|image|texture|subpass", name)
        .flat_map(|rest| after_any("1D|2D|3D|Cube|Buffer|Input", rest))
        .flat_map(|rest| after_any("|MS|Rect", rest))
        .any(|rest| matches!(rest, "" | "Array" | "Shadow" | "ArrayShadow"))
}

/// What is left of `name` after each of the `prefixes` that it has.
fn after_any<'a>(prefixes: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    prefixes.split('|').filter_map(|prefix| name.strip_prefix(prefix))
}

fn listed(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}
