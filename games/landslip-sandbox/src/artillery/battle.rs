//! The rules of Artillery. They use no entity or system, and give the same result on every machine.

use std::collections::BTreeMap;

use bevy::math::{DVec2, dvec2};
use bevy_landslip::landslip::Error;
use bevy_landslip::prelude::*;
use serde::{Deserialize, Serialize};

pub const POURED: [MaterialId; 6] =
    [MaterialId::SAND, MaterialId::WATER, MaterialId::OIL, MaterialId::FIRE, MaterialId::LAVA, MaterialId::WOOD];
/// The ticks for which a blast is seen.
pub const FLASH: u8 = 12;
const FULL_HEALTH: f64 = 100.0;
const RESPAWN_TICKS: u32 = 120;
const STOPS_SHELLS: MaterialFilter = MaterialFilter::FIRM;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Battle {
    /// Lengths are for a map 960 wide, times this.
    pub scale: f64,
    pub tanks: BTreeMap<u64, Tank>,
    pub shells: Vec<Shell>,
    /// The center, the radius and the age of each blast.
    pub blasts: Vec<([f64; 2], f64, u8)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tank {
    pub body: Character<2>,
    pub orders: Orders,
    /// The tank's place in the order of joining, which decides its color and where it starts.
    pub number: u32,
    pub health: f64,
    /// The ticks until the tank can fire, or until it comes back if it is wrecked.
    pub wait: u32,
    pub losses: u32,
}

/// What a player is doing, until they say otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Orders {
    pub drive: i8,
    pub jump: bool,
    pub aim: [i16; 2],
    pub using: Option<Tool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Tool {
    Shell,
    Bomb,
    Drill,
    /// One of `POURED`.
    Pour(u8),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shell {
    pub position: [f64; 2],
    pub velocity: [f64; 2],
    pub radius: f64,
    owner: u64,
}

impl Tank {
    pub fn center(&self) -> DVec2 {
        self.body.bounds().center().into()
    }

    pub fn share_of_health(&self) -> f64 {
        self.health / FULL_HEALTH
    }
}

impl Shell {
    /// One tick of flight. Returns where it meets the terrain, if it does.
    pub fn fly(&mut self, terrain: &Terrain2) -> Option<[f64; 2]> {
        let seconds = terrain.settings().tick_length;
        self.velocity[1] -= terrain.settings().gravity * seconds;
        let way = DVec2::from(self.velocity) * seconds;
        let hit = terrain.cast_ray(self.position, way, way.length(), STOPS_SHELLS.and_debris()).ok().flatten();
        self.position = (DVec2::from(self.position) + way).into();
        hit.map(|hit| hit.point)
    }
}

impl Battle {
    pub fn new(terrain: &Terrain2) -> Self {
        let [width, height] = terrain.region().size().map(|side| f64::from(side) * terrain.cell_size());
        let scale = (width / 960.0).max(height / 540.0).clamp(0.1, 8.0);
        Self { scale, tanks: BTreeMap::new(), shells: Vec::new(), blasts: Vec::new() }
    }

    pub fn add_tank(&mut self, terrain: &Terrain2, player: u64) -> Result<(), Error> {
        let number = (0..).find(|&number| self.tanks.values().all(|tank| tank.number != number)).unwrap_or(0);
        let body = self.new_body(terrain, number)?;
        let aim = (DVec2::from(body.position()) + dvec2(if number % 2 == 0 { 60.0 } else { -60.0 }, 60.0))
            .as_i16vec2()
            .into();
        let orders = Orders { aim, ..Orders::default() };
        self.tanks.insert(player, Tank { body, orders, number, health: FULL_HEALTH, wait: 0, losses: 0 });
        Ok(())
    }

    fn new_body(&self, terrain: &Terrain2, number: u32) -> Result<Character<2>, Error> {
        let map = terrain.cells_to_world(terrain.region());
        let x = map.min[0] + (map.max[0] - map.min[0]) * [0.22, 0.78, 0.28, 0.72, 0.38, 0.62][number as usize % 6];
        let ground = terrain.sample(Column::from(x), None).map_or(map.min[1], |ground| ground.height);
        let mut settings = CharacterSettings::platformer();
        settings.size = [18.0, 12.0];
        settings.step_height = 6.0;
        settings.jump_height = 36.0;
        Character::new([x, ground + 8.0 * self.scale], settings.scaled(self.scale))
    }

    /// The further the aim, the faster the shell.
    pub fn shell_of(&self, terrain: &Terrain2, player: u64, radius: f64) -> Option<Shell> {
        let tank = self.tanks.get(&player)?;
        let way = DVec2::from(tank.orders.aim.map(f64::from)) - tank.center();
        let speed = (3.0 * terrain.settings().gravity * way.length().min(360.0 * self.scale)).sqrt();
        let way = way.normalize_or(DVec2::Y);
        let position = (tank.center() + way * 10.0 * self.scale).into();
        Some(Shell { position, velocity: (way * speed).into(), radius: radius * self.scale, owner: player })
    }

    /// Runs after each tick of the terrain.
    pub fn advance(&mut self, terrain: &mut Terrain2) -> Result<(), Error> {
        for (.., age) in &mut self.blasts {
            *age += 1;
        }
        self.blasts.retain(|(.., age)| *age < FLASH);
        for player in Vec::from_iter(self.tanks.keys().copied()) {
            self.drive(terrain, player)?;
            self.use_tool(terrain, player)?;
        }
        let map = terrain.cells_to_world(terrain.region());
        for mut shell in std::mem::take(&mut self.shells) {
            let is_near =
                |tank: &Tank| tank.health > 0.0 && tank.center().distance(shell.position.into()) < 11.0 * self.scale;
            let on_tank = self.tanks.iter().any(|(&player, tank)| player != shell.owner && is_near(tank));
            let hit = if on_tank { Some(shell.position) } else { shell.fly(terrain) };
            match hit {
                Some(center) => self.blast(terrain, center, shell.radius)?,
                None if shell.position[1] > map.min[1] && (map.min[0]..map.max[0]).contains(&shell.position[0]) => {
                    self.shells.push(shell)
                }
                None => {}
            }
        }
        Ok(())
    }

    fn drive(&mut self, terrain: &mut Terrain2, player: u64) -> Result<(), Error> {
        let fresh = self.tanks.get(&player).filter(|tank| tank.health <= 0.0 && tank.wait == 1);
        let fresh = fresh.map(|tank| self.new_body(terrain, tank.number)).transpose()?;
        let Some(tank) = self.tanks.get_mut(&player) else { return Ok(()) };
        tank.wait = tank.wait.saturating_sub(1);
        if let Some(body) = fresh {
            tank.body = body;
            tank.health = FULL_HEALTH;
        } else if tank.health > 0.0 {
            let intent = Intent::walk([f64::from(tank.orders.drive.signum()) * 60.0 * self.scale, 0.0])
                .with_jump(tank.orders.jump);
            let stepped = tank.body.step(terrain, intent, terrain.settings().tick_length)?;
            tank.body.act_on(terrain, 0, CharacterId(player), &stepped)?;
            let is_lost = tank.body.position()[1] < terrain.cell_to_world(terrain.region().min)[1];
            let burn = if stepped.liquid == Some(MaterialId::LAVA) { 1.0 } else { 0.0 };
            hurt(tank, if is_lost { FULL_HEALTH } else { burn + 4.0 * stepped.hits.len() as f64 });
        }
        Ok(())
    }

    fn use_tool(&mut self, terrain: &mut Terrain2, player: u64) -> Result<(), Error> {
        let Some(tank) = self.tanks.get(&player).filter(|tank| tank.wait == 0) else { return Ok(()) };
        let brush =
            |radius: f64| Brush::new(Shape::ball(tank.orders.aim, (radius * self.scale).max(terrain.cell_size())));
        let (radius, reload) = match tank.orders.using {
            Some(Tool::Shell) => (20.0, 24),
            Some(Tool::Bomb) => (42.0, 90),
            Some(Tool::Drill) => {
                terrain.carve(brush(11.0))?;
                return Ok(());
            }
            Some(Tool::Pour(number)) => {
                let material = POURED[usize::from(number) % POURED.len()];
                let replaced = if material == MaterialId::FIRE {
                    MaterialFilter::only([MaterialId::WOOD, MaterialId::LEAVES, MaterialId::OIL, MaterialId::AIR])
                } else {
                    MaterialFilter::only([MaterialId::AIR])
                };
                terrain.deposit(brush(6.0).only(replaced), material)?;
                return Ok(());
            }
            None => return Ok(()),
        };
        if let Some(shell) = self.shell_of(terrain, player, radius) {
            self.shells.push(shell);
        }
        if let Some(tank) = self.tanks.get_mut(&player) {
            tank.wait = reload;
        }
        Ok(())
    }

    fn blast(&mut self, terrain: &mut Terrain2, center: [f64; 2], radius: f64) -> Result<(), Error> {
        let mut explosion = Explosion::new(center, radius);
        explosion.dust = 0.12;
        terrain.explode(explosion)?;
        self.blasts.push((center, radius, 0));
        for tank in self.tanks.values_mut().filter(|tank| tank.health > 0.0) {
            let away = tank.center() - DVec2::from(center);
            let force = 1.0 - away.length() / (1.8 * radius);
            if force > 0.0 {
                tank.body.set_velocity((away.normalize_or_zero() + DVec2::Y) * force * 7.0 * radius)?;
                hurt(tank, 2.5 * force * radius / self.scale);
            }
        }
        Ok(())
    }
}

fn hurt(tank: &mut Tank, damage: f64) {
    tank.health -= damage;
    if tank.health <= 0.0 {
        tank.wait = RESPAWN_TICKS;
        tank.losses += 1;
    }
}
