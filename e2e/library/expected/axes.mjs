import { inverse, lengthOf, permute } from '../reference/shapes.mjs';
import { Tensor } from '../tensor.mjs';
import { counted } from './shared.mjs';

/** An answer with its axes in another order. It is worked out in its own, which is the quickest. */
function permuted({ type, shape, at }, axes) {
  const data = Array.from({ length: lengthOf(shape) * type.lanes }, (_, i) => at(i));
  const moved = permute({ shape, data }, axes, type.lanes);
  return { type, shape: moved.shape, cost: 1, at: (i) => moved.data[i] };
}

/** Gives the option `axis` to an `answer` along the last one, whose options follow `count` arguments. */
export const alongAnyAxis =
  (count, answer) =>
  (...args) => {
    const { axis } = args[count] ?? {};
    if (axis === undefined) return answer(...args);
    const all = [...args[0].shape.keys()];
    const own = counted(axis, all.length);
    const axes = [...all.toSpliced(own, 1), own];
    const result = answer(
      ...args.map((x) => (x instanceof Tensor ? permute(x, axes, x.type.lanes) : x)),
    );
    const back = (part) => permuted(part, inverse(axes));
    if (result.shape) return back(result);
    return Object.fromEntries(Object.entries(result).map(([key, part]) => [key, back(part)]));
  };
