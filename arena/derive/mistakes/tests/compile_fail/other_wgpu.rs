mod other_wgpu {
    pub struct Device;
    pub struct Queue;
}

fn main() {
    uniform_arena::Arena::new(&other_wgpu::Device, &other_wgpu::Queue);
}
