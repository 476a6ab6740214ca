//! The variables and functions of a batch, a list and a pool.

use uniform_arena_layout::{Field, Kind, Layout, Rules, Scalar};

use super::items::{Array, Binding, Holds, Item};
use super::portable::{Cell, portable};
use super::source::Source;
use super::syntax::Language;
use crate::draw::{INDICES_BINDING, SELECTOR_BINDING};
use crate::error::Result;
use crate::pool::INDEX_SHIFT;

/// The last that a default device has.
const UNUSED_BINDING: u32 = 999;

/// An array's variable, once it is declared.
struct Values {
    name: String,
    element: Layout,
    cell: Cell,
}

impl Values {
    fn at(&self, position: &str) -> String {
        self.cell.value_of(&format!("{}[{position}]", self.name))
    }
}

impl Array {
    fn named(&self, suffix: &str) -> String {
        format!("{}_{suffix}", self.binding.name.trim_end_matches('_'))
    }

    fn variable(&self, suffix: &str, index: u32) -> Binding {
        Binding { group: self.binding.group, index, name: self.named(suffix) }
    }
}

fn word() -> Layout {
    Layout::scalar(Scalar::U32)
}

fn words(len: u8) -> Layout {
    Layout::vector(Scalar::U32, len)
}

impl Source {
    pub(super) fn add_array(&mut self, array: &Array, items: &[Item]) -> Result<()> {
        self.claim(&array.binding.name, None)?;
        let values = self.add_values(array, items)?;
        match array.holds {
            Holds::Batch => {
                self.add_function(&array.binding.name, &values.element, &values.at("instance"))
            }
            Holds::List => self.add_list(array, &values)?,
            Holds::Pool => self.add_pool(array, &values)?,
        }
        Ok(())
    }

    fn add_values(&mut self, array: &Array, items: &[Item]) -> Result<Values> {
        let (language, stride) = (self.language, array.stride.into());
        let own = items.iter().find_map(|item| match item {
            Item::OwnStruct { rust, name } if *rust == array.rust => Some(name),
            _ => None,
        });
        let element = match own {
            Some(name) => self.add_own_struct(name, array)?,
            None if array.is_opaque && array.holds == Holds::List => {
                let problem = format!(
                    "the members of `{}` are unknown; name your shader's struct with `own_struct`",
                    array.rust
                );
                return Err(self.refuse(&array.binding.name, &problem));
            }
            None => portable(&array.element, language),
        };
        // WebGL2 has no arrays of arrays, and is what uniform windows are for.
        let cell = match (array.holds, own) {
            (Holds::List, None) => Cell::with_same_members(&array.element, stride, language),
            (_, None) => Cell::new(&array.element, stride, false, language),
            (_, Some(_)) => Cell::around(element.clone(), stride),
        };
        let suffix = match array.holds {
            Holds::Batch => "batch",
            Holds::List => "list",
            Holds::Pool => "pool",
        };
        let variable = array.variable(suffix, array.binding.index);
        self.add_structs(&element)?;
        self.claim_binding(&array.binding)?;
        self.add_variable(&variable.name, &cell.layout)?;
        self.add_elements(array, &variable, &cell.layout, array.window_len)?;
        Ok(Values { name: variable.name, element, cell })
    }

    /// Returns a stand-in, which has its name and its size.
    fn add_own_struct(&mut self, name: &str, array: &Array) -> Result<Layout> {
        let rows = array.element.size().div_ceil(16).max(1);
        let bytes = Field::new("bytes", Layout::array(Rules::Wgsl, words(4), rows));
        let stand_in = Layout::structure(Rules::Wgsl, name, [bytes]);
        if !self.has_struct(&stand_in) {
            self.claim(name, Some(&stand_in))?;
            if self.language == Language::Wgsl {
                self.add_size_guards(name, stand_in.size(), array.binding.group)?;
            }
        }
        Ok(stand_in)
    }

    /// WGSL cannot ask for a size, so these declarations do not compile with a wrong one. Nothing
    /// uses them, and the compiler's message quotes their names.
    fn add_size_guards(&mut self, name: &str, size: u64, group: u32) -> Result<()> {
        let [fits, ends] = ["fits_rust", "must_end_on_16_bytes"].map(|it| format!("{name}_{it}"));
        [&fits, &ends].into_iter().try_for_each(|guard| self.claim(guard, None))?;
        self.bindings.push(format!(
            "struct {fits} {{ @size({size}) value: {name} }}\n\
             @group({group}) @binding({UNUSED_BINDING}) var<uniform> {ends}: array<{name}, 1>;\n"
        ));
        Ok(())
    }

    /// The selector's words are those of `draw::Selector`.
    fn add_list(&mut self, array: &Array, values: &Values) -> Result<()> {
        let indices = array.variable("indices", INDICES_BINDING);
        let selector = array.variable("selector", SELECTOR_BINDING);
        let index = if array.window_len.is_some() { words(4) } else { word() };
        for (variable, layout) in [(&indices, &index), (&selector, &words(4))] {
            self.claim_binding(variable)?;
            self.add_variable(&variable.name, layout)?;
        }
        self.add_elements(array, &indices, &index, array.window_len.map(|len| len.div_ceil(4)))?;
        self.bindings.push(self.language.uniform(&selector, &words(4)));

        let (indices, selector, at) = (indices.name, selector.name, array.named("at"));
        let own = format!("((instance & {selector}.x) + {selector}.y)");
        let found = format!("{at}(instance)");
        let (place, index) = match array.window_len {
            Some(_) => (own, format!("{indices}[{found} / 4u][{found} % 4u]")),
            // Masks in place of a branch, which also keep the unused read within the array.
            None => {
                let listed = format!("{indices}[{own} & {selector}.w]");
                (format!("({listed} & {selector}.w) | ({own} & ~{selector}.w)"), found.clone())
            }
        };
        for (name, value) in
            [(at, place), (array.named("index"), format!("{index} | {selector}.z"))]
        {
            self.claim(&name, None)?;
            self.add_function(&name, &word(), &value);
        }
        self.add_function(&array.binding.name, &values.element, &values.at(&found));
        Ok(())
    }

    fn add_pool(&mut self, array: &Array, values: &Values) -> Result<()> {
        let (language, name) = (self.language, &array.binding.name);
        let (ids, of) = (array.variable("ids", 1), array.named("of"));
        self.claim_binding(&ids)?;
        self.add_variable(&ids.name, &words(2))?;
        self.add_elements(array, &ids, &words(2), None)?;
        self.claim(&of, None)?;

        let zeros = self.zeros(&values.element, name)?;
        let unless_zeros = |condition: String, value: String| {
            format!(
                "    if ({condition}) {{\n        return {value};\n    }}\n    return {zeros};\n"
            )
        };
        // The copy ends with the pool's last value.
        let is_within = |index: &str| format!("{index} < {}", language.length_of(&values.name));
        let body = unless_zeros(is_within("index"), values.at("index"));
        self.bindings.push(language.function(name, ("index", &word()), &values.element, &body));

        // `None` is zeros, like the id of a vacant slot, whose value is zeros too.
        let index = format!("(id.y >> {}u)", INDEX_SHIFT - u32::BITS);
        let known = format!("{}[{index}]", ids.name);
        let is_live = format!("{} && {known}.x == id.x && {known}.y == id.y", is_within(&index));
        let body = unless_zeros(is_live, values.at(&index));
        self.bindings.push(language.function(&of, ("id", &words(2)), &values.element, &body));
        Ok(())
    }

    /// Declares `variable` as a uniform window of `len` elements, or else as storage.
    fn add_elements(
        &mut self,
        array: &Array,
        variable: &Binding,
        element: &Layout,
        len: Option<u32>,
    ) -> Result<()> {
        let declared = match len {
            Some(len) => {
                let window = Layout::array(Rules::Wgsl, element.clone(), len.into());
                Some(self.language.uniform(variable, &window))
            }
            None => {
                // A struct of the caller's has no filler, and gets its stride from the rules.
                let is_own = element.name().is_some_and(|name| !self.declares(name, element));
                self.language.storage(variable, element, if is_own { "std140" } else { "std430" })
            }
        };
        let problem = "the language has no storage buffers; use `Access::Uniform`";
        self.bindings.push(declared.ok_or_else(|| self.refuse(&array.binding.name, problem))?);
        Ok(())
    }

    /// Whether it writes that struct, and does not leave it to the rest of the shader.
    fn declares(&self, name: &str, layout: &Layout) -> bool {
        self.structs.contains(&self.language.structure(name, layout))
    }

    /// A function of an `instance`.
    fn add_function(&mut self, name: &str, result: &Layout, value: &str) {
        let body = format!("    return {value};\n");
        self.bindings.push(self.language.function(name, ("instance", &word()), result, &body));
    }

    /// An expression for a value that is all zeros. GLSL has to spell out every member.
    fn zeros(&self, layout: &Layout, function: &str) -> Result<String> {
        let parts = match layout.kind() {
            _ if self.language == Language::Wgsl => Vec::new(),
            Kind::Array { element, len, .. } => vec![self.zeros(element, function)?; *len as usize],
            Kind::Struct { name, .. } if !self.declares(name, layout) => {
                let problem = "the zeros of your own struct cannot be written; \
                    leave out `own_struct`, for a type that derives `Uniform`";
                return Err(self.refuse(function, problem));
            }
            Kind::Struct { members, .. } => {
                members.iter().map(|it| self.zeros(&it.layout, function)).collect::<Result<_>>()?
            }
            _ => vec!["0".into()],
        };
        Ok(format!("{}({})", self.language.type_name(layout), parts.join(", ")))
    }
}
