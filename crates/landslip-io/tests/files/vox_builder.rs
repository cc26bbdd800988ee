//! Builds .vox files chunk by chunk, right or wrong.

#[derive(Clone, Default)]
pub struct Vox(Vec<u8>);

pub fn numbers(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn dict(pairs: &[(&str, &str)]) -> Vec<u8> {
    let texts = pairs.iter().flat_map(|&(key, value)| [key, value]);
    texts.fold(numbers(&[pairs.len() as i32]), |all, text| [all, numbers(&[text.len() as i32]), text.into()].concat())
}

impl Vox {
    pub fn chunk(mut self, id: &str, content: &[Vec<u8>]) -> Self {
        self.0.extend([id.into(), numbers(&[content.concat().len() as i32, 0]), content.concat()].concat());
        self
    }

    pub fn model(self, size: [i32; 3], voxels: &[[u8; 4]]) -> Self {
        self.chunk("SIZE", &[numbers(&size)]).chunk("XYZI", &[numbers(&[voxels.len() as i32]), voxels.concat()])
    }

    /// Index `i` has the color `[i, 0, 0]`.
    pub fn palette(self) -> Self {
        self.chunk("RGBA", &[(1..=256).flat_map(|index: u32| [index as u8, 0, 0, 255]).collect()])
    }

    pub fn transform(self, [id, child, layer]: [i32; 3], own: &[(&str, &str)], frame: &[(&str, &str)]) -> Self {
        self.chunk("nTRN", &[numbers(&[id]), dict(own), numbers(&[child, -1, layer, 1]), dict(frame)])
    }

    pub fn group(self, id: i32, children: &[i32]) -> Self {
        self.chunk("nGRP", &[numbers(&[id, 0, children.len() as i32]), numbers(children)])
    }

    pub fn shape(self, id: i32, model: i32) -> Self {
        self.chunk("nSHP", &[numbers(&[id, 0, 1, model, 0])])
    }

    pub fn layer(self, id: i32, hidden: &str) -> Self {
        self.chunk("LAYR", &[numbers(&[id]), dict(&[("_hidden", hidden)]), numbers(&[-1])])
    }

    pub fn material(self, index: i32, properties: &[(&str, &str)]) -> Self {
        self.chunk("MATL", &[numbers(&[index]), dict(properties)])
    }

    /// The first `length` bytes of the chunks, in a file that says that this is all.
    pub fn cut(&self, length: usize) -> Vec<u8> {
        [b"VOX ".into(), numbers(&[200]), b"MAIN".into(), numbers(&[0, length as i32]), self.0[..length].to_vec()]
            .concat()
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.cut(self.0.len())
    }
}
