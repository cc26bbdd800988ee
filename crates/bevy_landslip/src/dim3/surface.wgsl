// `StandardMaterial`'s fragments, with tiles, cracks and the terrain's light.

#import bevy_pbr::{
    decal::clustered::apply_decals,
    forward_io::{VertexOutput, FragmentOutput},
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::{alpha_discard, apply_pbr_lighting, main_pass_post_lighting_processing},
    pbr_types,
}
#import bevy_landslip::light::{linear_share, under}
#ifdef OIT_ENABLED
#import bevy_core_pipeline::oit::oit_draw
#endif

struct Surface {
    // The atlas's tiles across and down.
    grid: vec2<u32>,
    is_lit: u32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(101) var<uniform> surface: Surface;
@group(#{MATERIAL_BIND_GROUP}) @binding(102) var atlas: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(103) var volume: texture_2d<u32>;

// A face that looks up at a lamp is this many times its own color, which is about what a sun makes of it.
const LAMPLIGHT: f32 = 1.6;

// The volume's layout, as `volume.rs` has it.
const WIDTH: u32 = 2048u;
const BOX: vec3<u32> = vec3(32u, 16u, 32u);
const OPEN_SKY: u32 = 0xff000000u;

fn entry(number: u32) -> vec2<u32> {
    return textureLoad(volume, vec2(number % WIDTH, number / WIDTH), 0).xy;
}

fn header(number: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(vec4(entry(2u * number), entry(2u * number + 1u)));
}

// The cell is counted from the corner of the box.
fn light_of(cell: vec3<i32>) -> u32 {
    let chunk = bitcast<vec3<u32>>(cell) >> vec3(5u);
    if any(chunk >= BOX) {
        return OPEN_SKY;
    }
    let listed = entry(WIDTH + (chunk.y * BOX.z + chunk.z) * BOX.x + chunk.x);
    if listed.x == 0u {
        return listed.y;
    }
    let local = vec3<u32>(cell) & vec3(31u);
    let index = (local.y * 32u + local.z) * 32u + local.x;
    let pair = entry(listed.x + index / 2u);
    return select(pair.x, pair.y, index % 2u == 1u);
}

// Like the engine's `LightMap::smooth_at`. A dark cell is taken for a wall, which has no weight and hides what is beyond it.
fn light_at(point: vec3<f32>) -> vec4<f32> {
    let cell = vec3<i32>(floor(point));
    let off_center = fract(point) - 0.5;
    let way = select(vec3(1), vec3(-1), off_center < vec3(0.0));
    var sum = vec4(0.0);
    var total = 1e-6;
    var reached = 1u;
    for (var corner = 0u; corner < 8u; corner++) {
        let steps = (vec3(corner) & vec3(1u, 2u, 4u)) != vec3(0u);
        let shares = select(1.0 - abs(off_center), abs(off_center), steps);
        let before = (1u << (corner & 6u)) | (1u << (corner & 5u)) | (1u << (corner & 3u));
        if min(shares.x, min(shares.y, shares.z)) < 0.004 || (reached & before) == 0u {
            continue;
        }
        let light = light_of(cell + select(vec3(0), way, steps));
        if light != 0u {
            let weight = shares.x * shares.y * shares.z;
            sum += weight * unpack4x8unorm(light);
            total += weight;
            reached |= 1u << corner;
        }
    }
    // Beside dim light a dark cell may as well be air, and has to count, or a pool of light would end in a step.
    let mean = sum / total;
    return sum / mix(1.0, total, smoothstep(0.07, 0.3, max(max(mean.r, mean.g), max(mean.b, mean.a))));
}

// The mean of four texels within a pixel, so that far tiles shimmer less. It is not multiplied by its alpha.
fn tile_color(tile: u32, uv: vec2<f32>, right: vec2<f32>, down: vec2<f32>) -> vec4<f32> {
    let size = max(textureDimensions(atlas) / surface.grid, vec2(1u));
    let first = vec2(tile % surface.grid.x, tile / surface.grid.x) * size;
    var sum = vec4(0.0);
    var offset = vec2(0.125, 0.375);
    for (var turn = 0; turn < 4; turn++) {
        let within = clamp(fract(uv) + offset.x * right + offset.y * down, vec2(0.0), vec2(0.999));
        let texel = textureLoad(atlas, first + min(vec2<u32>(within * vec2<f32>(size)), size - 1u), 0);
        sum += vec4(texel.rgb * texel.a, texel.a);
        offset = vec2(-offset.y, offset.x);
    }
    return vec4(sum.rgb / max(sum.a, 1e-6), sum.a / 4.0);
}

// Five jagged cracks, which run further from the middle of a face of 16 pixels a side at each stage of damage.
fn is_cracked(uv: vec2<f32>, stage: f32) -> bool {
    let pixel = floor(fract(uv) * 16.0) - 7.5;
    let radius = length(pixel);
    let turns = atan2(pixel.y, pixel.x) * 0.7958;
    let aside = fract(turns + 0.2 * sin(1.1 * radius + 2.4 * (floor(turns + 5.0) % 5.0))) - 0.5;
    return abs(aside) * 1.2566 * radius < 0.55 && radius < 1.5 + 1.2 * stage;
}

@fragment
fn fragment(vertex: VertexOutput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
    var in = vertex;
    var is_hole = false;
#ifdef VERTEX_UVS_B
    let right = dpdx(in.uv);
    let down = dpdy(in.uv);
    // One more than the tile's number, or zero for none, and the stage of damage. Added to each is 256 times a side of the quad.
    let packed = vec2<u32>(round(in.uv_b));
    let look = vec2<f32>(packed % 256u);
    // With multisampling, a pixel's center may be past the quad's edge, where the tile would start again.
    in.uv = clamp(in.uv, vec2(0.0), vec2<f32>(packed / 256u) - 0.001);
    if look.x > 0.0 {
        let tile = tile_color(u32(look.x) - 1u, in.uv, right, down);
        in.color *= vec4(tile.rgb * linear_share(vec3(1.0 - look.y / 16.0)), tile.a);
        is_hole = tile.a < 0.5 && vertex.color.a > 0.999;
    }
    if look.y > 0.0 && is_cracked(in.uv, look.y) {
        in.color = vec4(0.12 * in.color.rgb, max(in.color.a, 0.8));
    }
#endif

    var pbr = pbr_input_from_standard_material(in, is_front);
    pbr.material.base_color = alpha_discard(pbr.material, pbr.material.base_color);
    apply_decals(&pbr);

    var out: FragmentOutput;
    out.color = pbr.material.base_color;
    if (pbr.material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        out.color = apply_pbr_lighting(pbr);
        if surface.is_lit == 1u {
            // Bevy's lights stand for the sky. Lamps and the ambient light add what they do to that.
            let place = header(0u);
            let normal = normalize(in.world_normal);
            let light = light_at((in.world_position.xyz - place.xyz) / place.w + 0.5 * normal);
            let sky = header(1u).rgb;
            let from_sky = linear_share(light.a * sky);
            let added = linear_share(under(light, sky, header(2u).rgb)) - from_sky;
            let slant = LAMPLIGHT * (0.8 + dot(normal, vec3(0.08, 0.2, -0.04)));
            out.color = vec4(out.color.rgb * from_sky + pbr.material.base_color.rgb * added * slant, out.color.a);
        }
    }
    out.color = main_pass_post_lighting_processing(pbr, out.color);
    if is_hole {
        discard;
    }

#ifdef OIT_ENABLED
    let alpha_mode = pbr.material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_RESERVED_BITS;
    if alpha_mode != pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_OPAQUE {
        oit_draw(in.position, out.color);
        discard;
    }
#endif
    return out;
}
