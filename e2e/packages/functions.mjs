// Numeric functions of popular packages. They were chosen before any was tried, and one that is
// refused stays. Each has a caller, which takes it and a list of numbers from 0 to 1, and gives a
// list of results. Callers use nothing around them, so that they need no plugin.
import bezier from 'bezier-easing';
import convert from 'color-convert';
import * as culori from 'culori';
import * as color from 'd3-color';
import * as ease from 'd3-ease';
import * as interpolate from 'd3-interpolate';
import * as polygon from 'd3-polygon';
import eases from 'eases';
import { mat3, mat4, quat, vec2, vec3 } from 'gl-matrix';
import pointInPolygon from 'point-in-polygon';
import * as robust from 'robust-predicates';
import * as statistics from 'simple-statistics';
import { createNoise2D, createNoise3D, createNoise4D } from 'simplex-noise';
import * as three from 'three';
import { seeded } from '../bench/random.mjs';

export const INPUTS = 12;

const ofOne = (f, [a]) => [f(a)];
const ofTwo = (f, [a, b]) => [f(a, b)];
const ofThree = (f, [a, b, c]) => [f(a, b, c)];
const ofRange = (f, [a, b, c]) => [f(3 * a - 1, b - 0.5, c + 1)];
const ofList = (f, r) => [f(r)];
const ofLists = (f, r) => [
  f([r[0], r[1], r[2], r[3], r[4], r[5]], [r[6], r[7], r[8], r[9], r[10], r[11]]),
];
const ofVectors = (f, r) => [f([r[0], r[1], r[2]], [r[3], r[4], r[5]])];
const intoVector = (f, r) => f([0, 0, 0], [r[0], r[1], r[2]], [r[3], r[4], r[5]], r[6]);
const intoQuaternion = (f, r) =>
  f([0, 0, 0, 0], [r[0], r[1], r[2], r[3]], [-r[4], r[5], -r[6], r[7]], r[8]);
const intoMatrix = (f, r) => {
  const a = [3, r[0], r[1], r[2], r[3], 3, r[4], r[5], r[6], r[7], 3, r[8], r[9], r[10], r[11], 3];
  return f([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], a, a);
};
const ofBytes = (f, r) => f(Math.floor(256 * r[0]), Math.floor(256 * r[1]), Math.floor(256 * r[2]));
const ofHue = (f, r) => f(Math.floor(360 * r[0]), Math.floor(100 * r[1]), Math.floor(100 * r[2]));
const ofPolygon = (f, r) => [
  f(
    [
      [-r[0], -r[1]],
      [1 + r[2], r[3]],
      [r[4], 1 + r[5]],
      [-r[6], r[7]],
    ],
    [r[8], r[9]],
  ),
];
const ofPoints = (f, r) => [f(...r)];

/** Entries for the functions of `owner` that these words name, which have one caller. */
const all = (label, owner, names, call) =>
  names.split(' ').map((name) => [`${label}.${name}`, owner[name], call]);

/** Each is a name, a function or a class, and its caller. */
export const FUNCTIONS = [
  // Vectors and matrices
  ...all('gl-matrix vec3', vec3, 'add cross normalize lerp scaleAndAdd', intoVector),
  ...all('gl-matrix vec3', vec3, 'dot distance angle equals', ofVectors),
  ['gl-matrix vec3.fromValues', vec3.fromValues, (f, [a, b, c]) => f(a, b, c)],
  [
    'gl-matrix vec3.transformQuat',
    vec3.transformQuat,
    (f, r) => f([0, 0, 0], [r[0], r[1], r[2]], [r[3], r[4], r[5], r[6]]),
  ],
  ['gl-matrix vec2.rotate', vec2.rotate, (f, r) => f([0, 0], [r[0], r[1]], [r[2], r[3]], r[4])],
  ...all('gl-matrix quat', quat, 'multiply slerp', intoQuaternion),
  [
    'gl-matrix quat.setAxisAngle',
    quat.setAxisAngle,
    (f, r) => f([0, 0, 0, 0], [r[0], r[1], r[2]], r[3]),
  ],
  ['gl-matrix mat3.determinant', mat3.determinant, ofList],
  ...all('gl-matrix mat4', mat4, 'multiply invert transpose', intoMatrix),
  [
    'gl-matrix mat4.perspective',
    mat4.perspective,
    (f, r) =>
      f([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], 0.5 + r[0], 1 + r[1], 0.1, 10 + r[2]),
  ],
  [
    'gl-matrix mat4.lookAt',
    mat4.lookAt,
    (f, r) =>
      f(
        [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
        [r[0], r[1], 2 + r[2]],
        [r[3], r[4], r[5]],
        [0, 1, 0],
      ),
  ],
  ...all('three MathUtils', three.MathUtils, 'clamp smoothstep smootherstep', ofRange),
  ['three MathUtils.lerp', three.MathUtils.lerp, ofThree],
  [
    'three MathUtils.mapLinear',
    three.MathUtils.mapLinear,
    (f, r) => [f(r[0], -r[1], 1 + r[2], r[3], r[4])],
  ],
  ['three MathUtils.damp', three.MathUtils.damp, (f, r) => [f(r[0], r[1], r[2], r[3])]],
  ...all('three MathUtils', three.MathUtils, 'euclideanModulo pingpong', (f, [a, b]) => [
    f(8 * a - 4, 1 + b),
  ]),
  ['three MathUtils.degToRad', three.MathUtils.degToRad, ofOne],
  [
    'three Vector2.rotateAround',
    three.Vector2,
    (V, r) => {
      const { x, y } = new V(r[0], r[1]).rotateAround(new V(r[2], r[3]), r[4]);
      return [x, y];
    },
  ],
  [
    'three Vector3.cross',
    three.Vector3,
    (V, r) => {
      const { x, y, z } = new V(r[0], r[1], r[2]).cross(new V(r[3], r[4], r[5])).normalize();
      return [x, y, z];
    },
  ],
  [
    'three Vector3.angleTo',
    three.Vector3,
    (V, r) => [new V(r[0], r[1], r[2]).angleTo(new V(-r[3], r[4], r[5]))],
  ],
  [
    'three Vector3.reflect',
    three.Vector3,
    (V, r) => {
      const { x, y, z } = new V(r[0], r[1], r[2]).reflect(new V(0, 1, 0));
      return [x, y, z];
    },
  ],
  [
    'three Quaternion.multiply',
    three.Quaternion,
    (Q, r) => {
      const { x, y, z, w } = new Q(r[0], r[1], r[2], r[3]).multiply(new Q(r[4], r[5], r[6], r[7]));
      return [x, y, z, w];
    },
  ],
  ['three Matrix4.makeRotationX', three.Matrix4, (M, r) => new M().makeRotationX(r[0]).elements],

  // Noise
  ['simplex-noise createNoise2D', createNoise2D(seeded(1)), (f, r) => [f(9 * r[0], -9 * r[1])]],
  [
    'simplex-noise createNoise3D',
    createNoise3D(seeded(2)),
    (f, r) => [f(9 * r[0], -9 * r[1], r[2])],
  ],
  [
    'simplex-noise createNoise4D',
    createNoise4D(seeded(3)),
    (f, r) => [f(9 * r[0], -9 * r[1], r[2], r[3])],
  ],

  // Easing and interpolation
  ...all(
    'd3-ease',
    ease,
    'easeQuadInOut easeCubicInOut easePolyInOut easeSinInOut easeExpOut easeCircleInOut easeBounceOut easeBackInOut easeElasticOut',
    ofOne,
  ),
  ...all(
    'eases',
    eases,
    'backOut bounceOut bounceInOut circIn cubicOut elasticInOut expoInOut quartInOut sineInOut',
    ofOne,
  ),
  ['bezier-easing', bezier(0.25, 0.1, 0.25, 1), ofOne],
  ...all(
    'd3-interpolate',
    interpolate,
    'interpolateNumber interpolateRound interpolateHue',
    (f, [a, b, t]) => [f(360 * a, 360 * b)(t)],
  ),
  ...all('d3-interpolate', interpolate, 'interpolateBasis interpolateDiscrete', (f, r) => [
    f(r)(r[0]),
  ]),
  [
    'd3-interpolate.interpolateZoom',
    interpolate.interpolateZoom,
    (f, r) => f([r[0], r[1], 1 + r[2]], [2 + r[3], r[4], 1 + r[5]])(r[6]),
  ],

  // Colour
  ...all('color-convert rgb', convert.rgb, 'hsl hsv lab cmyk', ofBytes),
  ['color-convert hsl.rgb', convert.hsl.rgb, ofHue],
  ['color-convert hsv.rgb', convert.hsv.rgb, ofHue],
  [
    'd3-color.hsl',
    color.hsl,
    (f, [h, s, l]) => {
      const { r, g, b } = f(360 * h, s, l).rgb();
      return [r, g, b];
    },
  ],
  [
    'd3-color.lab',
    color.lab,
    (f, [l, u, v]) => {
      const { r, g, b } = f(100 * l, 40 * u - 20, 40 * v - 20).rgb();
      return [r, g, b];
    },
  ],
  [
    'culori.convertRgbToHsl',
    culori.convertRgbToHsl,
    (f, [r, g, b]) => {
      const { h, s, l } = f({ r, g, b });
      return [h, s, l];
    },
  ],
  ...all('culori', culori, 'convertRgbToLrgb convertLrgbToRgb', (f, c) => {
    const { r, g, b } = f({ r: c[0], g: c[1], b: c[2] });
    return [r, g, b];
  }),
  [
    'culori.convertLrgbToOklab',
    culori.convertLrgbToOklab,
    (f, c) => {
      const { l, a, b } = f({ r: c[0], g: c[1], b: c[2] });
      return [l, a, b];
    },
  ],
  [
    'culori.convertHsvToRgb',
    culori.convertHsvToRgb,
    (f, [h, s, v]) => {
      const { r, g, b } = f({ h: 360 * h, s, v });
      return [r, g, b];
    },
  ],

  // Statistics
  ...all(
    'simple-statistics',
    statistics,
    'sum product min max mean variance standardDeviation median geometricMean harmonicMean rootMeanSquare sampleSkewness',
    ofList,
  ),
  ...all(
    'simple-statistics',
    statistics,
    'errorFunction probit logit gammaln cumulativeStdNormalProbability',
    ofOne,
  ),
  ['simple-statistics.sampleCorrelation', statistics.sampleCorrelation, ofLists],
  ['simple-statistics.zScore', statistics.zScore, ofRange],
  ['simple-statistics.relativeError', statistics.relativeError, ofTwo],
  ['simple-statistics.factorial', statistics.factorial, (f, [a]) => [f(Math.floor(10 * a))]],
  [
    'simple-statistics.linearRegression',
    statistics.linearRegression,
    (f, r) => {
      const { m, b } = f([
        [r[0], r[1]],
        [1 + r[2], r[3]],
        [2 + r[4], r[5]],
      ]);
      return [m, b];
    },
  ],

  // Geometry
  ...all('d3-polygon', polygon, 'polygonArea polygonLength polygonContains', ofPolygon),
  [
    'd3-polygon.polygonCentroid',
    polygon.polygonCentroid,
    (f, r) =>
      f([
        [-r[0], -r[1]],
        [1 + r[2], r[3]],
        [r[4], 1 + r[5]],
      ]),
  ],
  [
    'point-in-polygon',
    pointInPolygon,
    (f, r) => [
      f(
        [r[0], r[1]],
        [
          [-r[2], -r[3]],
          [1 + r[4], r[5]],
          [r[6], 1 + r[7]],
        ],
      ),
    ],
  ],
  ...all('robust-predicates', robust, 'orient2d orient2dfast orient3dfast incirclefast', ofPoints),
];
