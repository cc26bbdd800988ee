// Multiplies what has been drawn by the light on it.

#import bevy_sprite::mesh2d_vertex_output::VertexOutput
#import bevy_landslip::light::{linear_share, under}

struct Overlay {
    // The least and the greatest corner in the world, of the samples and of the terrain.
    window: vec4<f32>,
    terrain: vec4<f32>,
    sky: vec3<f32>,
    ambient: vec3<f32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> overlay: Overlay;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var samples: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var blend: sampler;

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    let point = in.world_position.xy;
    let size = overlay.window.zw - overlay.window.xy;
    // The sky around a bounded terrain must not blend into its edge.
    let margin = 0.5 * size / vec2<f32>(textureDimensions(samples));
    let inside = min(max(point, overlay.terrain.xy + margin), overlay.terrain.zw - margin);
    var light = textureSample(samples, blend, (inside - overlay.window.xy) / size);
    if any(point < overlay.terrain.xy) || any(point > overlay.terrain.zw) {
        light = vec4(0.0, 0.0, 0.0, 1.0);
    }
    let share = under(light, overlay.sky, overlay.ambient);
#ifdef SRGB_OUTPUT
    return vec4(share, 1.0);
#else
    return vec4(linear_share(share), 1.0);
#endif
}
