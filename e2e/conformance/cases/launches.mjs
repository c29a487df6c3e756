import { i32, inout, output } from 'gridloom';

/** `y` has room to spare, which threads beyond the launch would change. */
function positions(size, workgroup) {
  return {
    signature: { y: output(i32) },
    args: { y: 17 * 800 },
    options: { workgroup },
    size,
    body({ y }, g) {
      const rows = [
        [g.id, g.x, g.y, g.z],
        [g.local, g.localX, g.localY, g.localZ],
        [g.group, g.groupX, g.groupY, g.groupZ],
        [g.groups, g.groupsX, g.groupsY, g.groupsZ],
        [g.groupSize],
      ];
      let next = 17 * g.id;
      for (const row of rows) for (const value of row) y[next++] = value;
    },
  };
}

/** Adds, so that a thread that ran twice would show. */
function coverage(size, workgroup, length) {
  return {
    signature: { y: inout(i32) },
    args: { y: length + 300 },
    options: { workgroup },
    size,
    body({ y }, g) {
      y[g.id] += g.x + 3 * g.y + 5 * g.z;
    },
  };
}

export default {
  'one axis': [positions({ threads: 150 }, 64), positions({ groups: 3 }, 7)],
  'two axes': [positions({ threads: [13, 7] }, [4, 2]), positions({ groups: [2, 3] }, [5, 3])],
  'three axes': [
    positions({ threads: [7, 5, 9] }, [2, 3, 4]),
    positions({ groups: [2, 3, 2] }, [3, 2, 2]),
  ],
  'a workgroup with other axes than the launch': [
    positions({ threads: [9, 5] }, 8),
    positions({ threads: 21 }, [4, 4]),
  ],
  'the default workgroup': [
    coverage({ threads: 1000 }, undefined, 1000),
    coverage({ threads: [33, 17] }, undefined, 561),
    coverage({ threads: [9, 10, 11] }, undefined, 990),
  ],
  'no threads': [
    coverage({ threads: 0 }, undefined, 0),
    coverage({ threads: [4, 0] }, undefined, 0),
  ],
  'over 65,535 workgroups on one axis': coverage({ threads: 140_001 }, 2, 140_001),
  'over 65,535 workgroups on one of two axes': coverage({ threads: [2, 65_537] }, [2, 1], 131_074),
  'over 65,535 workgroups that cooperate': {
    ...coverage({ groups: 65_537 }, 2, 131_074),
    body({ y }, g) {
      y[g.id] += g.groupSum(g.group) + g.groups;
    },
    reference({ y }, g) {
      y[g.id] += 2 * g.group + g.groups;
    },
  },
};
