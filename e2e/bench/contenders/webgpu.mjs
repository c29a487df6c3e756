// The limit of the launch row: plain WebGPU with everything made in advance and one pass per batch.
import { readBuffer, uploadBuffer } from './buffers.mjs';

const WORKGROUP = 256;
const SAXPY = `
  @group(0) @binding(0) var<storage, read> x: array<f32>;
  @group(0) @binding(1) var<storage, read_write> y: array<f32>;
  const a = -1.0;

  @compute @workgroup_size(${WORKGROUP})
  fn main(@builtin(global_invocation_id) id: vec3u) {
    if (id.x < arrayLength(&y)) { y[id.x] = a * x[id.x] + y[id.x]; }
  }`;

export async function open() {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: 'high-performance' });
  const device = await adapter.requestDevice();
  const upload = (data) => ({ buffer: uploadBuffer(device, data), length: data.length });
  let encoder = device.createCommandEncoder();
  let pass = encoder.beginComputePass();

  function sync() {
    pass.end();
    device.queue.submit([encoder.finish()]);
    encoder = device.createCommandEncoder();
    pass = encoder.beginComputePass();
    return device.queue.onSubmittedWorkDone();
  }

  function launch(x) {
    const y = upload(new Float32Array(x.length));
    const module = device.createShaderModule({ code: SAXPY });
    const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
    const bindings = device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: [x, y].map(({ buffer }, binding) => ({ binding, resource: { buffer } })),
    });
    const call = () => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, bindings);
      pass.dispatchWorkgroups(Math.ceil(x.length / WORKGROUP));
      return y;
    };
    return { call, inPlace: true };
  }

  return {
    device,
    upload,
    read: ({ buffer, length }) => sync().then(() => readBuffer(device, buffer, length)),
    free: ({ buffer }) => buffer.destroy(),
    sync,
    operations: { launch },
  };
}
