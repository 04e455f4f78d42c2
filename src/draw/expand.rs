//! Expands a scene through its instances, with overrides applied, into sprites.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::stage::{Camera, Sprite, Stage};
use super::validation::{validate_project_file, validate_scene};
use crate::base::{FileKind, Name, Result};
use crate::db::scenes::{self, ArtProps, NestedNode};
use crate::db::{Db, FileId, config, files, interfaces};
use crate::formats::atlas::NameKind;
use crate::formats::node_type::{ArtProp, NodeKind};
use crate::formats::path_literal::Role;
use crate::formats::scene::{DrawProp, DrawProps, Scene};
use crate::formats::source::Body;
use crate::project::Project;

impl Project {
    /// Resolves a scene, by default the main one, into sprites.
    /// It fails with the diagnostics that `check` gives if anything that is drawn is invalid.
    pub fn stage(&mut self, scene: Option<&str>) -> Result<Stage> {
        let db = self.host.get_database();
        validate_project_file(db)?;
        let main_scene = config::get_project_file(db).main_scene.clone();
        let (path, id) = self.find_file_as(scene.unwrap_or(&main_scene), Role::Scene)?;
        let db = self.host.get_database_with(Some(&path));
        let mut scenes = validate_scene(db, id)?;
        scenes.retain(|&id| files::get_kind(db, id) == FileKind::Scene);
        db.map_in_parallel(&scenes, |db, &id| _ = get_draw_props(db, id));
        let stage = Stage {
            scene: files::get_path(db, id).clone(),
            sprites: Vec::new(),
            camera: Camera::default(),
            screen: config::get_project_file(db).window_size,
            prefixes: Vec::new(),
        };
        let (prefabs, instances, positions) = Default::default();
        let mut expander = Expander { db, stage, has_camera: false, prefabs, instances, positions };
        expander.expand_scene(id);
        Ok(expander.stage)
    }
}

fn get_draw_props(db: &dyn Db, id: FileId) -> Option<&DrawProps> {
    Some(files::get_source(db, id)?.read_draw_props(&db.context().tree))
}

/// A node with its props applied.
#[derive(Clone)]
struct DrawnNode<'db> {
    kind: NodeKind,
    sprite: Sprite,
    art: ArtProps<'db>,
    zoom: f32,
    frame_index: u32,
}

impl<'db> DrawnNode<'db> {
    fn apply_prop(&mut self, prop: &'db DrawProp) {
        match *prop {
            DrawProp::Art(art_prop, ref text) => {
                self.art.set_text(art_prop, text);
                match art_prop {
                    ArtProp::Texture => self.sprite.texture = text.as_str().into(),
                    ArtProp::Atlas => self.sprite.atlas = text.as_str().into(),
                    ArtProp::Frame => self.sprite.frame = text.as_str().into(),
                    ArtProp::Animation | ArtProp::Autoplay | ArtProp::TileMap => {}
                }
            }
            DrawProp::FrameIndex(index) => self.frame_index = index,
            DrawProp::Position(position) => self.sprite.position = position,
            DrawProp::Rotation(rotation) => self.sprite.rotation = rotation,
            DrawProp::ZIndex(z_index) => self.sprite.z_index = z_index,
            DrawProp::Modulate(modulate) => self.sprite.modulate = modulate,
            DrawProp::Zoom(zoom) => self.zoom = zoom,
        }
    }
}

/// A scene as it is read once, however often it is instanced.
struct Prefab<'db> {
    id: FileId,
    scene: &'db Scene,
    props: &'db DrawProps,
    nodes: Vec<DrawnNode<'db>>,
    /// The node indexes, each after that of its parent.
    topological_order: Vec<usize>,
    instanced_scenes: Vec<Option<FileId>>,
}

/// One instance of a prefab on the stage.
struct StageInstance {
    /// The index of its first node in [`Expander::positions`].
    position_start: usize,
    /// The indexes of its own instances that are expanded so far.
    children: Vec<usize>,
}

struct Expander<'db> {
    db: &'db dyn Db,
    stage: Stage,
    has_camera: bool,
    prefabs: FxHashMap<FileId, Rc<Prefab<'db>>>,
    instances: Vec<StageInstance>,
    /// The world position of every node.
    positions: Vec<[f32; 2]>,
}

impl<'db> Expander<'db> {
    fn expand_scene(&mut self, scene: FileId) -> Option<()> {
        let root = self.load_prefab(scene)?;
        let mut stack = vec![(self.add_instance(&root, [0.0; 2], &[], (0, Name::default())), root)];
        while let Some((host_index, host)) = stack.last().cloned() {
            let index = self.instances[host_index].children.len();
            let Some(instance) = host.scene.instances.get(index) else {
                stack.pop();
                continue;
            };
            let origin = self.positions[self.find_parent_position(&host, host_index, index)?];
            let prefab = self.load_prefab(host.instanced_scenes[index]?)?;
            let child_index =
                self.add_instance(&prefab, origin, &host.props.instances[index], (host_index, instance.prefix.clone()));
            self.instances[host_index].children.push(child_index);
            stack.push((child_index, prefab));
        }
        Some(())
    }

    /// Returns the index in `positions` of the parent of the instance at `index` in `host`.
    fn find_parent_position(&self, host: &Prefab<'db>, mut host_index: usize, index: usize) -> Option<usize> {
        let node_index = match &host.scene.instances[index].parent {
            None => host.scene.root_index? as usize,
            Some((id, _)) if let Some(node_index) = host.scene.interface.find_node(id) => node_index,
            Some((id, _)) => {
                let earlier_instances = host.scene.instances[..index].iter().enumerate();
                let NestedNode::Found { instance_indexes, node_index } =
                    scenes::find_nested_node(self.db, host.id, earlier_instances, id)
                else {
                    return None;
                };
                for instance_index in instance_indexes {
                    host_index = self.instances[host_index].children[instance_index];
                }
                node_index
            }
        };
        Some(self.instances[host_index].position_start + node_index)
    }

    fn load_prefab(&mut self, id: FileId) -> Option<Rc<Prefab<'db>>> {
        if let Some(prefab) = self.prefabs.get(&id) {
            return Some(Rc::clone(prefab));
        }
        let db = self.db;
        let (Body::Scene(scene), props) = (files::get_body(db, id), get_draw_props(db, id)?) else { return None };
        let mut nodes = Vec::with_capacity(props.nodes.len());
        for (node, node_props) in scene.interface.nodes.iter().zip(&props.nodes) {
            let kind = config::get_node_kind(db, node).unwrap_or(NodeKind::Plain);
            let sprite = Sprite { node: (0, node.id.clone()), ..Sprite::default() };
            let mut drawn_node = DrawnNode { kind, sprite, art: ArtProps::default(), zoom: 1.0, frame_index: 0 };
            for prop in node_props {
                drawn_node.apply_prop(prop);
            }
            nodes.push(drawn_node);
        }
        let (mut topological_order, mut is_ordered) = (Vec::new(), vec![false; nodes.len()]);
        for index in 0..nodes.len() {
            let ancestors =
                std::iter::successors(Some(index), |&index| Some(scene.node_details[index].parent_index? as usize));
            let start = topological_order.len();
            topological_order.extend(ancestors.take_while(|&index| !std::mem::replace(&mut is_ordered[index], true)));
            topological_order[start..].reverse();
        }
        let instanced_scenes =
            scene.instances.iter().map(|instance| scenes::find_instanced_scene(db, id, instance)).collect();
        let prefab = Rc::new(Prefab { id, scene, props, nodes, topological_order, instanced_scenes });
        Some(Rc::clone(self.prefabs.entry(id).or_insert(prefab)))
    }

    /// Adds the prefab's own nodes, and returns the index of the new instance.
    fn add_instance(
        &mut self,
        prefab: &Prefab<'db>,
        origin: [f32; 2],
        overrides: &'db [(Name, DrawProp)],
        prefix: (usize, Name),
    ) -> usize {
        let mut overridden_nodes = FxHashMap::default();
        for (id, prop) in overrides {
            if let Some(index) = prefab.scene.interface.find_node(id) {
                overridden_nodes.entry(index).or_insert_with(|| prefab.nodes[index].clone()).apply_prop(prop);
            }
        }
        let get_node = |index: usize| overridden_nodes.get(&index).unwrap_or(&prefab.nodes[index]);
        let (instance_index, position_start) = (self.instances.len(), self.positions.len());
        self.positions.resize(position_start + prefab.nodes.len(), origin);
        let positions = &mut self.positions[position_start..];
        for &index in &prefab.topological_order {
            let [x, y] =
                prefab.scene.node_details[index].parent_index.map_or(origin, |parent| positions[parent as usize]);
            let [dx, dy] = get_node(index).sprite.position;
            positions[index] = [x + dx, y + dy];
        }
        for index in 0..prefab.nodes.len() {
            self.add_node(get_node(index), self.positions[position_start + index], instance_index);
        }
        self.stage.prefixes.push(prefix);
        self.instances.push(StageInstance { position_start, children: Vec::new() });
        instance_index
    }

    fn add_node(&mut self, node: &DrawnNode<'db>, position: [f32; 2], instance_index: usize) -> Option<()> {
        let db = self.db;
        let build_sprite =
            || Sprite { position, node: (instance_index, node.sprite.node.1.clone()), ..node.sprite.clone() };
        match node.kind {
            NodeKind::Plain => {}
            NodeKind::Camera if std::mem::replace(&mut self.has_camera, true) => {}
            NodeKind::Camera => self.stage.camera = Camera { position, zoom: node.zoom },
            NodeKind::Sprite => self.stage.sprites.push(build_sprite()),
            NodeKind::Animated => {
                let frames = interfaces::get_atlas_frames(db, node.art.resolve_atlas(db, node.kind).id()?)?;
                let animation_index =
                    node.art.list_names(node.kind).find_map(|(_, kind, name)| frames.find_name(kind, name));
                let frame_indexes = frames.animations.get(animation_index.unwrap_or(0))?;
                let frame_index = frame_indexes[(node.frame_index as usize).min(frame_indexes.len() - 1)];
                let frame = frames.names(NameKind::Frame)[frame_index].as_str().into();
                self.stage.sprites.push(Sprite { texture: Arc::default(), frame, ..build_sprite() });
            }
            NodeKind::TileMap => {
                let Body::TileMap(map) =
                    files::get_body(db, config::find_prop_source(db, node.art.tile_map, FileKind::TileMap)?)
                else {
                    return None;
                };
                let frames: Vec<Arc<str>> = map.frames.keys().map(|name| name.as_str().into()).collect();
                let template = Sprite {
                    texture: Arc::default(),
                    atlas: map.atlas_path.as_str().into(),
                    rotation: 0.0,
                    ..build_sprite()
                };
                for tile in &map.tiles {
                    let position =
                        [0, 1].map(|axis| position[axis] + (tile.cell[axis] as f32 + 0.5) * map.tile_size[axis]);
                    self.stage.sprites.push(Sprite {
                        position,
                        frame: Arc::clone(&frames[tile.frame_index as usize]),
                        ..template.clone()
                    });
                }
            }
        }
        Some(())
    }
}
