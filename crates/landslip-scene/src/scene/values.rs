//! TOML values that know their line, so that every complaint can give it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use landslip::{MaterialId, Materials, Rgb};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{Error, Result};
use crate::map::parse_color;

pub(super) struct Source<'a> {
    text: &'a str,
    path: &'a Path,
    /// Every path that has been read from the text.
    files: RefCell<BTreeSet<PathBuf>>,
}

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    source: &'a Source<'a>,
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    source: &'a Source<'a>,
    name: &'a str,
    /// Where the table starts in the text. The top table has no one place.
    offset: Option<usize>,
    entries: &'a DeTable<'a>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, path: &'a Path) -> Self {
        Self { text: text.trim_start_matches('\u{feff}'), path, files: RefCell::default() }
    }

    pub fn parse(&self) -> Result<DeTable<'a>> {
        if self.text.trim().is_empty() {
            return Err(self.error(None, "the scene is empty; it needs at least a [terrain]"));
        }
        DeTable::parse(self.text).map(Spanned::into_inner).map_err(|error| {
            let span = error.span();
            let culprit = span
                .clone()
                .and_then(|span| self.text.get(span)?.lines().next())
                .filter(|text| !text.trim().is_empty());
            let at = culprit.map(|text| format!(", at `{:.40}`", text)).unwrap_or_default();
            self.error(span.map(|span| span.start), format!("this is not valid TOML: {}{at}", error.message()))
        })
    }

    pub fn top(&'a self, entries: &'a DeTable<'a>) -> Table<'a> {
        Table { source: self, name: "", offset: None, entries }
    }

    fn error(&self, offset: Option<usize>, cause: impl Display) -> Error {
        let line = |offset| 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        match offset {
            Some(offset) => Error::at_line(self.path, line(offset), cause),
            None => Error::in_file(self.path, cause),
        }
    }
}

/// Suggests the nearest of some names, if one is near, and lists them.
fn choices(wrong: &str, names: &[&str]) -> String {
    let distance = |name: &str| strsim::osa_distance(name, &wrong.to_lowercase());
    let nearest = names
        .iter()
        .filter(|name| wrong.len() < 64 && distance(name) <= name.len().div_ceil(2))
        .min_by_key(|name| distance(name));
    let suggestion = nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
    format!("{suggestion} (there are: {})", names.join(", "))
}

impl<'a> Table<'a> {
    pub fn path(&self) -> &'a Path {
        self.source.path
    }

    /// The scene's own file, and the files that the scene has been found to name.
    pub fn files(&self) -> Vec<PathBuf> {
        [self.path().into()].into_iter().chain(self.source.files.borrow().iter().cloned()).collect()
    }

    pub fn error(&self, cause: impl Display) -> Error {
        self.source.error(self.offset, cause)
    }

    /// The table, if it has no key but these.
    pub fn with_keys(self, keys: &[&str]) -> Result<Self> {
        match self.entries.keys().find(|key| !keys.contains(&key.get_ref().as_ref())) {
            None => Ok(self),
            Some(key) => {
                let cause =
                    format!("unknown key `{}` in {}{}", key.get_ref(), self.title(), choices(key.get_ref(), keys));
                Err(self.source.error(Some(key.span().start), cause))
            }
        }
    }

    pub fn values(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let source = self.source;
        self.entries.iter().map(move |(key, value)| Value { source, key: key.get_ref(), value })
    }

    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        self.values().find(|value| value.key == key)
    }

    pub fn need(&self, key: &str) -> Result<Value<'a>> {
        self.get(key).ok_or_else(|| self.error(format!("{} needs `{key}`", self.title())))
    }

    pub fn optional<T>(&self, key: &str, read: impl FnOnce(Value<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Reads each table of a list that need not be there.
    pub fn each<T>(&self, key: &str, mut read: impl FnMut(Table<'a>) -> Result<T>) -> Result<Vec<T>> {
        let Some(list) = self.get(key) else { return Ok(Vec::new()) };
        if list.is_table() {
            return Err(list.error(format!("`{key}` is a list, so write [[{key}]] with two brackets")));
        }
        list.list(|item| read(item.table()?))
    }

    fn title(&self) -> String {
        if self.name.is_empty() { "the scene".into() } else { format!("[{}]", self.name) }
    }
}

impl<'a> Value<'a> {
    pub fn error(&self, cause: impl Display) -> Error {
        self.source.error(Some(self.value.span().start), cause)
    }

    /// Puts an error from elsewhere on this value's line.
    pub fn blame<T, E: Display>(&self, result: std::result::Result<T, E>) -> Result<T> {
        result.map_err(|cause| self.error(cause))
    }

    pub fn expected(&self, what: impl Display) -> Error {
        let written = self.source.text.get(self.value.span()).and_then(|text| text.lines().next()).unwrap_or_default();
        self.error(format!("`{}` must be {what}, but is {written:.60}", self.key))
    }

    pub fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn table(self) -> Result<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))?;
        Ok(Table { source: self.source, name: self.key, offset: Some(self.value.span().start), entries })
    }

    pub fn list<T>(self, read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        let items = self.value.get_ref().as_array().ok_or_else(|| self.expected("a list"))?;
        items.iter().map(|value| Self { value, ..self }).map(read).collect()
    }

    pub fn array<T, const N: usize>(self, read: impl FnMut(Self) -> Result<T>) -> Result<[T; N]> {
        let wrong = || self.expected(format!("a list of {N} numbers"));
        if !self.value.get_ref().is_array() {
            return Err(wrong());
        }
        self.list(read)?.try_into().map_err(|_| wrong())
    }

    pub fn point<const N: usize>(self) -> Result<[f64; N]> {
        self.array(Self::number)
    }

    pub fn flag(self) -> Result<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    pub fn text(self) -> Result<&'a str> {
        self.decoded(self.value.get_ref().as_str().ok_or_else(|| self.expected("text in quotes"))?)
    }

    /// Passes on this value's text or key, unless the file's encoding has garbled it.
    pub fn decoded(self, text: &'a str) -> Result<&'a str> {
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(self.error("a letter cannot be decoded; save the file as UTF-8"));
        }
        Ok(text)
    }

    pub fn number(self) -> Result<f64> {
        let number = match self.value.get_ref() {
            DeValue::Float(float) => float.as_str().parse().ok(),
            _ => self.integer().map(|integer| integer as f64),
        };
        number.filter(|number: &f64| number.is_finite()).ok_or_else(|| self.expected("a finite number"))
    }

    pub fn not_negative(self) -> Result<f64> {
        Some(self.number()?).filter(|&number| number >= 0.0).ok_or_else(|| self.expected("zero or more"))
    }

    pub fn whole<T: TryFrom<i128> + PartialOrd + Display>(self, range: RangeInclusive<T>) -> Result<T> {
        let from_float = || self.number().ok().filter(|number| number.fract() == 0.0).map(|number| number as i128);
        let whole = self.integer().or_else(from_float).and_then(|whole| T::try_from(whole).ok());
        let wrong = || self.expected(format!("a whole number from {} to {}", range.start(), range.end()));
        whole.filter(|whole| range.contains(whole)).ok_or_else(wrong)
    }

    fn integer(self) -> Option<i128> {
        self.value
            .get_ref()
            .as_integer()
            .and_then(|integer| i128::from_str_radix(integer.as_str(), integer.radix()).ok())
    }

    pub fn choice<T: Copy>(self, options: &[(&str, T)]) -> Result<T> {
        let text = self.text()?;
        options.iter().find(|(name, _)| *name == text).map(|&(_, chosen)| chosen).ok_or_else(|| {
            let names: Vec<_> = options.iter().map(|&(name, _)| name).collect();
            self.error(format!("`{}` cannot be \"{text}\"{}", self.key, choices(text, &names)))
        })
    }

    pub fn color(self) -> Result<Rgb> {
        self.text().ok().and_then(parse_color).ok_or_else(|| self.expected("a color such as \"#80a0ff\""))
    }

    pub fn material(self, materials: &Materials) -> Result<MaterialId> {
        self.blame(materials.id(self.text()?))
    }

    /// A path from the scene's folder. Either kind of slash works on any system.
    pub fn path(self) -> Result<PathBuf> {
        let path = self.source.path.parent().unwrap_or(Path::new("")).join(self.text()?.replace('\\', "/"));
        self.source.files.borrow_mut().insert(path.clone());
        Ok(path)
    }
}
