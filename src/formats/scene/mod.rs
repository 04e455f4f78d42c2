//! `.ptscn` files.

mod draw_props;
mod model;
mod reader;
mod script_props;
mod tree;

pub use draw_props::{DrawProp, DrawProps};
pub use model::{ArtValue, Attachment, Instance, Node, NodeType, PropOwner, Scene, SceneInterface};
pub(super) use reader::read_scene;
pub use script_props::{PropValue, ScriptProps};
