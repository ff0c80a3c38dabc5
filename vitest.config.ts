import { defineConfig } from 'vitest/config';

const globalSetup = ['test/e2e/build-package.ts'];

const project = (name, include, exclude = []) => ({
  test: { name, include, exclude, globalSetup, testTimeout: 90_000, hookTimeout: 90_000 },
});

export default defineConfig({
  test: {
    projects: [
      project('main', ['test/**/*.test.ts'], ['test/corpus/**', 'test/peers/**', 'test/live/**']),
      project('corpus', ['test/corpus/**/*.test.ts']),
      project('peers', ['test/peers/**/*.test.ts']),
      project('live', ['test/live/**/*.test.ts']),
    ],
  },
});
