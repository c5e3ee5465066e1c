//! Reads the server's log, to tell which work the engine has done.

use std::fs::File;

use super::{Editor, Project, Setup};

pub struct Log<'a> {
    project: &'a Project,
    read: usize,
}

const NAME: &str = "server.log";

impl<'a> Log<'a> {
    pub fn start(project: &'a Project) -> (Editor, Self) {
        let mut setup = Setup::new(project);
        let file = File::create(project.path(NAME)).unwrap();
        setup.command.env("PASSLENS_LOG", "debug").stderr(file);
        (
            Editor::start_with(project, setup),
            Self { project, read: 0 },
        )
    }

    /// Returns the engine's log lines since the last call, without this project's folder.
    pub fn new_lines(&mut self) -> Vec<String> {
        let all = self.project.read(NAME);
        // The last line may be only half written.
        let end = all.rfind('\n').map_or(0, |it| it + 1);
        let new = &all[std::mem::replace(&mut self.read, end)..end];
        let folder = self.project.path("").display().to_string();
        let lines = new
            .lines()
            .filter_map(|it| it.split_once(" passlens_engine::"));
        let messages = lines.filter_map(|(_, rest)| Some(rest.split_once(": ")?.1));
        messages.map(|it| it.replace(&folder, "")).collect()
    }
}
