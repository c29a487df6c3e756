// Node has no GPUBufferUsage, GPUTextureUsage or GPUShaderStage unless its user installs them.
export const MAP_READ = 1;
export const COPY_SRC = 4;
export const COPY_DST = 8;
export const INDEX = 16;
export const VERTEX = 32;
export const UNIFORM = 64;
export const STORAGE = 128;
export const INDIRECT = 256;
export const QUERY_RESOLVE = 512;

export const TEXTURE_COPY_SRC = 1;
export const TEXTURE_COPY_DST = 2;
export const RENDER_ATTACHMENT = 16;

export const COMPUTE = 4;
