//! `file:` URIs. Clients compare them as strings, so derived URIs keep the client's spelling.

use camino::{Utf8Path, Utf8PathBuf};
use gen_lsp_types::Uri;
use percent_encoding::percent_decode_str;

use crate::report::encode_uri_path;

/// A URI as the client spells it, and the path that it denotes. Links in the path are not resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileUri {
    /// Without a trailing slash.
    spelling: String,
    pub path: Utf8PathBuf,
}

impl FileUri {
    pub fn parse(uri: &str) -> Option<Self> {
        let path = decode_path(uri, cfg!(windows))?;
        let spelling = if path == "/" { "file://" } else { uri.trim_end_matches('/') };
        Some(Self { spelling: spelling.to_owned(), path: path.into() })
    }

    pub fn to_uri(&self) -> Uri {
        self.spelling.as_str().into()
    }

    pub fn get_parent(&self) -> Option<Self> {
        self.path.parent()?;
        let (parent, _) = self.spelling.rsplit_once('/')?;
        Self::parse(&format!("{parent}/"))
    }

    /// Returns this URI and each of its ancestors.
    pub fn list_ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::get_parent)
    }

    /// `relative_path` is separated by `/`.
    pub fn join(&self, relative_path: &str) -> Self {
        if relative_path.is_empty() {
            return self.clone();
        }
        let spelling = format!("{}/{}", self.spelling, encode_uri_path(relative_path));
        Self { spelling, path: self.path.join(relative_path) }
    }

    pub fn from_path(path: &Utf8Path) -> Option<Self> {
        Self::parse(&encode_path(path.as_str(), cfg!(windows)))
    }
}

fn decode_path(uri: &str, is_windows: bool) -> Option<String> {
    let (scheme, remainder) = uri.split_once(':')?;
    let (host, encoded_path) = match remainder.strip_prefix("//") {
        Some(remainder) => remainder.split_at(remainder.find('/')?),
        None => ("", remainder),
    };
    if !scheme.eq_ignore_ascii_case("file") || !encoded_path.starts_with('/') {
        return None;
    }
    let path = percent_decode_str(encoded_path).decode_utf8().ok()?;
    let is_local = host.is_empty() || host.eq_ignore_ascii_case("localhost");
    match (path.as_bytes(), is_local, is_windows) {
        (_, true, false) => Some(path.into_owned()),
        ([b'/', drive, b':', ..], true, true) => Some(format!("{}{}", drive.to_ascii_uppercase() as char, &path[2..])),
        (_, false, true) => Some(format!("//{host}{path}")),
        _ => None,
    }
}

fn encode_path(path: &str, is_windows: bool) -> String {
    if !is_windows {
        return format!("file://{}", encode_uri_path(path));
    }
    // Canonical paths have a verbatim prefix.
    let path = path.replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "").replace('\\', "/");
    format!("file:{}{}", if path.starts_with("//") { "" } else { "///" }, encode_uri_path(&path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decode_path_accepts_each_client_spelling() {
        for (uri, is_windows, expected) in [
            ("file:///a%20b/c%5b1%5D[2]%25.py", false, Some("/a b/c[1][2]%.py")),
            ("FILE://localhost/é", false, Some("/é")),
            ("file:/a", false, Some("/a")),
            ("file://server/a", false, None),
            ("untitled:/a", false, None),
            ("file:///%ff", false, None),
            ("file:///c%3A/a", true, Some("C:/a")),
            ("file:///C:/a", true, Some("C:/a")),
            ("file://server/share/a", true, Some("//server/share/a")),
            ("file:///", true, None),
        ] {
            assert_eq!(decode_path(uri, is_windows).as_deref(), expected, "{uri}");
        }
    }

    #[test]
    fn encode_path_removes_verbatim_prefix() {
        assert_eq!(encode_path(r"\\?\C:\a b", true), "file:///C%3A/a%20b");
        assert_eq!(encode_path(r"\\?\UNC\server\share", true), "file://server/share");
    }

    #[cfg(unix)]
    #[test]
    fn derived_uris_keep_client_spelling() {
        let uri = FileUri::parse("file:///a[1]/%c3%a9/").unwrap();
        assert_eq!(uri.join("b [2]/c~.py").spelling, "file:///a[1]/%c3%a9/b%20%5B2%5D/c~.py");
        let ancestors: Vec<_> = uri.list_ancestors().map(|ancestor| ancestor.join("x").spelling).collect();
        assert_eq!(ancestors, ["file:///a[1]/%c3%a9/x", "file:///a[1]/x", "file:///x"]);
    }
}
