// Written by arrays.py with PyTorch 2.10.0. Do not edit.
// biome-ignore-all lint/suspicious/noApproximativeNumericConstant: They are results.
// biome-ignore format: One call to a line.
export const CALLS = [
["contiguous",[{type:"f32",shape:[2,3],low:-1,high:1,varies:true}],{},[[-0.703125,-0.828125,-0.21875,-1,-0.6875,0.5]]],
["contiguous",[{type:"f16",shape:[2,3],low:-1,high:1,varies:true}],{},[[-0.703125,-0.828125,-0.21875,-1,-0.6875,0.5]]],
["contiguous",[{type:"bf16",shape:[2,3],low:-1,high:1,varies:true}],{},[[-0.703125,-0.828125,-0.21875,-1,-0.6875,0.5]]],
["contiguous",[{type:"f64",shape:[2,3],low:-1,high:1,varies:true}],{},[[-0.703125,-0.828125,-0.21875,-1,-0.6875,0.5]]],
["contiguous",[{type:"f32",shape:[20,30],low:-1,high:1,varies:true}],{},[{samples:[-0.703125,-0.40625,0.078125,-0.75,-0.109375,-0.515625,-0.171875,0.34375,-0.5,0.6875,0.734375,0.140625,0.3125,0.296875,-0.28125,0.296875],total:-1.44865,size:0.5847029}]],
];
