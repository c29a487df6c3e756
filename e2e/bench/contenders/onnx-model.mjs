import protobuf from 'protobufjs';

const ELEMENTS = { float32: 1, int32: 6, int64: 7, float16: 10 };
const OPSETS = { '': 20, 'com.microsoft': 1, 'com.ms.internal.nhwc': 20 };

/** As much of onnx.proto as a graph of one node needs. */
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
      optional string name = 1; optional int64 int = 3; optional string text = 4;
      repeated int64 ints = 8; optional int32 kind = 20;
    }
    message Constant {
      repeated int64 dims = 1; optional int32 element = 2; repeated int64 ints = 7;
      optional string name = 8;
    }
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
  return typeof value === 'string' ? { name, kind: 3, text: value } : { name, kind: 2, int: value };
}

const constant = (value, i) => ({
  name: `constant${i}`,
  element: ELEMENTS.int64,
  dims: Array.isArray(value) ? [value.length] : [],
  ints: [value].flat(),
});

/**
 * The bytes of a model that applies one node to `feeds` (tensors by name) and then to `constants`
 * (integers or lists of them). `outputs` has the type of each of the node's, or 'unused'.
 */
export function encodeModel(node, feeds) {
  const { opType, domain = '', attributes = {}, outputs = [Object.values(feeds)[0].type] } = node;
  const constants = (node.constants ?? []).map(constant);
  const graph = {
    nodes: [
      {
        opType,
        domain,
        attributes: Object.entries(attributes).map(attribute),
        inputs: [...Object.keys(feeds), ...constants.map(({ name }) => name)],
        outputs: outputs.map((_, i) => `output${i}`),
      },
    ],
    constants,
    inputs: Object.entries(feeds).map((feed) => tensor(...feed)),
    outputs: outputs.flatMap((type, i) =>
      type === 'unused' ? [] : tensor(`output${i}`, { type }),
    ),
  };
  const opsets = Object.entries(OPSETS).map(([domain, version]) => ({ domain, version }));
  return Model.encode({ irVersion: 9, opsets, graph }).finish();
}
