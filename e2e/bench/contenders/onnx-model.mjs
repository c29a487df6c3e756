import protobuf from 'protobufjs';

const ELEMENTS = { float32: 1, uint8: 2, int32: 6, int64: 7, float16: 10 };
const OPSETS = { '': 20, 'com.microsoft': 1, 'com.ms.internal.nhwc': 20 };

/** As much of onnx.proto as the benchmark needs. */
const Model = protobuf
  .parse(`
    syntax = "proto2";
    message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated Opset opsets = 8; }
    message Opset { optional string domain = 1; optional int64 version = 2; }
    message Graph {
      repeated Node nodes = 1; repeated Constant constants = 5;
      repeated Value inputs = 11; repeated Value outputs = 12;
    }
    message Node {
      repeated string inputs = 1; repeated string outputs = 2; optional string opType = 4;
      repeated Attribute attributes = 5; optional string domain = 7;
    }
    message Attribute {
      optional string name = 1; optional float float = 2; optional int64 int = 3;
      optional string text = 4; repeated int64 ints = 8; optional int32 kind = 20;
    }
    message Constant {
      repeated int64 dims = 1; optional int32 element = 2; repeated int64 ints = 7;
      optional string name = 8; repeated Entry external = 13; optional int32 location = 14;
    }
    message Entry { optional string key = 1; optional string value = 2; }
    message Value { optional string name = 1; optional Type type = 2; }
    message Type { optional Tensor tensor = 1; }
    message Tensor { optional int32 element = 1; optional Shape shape = 2; }
    message Shape { repeated Dimension dimensions = 1; }
    message Dimension { optional int64 size = 1; }`)
  .root.lookupType('Model');

function tensor(name, { type, dims }) {
  const shape = dims && { dimensions: dims.map((size) => ({ size })) };
  return { name, type: { tensor: { element: ELEMENTS[type], shape } } };
}

function attribute([name, value]) {
  if (Array.isArray(value)) return { name, kind: 7, ints: value };
  if (typeof value === 'string') return { name, kind: 3, text: value };
  return Number.isInteger(value) ? { name, kind: 2, int: value } : { name, kind: 1, float: value };
}

/** A model that is written node by node. Each method gives the names of the values that it adds. */
export class Graph {
  #nodes = [];
  #constants = [];
  /** The weights, as a session takes them. It copies them to the GPU, past the wasm's memory. */
  externalData = [];

  /** An integer, or a list of them. */
  integers(value) {
    const dims = Array.isArray(value) ? [value.length] : [];
    return this.#constant({ element: ELEMENTS.int64, dims, ints: [value].flat() });
  }

  /** A Float32Array or a Uint8Array. */
  weight(values, dims = [values.length]) {
    const path = `weight${this.externalData.length}`;
    const data = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    this.externalData.push({ path, data });
    const element = values instanceof Uint8Array ? ELEMENTS.uint8 : ELEMENTS.float32;
    const external = [{ key: 'location', value: path }];
    return this.#constant({ element, dims, external, location: 1 });
  }

  #constant(fields) {
    const name = `constant${this.#constants.length}`;
    this.#constants.push({ name, ...fields });
    return name;
  }

  /** A node with one output. `operator` is 'Type' or 'domain:Type', and '' omits an input. */
  node(operator, inputs, attributes) {
    return this.nodeWith([true], operator, inputs, attributes)[0];
  }

  /** The same, with an output for each of `wanted` that is true. */
  nodeWith(wanted, operator, inputs, attributes = {}) {
    const [opType, domain = ''] = operator.split(':').reverse();
    const outputs = wanted.map((is, i) => (is ? `node${this.#nodes.length}.${i}` : ''));
    const listed = Object.entries(attributes).map(attribute);
    this.#nodes.push({ opType, domain, inputs, outputs, attributes: listed });
    return outputs;
  }

  /** The model's bytes. `inputs` and `outputs` have a `type` by name, and may have `dims`. */
  encode(inputs, outputs) {
    const declare = (tensors) => Object.entries(tensors).map((entry) => tensor(...entry));
    const graph = {
      nodes: this.#nodes,
      constants: this.#constants,
      inputs: declare(inputs),
      outputs: declare(outputs),
    };
    const opsets = Object.entries(OPSETS).map(([domain, version]) => ({ domain, version }));
    return Model.encode({ irVersion: 9, opsets, graph }).finish();
  }
}

/**
 * The bytes of a model that applies one node to `feeds` (tensors by name) and then to `constants`
 * (integers or lists of them). `outputs` has the type of each of the node's, or 'unused'.
 */
export function encodeModel(node, feeds) {
  const { opType, domain = '', constants = [], outputs = [Object.values(feeds)[0].type] } = node;
  const graph = new Graph();
  const inputs = [...Object.keys(feeds), ...constants.map((value) => graph.integers(value))];
  const names = graph.nodeWith(
    outputs.map(() => true),
    `${domain}:${opType}`,
    inputs,
    node.attributes,
  );
  const used = outputs.flatMap((type, i) => (type === 'unused' ? [] : [[names[i], { type }]]));
  return graph.encode(feeds, Object.fromEntries(used));
}
