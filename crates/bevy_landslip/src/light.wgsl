// What the 2D and the 3D shader both know of light.

#define_import_path bevy_landslip::light

fn linear_light(srgb: vec3<f32>) -> vec3<f32> {
    return select(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, srgb <= vec3(0.04045));
}

// What to multiply linear light by, to scale an sRGB color by about this share. The curve of sRGB would be too dark.
fn linear_share(share: vec3<f32>) -> vec3<f32> {
    return pow(max(share, vec3(1e-6)), vec3(1.8));
}

// The engine's `Light::under`. The light's alpha is the sky's share.
fn under(light: vec4<f32>, sky: vec3<f32>, ambient: vec3<f32>) -> vec3<f32> {
    return 1.0 - (1.0 - light.a * sky) * (1.0 - light.rgb) * (1.0 - ambient);
}
