//! The file that keeps a world's timeline and breakpoints between runs of the studio.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::atomic;
use crate::debug::StoredSession;
use crate::source::Digest;

pub(super) struct SessionFile {
    path: PathBuf,
    /// Of what was last written or failed to be, so that neither is done again for nothing.
    digest: Option<u64>,
}

impl SessionFile {
    pub fn in_folder(folder: &Path) -> Self {
        Self { path: folder.join("timeline.json"), digest: None }
    }

    /// A file that cannot be used is set aside, and the error says where.
    pub fn read(&self) -> Result<Option<StoredSession>, String> {
        let problem = match fs::read_to_string(&self.path).map(|text| StoredSession::parse(&text)) {
            Ok(Ok(stored)) => return Ok(Some(stored)),
            Ok(Err(problem)) => problem,
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            Err(cause) => format!("cannot be read ({cause})"),
        };
        let mut names =
            (1..).map(|number| self.path.with_extension(format!("set-aside-{number}.json")));
        let aside =
            names.find(|name| !name.exists()).filter(|aside| fs::rename(&self.path, aside).is_ok());
        let path = aside.as_ref().unwrap_or(&self.path).display();
        Err(format!(
            "The stored timeline {problem}, so the story starts afresh. The file is kept as {path}."
        ))
    }

    pub fn store(&mut self, stored: &StoredSession) -> Result<(), String> {
        let mut write = || -> io::Result<()> {
            let text = serde_json::to_string(stored)?;
            let digest = Digest::of(&text);
            if self.digest.replace(digest) == Some(digest) {
                return Ok(());
            }
            self.path.parent().map(fs::create_dir_all).transpose()?;
            atomic::write(&self.path, text.as_bytes())
        };
        write().map_err(|cause| {
            format!("The timeline cannot be stored in {}: {cause}.", self.path.display())
        })
    }
}
