//! Where `omitNull` looks for null members.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Map, Text, Value};

#[derive(Default)]
pub(super) struct Shape {
    pub(super) drop: BTreeSet<Text>,
    pub(super) fields: BTreeMap<Text, Shape>,
    pub(super) items: Option<Box<Shape>>,
    pub(super) variants: BTreeMap<Text, Shape>,
}

impl Shape {
    pub(super) fn read(document: &Value) -> Option<Shape> {
        let mut shape = Shape::default();
        for (key, member) in document.as_map()?.iter() {
            match key.as_str() {
                "drop" => {
                    shape.drop = member
                        .as_list()?
                        .iter()
                        .map(|name| name.as_text().cloned())
                        .collect::<Option<_>>()?;
                }
                "fields" => shape.fields = Shape::read_each(member.as_map()?)?,
                "items" => shape.items = Some(Box::new(Shape::read(member)?)),
                "variants" => shape.variants = Shape::read_each(member.as_map()?)?,
                _ => return None,
            }
        }
        Some(shape)
    }

    fn read_each(shapes: &Map) -> Option<BTreeMap<Text, Shape>> {
        shapes.iter().map(|(name, shape)| Some((name.clone(), Shape::read(shape)?))).collect()
    }
}
