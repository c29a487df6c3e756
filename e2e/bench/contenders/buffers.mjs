// Plain WebGPU transfers and launches, for the contenders that have none of their own.

export function uploadBuffer(device, data) {
  const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const usage = STORAGE | COPY_SRC | COPY_DST;
  // onnxruntime binds whole vec4s, and asks for this padding.
  const buffer = device.createBuffer({ size: Math.ceil(data.byteLength / 16) * 16, usage });
  device.queue.writeBuffer(buffer, 0, data.buffer, data.byteOffset, data.byteLength);
  return buffer;
}

export async function readBuffer(device, buffer, length, Values = Float32Array) {
  const size = Math.ceil((length * Values.BYTES_PER_ELEMENT) / 4) * 4;
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const staging = device.createBuffer({ size, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const values = new Values(staging.getMappedRange()).slice(0, length);
  staging.destroy();
  return values;
}

/** A shader's pipeline, and a bind group for each of `bufferLists`. */
export function bindShader(device, code, bufferLists) {
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const bindings = bufferLists.map((buffers) =>
    device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
    }),
  );
  return { pipeline, bindings };
}

/** Gives a function that launches a shader so many times, with each of `bufferLists` in turn. */
export function launcherOf(device, code, bufferLists, groups) {
  const { pipeline, bindings } = bindShader(device, code, bufferLists);
  return (calls) => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    for (let i = 0; i < calls; i++) {
      if (i === 0 || bindings.length > 1) pass.setBindGroup(0, bindings[i % bindings.length]);
      pass.dispatchWorkgroups(...groups);
    }
    pass.end();
    device.queue.submit([encoder.finish()]);
    return device.queue.onSubmittedWorkDone();
  };
}
