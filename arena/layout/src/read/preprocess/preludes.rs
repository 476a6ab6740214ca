//! The files that a program puts before a shader.

use std::path::Path;
use std::rc::Rc;

use crate::read::detect;
use crate::read::diagnostic::{Diagnostic, Place};
use crate::read::files::File;
use crate::read::session::Session;

/// Those that suit the language of the shader called `name`. If it is one, those before it.
pub fn before(session: &Session<'_>, name: &str) -> Result<Vec<Rc<File>>, Diagnostic> {
    let (options, mut found) = (session.options, Vec::new());
    for path in &options.preludes {
        let file = options.search.open(path).ok_or_else(|| {
            Diagnostic::new(Place::whole(path.display().to_string()), "there is no such file")
                .with_cure("give `--prelude` the path of a shader's source")
        })?;
        if Path::new(name).canonicalize().is_ok_and(|own| own == file.canonical) {
            break;
        }
        let text = file.text.as_ref().map_err(Diagnostic::clone)?;
        let language = match options.language {
            None => detect::evident_language(&file.name, text)?,
            given => given,
        };
        found.extend(language.is_none_or(|it| it == session.language).then_some(file));
    }
    Ok(found)
}
