// The scenes on offer.

import burningHouse from "../../../crates/landslip-cli/scenes/burning-house.toml?raw";
import dam3 from "../../../crates/landslip-cli/scenes/dam-3d.toml?raw";
import dam from "../../../crates/landslip-cli/scenes/dam.toml?raw";
import chimney from "../../../crates/landslip-cli/scenes/tower-3d.toml?raw";
import viaduct from "../../../crates/landslip-cli/scenes/viaduct.toml?raw";
import endless3 from "../scenes/endless-3d.toml?raw";
import endless from "../scenes/endless.toml?raw";
import towers from "../scenes/towers.toml?raw";

export interface Exhibit {
  id: string;
  title: string;
  hint: string;
  is3D?: boolean;
  /** A scene's text. The visitor's own file has none. */
  text?: string;
}

export const OPENING: Exhibit = { id: "towers", title: "Towers", text: towers, hint: "Blast the foot of a tower." };
export const OWN: Exhibit = { id: "own", title: "Your file", hint: "This file stays in your browser. Blast away." };

export const GALLERY: Exhibit[] = [
  OPENING,
  {
    id: "viaduct",
    title: "Viaduct",
    text: viaduct,
    hint: "Weight breaks what is too weak. Turn on Stress to see where.",
  },
  { id: "dam", title: "Dam", text: dam, hint: "Build a new dam, or pour fire on the oil." },
  { id: "fire", title: "Fire", text: burningHouse, hint: "Pour water to save the house, or oil to finish it." },
  { id: "endless", title: "Endless", text: endless, hint: "This world has no edge. Walk, or drag it along with Look." },
  {
    id: "chimney",
    title: "3D chimney",
    is3D: true,
    text: chimney,
    hint: "Drag the rubble about. Look turns the view.",
  },
  { id: "flood", title: "3D flood", is3D: true, text: dam3, hint: "Blast the rest of the dam. Look turns the view." },
  { id: "islands", title: "3D endless", is3D: true, text: endless3, hint: "This world has no edge. Walk, and dig in." },
  OWN,
];
