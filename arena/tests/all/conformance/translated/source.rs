//! Reads the C-like declarations that naga writes.

/// `qualifier type name[2][3]`.
pub struct Variable<'a> {
    pub qualifier: Option<&'a str>,
    pub ty: &'a str,
    pub name: &'a str,
    /// Outermost first.
    pub dimensions: Vec<u64>,
}

/// The variables between the first braces after `header`, if the source has that header.
pub fn body<'a>(source: &'a str, header: &str) -> Option<Vec<Variable<'a>>> {
    let (_, rest) = source.split_once(header)?;
    let statements = rest.split(['{', '}']).nth(1)?.split(';');
    Some(statements.filter(|statement| !statement.trim().is_empty()).map(variable).collect())
}

fn variable(statement: &str) -> Variable<'_> {
    let mut parts = statement.split('[');
    let mut words = parts.next().unwrap().split_whitespace().rev();
    let (name, ty, qualifier) = (words.next().unwrap(), words.next().unwrap(), words.next());
    let dimensions = parts.map(|len| len.trim_end_matches(']').parse().unwrap()).collect();
    Variable { qualifier, ty, name, dimensions }
}

/// A built-in type's scalar size, and the numbers in its name: `float4x3` is `(4, [4, 3])`.
pub fn built_in(ty: &str) -> (u64, Vec<u64>) {
    let scalar = ty.split(|c: char| c.is_ascii_digit()).next().unwrap();
    let size = match scalar {
        "char" => 1,
        "half" => 2,
        "float" | "int" | "uint" => 4,
        _ => panic!("`{ty}` is not a type that this test knows"),
    };
    let numbers = ty[scalar.len()..].split_terminator('x');
    (size, numbers.map(|number| number.parse().unwrap()).collect())
}
