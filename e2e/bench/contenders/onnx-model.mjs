import protobuf from 'protobufjs';

const FLOAT = 1;

/** As much of onnx.proto as a graph of one node needs. */
const Model = protobuf
  .parse(`
    syntax = "proto3";
    message Model { int64 irVersion = 1; Graph graph = 7; repeated Opset opsets = 8; }
    message Opset { int64 version = 2; }
    message Graph { repeated Node nodes = 1; repeated Value inputs = 11; repeated Value outputs = 12; }
    message Node { repeated string inputs = 1; repeated string outputs = 2; string opType = 4; }
    message Value { string name = 1; Type type = 2; }
    message Type { Tensor tensor = 1; }
    message Tensor { int32 element = 1; Shape shape = 2; }
    message Shape { repeated Dimension dimensions = 1; }
    message Dimension { int64 size = 1; }`)
  .root.lookupType('Model');

function floatTensor(name, dims) {
  const shape = dims && { dimensions: dims.map((size) => ({ size })) };
  return { name, type: { tensor: { element: FLOAT, shape } } };
}

/** The bytes of a model that applies `opType` to `feeds` (tensors by name) and gives `output`. */
export function encodeModel(opType, feeds) {
  const graph = {
    nodes: [{ opType, inputs: Object.keys(feeds), outputs: ['output'] }],
    inputs: Object.entries(feeds).map(([name, { dims }]) => floatTensor(name, dims)),
    outputs: [floatTensor('output')],
  };
  return Model.encode({ irVersion: 8, opsets: [{ version: 18 }], graph }).finish();
}
