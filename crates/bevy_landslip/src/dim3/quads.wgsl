// Unfolds packed quads, for every pass. The fragments are those of `surface.wgsl`.

#import bevy_pbr::{mesh_functions, mesh_view_bindings::view, view_transformations::position_world_to_clip}
#import bevy_landslip::light::linear_light
#ifdef PREPASS_PIPELINE
#import bevy_pbr::prepass_io::VertexOutput
#else
#import bevy_pbr::forward_io::VertexOutput
#endif

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var page: texture_2d<u32>;

// The share of its color that the deepest corner loses. Pieces are shaded alike, in `meshes.rs`.
const OCCLUSION: f32 = 0.6;
// Opaque quads overlap by this share of their distance, or the sky would glint where a corner meets an edge.
const OVERLAP: f32 = 3e-5;

struct Corner {
    @builtin(instance_index) instance: u32,
    // The number of the quad, and of the corner around it.
    @location(0) numbers: vec3<f32>,
}

fn entry(number: u32) -> vec2<u32> {
    let width = textureDimensions(page).x;
    return textureLoad(page, vec2(number % width, number / width), 0).xy;
}

@vertex
fn vertex(in: Corner) -> VertexOutput {
    var out: VertexOutput;
    let start = mesh_functions::get_tag(in.instance);
    let head = entry(start);
    if u32(in.numbers.x) >= head.x {
        // The triangles that are left over shrink to a point.
        out.position = vec4(0.0, 0.0, 0.0, 1.0);
        return out;
    }
    let quad = entry(start + 1u + u32(in.numbers.x));
    let look = entry(head.y + 2u * (quad.y >> 8u));
    let details = entry(head.y + 2u * (quad.y >> 8u) + 1u);
    let cell = vec3<f32>((vec3(quad.x) >> vec3(0u, 10u, 5u)) & vec3(31u));
    let size = vec2<f32>((vec2(quad.x) >> vec2(15u, 20u)) & vec2(31u)) + 1.0;
    let axis = (quad.x >> 26u) & 3u;
    let is_positive = ((quad.x >> 25u) & 1u) == 1u;
    let openness = (vec4(quad.y) >> vec4(0u, 2u, 4u, 6u)) & vec4(3u);

    // The triangles share the diagonal between the more open corners, and wind counter-clockwise from outside.
    var turn = u32(in.numbers.y);
    turn = select(4u - turn, turn, is_positive == (axis == 2u));
    turn = (turn + u32(openness.x + openness.w < openness.y + openness.z)) % 4u;
    let corner = turn ^ (turn >> 1u);
    let steps = vec2(f32(corner & 1u), f32(corner >> 1u));

    let across = vec3<f32>(vec3(0u, 1u, 2u) == vec3(axis));
    let along = select(vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0), axis == 0u);
    let up = vec3(1.0) - across - along;
    let normal = select(-across, across, is_positive);
    // What is not a wall is a smaller box in its cell.
    let gaps = vec3<f32>((vec3(details.y) >> vec3(20u, 24u, 28u)) & vec3(15u)) / 16.0;
    let whole = max(normal, vec3(0.0)) + along * steps.x * size.x + up * steps.y * size.y;
    let place = cell + gaps.xyx + whole * (1.0 - gaps.xyx - gaps.xzx);

    let world_from_local = mesh_functions::get_world_from_local(in.instance);
    let exact = mesh_functions::mesh_position_local_to_world(world_from_local, vec4(place, 1.0));
    let color = unpack4x8unorm(look.x);
    let outward = along * (2.0 * steps.x - 1.0) + up * (2.0 * steps.y - 1.0);
    let overlap = vec4(outward * select(0.0, OVERLAP * distance(exact.xyz, view.world_position), color.a == 1.0), 0.0);
    out.world_position = exact + overlap;
    out.position = position_world_to_clip(out.world_position.xyz);

    var light = 1.0 - OCCLUSION * (1.0 - f32((quad.y >> (2u * corner)) & 3u) / 3.0);
    let glow = bitcast<f32>(look.y);
    if glow > 0.0 {
        // No lamp shades what glows, so its faces are told apart here.
        light *= (0.8 + dot(normal, vec3(0.08, 0.2, -0.04))) * (0.6 + 1.4 * glow);
    }
    let side = (quad.x >> 25u) & 7u;
    let tile = (select(details.x, details.y, side >= 4u) >> (8u * (side % 4u))) & 255u;
    out.color = vec4(select(vec3(1.0), linear_light(color.rgb), tile == 0u) * light, color.a);
#ifdef VERTEX_UVS_B
    // As in the engine's triangles, a tile is upright and not mirrored.
    let is_reversed = vec2(axis != 1u && is_positive == (axis == 0u), !(axis == 1u && is_positive));
    out.uv = select(steps, 1.0 - steps, is_reversed) * size;
    out.uv_b = vec2(f32(tile), f32((details.y >> 16u) & 15u)) + 256.0 * size;
#endif

    // A terrain is never rotated, so its normals are those of the world.
#ifdef PREPASS_PIPELINE
#ifdef NORMAL_PREPASS_OR_DEFERRED_PREPASS
    out.world_normal = normal;
#endif
#ifdef MOTION_VECTOR_PREPASS
    let before = mesh_functions::get_previous_world_from_local(in.instance);
    out.previous_world_position = mesh_functions::mesh_position_local_to_world(before, vec4(place, 1.0)) + overlap;
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(out.position.z, 1.0);
#endif
#else
    out.world_normal = normal;
#endif
#ifdef VERTEX_OUTPUT_INSTANCE_INDEX
    out.instance_index = in.instance;
#endif
    return out;
}
