/** A matrix of [out, in], with its bytes as they are in the file. */
export interface Blocks {
  format: 'f32' | 'f16' | 'bf16' | 'q8_0' | 'q4_0' | 'q4_k' | 'q5_k' | 'q6_k';
  bytes: Uint8Array;
}

/** Where a model gets its weights, one at a time. A tensor that is missing or has another shape rejects. */
export interface Tensors {
  floats(name: string, shape: number[]): Promise<Float32Array>;
  blocks(name: string, shape: number[]): Promise<Blocks>;
}
