/** A MagicaVoxel file of one upright column. */
export function voxOfColumn(side, height) {
  const words = (...numbers) => Buffer.from(Uint32Array.from(numbers).buffer);
  const chunk = (name, contents) => Buffer.concat([Buffer.from(name), words(contents.length, 0), contents]);
  const voxel = (_, at) => [at % side, Math.floor(at / side) % side, Math.floor(at / side ** 2), 1];
  const voxels = Array.from({ length: side * side * height }, voxel);
  const body = Buffer.concat([
    chunk("SIZE", words(side, side, height)),
    chunk("XYZI", Buffer.concat([words(voxels.length), Buffer.from(voxels.flat())])),
  ]);
  return Buffer.concat([Buffer.from("VOX "), words(150), Buffer.from("MAIN"), words(0, body.length), body]);
}
