//! Real shaders and glslang judge the derive and the declarations.

mod corpus;
mod glslang;
mod read_back;
mod sample;
mod translated;
mod wrappers;

use sample::{Probe, Sample};
use uniform_arena::layout::Layout;
use uniform_arena::{Arena, Bindable, Declarations, Result, Shape, Uniform, Unpack, reflect};

type Insert = fn(&mut Arena, &mut Probe) -> (Box<dyn Bindable>, u32);

/// What the tests need of one type.
pub struct Case {
    name: &'static str,
    layout: Layout,
    shape: Shape,
    declare: fn(Declarations, u32, u32, &str) -> Declarations,
    check: fn(&str, &str) -> Result<()>,
    /// Inserts a sample, to be read as `u`, and gives its offset.
    insert: Insert,
    /// Whether a sample is unpacked as it was packed, if the type can be.
    round_trips: Option<fn() -> bool>,
}

impl Case {
    fn of<T: Unpack + PartialEq + Sample + 'static>() -> Self {
        let round_trips = || {
            let sample = T::sample(&mut Probe::default(), "", "");
            let mut bytes = vec![0xcd; 1 + T::SIZE];
            sample.pack(&mut bytes[1..]);
            let misaligned = &bytes[1..];
            T::unpack(misaligned).unwrap() == sample && T::unpack(&misaligned[1..]).is_err()
        };
        Self { round_trips: Some(round_trips), ..Self::one_way::<T>() }
    }

    fn one_way<T: Uniform + Sample + 'static>() -> Self {
        Self {
            name: std::any::type_name::<T>(),
            layout: T::layout(),
            shape: Shape::of::<T>(),
            declare: Declarations::uniform::<T>,
            check: reflect::check::<T>,
            round_trips: None,
            insert: |arena, probe| {
                // A first value, with other numbers, takes the slot at offset zero.
                let mut decoy = Probe { reads: vec![Default::default(); 500] };
                arena.insert(&T::sample(&mut decoy, "", "")).unwrap();
                let handle = arena.insert(&T::sample(probe, "u", "")).unwrap();
                (Box::new(handle), arena.offset(handle).unwrap())
            },
        }
    }

    fn wgsl(&self) -> String {
        (self.declare)(Declarations::new(), 0, 0, "u").wgsl().unwrap()
    }
}

fn without_f16() -> Vec<Case> {
    let derived: Vec<_> = corpus::derived().into_iter().flatten().collect();
    assert!(derived.len() >= 100);
    derived.into_iter().chain(corpus::bare()).collect()
}

#[test]
fn generated_wgsl_passes_the_check_and_webgl2s_size_rule() {
    for case in without_f16().into_iter().chain(corpus::halves()) {
        let wgsl = case.wgsl();
        (case.check)(&wgsl, "u").unwrap_or_else(|error| panic!("{error}\n{wgsl}"));
        let declared = reflect::Schema::from_wgsl(&wgsl, "u").unwrap().layout().size();
        assert_eq!(declared, case.layout.size().next_multiple_of(16), "{wgsl}");
        assert!(!wgsl.contains("@size") && !wgsl.contains("@align"), "{wgsl}");
    }
}

#[test]
fn every_sample_is_unpacked_as_it_was_packed_and_not_from_fewer_bytes() {
    let cases = without_f16().into_iter().chain(corpus::halves());
    let results: Vec<_> = cases.filter_map(|case| Some((case.name, case.round_trips?()))).collect();
    assert!(results.len() >= 140, "{}", results.len());
    assert_eq!(results.iter().find(|(_, same)| !same), None);
}
