import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const globalSetup = ['test/e2e/build-package.ts'];

/** Slow by nature: many seeds, or a crash at every call. */
const long = ['test/simulation/{*seeds*,crashes}.test.ts', 'test/**/*.long.test.ts'];

const project = (name, include, exclude = []) => ({
  test: { name, include, exclude, globalSetup, testTimeout: 240_000, hookTimeout: 240_000 },
});

export default defineConfig({
  test: {
    // Many tests wait for child processes, so even a small machine has room for several.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    projects: [
      project('main', ['test/**/*.test.ts'], ['test/corpus/**', 'test/peers/**', 'test/live/**', ...long]),
      project('long', long),
      project('corpus', ['test/corpus/**/*.test.ts']),
      project('peers', ['test/peers/**/*.test.ts']),
      project('live', ['test/live/**/*.test.ts']),
    ],
  },
});
