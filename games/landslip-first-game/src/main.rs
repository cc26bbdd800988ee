//! Dig down to the crystal. A and D walk, Space jumps, and a click blasts.

use std::collections::HashMap;

use landslip::draw::Picture;
use landslip::prelude::*;
use landslip::{DebrisChange, Error};
use macroquad::prelude::*;

fn build() -> Result<Terrain2, Error> {
    let mut terrain = Terrain2::bounded([400, 300])?;
    let hills = |[x, _]: [i32; 2]| 150 + (14.0 * (x as f32 / 40.0).sin()) as i32;
    terrain.write_cells(Grid2::from_heights(terrain.region(), MaterialId::DIRT, hills)?)?;
    terrain.deposit(Shape::ball([330, 24], 12), MaterialId::CRYSTAL)?;
    terrain.deposit(Shape::ball([230, 80], 26), MaterialId::WATER)?;
    terrain.deposit(Shape::ball([150, 225], 28), MaterialId::LEAVES)?;
    terrain.deposit(Shape::cuboid([146, 135], [154, 215]), MaterialId::WOOD)?;
    Ok(terrain)
}

fn upload(picture: &Picture) -> Texture2D {
    let [width, height] = picture.region.size();
    let texture = Texture2D::from_rgba8(width as u16, height as u16, &picture.rgba);
    texture.set_filter(FilterMode::Nearest);
    texture
}

fn draw(texture: &Texture2D, corner: Vec2, pivot: Vec2, rotation: f32) {
    let how = DrawTextureParams { flip_y: true, pivot: Some(pivot), rotation, ..Default::default() };
    draw_texture_ex(texture, corner.x, corner.y, WHITE, how);
}

fn vector(point: [f64; 2]) -> Vec2 {
    DVec2::from(point).as_vec2()
}

#[macroquad::main("Landslip")]
async fn main() -> Result<(), Error> {
    let mut terrain = build()?;
    let mut crystal = 0;
    let mut player = Character::new([40, 200], CharacterSettings::for_terrain(&terrain, Preset::Pixels))?;
    let mut changed_cells = terrain.watch();
    let mut changed_debris = terrain.watch_debris();
    let mut chunks = HashMap::new();
    let mut pieces = HashMap::new();
    // y is up, as it is in the terrain.
    let camera = Camera2D::from_display_rect(Rect::new(0.0, 0.0, 400.0, 300.0));

    loop {
        if is_mouse_button_pressed(MouseButton::Left) {
            let shell = Explosion::new(camera.screen_to_world(mouse_position().into()), 18);
            crystal += terrain.explode(shell)?.removed.count(MaterialId::CRYSTAL);
        }
        let way = f64::from(is_key_down(KeyCode::D)) - f64::from(is_key_down(KeyCode::A));
        for _ in 0..terrain.advance(get_frame_time())? {
            let intent = Intent::walk([70.0 * way, 0.0]).with_jump(is_key_down(KeyCode::Space));
            let stepped = player.step(&terrain, intent, 1.0 / 60.0)?;
            player.act_on(&mut terrain, 0, CharacterId(0), &stepped)?;
        }

        // Only what has changed is painted again.
        for change in changed_cells.changes(&terrain) {
            chunks.insert(change.chunk, upload(&terrain.paint(change.chunk)));
        }
        for change in changed_debris.changes(&terrain) {
            if let DebrisChange::Born { id, .. } | DebrisChange::Changed { id, .. } | DebrisChange::Retired { id, .. } =
                change
            {
                match terrain.debris(id) {
                    Some(piece) => pieces.insert(id, upload(&piece.paint()?)),
                    None => pieces.remove(&id),
                };
            }
        }

        clear_background(SKYBLUE);
        set_camera(&camera);
        for (chunk, texture) in &chunks {
            draw(texture, IVec2::from(chunk.region().min).as_vec2(), Vec2::ZERO, 0.0);
        }
        for piece in terrain.all_debris() {
            let center = vector(piece.pose().position);
            let angle = piece.pose().angle as f32;
            let corner = center - vector(piece.pivot_in_cells()) + IVec2::from(piece.grid().region().min).as_vec2();
            draw(&pieces[&piece.id()], corner, center, angle);
        }
        for particle in terrain.particles() {
            let corner = vector(particle.position) - 0.5;
            draw_rectangle(corner.x, corner.y, 1.0, 1.0, particle.look.rgba.into());
        }
        let corner = vector(player.bounds().min);
        draw_rectangle(corner.x, corner.y, 6.0, 14.0, RED);
        set_default_camera();
        draw_text(format!("Crystal: {crystal}"), 12.0, 28.0, 28.0, WHITE);
        next_frame().await;
    }
}
