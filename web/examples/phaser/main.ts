// Click to blast. The ring follows the pointer, and turns red where its pixels touch the terrain.
import { Terrain2, box } from "landslip";
import { TerrainObject } from "landslip/phaser";
import Phaser from "phaser";

await Terrain2.init();
const terrain = Terrain2.bounded([400, 240]);
terrain.deposit(box([0, 0], [400, 30]), "dirt");
terrain.deposit(box([120, 30], [140, 200]), "brick");
terrain.deposit(box([260, 30], [400, 70]), "water");
terrain.configure({ load: true });
terrain.markStart();

class Level extends Phaser.Scene {
  create() {
    const ground = new TerrainObject(this, terrain).setScale(2);
    this.make.graphics().lineStyle(4, 0xffffff).strokeCircle(24, 24, 22).generateTexture("ring", 48, 48);
    const ring = this.add.image(400, 100, "ring");

    this.input.on("pointermove", ({ worldX, worldY }: Phaser.Input.Pointer) => {
      ring.setPosition(worldX, worldY).setTint(ground.overlapsSprite(ring) ? 0xff4040 : 0xffffff);
    });
    this.input.on("pointerdown", ({ worldX, worldY }: Phaser.Input.Pointer) => {
      terrain.explode({ center: ground.toTerrain(worldX, worldY), radius: 14 });
    });
    ground.on("gaveWay", () => this.cameras.main.shake(120, 0.004));
  }
}

new Phaser.Game({ width: 800, height: 480, backgroundColor: "#8fb8de", scene: Level });
