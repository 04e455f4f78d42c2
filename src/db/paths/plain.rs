//! Paths without `res://`, whose base directory only the running game knows.

use crate::base::path;
use crate::db::config;
use crate::db::files::Db;

/// Returns each directory that `text` in the file `host_path` may start from, with the path that it then is.
pub fn list_plain_paths<'a>(db: &'a dyn Db, host_path: &'a str, text: &str) -> Vec<(&'a str, String)> {
    let mut paths: Vec<(&str, String)> = Vec::new();
    for base in ["", path::directory(host_path), config::get_main_scene_directory(db).as_str()] {
        if let Ok(path) = path::resolve(text, base)
            && !path.is_empty()
            && !paths.iter().any(|(_, known_path)| *known_path == path)
        {
            paths.push((base, path.into_owned()));
        }
    }
    paths
}
