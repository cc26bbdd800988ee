//! Demolition's map. A cell is a quarter of a metre.

use bevy::prelude::*;
use bevy_landslip::prelude::*;

const SIZE: [i32; 3] = [224, 112, 224];
const GROUND: i32 = 6;

struct Builder {
    terrain: Terrain3,
    /// Where on the ground the thing being built is.
    site: IVec3,
    plaster: MaterialId,
    tile: MaterialId,
    lamp: MaterialId,
}

pub fn build() -> Result<Terrain3> {
    let mut terrain = Terrain3::bounded(SIZE)?;
    let masonry = terrain.materials().get(MaterialId::BRICK)?.strength;
    let mut define = |name, color, change: fn(&mut MaterialDef)| {
        let mut material = MaterialDef::new(name, color);
        material.noise = 0.06;
        material.density = 2.0;
        material.strength = masonry;
        change(&mut material);
        terrain.define_material(material)
    };
    let mut town = Builder {
        plaster: define("plaster", [232, 220, 192], |_| {})?,
        tile: define("tile", [78, 90, 116], |_| {})?,
        lamp: define("lamp", [255, 214, 130], |lamp| lamp.glow = 1.0)?,
        site: IVec3::Y * GROUND,
        terrain,
    };
    town.lay_streets()?;
    for (x, z, floors) in [(56, 128, 2), (56, 84, 3), (56, 40, 2), (136, 132, 1), (176, 132, 2), (136, 20, 3)] {
        town.at(x, z).house(floors)?;
    }
    town.at(140, 84).bell_tower()?;
    town.at(24, 164).water_tower()?;
    town.at(190, 56).chimney()?;
    for (x, z) in [(96, 168), (128, 168), (96, 120), (128, 72)] {
        town.at(x, z).street_lamp()?;
    }
    for (x, z) in [(76, 180), (158, 186), (196, 190), (24, 100)] {
        town.at(x, z).tree()?;
    }
    town.at(129, 206).raft()?;
    for (x, z) in [(98, 194), (118, 186)] {
        town.at(x, z).barrel()?;
    }

    let mut terrain = town.terrain;
    terrain.configure(|settings| {
        settings.gravity = 48.0;
        settings.terminal_speed = 160.0;
        settings.load = true;
    })?;
    terrain.mark_start();
    Ok(terrain)
}

impl Builder {
    fn at(&mut self, x: i32, z: i32) -> &mut Self {
        self.site = ivec3(x, GROUND, z);
        self
    }

    fn block(&mut self, min: [i32; 3], max: [i32; 3], material: MaterialId) -> Result {
        self.terrain.fill(Shape::cuboid(self.site + IVec3::from(min), self.site + IVec3::from(max)), material)?;
        Ok(())
    }

    fn lay_streets(&mut self) -> Result {
        let [width, _, depth] = SIZE;
        self.block([0, -GROUND, 0], [width, -1, depth], MaterialId::DIRT)?;
        self.block([0, -1, 0], [width, 0, depth], MaterialId::GRASS)?;
        self.block([100, -1, 0], [124, 0, depth], MaterialId::STONE)?;
        self.block([0, -1, 112], [width, 0, 124], MaterialId::STONE)?;
        self.block([128, -5, 196], [220, -1, 221], MaterialId::WATER)?;
        self.block([128, -1, 196], [220, 0, 221], MaterialId::AIR)
    }

    fn raft(&mut self) -> Result {
        let planks = Shape::cuboid(self.site + ivec3(0, -2, 0), self.site + ivec3(14, 0, 10));
        self.terrain.spawn_prop(planks, MaterialId::WOOD, [0; 3])?;
        Ok(())
    }

    /// A loose barrel that is full of oil.
    fn barrel(&mut self) -> Result {
        for (inset, material) in [(0, MaterialId::WOOD), (1, MaterialId::OIL)] {
            self.block([inset, inset, 1 + inset], [6 - inset, 7 - inset, 5 - inset], material)?;
            self.block([1 + inset, inset, inset], [5 - inset, 7 - inset, 6 - inset], material)?;
        }
        for y in [1, 5] {
            let hoop = Brush::new(Shape::cuboid(self.site + ivec3(0, y, 0), self.site + ivec3(6, y + 1, 6)));
            self.terrain.recolor(hoop.only(MaterialFilter::SOLID), [70, 72, 82])?;
        }
        let staves = Brush::new(Shape::cuboid(self.site, self.site + ivec3(6, 7, 6)));
        self.terrain.loosen(staves.only(MaterialFilter::SOLID))?;
        Ok(())
    }

    /// A house stands on an arcade, so a few blasts bring it down.
    fn house(&mut self, floors: i32) -> Result {
        let wall = if floors == 2 { self.plaster } else { MaterialId::BRICK };
        let top = 11 + 11 * floors;
        for (x, z) in [(0, 0), (28, 0), (0, 20), (28, 20)] {
            self.block([x, 0, z], [x + 4, 11, z + 4], MaterialId::STONE)?;
        }
        self.block([0, 11, 0], [32, top, 24], wall)?;
        for floor in (0..floors).map(|floor| 11 + 11 * floor) {
            self.block([0, floor, 0], [32, floor + 1, 24], MaterialId::WOOD)?;
            for x in [4, 13, 22] {
                self.block([x, floor + 4, 0], [x + 6, floor + 9, 24], MaterialId::GLASS)?;
            }
            for z in [4, 14] {
                self.block([0, floor + 4, z], [32, floor + 9, z + 6], MaterialId::GLASS)?;
            }
            self.block([1, floor + 1, 1], [31, floor + 11, 23], MaterialId::AIR)?;
        }
        for step in 0..7 {
            self.block([-2, top + step, 2 * step - 2], [34, top + step + 1, 26 - 2 * step], self.tile)?;
        }
        Ok(())
    }

    fn bell_tower(&mut self) -> Result {
        self.block([0; 3], [16, 80, 16], self.plaster)?;
        self.block([2, 0, 2], [14, 62, 14], MaterialId::AIR)?;
        for y in [20, 42, 62] {
            self.block([-1, y, -1], [17, y + 2, 17], MaterialId::BRICK)?;
        }
        for (bottom, top) in [(0, 14), (66, 77)] {
            self.block([4, bottom, 0], [12, top, 16], MaterialId::AIR)?;
            self.block([0, bottom, 4], [16, top, 12], MaterialId::AIR)?;
        }
        self.block([6, 70, 6], [10, 77, 10], self.lamp)?;
        for step in 0..9 {
            self.block([step - 1, 80 + 2 * step, step - 1], [17 - step, 82 + 2 * step, 17 - step], self.tile)?;
        }
        Ok(())
    }

    fn water_tower(&mut self) -> Result {
        for (x, z) in [(0, 0), (16, 0), (0, 16), (16, 16)] {
            self.block([x, 0, z], [x + 2, 30, z + 2], MaterialId::WOOD)?;
        }
        self.block([-1, 30, -1], [19, 44, 19], MaterialId::WOOD)?;
        self.block([0, 33, -1], [18, 41, 19], MaterialId::GLASS)?;
        self.block([0, 31, 0], [18, 44, 18], MaterialId::AIR)?;
        self.block([0, 31, 0], [18, 40, 18], MaterialId::WATER)
    }

    fn chimney(&mut self) -> Result {
        self.block([0; 3], [10, 92, 10], MaterialId::BRICK)?;
        for y in [60, 74, 88] {
            self.block([-1, y, -1], [11, y + 3, 11], self.plaster)?;
        }
        self.block([2, 0, 2], [8, 92, 8], MaterialId::AIR)
    }

    fn street_lamp(&mut self) -> Result {
        self.block([0; 3], [1, 14, 1], self.tile)?;
        self.block([-1, 14, -1], [2, 17, 2], self.lamp)
    }

    fn tree(&mut self) -> Result {
        self.terrain.fill(Shape::ball(self.site + ivec3(1, 20, 1), 9), MaterialId::LEAVES)?;
        self.block([0; 3], [2, 18, 2], MaterialId::WOOD)
    }
}
