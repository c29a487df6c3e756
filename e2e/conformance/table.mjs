// Every conformance case by name. An entry is a case, or a list of them. A case has:
//
//   signature, body, options   as for kernel()
//   args             values, and for each array its numbers or, for a result, its length
//   shapes           the shapes of the arrays that have more than one axis
//   size             as for gpu.run(); without it there is a thread for each element of `y`
//   reference        what to run as JavaScript, if the body has barriers or the like
//   ulps             the error allowed, in f32 steps; by default none
//   within           a difference that is allowed too, for results that may cancel
//   hasSignedZeros   whether -0 differs from 0
//   refused          words of the compile error that it has to give in place of an answer
//   overLimit        the same for a limit that the targets have, and the CPU does not
//   thrown           words of the error with which the read has to reject, where JavaScript throws
//   mayRefuse        whether any compile error will do in place of the answer
//   describe         names a wrong element in a report
//
// Or it has only `inspect(gpu)`, which runs what it likes on each device and lists what is wrong.

import absence from './cases/absence.mjs';
import aggregates from './cases/aggregates.mjs';
import atomics from './cases/atomics.mjs';
import browsers from './cases/browsers.mjs';
import chance from './cases/chance.mjs';
import classes from './cases/classes.mjs';
import control from './cases/control.mjs';
import cooperation from './cases/cooperation.mjs';
import doubles from './cases/doubles.mjs';
import elementwise from './cases/elementwise.mjs';
import formats from './cases/formats.mjs';
import helpers from './cases/helpers.mjs';
import images from './cases/images.mjs';
import indices from './cases/indices.mjs';
import launches from './cases/launches.mjs';
import lists from './cases/lists.mjs';
import loops from './cases/loops.mjs';
import math from './cases/math.mjs';
import matrices from './cases/matrices.mjs';
import memory from './cases/memory.mjs';
import names from './cases/names.mjs';
import nullish from './cases/nullish.mjs';
import numbers from './cases/numbers.mjs';
import printing from './cases/printing.mjs';
import random from './cases/random.mjs';
import reflection from './cases/reflection.mjs';
import rules from './cases/rules.mjs';
import shading from './cases/shading.mjs';
import sorts from './cases/sorts.mjs';
import specials from './cases/specials.mjs';
import storage from './cases/storage.mjs';
import structs from './cases/structs.mjs';
import subgroups from './cases/subgroups.mjs';
import sums from './cases/sums.mjs';
import throwing from './cases/throwing.mjs';
import transforms from './cases/transforms.mjs';
import traps from './cases/traps.mjs';
import vectors from './cases/vectors.mjs';
import views from './cases/views.mjs';
import walk from './cases/walk.mjs';
import wholes from './cases/wholes.mjs';
import widths from './cases/widths.mjs';

const GROUPS = {
  ...{ numbers, wholes, math, walk, formats, widths, control, loops, helpers, vectors, aggregates },
  ...{ memory, storage, structs, views, elementwise, launches, printing, doubles },
  ...{ browsers, cooperation, subgroups, atomics, matrices, names, traps, rules, absence, random },
  ...{ nullish, reflection, lists, classes, throwing, shading, transforms, images, chance },
  ...{ specials, indices, sums, sorts },
};

export const TABLE = Object.fromEntries(
  Object.entries(GROUPS).flatMap(([group, cases]) =>
    Object.entries(cases).map(([name, entry]) => [`${group}: ${name}`, entry]),
  ),
);
