//! Walks a scene graph down to the models that it shows in its first frame.

use dot_vox::{Dict, Frame, SceneNode};
use rustc_hash::FxHashMap;

use super::check::Parsed;
use super::placement::Placement;
use crate::error::{self, Error, Result};
use crate::limits;

pub(super) struct Instance<'a> {
    pub model: usize,
    /// The name of the nearest named node above the model.
    pub name: Option<&'a str>,
    /// From the model's center to the scene, in MagicaVoxel's axes.
    pub placement: Placement,
}

pub(super) fn instances(parsed: &Parsed) -> Result<Vec<Instance<'_>>> {
    let data = &parsed.data;
    let Some(&first) = parsed.node_ids.first() else {
        if data.models.is_empty() {
            return Ok(Vec::new());
        }
        return Ok(vec![Instance { model: 0, name: None, placement: Placement::IDENTITY }]);
    };
    let nodes: FxHashMap<_, _> = parsed.node_ids.iter().copied().zip(&data.scenes).collect();
    let layers: FxHashMap<_, _> = parsed.layer_ids.iter().copied().zip(&data.layers).collect();
    let root = if nodes.contains_key(&0) { 0 } else { first };

    let mut found = Vec::new();
    let mut visits = 1;
    let mut pending = vec![(root, None, Placement::IDENTITY, 0)];
    while let Some((id, name, placement, depth)) = pending.pop() {
        let node =
            nodes.get(&id).ok_or_else(|| Error::Damaged(format!("its scene names node {id}, which is missing")))?;
        if depth > nodes.len() {
            return Err(Error::Damaged("its scene has a node inside itself".into()));
        }
        let waiting = pending.len();
        match node {
            SceneNode::Transform { attributes, layer_id, .. }
                if is_hidden(attributes) || layers.get(layer_id).is_some_and(|layer| layer.hidden()) => {}
            SceneNode::Group { attributes, .. } | SceneNode::Shape { attributes, .. } if is_hidden(attributes) => {}
            SceneNode::Transform { attributes, frames, child, .. } => {
                let own = frames
                    .iter()
                    .min_by_key(|frame| frame.frame_index())
                    .map_or(Ok(Placement::IDENTITY), placement_of)?;
                let name = attributes.get("_name").map(String::as_str).filter(|name| !name.is_empty()).or(name);
                pending.push((*child, name, placement.after(own), depth + 1));
            }
            SceneNode::Group { children, .. } => {
                error::at_most("placed nodes", visits + children.len() as u64, limits::VOX_NODES)?;
                pending.extend(children.iter().rev().map(|&child| (child, name, placement, depth + 1)));
            }
            SceneNode::Shape { models, .. } => {
                let Some(shown) = models.iter().min_by_key(|model| model.frame_index()) else { continue };
                let model = shown.model_id as usize;
                if model >= data.models.len() {
                    return Err(Error::Damaged(format!("its scene names model {model}, which is missing")));
                }
                found.push(Instance { model, name, placement });
            }
        }
        visits += (pending.len() - waiting) as u64;
        error::at_most("placed nodes", visits, limits::VOX_NODES)?;
    }
    Ok(found)
}

fn is_hidden(attributes: &Dict) -> bool {
    attributes.get("_hidden").is_some_and(|value| value == "1")
}

fn placement_of(frame: &Frame) -> Result<Placement> {
    let invalid = |what: &str, text: &str| Error::Damaged(format!("a node has the {what} `{}`", text.escape_debug()));
    let mut placement = match frame.attributes.get("_r") {
        Some(text) => {
            text.trim().parse().ok().and_then(Placement::rotation).ok_or_else(|| invalid("rotation", text))?
        }
        None => Placement::IDENTITY,
    };
    if let Some(text) = frame.attributes.get("_t") {
        let parts: Option<Vec<i64>> =
            text.split_whitespace().map(|part| part.parse::<i32>().ok().map(i64::from)).collect();
        placement.position = parts.and_then(|parts| parts.try_into().ok()).ok_or_else(|| invalid("position", text))?;
    }
    Ok(placement)
}
