//! A call's arguments, as the engine's types.

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};
use landslip::{Cell, MaterialFilter, Materials, Phase, Region, Rgb};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::Result;

pub struct Call<'a> {
    pub method: &'a str,
    /// A JSON list.
    pub arguments: &'a str,
    pub bytes: &'a [u8],
}

impl Call<'_> {
    /// The arguments as a tuple.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        let mut text = serde_json::Deserializer::from_str(self.arguments);
        serde_path_to_error::deserialize(&mut text).map_err(|error| self.explain(&error))
    }

    fn explain(&self, error: &serde_path_to_error::Error<serde_json::Error>) -> Box<dyn std::error::Error> {
        let (cause, path) = (error.inner().to_string(), error.path().to_string());
        // The caller has written no JSON, so a place in it would only puzzle them.
        let cause = cause.rsplit_once(" at line ").map_or(&cause[..], |(cause, _)| cause);
        match path.split_once("].") {
            Some((_, field)) => format!("{}: {field}: {cause}", self.method).into(),
            None => format!("{}: {cause}", self.method).into(),
        }
    }

    pub fn unknown(&self) -> Result {
        Err(format!("this terrain has no method `{}`", self.method).into())
    }
}

/// The parts of a point, a direction or a cell.
#[derive(Deserialize)]
pub struct Point(Vec<f64>);

impl Point {
    pub fn get<const N: usize>(&self) -> Result<[f64; N]> {
        Ok(self.0[..].try_into().map_err(|_| format!("a point needs {N} numbers here, but it is {:?}", self.0))?)
    }

    pub fn cell<const N: usize>(&self) -> Result<[i32; N]> {
        if self.0.iter().any(|&part| f64::from(part as i32) != part) {
            return Err(format!("a cell or a size needs whole numbers of 32 bits, but it is {:?}", self.0).into());
        }
        Ok(self.get()?.map(|part| part as i32))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cells {
    min: Point,
    max: Point,
}

impl Cells {
    pub fn get<const N: usize>(&self) -> Result<Region<N>> {
        Ok(Region::new(self.min.cell::<N>()?, self.max.cell::<N>()?))
    }

    /// For a list with an entry for each cell. At the engine's own limit, that would not fit in a module's 4 GB.
    pub fn listed<const N: usize>(&self) -> Result<Region<N>> {
        const MOST: u64 = 1 << 25;
        let region = self.get()?;
        if region.cell_count() > MOST {
            return Err(
                format!("the region has {} cells, and the limit for a list is {MOST}", region.cell_count()).into()
            );
        }
        Ok(region)
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Color(pub Rgb);

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        landslip_scene::map::parse_color(&text).map(Self).ok_or(format!("{text:?} is no color such as \"#ff8800\""))
    }
}

pub fn contents(materials: &Materials, name: &str, color: Option<Color>) -> Result<Cell> {
    let mut cell = Cell::from(materials.id(name)?);
    cell.color = color.map(|color| color.0);
    Ok(cell)
}

/// A choice of materials. A list of names arrives as `materials`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    phases: Vec<Variant>,
    materials: Vec<String>,
    except: Vec<String>,
}

impl Filter {
    pub fn get(&self, materials: &Materials) -> Result<MaterialFilter> {
        let is_all = self.phases.is_empty() && self.materials.is_empty() && !self.except.is_empty();
        let mut filter = if is_all { MaterialFilter::ALL } else { MaterialFilter::NONE };
        for phase in &self.phases {
            filter = filter.with_phase(phase.get::<Phase>()?);
        }
        for name in &self.materials {
            filter = filter.with(materials.id(name)?);
        }
        for name in &self.except {
            filter = filter.without(materials.id(name)?);
        }
        Ok(filter)
    }

    pub fn or(filter: Option<&Self>, default: MaterialFilter, materials: &Materials) -> Result<MaterialFilter> {
        filter.map_or(Ok(default), |filter| filter.get(materials))
    }
}

/// The name of a variant of one of the engine's enums, in either case.
#[derive(Deserialize)]
pub struct Variant(String);

impl Variant {
    pub fn get<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_value(self.0.to_upper_camel_case().into())?)
    }
}

pub type Options = Map<String, Value>;

/// Changes some fields of settings that have been serialized. The key `filter` names their one choice of materials.
pub fn patched<T: DeserializeOwned>(
    settings: Value,
    changes: Options,
    filter: &str,
    materials: &Materials,
) -> Result<T> {
    let settings = patch(settings, changes, filter, materials)?;
    serde_path_to_error::deserialize(settings)
        .map_err(|error| format!("{}: {}", error.path().to_string().to_lower_camel_case(), error.inner()).into())
}

fn patch(mut settings: Value, changes: Options, filter: &str, materials: &Materials) -> Result<Value> {
    for (key, value) in changes {
        let field = settings.get_mut(key.to_snake_case()).ok_or_else(|| format!("there is no setting `{key}`"))?;
        *field = if key == filter {
            serde_json::to_value(serde_json::from_str::<Filter>(&value.to_string())?.get(materials)?)?
        } else {
            renamed(value, &str::to_upper_camel_case)
        };
    }
    Ok(settings)
}

/// Serialized settings as JavaScript names them, without their choice of materials.
pub fn shown(settings: Value, filter: &str) -> Value {
    let Value::Object(fields) = settings else { return settings };
    let fields = fields.into_iter().map(|(key, value)| (key.to_lower_camel_case(), value));
    fields
        .filter(|(key, _)| key != filter)
        .map(|(key, value)| (key, renamed(value, &str::to_lower_camel_case)))
        .collect()
}

fn renamed(value: Value, rename: &dyn Fn(&str) -> String) -> Value {
    match value {
        Value::String(variant) => rename(&variant).into(),
        Value::Array(all) => all.into_iter().map(|value| renamed(value, rename)).collect(),
        other => other,
    }
}
