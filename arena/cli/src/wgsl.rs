//! Reads WGSL, through the preprocessor if it has directives.

use std::collections::HashSet;
use std::iter;

use bumpalo::Bump;
use uniform_arena_layout::Rules;
use uniform_arena_layout::wgsl::{self, Declaration};

use crate::advice::{self, Depth};
use crate::preprocess::{self, Define};
use crate::shader::{Block, Diagnostic, Expansion, Language, Packing, Shader};
use crate::token;

pub fn read(source: &str, defines: &[Define], memory: &Bump) -> Result<Shader, Diagnostic> {
    let types = match has_directives(source) {
        true => wgsl::read(&preprocessed(source, defines, memory)?)?,
        false => wgsl::read(source)?,
    };
    let mut shader = Shader::default();
    let shows_structs = types.uniforms.is_empty();
    if shows_structs {
        shader.has_no_uniforms = types.has_code();
        for (_, reason) in &types.skipped {
            if !types.has_code() && reason.message.contains("the limit of") {
                return Err(reason.clone());
            }
            shader.omissions.push(reason.clone());
        }
    }

    let mut expansion = Expansion::default();
    for declaration in if shows_structs { &types.structs } else { &types.uniforms } {
        expansion.add(declaration.line, &declaration.layout)?;
        shader.blocks.push(block(&types, declaration, !shows_structs));
    }
    let lines =
        types.structs.iter().map(|it| (it.name.clone(), types.member_lines(&it.name).into()));
    shader.member_lines = lines.collect();
    Ok(shader)
}

fn block(types: &wgsl::Shader, declaration: &Declaration, is_variable: bool) -> Block {
    let Declaration { name, line, group, binding, layout, .. } = declaration.clone();
    let refusals = types.refusals(declaration);
    let known: HashSet<_> = refusals.iter().map(|refusal| &refusal.message).collect();
    // Shrinking an inner struct can give its arrays a stride that a uniform may not have.
    let tightest = [Depth::Nested, Depth::Outermost].into_iter().find_map(|depth| {
        let mut reordered = declaration.clone();
        reordered.layout = advice::tightest(&layout, Rules::Wgsl, depth)?;
        let is_no_worse = types.refusals(&reordered).iter().all(|it| known.contains(&it.message));
        is_no_worse.then_some(reordered.layout)
    });
    Block {
        name: layout.name().unwrap_or(&name).into(),
        variable: is_variable.then_some(name),
        line,
        group,
        binding,
        packing: Packing::Wgsl,
        layout,
        tightest,
        is_placed_by_hand: false,
        refusals,
        naga_difference: types.naga_difference(declaration).cloned(),
    }
}

fn has_directives(source: &str) -> bool {
    source.contains('#')
        && token::tokenize(&token::logical_lines(source, Language::Wgsl), Language::Wgsl)
            .is_ok_and(|tokens| tokens.iter().any(|token| token.text == "#"))
}

/// Plain WGSL, with every token on its original line.
fn preprocessed(source: &str, defines: &[Define], memory: &Bump) -> Result<String, Diagnostic> {
    let (mut text, mut line) = (String::new(), 1);
    let tokens = preprocess::preprocess(source, Language::Wgsl, defines, memory)?;
    for tokens in tokens.chunk_by(|a, b| a.line == b.line) {
        text.extend(iter::repeat_n('\n', tokens[0].line.saturating_sub(line) as usize));
        text += &preprocess::spell(tokens);
        line = line.max(tokens[0].line);
    }
    Ok(text)
}
