//! The shaders in some files and folders.

use std::collections::{HashMap, HashSet};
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
        for folder in paths.iter().filter(|path| path.is_dir()) {
            reader.options.search.add(folder.clone(), true);
        }
        let mut project = Self::default();
        for path in paths {
            match path.is_dir().then(|| files::shaders_in(path, &reader.options.excluded)) {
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
        project.judge_shared_blocks();
        project
    }

    /// A file with no entry point runs where those that use its blocks do.
    fn judge_shared_blocks(&mut self) {
        let shaders = self.inputs.iter_mut().flat_map(|input| &mut input.shader);
        let (users, shared): (Vec<_>, Vec<_>) = shaders.partition(|it| it.has_entry_point);
        let mut verdicts = HashMap::new();
        for block in users.iter().flat_map(|shader| &shader.blocks) {
            *verdicts.entry((&block.place, &block.variable)).or_insert(true) &=
                block.is_beyond_webgl2;
        }
        for block in shared.into_iter().flat_map(|shader| &mut shader.blocks) {
            let verdict = verdicts.get(&(&block.place, &block.variable));
            block.is_beyond_webgl2 = verdict == Some(&true);
        }
    }

    fn add(&mut self, reader: &Reader, path: PathBuf, folder: Option<&Path>) {
        let shader = reader.read(&path).and_then(|mut shader| {
            // Most structs of a project are those of vertices and functions.
            if folder.is_some() {
                shader.structs.clear();
                shader.interfaces.clear();
                shader.skipped.clear();
            }
            shader.check_shown()?;
            Ok(shader)
        });
        self.inputs.push(Input { path, folder: folder.map(Path::to_owned), shader });
    }
}
