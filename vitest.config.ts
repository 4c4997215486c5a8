import { defaultExclude, defineConfig } from 'vitest/config';

const exclude = [...defaultExclude, ...(process.env.SERIN_FULL ? [] : ['**/*.full.test.ts'])];
const real = ['test/real/**/*.test.ts', 'test/cluster/kube.test.ts', 'test/rig/*.test.ts'];

export default defineConfig({
  test: {
    projects: [
      {
        test: { name: 'unit', include: ['test/**/*.test.ts'], exclude: [...exclude, ...real], testTimeout: 60_000 },
      },
      {
        // Each file starts a control plane, so they run one at a time, after the rest. Their cases mostly wait, and
        // run side by side.
        test: {
          name: 'real',
          include: real,
          exclude,
          sequence: { groupOrder: 1 },
          fileParallelism: false,
          maxConcurrency: 32,
          testTimeout: 180_000,
          hookTimeout: 180_000,
        },
      },
    ],
  },
});
