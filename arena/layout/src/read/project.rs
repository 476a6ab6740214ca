//! The shaders in some files and folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::diagnostic::Diagnostic;
use super::files;
use super::reader::Reader;
use super::shader::Shader;

/// A file that was named, or found in a folder that was.
pub struct Input {
    pub path: PathBuf,
    /// The folder that it was found in.
    pub folder: Option<PathBuf>,
    pub shader: Result<Shader, Diagnostic>,
}

#[derive(Default)]
pub struct Project {
    /// In the order given, and within a folder by name.
    pub inputs: Vec<Input>,
}

impl Project {
    /// Reads each file, and the shaders in each folder. A folder is searched for imports too.
    ///
    /// Of a folder's files only the blocks are kept. One that makes sense only where another
    /// includes it is left out, since it was read there.
    pub fn read(reader: &mut Reader, paths: &[PathBuf]) -> Self {
        paths.iter().filter(|path| path.is_dir()).for_each(|folder| reader.search_in(folder));
        let mut project = Self::default();
        for path in paths {
            match path.is_dir().then(|| files::shaders_in(path)) {
                None => project.add(reader, path.clone(), None),
                Some(Ok(found)) => {
                    found.into_iter().for_each(|it| project.add(reader, it, Some(path)))
                }
                Some(Err(error)) => {
                    project.inputs.push(Input {
                        path: path.clone(),
                        folder: None,
                        shader: Err(error),
                    });
                }
            }
        }
        let shaders = project.inputs.iter().flat_map(|input| &input.shader);
        let pasted: HashSet<_> = shaders.flat_map(|shader| shader.pasted.clone()).collect();
        project.inputs.retain(|input| {
            let is_pasted = || input.path.canonicalize().is_ok_and(|path| pasted.contains(&path));
            input.folder.is_none() || input.shader.is_ok() || !is_pasted()
        });
        project
    }

    fn add(&mut self, reader: &Reader, path: PathBuf, folder: Option<&Path>) {
        let shader = reader.read(&path).and_then(|mut shader| {
            // Most structs of a project are those of vertices and functions.
            if folder.is_some() {
                shader.structs.clear();
                shader.skipped.clear();
            }
            shader.check_shown()?;
            Ok(shader)
        });
        self.inputs.push(Input { path, folder: folder.map(Path::to_owned), shader });
    }
}
