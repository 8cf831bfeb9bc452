"""The default binding model: a kernel machine blended with small seeded networks."""
